"""Handles go with the records that they were recalled from, or that they quote."""

from collections import defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad

from kg.context.compiler.patterns import sentences
from kg.corrections.erasing import QUOTATIONS
from kg.model.scopes import Role, ScopeSet
from kg.model.terms import KGS, RDF, RDFS
from kg.storage import graphs
from kg.storage.compilations import Compilations
from kg.storage.view import View

_LEAST_QUOTED_CHARACTERS = 30
"""A shorter sentence of a longer text, such as `Thanks a lot.`, could have come from anywhere."""


def erase_handles(compilations: Compilations, view: View, erased: list[Quad]) -> None:
    """Pasted text goes only for users who could read the record, or forgetting would reveal it to others."""
    if not (readers := compilations.readers()):
        return
    owners = {graph.stored_as: graph.scopes for graph in view.user_graphs}
    records, texts = set[str](), defaultdict[ScopeSet, set[str]](set)
    for quad in erased:
        if isinstance(quad.subject, NamedNode) and isinstance(graph := quad.graph_name, NamedNode):
            records.add(quad.subject.value)
            if (scopes := owners.get(graph, graphs.scopes_of_records(graph))) is not None:
                texts[scopes].update(_quotable(view, quad))
    known = {
        reader.user: [
            text
            for scopes, said in texts.items()
            if reader.may(Role.READER, scopes)
            or (reader.user == view.caller.user and view.caller.may(Role.READER, scopes))
            for text in said
        ]
        for reader in readers
    }
    compilations.erase(records, {user: said for user, said in known.items() if said})


def _quotable(view: View, quad: Quad) -> Iterator[str]:
    if not isinstance(quad.object, Literal) or not isinstance(quad.subject, NamedNode):
        return
    is_name = quad.predicate == RDFS.label and view.iris.collection(quad.subject) == "entities"
    is_value = quad.predicate == RDF.object and quad.object.datatype.value.lower().endswith("string")
    if is_name or is_value or quad.predicate in (KGS.text, *QUOTATIONS):
        yield quad.object.value
        yield from (one for one in sentences(quad.object.value) if len(one) >= _LEAST_QUOTED_CHARACTERS)
