"""Keeps the plain triples equal to the periods that are true now.

They are derived, so they are never journalled. Within one scope set at most one believed period of a
given triple is true at any instant, which lets each period switch its triple on and off by itself.
"""

from collections.abc import Iterable
from datetime import datetime

from pyoxigraph import NamedNode, Quad

from kg.model.terms import KGS
from kg.model.values import to_literal
from kg.storage.delta import Delta
from kg.storage.description import Description
from kg.storage.graphs import BOOKKEEPING, current_graph
from kg.storage.periods import Period


def project(revisions: Iterable[tuple[Description, Description]], then: datetime, now: datetime) -> Delta:
    """What changes between each period's first description at `then` and its second at `now`."""
    stale: list[Quad] = []
    fresh: list[Quad] = []
    for before, after in revisions:
        stale += derived_quads(before, then)
        fresh += derived_quads(after, now)
    delta = Delta()
    delta.remove(stale)
    delta.add(fresh)
    return delta


def derived_quads(description: Description, moment: datetime) -> list[Quad]:
    """A period's plain triple if it is true, and its alarm if the clock will change that."""
    period = Period.believed(description)
    if period is None:
        return []
    quads = []
    if period.is_true_at(moment):
        quads.append(Quad(period.subject, period.predicate, period.object, current_graph(description.scopes)))
    if due := period.next_change(moment):
        quads.append(alarm(description.iri, due))
    return quads


def alarm(period: NamedNode, due: datetime) -> Quad:
    return Quad(period, KGS.due, to_literal(due), BOOKKEEPING)
