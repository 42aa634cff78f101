"""What should hold, worked out year by year with no intervals, periods or code of the product."""

from dataclasses import dataclass, field

YEARS = range(2000, 2010)
"""The last one stands for all later time."""
SINGLE_VALUED = "owned_by"


@dataclass
class Said:
    subject: str
    predicate: str
    object: str
    years: range
    order: int
    trust: str = "asserted"
    ref: str | None = None
    ended: int = YEARS.stop
    withdrawn: bool = False
    lost: set = field(default_factory=set)

    @property
    def rank(self):
        return self.years.start, self.order

    @property
    def competes(self):
        return self.trust == "asserted" and not self.withdrawn and self.ended > self.years.start


class Model:
    def __init__(self):
        self.said = []
        self.merged_into = {}

    def name(self, entity):
        return self.name(self.merged_into[entity]) if entity in self.merged_into else entity

    def triple(self, said):
        return self.name(said.subject), said.predicate, self.name(said.object)

    def beats(self, rival, said):
        same_slot = self.triple(rival)[:2] == self.triple(said)[:2]
        clash = said.predicate == SINGLE_VALUED or self.triple(rival) == self.triple(said)
        return same_slot and clash and rival.competes and said.competes and rival.rank > said.rank

    def holds(self, said, year):
        if said.withdrawn or year not in said.years or year >= said.ended or year in said.lost:
            return False
        return not any(self.beats(rival, said) and year in rival.years for rival in self.said)

    def rows(self):
        return {
            (year, said.ref, *self.triple(said), said.trust)
            for said in self.said
            for year in YEARS
            if self.holds(said, year)
        }

    def truths(self):
        return {(year, *triple) for year, _, *triple, trust in self.rows() if trust == "asserted"}

    def adds_nothing(self, said):
        before = self.truths()
        self.said.append(said)
        after = self.truths()
        self.said.pop()
        return before == after

    def forget(self, gone):
        for said in self.said:
            if self.beats(gone, said) and self.triple(gone) != self.triple(said):
                said.lost.update(gone.years)
        self.said.remove(gone)
