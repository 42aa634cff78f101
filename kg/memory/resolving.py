"""From what a caller wrote (a ref, an id, an IRI, a name or `self`) to the record that they mean."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode

from kg.memory.entities import Entity, Identifier, is_of_kind, kind_name, read_entity, self_iri
from kg.memory.individuals import classes_called
from kg.memory.merges import survivor
from kg.memory.records import READERS
from kg.memory.rows import entity_row
from kg.memory.sessions import find_session
from kg.model.errors import KgError, did_you_mean, invalid, not_found, quoted
from kg.model.names import likeness, name_key
from kg.model.refs import BARE_ID
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.periods import ASSERTED
from kg.storage.view import Clocks, View

SELF = "self"
STILL_INDEXING = (
    "A large import is still being indexed, so some of it may be missed. wait_for_idle waits for it."
)
_SUGGESTED_LIKENESS = 0.6
_CANDIDATES_SHOWN = 5


@dataclass(frozen=True)
class Resolved:
    iri: NamedNode
    shadowed: Sequence[Entity] = ()
    """Documents and imported individuals of the same name."""


def resolve(view: View, text: str, kind: str | None = None, first: ScopeSet | None = None) -> Resolved:
    """A name is looked up in the scope set `first` before all others."""
    if found := try_resolve(view, text, kind, first):
        return found
    raise unknown(view, text, kind)


def try_resolve(
    view: View, text: str, kind: str | None = None, first: ScopeSet | None = None
) -> Resolved | None:
    wanted = classes_called(view, kind) if kind else []
    if iri := locate(view, text):
        return Resolved(survivor(view, iri))
    for scopes in dict.fromkeys((first, None)):
        named = [
            one
            for one in entities_named(view, text, scopes)
            if not wanted or any(is_of_kind(view, one, kind) for kind in wanted)
        ]
        if named:
            return _choose(view, text, named, wanted)
    return None


def try_resolve_record(
    view: View, text: str, kind: str | None = None, first: ScopeSet | None = None
) -> Resolved | None:
    """For an argument that takes any record: a name that no entity has may be a session's."""
    if (found := try_resolve(view, text, kind, first)) or kind:
        return found
    session = (find_session(view.within([first]), text) if first else None) or find_session(view, text)
    return Resolved(session.iri) if session else None


def resolve_across_time(view: View, text: str, kind: str | None = None) -> NamedNode:
    """As the name was meant at the view's `as_of`, or else as it is today, which then has no facts yet."""
    if found := try_resolve(view, text, kind):
        return found.iri
    return survivor(view, resolve(view.with_clocks(Clocks(view.clocks.now)), text, kind).iri)


def locate(view: View, text: str) -> NamedNode | None:
    """The visible record that `text` points at without being a name. Merges are not followed."""
    if text.casefold() == SELF:
        return self_iri(view)
    iris = [iri] if (iri := view.iris.from_ref(text)) else []
    if BARE_ID.fullmatch(text):
        iris = [view.iris.record(collection, text.upper()) for collection in READERS]
    if iris:
        return next((iri for iri in iris if view.descriptions(iri) or iri == self_iri(view)), None)
    if ":" in text:
        with suppress(ValueError):
            iri = NamedNode(vocabulary_of(view).expanded(text).removeprefix("<").removesuffix(">"))
            return iri if read_entity(view, iri) else None
    return None


def entities_named(view: View, text: str, scopes: ScopeSet | None = None) -> list[Entity]:
    """By name, alias or identifier."""
    records = [one.iri for one in view.having(KGS.nameKey, Literal(name_key(text)), scopes)]
    imported = (
        iri
        for iri in view.imported_called(text, scopes)
        if (one := read_entity(view, iri)) and one.is_called(text)
    )
    return _survivors(view, [*records, *imported])


def entities_identified(view: View, identifier: Identifier, scopes: ScopeSet | None = None) -> list[Entity]:
    holders = (
        one
        for one in view.having(KGS.nameKey, Literal(name_key(identifier.value)), scopes)
        if any(identifier.matches(Identifier.parse(text)) for text in one.texts(KGS.identifier))
    )
    return _survivors(view, (one.iri for one in holders))


def _survivors(view: View, found: Iterable[NamedNode]) -> list[Entity]:
    iris = sorted({survivor(view, iri) for iri in found}, key=str)
    return [entity for iri in iris if (entity := read_entity(view, iri))]


def entities_like(view: View, name: str, at_least: float) -> list[tuple[Entity, float]]:
    """The most alike first."""
    scores: dict[NamedNode, float] = {}
    for other, iri in view.names_near(name):
        if (score := likeness(name, other)) >= at_least:
            keep = survivor(view, iri)
            scores[keep] = max(score, scores.get(keep, 0))
    ranked = sorted(scores, key=lambda iri: (-scores[iri], iri.value))[:_CANDIDATES_SHOWN]
    return [(entity, scores[iri]) for iri in ranked if (entity := read_entity(view, iri))]


def best_named(text: str, entities: Sequence[Entity]) -> list[Entity]:
    """Those whose name it is, or else those whose alias it is. No import or proposal takes a name away."""
    entities = [one for one in entities if one.trust == ASSERTED] or entities
    entities = [one for one in entities if one.descriptions] or entities
    return (
        [one for one in entities if one.is_named(text)]
        or [one for one in entities if one.is_called(text)]
        or list(entities)
    )


def _choose(view: View, text: str, named: list[Entity], kinds: Sequence[NamedNode]) -> Resolved:
    named = [one for one in named if one.kind in kinds] or named
    documents = [one for one in named if is_of_kind(view, one, view.iris.term("Document"))]
    others = [one for one in named if one not in documents]
    candidates = best_named(text, others or documents)
    if len(candidates) > 1:
        raise ambiguous(view, text, candidates)
    imported = [one for one in others if not one.descriptions and candidates[0].descriptions]
    return Resolved(candidates[0].iri, [*(documents if others else ()), *imported[:_CANDIDATES_SHOWN]])


def ambiguous(view: View, text: str, candidates: Sequence[Entity]) -> KgError:
    shown = sorted(candidates, key=lambda one: one.iri.value)[: 2 * _CANDIDATES_SHOWN]
    return invalid(
        f"{quoted(text)} names {len(candidates)} entities: {', '.join(label(view, one) for one in shown)}. "
        "Give the ref of the one that you mean, or its kind.",
        candidates=[entity_row(view, one).model_dump() for one in shown],
    )


def unknown(
    view: View, text: str, kind: str | None = None, advice: str = "recall searches by meaning."
) -> KgError:
    if view.iris.from_ref(text) or BARE_ID.fullmatch(text):
        return not_found(
            f"There is no record {quoted(text)} in the scopes being read. Check the ref and the scopes."
        )
    near = [entity for entity, _ in entities_like(view, text, _SUGGESTED_LIKENESS)]
    suggestion = did_you_mean(label(view, one) for one in near)
    advice = STILL_INDEXING if view.is_being_indexed else advice
    return not_found(
        f"There is no {kind or 'entity'} named {quoted(text)}.{suggestion} {advice}",
        near=[one.name for one in near],
    )


def label(view: View, entity: Entity) -> str:
    return f"{quoted(entity.name)} ({kind_name(view, entity)}, {view.iris.ref(entity.iri)})"
