"""The journal's form of an edit: what one commit removed from and added to one subject in one graph."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from kg.storage.delta import Delta, Place, net_effect


def as_text(quads: Iterable[Quad]) -> str:
    """A Turtle predicate-object list, with each term exactly as it was given."""
    return ";\n".join([f"{quad.predicate} {quad.object}" for quad in quads])


def as_quads(graph: str, subject: str, properties: str) -> dict[Quad, None]:
    return dict.fromkeys(_parsed(graph, subject, properties))


def _parsed(graph: str, subject: str, properties: str) -> Iterable[Quad]:
    return parse(f"{graph} {{ {subject} {properties} }}", RdfFormat.TRIG, lenient=True) if properties else ()


def as_place(graph: str, subject: str) -> Place:
    """The subject must be an IRI."""
    return Place(_graph_node(graph), NamedNode(subject[1:-1]))


@lru_cache(maxsize=4096)
def _graph_node(graph: str) -> NamedNode:
    return NamedNode(graph[1:-1])


def as_edit(graph: str, subject: str, removed: str, added: str) -> Delta:
    return Delta(added=as_quads(graph, subject, added), removed=as_quads(graph, subject, removed))


def left_by(graph: str, subject: str, history: Sequence[tuple[str, str]]) -> list[Quad]:
    """The quads that stand after these removals and additions."""
    if len(history) == 1:  # True of most records, and hashing quads costs nearly as much as parsing them.
        [(_, added)] = history
        return list(_parsed(graph, subject, added))
    return list(net_effect(as_edit(graph, subject, *row) for row in history).added)
