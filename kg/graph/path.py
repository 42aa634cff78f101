"""The shortest chain of links between two things."""

from collections.abc import Sequence
from itertools import cycle, islice

from pydantic import Field
from pyoxigraph import NamedNode

from kg.graph.edges import Edge, Link, edges_from, link_row, node_row, predicates_named
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import EntityRow
from kg.model import limits
from kg.operations.arguments import Answer, Name, Names, Read, optional, required, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.view import View


class Path(Read):
    start: Name = required("A name or a ref.")
    end: Name = required("A name or a ref.")
    predicates: Names | None = optional("Follow only these.")


class Chain(Answer):
    found: bool
    hops: int | None = None
    entities: list[EntityRow] = Field(default_factory=list)
    facts: list[Link] = Field(default_factory=list)
    """Each links the entity at its own position with the next, in either direction."""
    truncated: bool = False
    """True if the search gave up, so that there may be a chain although none was found."""
    warnings: list[str] | None = unless_empty()


class _Side:
    """A breadth-first search from one end, a link at a time. `reached` holds only its whole levels."""

    def __init__(self, view: View, origin: NamedNode, predicates: Sequence[NamedNode]) -> None:
        self._view, self._predicates = view, predicates
        self._edges = edges_from(view, [origin], predicates)
        self._level: dict[NamedNode, Edge] = {}
        self.reached: dict[NamedNode, Edge | None] = {origin: None}
        self.is_exhausted = False

    def step(self, other: "_Side") -> NamedNode | None:
        """Where the two meet, once they do. Until then no chain is as short as their depths together."""
        if edge := next(self._edges, None):
            if edge.far not in self.reached:
                self._level.setdefault(edge.far, edge)
            if edge.far not in other.reached:
                return None
        level, self._level = self._level, {}
        self.reached |= level
        self._edges = edges_from(self._view, list(level), self._predicates)
        self.is_exhausted = not level
        return next((node for node in level if node in other.reached), None)

    def back_from(self, node: NamedNode) -> list[Edge]:
        edges = []
        while edge := self.reached[node]:
            edges.append(edge)
            node = edge.near
        return edges


@operation(group="graph", effect=Effect.READ)
def path(view: View, request: Path) -> Chain:
    """The shortest chain of facts between two entities, following each in either direction."""
    start, end = (resolve_across_time(view, text) for text in (request.start, request.end))
    predicates, warnings = predicates_named(view, request.predicates or ())
    forth, back = _Side(view, start, predicates), _Side(view, end, predicates)
    meeting = start if start == end else None
    # Taking turns by the link, not by the level, lets one side finish while the other is stuck in a hub.
    for side, other in islice(cycle([(forth, back), (back, forth)]), limits.PATH_LINKS):
        if meeting := meeting or side.step(other):
            there, onward = forth.back_from(meeting)[::-1], back.back_from(meeting)
            nodes = [start, *(edge.far for edge in there), *(edge.near for edge in onward)]
            return Chain(
                found=True,
                hops=len(nodes) - 1,
                entities=[node_row(view, node) for node in nodes],
                facts=[link_row(view, edge) for edge in there + onward],
                warnings=warnings,
            )
        if side.is_exhausted:
            return Chain(found=False, warnings=warnings)
    gave_up = f"The search gave up after {limits.PATH_LINKS:,} links. Narrow it with predicates or scopes."
    return Chain(found=False, truncated=True, warnings=[*(warnings or ()), gave_up])
