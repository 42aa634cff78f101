"""Renaming, merging and deleting terms.

Only the vocabulary is edited here. `kg.memory.following` moves the data of every scope, in the same commit.
"""

from collections.abc import Collection
from typing import Literal as OneOf

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.errors import conflict, invalid, quoted
from kg.model.names import name_key
from kg.model.refs import local_name
from kg.model.scopes import EVERYTHING, Role
from kg.model.terms import KGS, RDF, RDFS, SKOS
from kg.ontology.define import refuse_if_core
from kg.ontology.definitions import IMPORT, USED, Definition, Kind, Predicate
from kg.ontology.usage import bequeath_entities, is_used
from kg.ontology.vocabulary import term_named, vocabulary_of
from kg.operations.arguments import Name, TermName, Write, Written, optional, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.delta import Delta
from kg.storage.graphs import VOCABULARY

_NAMING = (SKOS.altLabel, KGS.formerly)
_NARROWING = (RDFS.subClassOf, RDFS.subPropertyOf)
_CONSTRAINING = (RDFS.domain, RDFS.range, KGS.subjectKind, KGS.objectKind)


class RenameTerm(Write):
    name: Name = required("A kind or a predicate.")
    to: TermName = required("Its new name.")


class MergeTerms(Write):
    keep: Name = required("The kind or predicate that stays.")
    drop: Name = required("The one whose data and names go to it.")


class DeleteTerm(Write):
    name: Name = required("A kind or a predicate.")
    cascade: bool = optional("Also remove the entities or facts that use it, in every scope.", False)


class Tidied(Written):
    outcome: OneOf["renamed", "merged", "deleted", "unchanged"]
    name: str
    iri: str


@operation(group="ontology", effect=Effect.WRITE)
def rename_term(change: Change, request: RenameTerm) -> Tidied:
    """Rename a kind or a predicate. Its data follows, and the old name stays as an alias."""
    term = _changeable(change, request.name)
    vocabulary = vocabulary_of(change.view)
    name = term.spelled(vocabulary.kinds.bare(request.to))
    new = term.iri if term.origin == IMPORT else change.view.iris.term(name)
    if name == term.name:
        return _reply(change, "unchanged", term.iri)
    _refuse_if_taken(change, term, request.to, new)
    if new == term.iri:  # An imported term's IRI is its ontology's to change.
        change.define(new, {KGS.keepsName: name})
        _add_aliases(change, new, [term.name])
    else:
        rename(change, term.iri, new)
        _declare_if_only_used(change, term, new)
    return _reply(change, "renamed", new)


def rename(change: Change, old: NamedNode, new: NamedNode) -> None:
    """Let a term's definition and data go to another IRI. What `new` already has is kept instead."""
    term = vocabulary_of(change.before).term(old)
    if term:
        refuse_if_core(term)
    old_name = term.name if term else local_name(old)
    settled = {quad.predicate for quad in change.view.vocabulary_quads(new)}.difference(_NAMING)
    if term is None or name_key(term.label or old_name) == name_key(old_name):
        if settled.isdisjoint([SKOS.prefLabel, RDFS.label]):
            change.define(new, {SKOS.prefLabel: local_name(new).replace("_", " ")})
        settled.add(SKOS.prefLabel)
    carried = {quad.predicate for quad in change.view.vocabulary_quads(old)} - settled
    carried -= {KGS.keepsName, KGS.mergedIn}
    _replace(change, old, new, carried)
    _add_aliases(change, new, [old_name])


@operation(group="ontology", effect=Effect.WRITE)
def merge_terms(change: Change, request: MergeTerms) -> Tidied:
    """Make two kinds, or two predicates, one. The dropped one's data follows; its name stays an alias."""
    change.see([EVERYTHING])
    keep = term_named(change.view, request.keep)
    drop = term_named(change.view, request.drop, like=keep)
    if keep.iri == drop.iri:
        return _reply(change, "unchanged", keep.iri)
    _changeable(change, drop.iri.value)
    if isinstance(keep, Kind) != isinstance(drop, Kind):
        raise invalid(f"{keep.name} and {drop.name} are a kind and a predicate. Name two of the same sort.")
    vocabulary = vocabulary_of(change.view)
    is_above = drop.iri in vocabulary.ancestors(keep.iri) and keep.iri not in vocabulary.ancestors(drop.iri)
    if is_above and not any(drop.iri in keep.triples.terms(relation) for relation in _NARROWING):
        raise conflict(
            f"Other terms lie between {keep.name} and {drop.name}, which is above it. Merge those first."
        )
    _replace(change, drop.iri, keep.iri, [*_NAMING, *(_NARROWING if is_above else ())])
    _add_aliases(change, keep.iri, [drop.name, *drop.aliases])
    _declare_if_only_used(change, keep, keep.iri)
    if drop.origin == IMPORT:
        change.define(drop.iri, {KGS.mergedIn: change.iri})
    return _reply(change, "merged", keep.iri)


