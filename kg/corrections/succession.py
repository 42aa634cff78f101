"""Taking a record out of a line of records that supersede one another."""

from collections.abc import Container

from pyoxigraph import NamedNode

from kg.memory.ending import holding_after
from kg.memory.facts import Fact
from kg.memory.slots import Slot, competes
from kg.memory.standing import remarks, supersedes
from kg.memory.stating import Statement, state
from kg.model.timeline import Interval
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View


def supersessions_by(view: View, record: Description) -> list[Fact]:
    """The facts by which it keeps older records out of recall."""
    facts = Slot(record.scopes, record.iri, supersedes(view)).facts(view)
    return holding_after(view, filter(competes, facts), view.clocks.now)


def close_ranks(change: Change, record: Description, leaving: Container[NamedNode] = ()) -> None:
    """What superseded it now supersedes what it did, or the oldest would be current beside the newest."""
    view, predicate = change.view, supersedes(change.view)
    older = [fact for fact in supersessions_by(view, record) if fact.object not in leaving]
    for link, newer in remarks(view, predicate, record.iri) if older else ():
        if link.scopes != record.scopes or newer.subject in leaving:
            continue
        for fact in (fact for fact in older if fact.object != newer.subject):
            since = Interval(newer.interval.start)
            state(change, Statement(record.scopes, newer.subject, predicate, fact.object, since))
