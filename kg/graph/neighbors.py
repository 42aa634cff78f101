"""What lies within a few hops of something."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from pyoxigraph import NamedNode

from kg.graph.edges import Edge, Hops, Link, edges_from, link_row, node_row, predicates_named
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import EntityRow
from kg.operations.arguments import (
    Answer,
    Limit,
    Name,
    Names,
    Read,
    Reply,
    TermName,
    optional,
    rare,
    required,
    unless_empty,
)
from kg.operations.declaration import Effect, operation
from kg.storage.view import View

# In a dense cluster most links lead back to what has been found, so the limit alone would not bound the work.
_LINKS_PER_NEIGHBOR = 100


class Neighbors(Read):
    ref: Name = required("A name or a ref.")
    hops: Hops = 1
    predicates: Names | None = optional("Follow only these.")
    limit: Limit = 50
    kind: TermName | None = rare("Picks among namesakes.")


class Neighbor(Reply):
    entity: EntityRow
    direction: Literal["out", "in"]
    """`out` if it is the object of `via`."""
    hops: int
    via: Link


class Neighborhood(Answer):
    neighbors: list[Neighbor]
    truncated: bool
    warnings: list[str] | None = unless_empty()


@operation(group="graph", effect=Effect.READ, listed=True)
def neighbors(view: View, request: Neighbors) -> Neighborhood:
    """What is linked to an entity, in either direction, nearest first."""
    start = resolve_across_time(view, request.ref, request.kind)
    predicates, warnings = predicates_named(view, request.predicates or ())
    reply = Neighborhood(neighbors=[], truncated=False, warnings=warnings)
    walk = _walk(view, start, request.hops, predicates)
    for hops, edge, is_new in islice(walk, _LINKS_PER_NEIGHBOR * request.limit):
        if is_new and len(reply.neighbors) == request.limit:
            reply.truncated = True
            return reply
        if is_new:
            reply.neighbors.append(_neighbor(view, edge, hops))
    reply.truncated = next(walk, None) is not None
    return reply


def _walk(
    view: View, start: NamedNode, most_hops: int, predicates: Sequence[NamedNode]
) -> Iterator[tuple[int, Edge, bool]]:
    """Every link met breadth first, with its distance and whether it is the first to reach its far end."""
    seen, level = {start}, [start]
    for hops in range(1, most_hops + 1):
        frontier, level = level, []
        for edge in edges_from(view, frontier, predicates):
            if is_new := edge.far not in seen:
                seen.add(edge.far)
                level.append(edge.far)
            yield hops, edge, is_new


def _neighbor(view: View, edge: Edge, hops: int) -> Neighbor:
    return Neighbor(
        entity=node_row(view, edge.far),
        direction="out" if edge.is_outgoing else "in",
        hops=hops,
        via=link_row(view, edge),
    )
