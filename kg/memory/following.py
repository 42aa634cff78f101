"""When a term is renamed, merged or deleted, its data follows in every scope."""

from collections import defaultdict
from typing import cast

from pyoxigraph import BlankNode, NamedNode, Quad

from kg.memory import keys
from kg.memory.ending import withdraw_facts
from kg.memory.entities import is_entity
from kg.memory.facts import Fact
from kg.memory.merges import members
from kg.memory.slots import Slot, settle
from kg.memory.stating import lookup_keys
from kg.model.scopes import STORE_WIDE
from kg.model.terms import KGS, RDF
from kg.storage.change import Change
from kg.storage.delta import Delta
from kg.storage.graphs import UserGraph


def follow_terms(change: Change) -> None:
    for old, new in change.draft.moved_terms.items():
        change.see_everything()
        if new is None:
            _remove_records(change, old)
        else:
            _move_entities(change, old, new)
            _move_facts(change, old, new)
        for marker in change.view.descriptions(old):
            if KGS.UsedPredicate in marker.terms(RDF.type):
                change.remove(old, marker.scopes)
        _rewrite_user_graphs(change, old, new)


def _move_entities(change: Change, old: NamedNode, new: NamedNode) -> None:
    for link in (RDF.type, KGS.kindBeforeMerge):
        for entity in list(filter(is_entity, change.view.having(link, old))):
            change.set(entity.iri, {link: new}, entity.scopes)


def _move_facts(change: Change, old: NamedNode, new: NamedNode) -> None:
    """Past periods move too, so that today's name finds them at any `as_of`."""
    view, slots = change.view, dict[Slot, None]()
    for fact in list(map(Fact, view.having(RDF.predicate, old))):
        lookups = lookup_keys(view, fact.subject, new, fact.object, replaces=fact.replaces)
        if keys.open_slot(fact.subject, old) in fact.triples.terms(KGS.key):
            lookups.append(keys.open_slot(fact.subject, new))
        change.set(fact.iri, {RDF.predicate: new, KGS.key: lookups}, fact.scopes)
        for period in fact.triples.nodes(KGS.period):
            change.set(period, {KGS.predicate: new}, fact.scopes)
        slots[Slot.of(view, Fact(view.describe(fact.iri, fact.scopes)))] = None
    for slot in slots:
        settle(change, slot)


def _remove_records(change: Change, term: NamedNode) -> None:
    """Nothing is erased: an earlier `as_of` still shows it all."""
    view = change.view
    entities = [
        (member, one.scopes)
        for one in filter(is_entity, view.having(RDF.type, term))
        for member in members(view, one.iri, one.scopes)
    ]
    facts = [
        *view.having(RDF.predicate, term),
        *(
            one
            for iri, scopes in entities
            for end in (RDF.subject, RDF.object)
            for one in view.having(end, iri, scopes)
        ),
    ]
    standing = {one.iri: fact for one in facts if not (fact := Fact(one)).is_withdrawn}
    withdraw_facts(change, list(standing.values()))
    for iri, scopes in entities:
        for note in list(view.having(KGS.mentions, iri, scopes)):
            change.set(
                note.iri, {KGS.mentions: [one for one in note.nodes(KGS.mentions) if one != iri]}, scopes
            )
        change.remove(iri, scopes)


def _rewrite_user_graphs(change: Change, old: NamedNode, new: NamedNode | None) -> None:
    """Where it is used as a predicate or as a class. An ontology's axioms about it stay as given."""
    view = change.view
    subjects: defaultdict[UserGraph, set[NamedNode | BlankNode]] = defaultdict(set)
    for quad, graph in (*view.user_triples(None, old, None), *view.user_triples(None, RDF.type, old)):
        if new is not None or graph.scopes != STORE_WIDE:
            subjects[graph].add(cast(NamedNode | BlankNode, quad.subject))
    for graph, holders in subjects.items():
        drafted, edit = change.draft.user_edits.get(graph, Delta()), Delta()
        held = {
            quad for holder in holders for quad in view.log.as_given(graph, holder)
        } - drafted.removed.keys()
        held.update(quad for quad in drafted.added if quad.subject in holders)
        edit.remove(
            quad for quad in held if quad.predicate == old or (quad.predicate, quad.object) == (RDF.type, old)
        )
        moved = [_with(quad, old, new) for quad in edit.removed] if new else []
        edit.add(quad for quad in moved if quad not in held)
        change.edit_user_graph(graph, edit)


def _with(quad: Quad, old: NamedNode, new: NamedNode) -> Quad:
    predicate, end = (new, quad.object) if quad.predicate == old else (quad.predicate, new)
    return Quad(quad.subject, predicate, end, quad.graph_name)
