"""The links between things, read no further than a walk needs them: facts, and triples of user graphs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, cast

from pydantic import Field
from pyoxigraph import NamedNode, Quad, QuerySolution

from kg.memory.entities import kind_name, read_entity
from kg.memory.merges import members, survivor
from kg.memory.paging import held_in
from kg.memory.predicates import is_known, predicate_named, unknown_predicate
from kg.memory.rows import End, EntityRow, end_row, fact_row
from kg.model import limits
from kg.model.refs import local_name
from kg.model.terms import KGS, OWL, RDF, RDFS
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply, Time, unless_empty
from kg.storage import queries
from kg.storage.graphs import UserGraph
from kg.storage.periods import ASSERTED
from kg.storage.view import View

Hops = Annotated[int, Field(ge=1, le=limits.HOPS)]

_NODES_PER_QUERY = 100
_FIRST_PAGE = 128
_PAGE_GROWTH = 8
# Through rdf:type and the like, everything would be two hops from everything else.
_SCHEMA_NAMESPACES = (RDF.iri, RDFS.iri, OWL.iri)


@dataclass(frozen=True)
class Edge:
    """A link as it is walked, from `near` to `far`. Both are survivors of any merge."""

    near: NamedNode
    predicate: NamedNode
    far: NamedNode
    is_outgoing: bool
    stated_by: QuerySolution | tuple[Quad, UserGraph]


class Link(Reply):
    """A fact, or a triple of a user graph, which has a `graph` and neither a ref nor times."""

    ref: str | None
    subject: End
    predicate: str
    object: End
    trust: str
    valid_from: Time | None = None
    valid_until: Time | None = None
    contested: bool | None = unless_empty()
    graph: str | None = unless_empty()


def edges_from(
    view: View, nodes: Sequence[NamedNode], predicates: Sequence[NamedNode] = ()
) -> Iterator[Edge]:
    """In both directions, along `predicates` or along all."""
    for first in range(0, len(nodes), _NODES_PER_QUERY):
        some = nodes[first : first + _NODES_PER_QUERY]
        near = {member: node for node in some for member in members(view, node)}
        for edges in (_facts(view, near, predicates), _triples(view, near, predicates)):
            yield from (edge for edge in edges if edge.far != edge.near and _exists(view, edge.far))


def _facts(view: View, near: dict[NamedNode, NamedNode], predicates: Sequence[NamedNode]) -> Iterator[Edge]:
    narrowing, offset, limit = predicate_filter(predicates), 0, _FIRST_PAGE
    while True:
        rows = view.select("edges_of", anchors=near, narrowing=narrowing, offset=offset, limit=limit)
        for row in sorted(rows, key=_asserted_and_oldest_first):
            is_outgoing = row["end"] == RDF.subject
            far = survivor(view, row["object" if is_outgoing else "subject"])
            yield Edge(near[row["anchor"]], row["predicate"], far, is_outgoing, row)
        if len(rows) < limit:
            return
        offset, limit = offset + limit, limit * _PAGE_GROWTH


def _asserted_and_oldest_first(row: QuerySolution) -> tuple[bool, str, str]:
    return row["trust"].value != ASSERTED, row["fact"].value, row["from"].value


def _triples(view: View, near: dict[NamedNode, NamedNode], predicates: Sequence[NamedNode]) -> Iterator[Edge]:
    for member, node in near.items():
        for quad, graph in view.imported_links(member):
            is_data = not quad.predicate.value.startswith(_SCHEMA_NAMESPACES)
            if quad.predicate in predicates if predicates else is_data:
                is_outgoing = quad.subject == member
                far = cast(NamedNode, quad.object if is_outgoing else quad.subject)
                yield Edge(node, quad.predicate, survivor(view, far), is_outgoing, (quad, graph))


def _exists(view: View, iri: NamedNode) -> bool:
    """A link can point at a record in scopes that the view does not hold."""
    return not view.iris.collection(iri) or bool(view.descriptions(iri))


def predicate_filter(predicates: Sequence[NamedNode]) -> list[queries.Sparql]:
    """SPARQL that keeps a ?period with one of them; nothing if there are none."""
    if not predicates:
        return []
    return [queries.load("period_has", part=KGS.predicate, terms=queries.listed(predicates))]


def predicates_named(view: View, names: Iterable[str]) -> tuple[list[NamedNode], list[str] | None]:
    """With a warning for each that is probably misspelt."""
    found = {name: predicate_named(view, name) for name in names}
    unknown = (
        name
        for name, iri in found.items()
        if iri.value.startswith(view.iris.terms) and not is_known(view, iri)
    )
    warnings = [unknown_predicate(view, name) for name in islice(unknown, 10)]
    return list(found.values()), warnings or None


def link_row(view: View, edge: Edge) -> Link:
    ends = (edge.near, edge.far) if edge.is_outgoing else (edge.far, edge.near)
    subject, end = (End(ref=node.ref, name=node.name) for node in (node_row(view, iri) for iri in ends))
    if isinstance(edge.stated_by, tuple):
        quad, graph = edge.stated_by
        name = vocabulary_of(view).name(quad.predicate)
        return Link(
            ref=None, subject=subject, predicate=name, object=end, trust=ASSERTED, graph=graph.name.value
        )
    row = fact_row(view, *held_in(view, edge.stated_by))
    return Link(
        ref=row.ref,
        subject=subject,
        predicate=row.predicate,
        object=end,
        trust=row.trust,
        valid_from=row.valid_from,
        valid_until=row.valid_until,
        contested=row.contested or None,
    )


def node_row(view: View, iri: NamedNode) -> EntityRow:
    """A note or a fact at the end of a link has the kind `Note` or `Fact`."""
    ref = view.iris.ref(iri)
    if entity := read_entity(view, iri):
        return EntityRow(ref=ref, name=entity.name, kind=kind_name(view, entity))
    for record in view.descriptions(iri):
        type = record.node(RDF.type)
        return EntityRow(ref=ref, name=end_row(view, iri, record.scopes).name, kind=type and local_name(type))
    return EntityRow(ref=ref, name=local_name(iri) or ref, kind=None)
