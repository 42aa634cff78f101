"""The links that user graphs give an entity, as `get` shows them beside its facts."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from pyoxigraph import NamedNode

from kg.memory.entities import read_entity
from kg.memory.merges import members
from kg.memory.rows import End, end_row
from kg.model.terms import RDF
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply
from kg.storage.graphs import UserGraph
from kg.storage.view import View

Link = tuple[NamedNode, NamedNode, NamedNode, UserGraph]


class TripleRow(Reply):
    subject: End
    predicate: str
    object: End
    graph: str


def triple_fields(view: View, entity: NamedNode, limit: int) -> dict[str, Any]:
    """`triples` and `more_triples`. The two directions take turns, so that neither crowds the other out."""
    if not view.user_graphs:
        return {}
    sides = [_links(view, entity, outward=outward) for outward in (True, False)]
    found = list(islice(filter(None, chain.from_iterable(zip_longest(*sides))), limit + 1))
    name = vocabulary_of(view).name
    shown = sorted(
        found[:limit], key=lambda link: (link[0] != entity, link[1].value, link[0].value, link[2].value)
    )
    rows = [
        TripleRow(
            subject=_end(view, subject, graph),
            predicate=name(predicate),
            object=_end(view, end, graph),
            graph=graph.name.value,
        )
        for subject, predicate, end, graph in dict.fromkeys(shown)
    ]
    return {"triples": rows or None, "more_triples": len(found) > limit or None}


def _links(view: View, entity: NamedNode, *, outward: bool) -> Iterator[Link]:
    for member in members(view, entity):
        for quad, graph in view.imported_links(member, outward=outward):
            subject, end = quad.subject, quad.object
            if quad.predicate != RDF.type and isinstance(subject, NamedNode) and isinstance(end, NamedNode):
                yield subject, quad.predicate, end, graph


def _end(view: View, iri: NamedNode, graph: UserGraph) -> End:
    entity = read_entity(view, iri)
    return End(ref=view.iris.ref(iri), name=entity.name) if entity else end_row(view, iri, graph.scopes)
