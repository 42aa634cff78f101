"""Packs of kinds, predicates and instructions that ship with kg."""

from dataclasses import dataclass
from functools import cache
from typing import Literal as OneOf

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.model.errors import did_you_mean, not_found, quoted
from kg.model.names import name_key, near_names
from kg.model.refs import DEFAULT_BASE, Iris, local_name
from kg.model.resources import resource_folder
from kg.model.scopes import STORE_WIDE
from kg.model.terms import KGS, OWL, RDF, RDFS
from kg.ontology.vocabulary import Vocabulary, vocabulary_of
from kg.operations.arguments import Answer, Read, Reply, TermName, Write, Written, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View


@dataclass(frozen=True)
class Preset:
    name: str
    header: Description
    terms: list[Description]

    def names(self, *, of_kinds: bool) -> list[str]:
        return [local_name(one.iri) for one in self.terms if (OWL.Class in one.terms(RDF.type)) == of_kinds]

    def is_active(self, vocabulary: Vocabulary) -> bool:
        return bool(vocabulary.axioms.objects(self.header.iri, KGS.instructions))


@cache
def _presets(iris: Iris) -> list[Preset]:
    presets = []
    for path in sorted((resource_folder("vocab") / "presets").glob("*.ttl")):
        text = path.read_text(encoding="utf-8").replace(f"<{DEFAULT_BASE}term#>", f"<{iris.terms}>")
        by_subject: dict[NamedNode, list[Quad]] = {}
        for quad in parse(text, RdfFormat.TURTLE):
            assert isinstance(quad.subject, NamedNode)
            by_subject.setdefault(quad.subject, []).append(quad)
        header, *terms = (Description.of(iri, STORE_WIDE, quads) for iri, quads in by_subject.items())
        presets.append(Preset(path.stem, header, terms))
    return presets


def instructions_in_force(vocabulary: Vocabulary) -> list[str]:
    return sorted(
        _one_line(text.value)
        for _, text in vocabulary.axioms.pairs(KGS.instructions)
        if isinstance(text, Literal)
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


class PresetRow(Reply):
    name: str
    title: str
    description: str
    active: bool
    kinds: list[str]
    predicates: list[str]
    instructions: str


class Presets(Answer):
    presets: list[PresetRow]


class ListPresets(Read):
    pass


@operation(group="ontology", effect=Effect.READ)
def list_presets(view: View, request: ListPresets) -> Presets:
    """The packs of kinds, predicates and instructions that an operator can install, and which are active."""
    return Presets(
        presets=[
            PresetRow(
                name=preset.name,
                title=preset.header.text(RDFS.label) or preset.name,
                description=preset.header.text(RDFS.comment) or "",
                active=preset.is_active(vocabulary_of(view)),
                kinds=preset.names(of_kinds=True),
                predicates=preset.names(of_kinds=False),
                instructions=_one_line(preset.header.text(KGS.instructions) or ""),
            )
            for preset in _presets(view.iris)
        ]
    )


class InstallPreset(Write):
    name: TermName = required("A name from list_presets.")


class PresetInstalled(Written):
    name: str
    outcome: OneOf["installed", "unchanged"]
    added: list[str]
    """The kinds and predicates that the store did not have."""


@operation(group="ontology", effect=Effect.OPERATOR)
def install_preset(change: Change, request: InstallPreset) -> PresetInstalled:
    """Add a preset's kinds, predicates and instructions. A term that the store has is left as it is."""
    change.caller.require_curator()
    preset, vocabulary = _named(change.view, request.name), vocabulary_of(change.view)
    standing = {one.iri: found for one in preset.terms if (found := _standing(vocabulary, one))}
    new = [term for term in preset.terms if term.iri not in standing]
    for description in (preset.header, *new):
        properties: dict[NamedNode, object] = {
            predicate: [standing.get(one, one) if isinstance(one, NamedNode) else one for one in terms]
            for predicate, terms in description.properties.items()
        }
        change.define(description.iri, properties)
    for term in new:
        change.define(term.iri, {KGS.preset: preset.name})
    if kept := [iri for iri in standing.values() if not vocabulary.axioms.objects(iri, KGS.preset)]:
        change.warn(f"These keep the definitions that they had: {', '.join(map(vocabulary.name, kept))}.")
    return PresetInstalled(
        name=preset.name,
        outcome="installed" if change.draft.vocabulary else "unchanged",
        added=[local_name(term.iri) for term in new],
    )


def _standing(vocabulary: Vocabulary, term: Description) -> NamedNode | None:
    """The store's own term of that name, which may have been renamed since."""
    same_sort = vocabulary.kinds if OWL.Class in term.terms(RDF.type) else vocabulary.predicates
    return next((one.iri for one in same_sort.candidates(term.iri.value)), None)


def _named(view: View, name: str) -> Preset:
    presets = _presets(view.iris)
    for preset in presets:
        if name_key(preset.name) == name_key(name):
            return preset
    names = [preset.name for preset in presets]
    advice = did_you_mean(near_names(name, names)) or f" The presets are {', '.join(names)}."
    raise not_found(f"There is no preset {quoted(name)}.{advice}")
