"""The operations of an update once no pattern is left to match, and what each does to a set of graphs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, Protocol, Self, cast

from pyoxigraph import NamedNode, Quad, RdfFormat, parse, serialize

from kg.model.errors import conflict
from kg.sparql.graph_names import no_such_graph
from kg.storage.graphs import is_default_user_graph


class Graphs(Protocol):
    """The user graphs of a change, or their picture in a worker's snapshot."""

    def names(self) -> list[NamedNode]: ...
    def exists(self, name: NamedNode) -> bool: ...
    def is_readable(self, name: NamedNode) -> bool: ...
    def quads(self, name: NamedNode) -> list[Quad]: ...
    def insert(self, name: NamedNode, quads: Collection[Quad]) -> None: ...
    def delete(self, name: NamedNode, quads: Collection[Quad]) -> None: ...
    def clear(self, name: NamedNode, *, drop: bool) -> None: ...


@dataclass(frozen=True)
class Edit:
    """In N-Quads, which leave a worker faster than objects do."""

    deleted: bytes
    inserted: bytes

    @classmethod
    def of(cls, deleted: Iterable[Quad], inserted: Iterable[Quad]) -> Self:
        return cls(*(serialize(quads, format=RdfFormat.N_QUADS) or b"" for quads in (deleted, inserted)))

    def apply(self, graphs: Graphs) -> None:
        for name, quads in by_graph(parse(self.deleted, RdfFormat.N_QUADS, lenient=True)).items():
            graphs.delete(name, quads)
        for name, quads in by_graph(parse(self.inserted, RdfFormat.N_QUADS, lenient=True)).items():
            graphs.insert(name, quads)


@dataclass(frozen=True)
class Create:
    name: NamedNode
    silent: bool

    def apply(self, graphs: Graphs) -> None:
        if not graphs.exists(self.name):
            graphs.insert(self.name, [])
        elif not self.silent:
            raise conflict(f"The graph {self.name} exists already. CREATE SILENT accepts that.")


@dataclass(frozen=True)
class Clear:
    target: NamedNode | Literal["NAMED", "ALL"]
    drop: bool
    silent: bool

    def apply(self, graphs: Graphs) -> None:
        if not isinstance(self.target, NamedNode):
            for name in graphs.names():
                if self.target == "ALL" or not is_default_user_graph(name):
                    graphs.clear(name, drop=self.drop)
        elif graphs.exists(self.target):
            graphs.clear(self.target, drop=self.drop)
        elif not self.silent:
            raise no_such_graph(self.target)


@dataclass(frozen=True)
class Transfer:
    verb: str
    """ADD, COPY or MOVE."""
    source: NamedNode
    target: NamedNode
    silent: bool

    def apply(self, graphs: Graphs) -> None:
        if not graphs.is_readable(self.source):
            if not self.silent:
                raise no_such_graph(self.source)
        elif self.source != self.target:
            quads = graphs.quads(self.source)
            if self.verb != "ADD":
                graphs.clear(self.target, drop=False)
            graphs.insert(self.target, quads)
            if self.verb == "MOVE":
                graphs.clear(self.source, drop=True)


Step = Edit | Create | Clear | Transfer


def by_graph(quads: Iterable[Quad]) -> dict[NamedNode, list[Quad]]:
    parts = defaultdict(list)
    for quad in quads:
        parts[cast(NamedNode, quad.graph_name)].append(quad)
    return parts
