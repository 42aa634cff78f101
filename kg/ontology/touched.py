"""What a change says and unsays in each scope set, which is all that its check has to look at."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime

from pyoxigraph import NamedNode

from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF
from kg.ontology.evidence import Node, Statement, statement_of
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import ASSERTED, Period
from kg.storage.view import View


@dataclass
class Touched:
    triples: list[Statement] = field(default_factory=list)
    """Added to user graphs."""
    facts: list[Statement] = field(default_factory=list)
    """Those that gain a period without having one revised."""
    others: list[Statement] = field(default_factory=list)
    """Triples that are removed, and facts whose periods change."""
    typed: dict[Node, None] = field(default_factory=dict)
    """The nodes that gain or lose a class."""
    created: set[Node] = field(default_factory=set)
    """Those of them that are new entities."""
    edited: list[Node] = field(default_factory=list)
    """The entities whose own record changes in any way."""
    starts: defaultdict[datetime, list[Statement]] = field(default_factory=lambda: defaultdict(list))
    """The asserted facts that do not start with the commit."""
    with_attributes: list[Description] = field(default_factory=list)
    """Facts that are new, or whose attributes change."""


def touched_by(change: Change, predicates: Container[NamedNode] | None) -> dict[ScopeSet, Touched]:
    """Of user graphs, only the triples with `predicates` are taken; with None, all."""
    found: defaultdict[ScopeSet, Touched] = defaultdict(Touched)
    for graph, edit in change.draft.user_edits.items():
        touched = found[graph.scopes]
        added, removed = (
            [statement_of(quad) for quad in quads if predicates is None or quad.predicate in predicates]
            for quads in (edit.added, edit.removed)
        )
        touched.triples += added
        touched.others += removed
        touched.typed.update(
            (node, None) for node, predicate, _ in (*added, *removed) if predicate == RDF.type
        )
    records = change.draft.descriptions.values()
    revised = {(one.scopes, _triple(one)) for one in records if one.terms(KGS.believedUntil)}
    for scopes, triple in revised:
        found[scopes].others.append(triple)
    for record in records:
        if period := Period.believed(record):
            is_revision = (record.scopes, _triple(record)) in revised
            _note_period(found[record.scopes], period, change.commit.time, is_revision=is_revision)
        elif record.terms(KGS.nameKey):
            _note_entity(found[record.scopes], record, change.before)
        elif record.terms(RDF.predicate):
            before = change.before.describe(record.iri, record.scopes)
            if not before or before.terms(KGS.attributes) != record.terms(KGS.attributes):
                found[record.scopes].with_attributes.append(record)
    return found


def _triple(period: Description) -> Statement:
    return period.required_node(KGS.subject), period.required_node(KGS.predicate), period.terms(KGS.object)[0]


def _note_period(touched: Touched, period: Period, now: datetime, *, is_revision: bool) -> None:
    triple = period.subject, period.predicate, period.object
    if not is_revision:
        touched.facts.append(triple)
        if period.interval.start != now and period.trust == ASSERTED:
            touched.starts[period.interval.start].append(triple)


def _note_entity(touched: Touched, record: Description, view: View) -> None:
    kind, before = record.node(RDF.type), view.descriptions(record.iri)
    touched.edited.append(record.iri)
    if kind and kind not in {one.node(RDF.type) for one in before}:
        touched.typed[record.iri] = None
    if not before and view.iris.collection(record.iri):
        touched.created.add(record.iri)
