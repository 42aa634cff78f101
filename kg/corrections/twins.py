"""Twins are facts of one value in one slot, each of which would take over if the other were gone.

Back-filling an earlier start makes them, and so does merging two entities of which the same was said.
"""

from collections.abc import Sequence

from kg.memory.facts import Fact
from kg.memory.slots import Slot, competes
from kg.storage.view import View


def twins_of(view: View, facts: Sequence[Fact]) -> list[Fact]:
    """The other facts that make one unbroken stretch with any of `facts`."""
    found, seen = list(filter(competes, facts)), {fact.iri for fact in facts}
    given = len(found)
    for fact in found:
        for other in Slot.of(view, fact).facts_of_value(view, fact.object):
            if other.iri not in seen and competes(other) and _run_together(view, fact, other):
                seen.add(other.iri)
                found.append(other)
    return found[given:]


def _run_together(view: View, fact: Fact, other: Fact) -> bool:
    return fact.stated.overlaps(other.stated) and any(
        one.interval.start <= another.interval.end and another.interval.start <= one.interval.end
        for one in fact.periods(view)
        for another in other.periods(view)
    )
