"""A period: one stretch of time in which a fact holds, as the store believed between two commits."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.model.terms import KGS
from kg.model.timeline import Interval
from kg.model.times import FOREVER
from kg.storage.description import Description

ASSERTED = "asserted"
PROPOSED = "proposed"


@dataclass(frozen=True, slots=True)
class Period:
    """Its ends are those in force: after a merge they differ from the ones that the fact was stated with."""

    subject: NamedNode
    predicate: NamedNode
    object: NamedNode | Literal
    interval: Interval
    trust: str

    @classmethod
    def believed(cls, description: Description) -> "Period | None":
        """None if a later commit revised it, or if `description` is not of a period."""
        if not description.terms(KGS.believedFrom) or description.terms(KGS.believedUntil):
            return None
        [end] = description.terms(KGS.object)
        assert isinstance(end, NamedNode | Literal)
        return cls(
            description.required_node(KGS.subject),
            description.required_node(KGS.predicate),
            end,
            Interval(description.required_time(KGS.validFrom), description.time(KGS.validUntil) or FOREVER),
            description.text(KGS.trust) or ASSERTED,
        )

    def properties(self, commit: int) -> dict[NamedNode, Any]:
        return {
            KGS.subject: self.subject,
            KGS.predicate: self.predicate,
            KGS.object: self.object,
            KGS.validFrom: self.interval.start,
            KGS.validUntil: self.interval.until,
            KGS.trust: self.trust,
            KGS.believedFrom: commit,
        }

    def is_true_at(self, moment: datetime) -> bool:
        return self.trust == ASSERTED and moment in self.interval

    def next_change(self, after: datetime) -> datetime | None:
        if self.trust != ASSERTED or self.interval.is_empty:
            return None
        return next(
            (bound for bound in (self.interval.start, self.interval.until) if bound and bound > after), None
        )
