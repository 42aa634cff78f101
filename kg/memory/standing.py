"""What other facts say of a record: that it is superseded, or contested."""

from pyoxigraph import NamedNode

from kg.memory import keys
from kg.memory.facts import Fact, facts_with_key
from kg.memory.merges import members, survivor
from kg.memory.slots import Slot
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.periods import ASSERTED, Period
from kg.storage.view import View


def supersedes(view: View) -> NamedNode:
    return view.iris.term("supersedes")


def contradicts(view: View) -> NamedNode:
    return view.iris.term("contradicts")


def remarks(view: View, predicate: NamedNode, record: NamedNode) -> list[tuple[Fact, Period]]:
    """The asserted `supersedes` or `contradicts` facts about a record that hold at the view's time."""
    return [
        (fact, period)
        for member in members(view, record)
        for fact in facts_with_key(view, keys.remark(predicate, member))
        if (period := fact.period_in_force(view)) and period.trust == ASSERTED
    ]


def superseded_by(view: View, record: NamedNode) -> list[NamedNode]:
    """A note or an entity that has any leaves default recall."""
    found = {period.subject for _, period in remarks(view, supersedes(view), record)}
    return sorted(found - {record}, key=str)


def contested_by(view: View, fact: Fact, period: Period) -> list[NamedNode]:
    """Facts marked as contradicting it, and other scope sets' differing values for the same time."""
    found = {
        end
        for mark in facts_with_key(view, keys.remark(contradicts(view), fact.iri))
        for marked in mark.periods(view)
        if marked.trust == ASSERTED and marked.interval.end > view.clocks.at
        for end in (marked.subject, marked.object)
        if isinstance(end, NamedNode) and end != fact.iri and _overlaps(view, end, period)
    }
    found.update(rival.iri for rival in differing_elsewhere(view, fact, period))
    return sorted(found, key=str)


def differing_elsewhere(view: View, fact: Fact, period: Period) -> list[Fact]:
    if not (fact.replaces or vocabulary_of(view).is_single_valued(fact.predicate)):
        return []
    return [
        rival
        for scopes in view.scope_sets
        if scopes and scopes != fact.scopes
        for rival in Slot(scopes, survivor(view, period.subject, scopes), fact.predicate).facts(view)
        if any(
            other.trust == ASSERTED and other.object != period.object and _meet(view, period, other)
            for other in rival.periods(view)
        )
    ]


def _overlaps(view: View, record: NamedNode, period: Period) -> bool:
    return any(
        view.iris.collection(record) != "facts"
        or any(_meet(view, period, other) for other in Fact(one).periods(view))
        for one in view.descriptions(record)
    )


def _meet(view: View, period: Period, other: Period) -> bool:
    """A period in force is contested only by one that is in force too."""
    at = view.clocks.at
    return at in other.interval if at in period.interval else period.interval.overlaps(other.interval)
