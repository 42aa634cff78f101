"""What a commit takes out of the journal's past as well as out of the present."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pyoxigraph import NamedNode, Quad

from kg.model.terms import Term
from kg.storage.delta import Delta, Place


@dataclass
class Erasure:
    graphs: set[NamedNode] = field(default_factory=set)
    places: set[Place] = field(default_factory=set)
    properties: defaultdict[Place, set[tuple[NamedNode, Term | None]]] = field(
        default_factory=lambda: defaultdict(set)
    )
    """Of records that stay. A term of None stands for every value of the property."""

    def __bool__(self) -> bool:
        return bool(self.graphs or self.places or self.properties)

    def left_of(self, place: Place, edit: Delta) -> Delta:
        """What the erasing commit itself may say in the journal: nothing of what it removes."""
        if place.graph in self.graphs or place in self.places:
            return Delta(added=edit.added)
        return self.scrubbed(place, edit)

    def scrubbed(self, place: Place, edit: Delta) -> Delta:
        if (gone := self.properties.get(place)) is None:
            return edit

        def kept(quads: Iterable[Quad]) -> dict[Quad, None]:
            return {q: None for q in quads if gone.isdisjoint([(q.predicate, None), (q.predicate, q.object)])}

        return Delta(added=kept(edit.added), removed=kept(edit.removed))