@operation(group="ontology", effect=Effect.WRITE)
def delete_term(change: Change, request: DeleteTerm) -> Tidied:
    """Remove a kind or a predicate. One that is in use needs cascade; merge_terms keeps its data instead."""
    term = _changeable(change, request.name)
    vocabulary = vocabulary_of(change.view)
    reply = _reply(change, "deleted", term.iri)
    if term.origin == IMPORT:
        raise conflict(
            f"{reply.name} belongs to an imported ontology. Remove it there, and import that again."
        )
    if not request.cascade and is_used(change.view, term.iri):
        raise conflict(
            f"{reply.name} is in use. Pass cascade to remove its data too, or move that with merge_terms."
        )
    edit = Delta()
    for quad in _mentioning(change, term.iri):
        edit.remove([quad])
        if quad.predicate in _NARROWING and quad.object == term.iri:
            above = term.triples.nodes(quad.predicate)
            edit.add(Quad(quad.subject, quad.predicate, parent, VOCABULARY) for parent in above)
        elif (
            quad.predicate in _CONSTRAINING
            and isinstance(quad.subject, NamedNode)
            and quad.subject != term.iri
        ):
            change.warn(f"{vocabulary.name(quad.subject)} no longer asks for the kind {reply.name}.")
    _apply(change, edit)
    if request.cascade:
        change.draft.moved_terms[term.iri] = None
    else:
        bequeath_entities(change, [term.iri])
        _unlist(change, term.iri)
    return reply


def _unlist(change: Change, predicate: NamedNode) -> None:
    """One that was used without a definition is still listed after its facts were withdrawn."""
    for marker in change.view.descriptions(predicate):
        if KGS.UsedPredicate in marker.terms(RDF.type) and change.caller.may(Role.EDITOR, marker.scopes):
            change.remove(predicate, marker.scopes)


def _changeable(change: Change, name: str) -> Kind | Predicate:
    change.caller.require_curator()
    change.see([EVERYTHING])
    term = term_named(change.view, name)
    refuse_if_core(term)
    return term


def _refuse_if_taken(change: Change, term: Definition, name: str, iri: NamedNode) -> None:
    vocabulary = vocabulary_of(change.view)
    if iri.value == change.view.iris.terms or not name_key(name).strip("_-"):
        raise invalid(f"{quoted(name)} cannot name a term. Give some letters or digits.")
    same_sort = vocabulary.kinds if isinstance(term, Kind) else vocabulary.predicates
    holders = [one.iri for one in same_sort.candidates(name)]
    if vocabulary.term(iri) or change.view.descriptions(iri):
        holders.append(iri)
    if other := next((one for one in holders if one != term.iri), None):
        raise conflict(
            f"{quoted(name)} already means {other.value}. Choose another name, or use merge_terms."
        )


def _mentioning(change: Change, iri: NamedNode) -> list[Quad]:
    """Imported ontologies stay as they were given. `kgs:formerly` ties their axioms to the new IRI."""
    quads = change.view.vocabulary_quads()
    return [quad for quad in quads if quad.graph_name == VOCABULARY and iri in (quad.subject, quad.object)]


def _replace(change: Change, old: NamedNode, new: NamedNode, carried: Collection[NamedNode]) -> None:
    """Of what is said about `old` itself, only the `carried` properties go over."""
    edit = Delta()
    for quad in _mentioning(change, old):
        edit.remove([quad])
        subject, end = (new if one == old else one for one in (quad.subject, quad.object))
        if subject != end and (quad.subject != old or quad.predicate in carried):
            edit.add([Quad(subject, quad.predicate, end, VOCABULARY)])  # type: ignore[arg-type]
    edit.add([Quad(new, KGS.formerly, old, VOCABULARY)])
    _apply(change, edit)
    if vocabulary_of(change.before).is_own(old) and _is_named_by_an_ontology(change, old):
        change.define(old, {KGS.mergedIn: change.iri})  # Or it would live on as that ontology's term.
    change.draft.moved_terms[old] = new


def _is_named_by_an_ontology(change: Change, iri: NamedNode) -> bool:
    quads = change.view.vocabulary_quads()
    return any(quad.graph_name != VOCABULARY and iri in (quad.subject, quad.object) for quad in quads)


def _add_aliases(change: Change, iri: NamedNode, names: list[str]) -> None:
    _apply(
        change,
        Delta(added=dict.fromkeys(Quad(iri, SKOS.altLabel, Literal(name), VOCABULARY) for name in names)),
    )


def _apply(change: Change, edit: Delta) -> None:
    held = {quad for subject in {one.subject for one in edit.added} for quad in _about(change, subject)}
    if net := Delta({quad: None for quad in edit.added if quad not in held}, edit.removed):
        change.edit_vocabulary(net)


def _about(change: Change, subject: object) -> list[Quad]:
    return change.view.vocabulary_quads(subject) if isinstance(subject, NamedNode) else []


def _declare_if_only_used(change: Change, term: Definition, iri: NamedNode) -> None:
    """Only a defined predicate can have an alias."""
    if term.origin == USED:
        change.define(iri, {RDF.type: RDF.Property})


def _reply(change: Change, outcome: str, iri: NamedNode) -> Tidied:
    name = vocabulary_of(change.view).name(iri)
    return Tidied.model_validate({"outcome": outcome, "name": name, "iri": iri.value})
