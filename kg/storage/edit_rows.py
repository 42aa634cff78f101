"""The journal's form of an edit: what one commit removed from and added to one subject in one graph."""

from collections.abc import Iterable

from pyoxigraph import Quad, RdfFormat, parse

from kg.storage.delta import Delta


def as_text(quads: Iterable[Quad]) -> str:
    """A Turtle predicate-object list, with each term exactly as it was given."""
    return ";\n".join([f"{quad.predicate} {quad.object}" for quad in quads])


def as_quads(graph: str, subject: str, properties: str) -> dict[Quad, None]:
    if not properties:
        return {}
    return dict.fromkeys(parse(f"{graph} {{ {subject} {properties} }}", RdfFormat.TRIG, lenient=True))


def as_edit(graph: str, subject: str, removed: str, added: str) -> Delta:
    return Delta(added=as_quads(graph, subject, added), removed=as_quads(graph, subject, removed))
