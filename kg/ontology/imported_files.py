"""What is kept of each imported file beside its triples: its name, its prefixes and the IRIs it goes by."""

from collections.abc import Iterable, Mapping

from pyoxigraph import Literal, NamedNode

from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, PROV
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.graphs import UserGraph
from kg.storage.view import View


def record_file(
    change: Change, graph: UserGraph, name: str | None, prefixes: Mapping[str, str], iris: Iterable[str]
) -> None:
    properties = {
        KGS.intoGraph: graph.name.value,
        KGS.fileName: name,
        KGS.prefixes: dict(prefixes) or None,
        KGS.knownAs: sorted(iris),
    }
    if name or prefixes or properties[KGS.knownAs]:
        change.create("imports", properties, graph.scopes)


def _records(view: View, name: NamedNode, scopes: ScopeSet) -> list[Description]:
    """Oldest first."""
    return sorted(view.having(KGS.intoGraph, Literal(name.value), scopes), key=lambda one: one.iri.value)


def prefixes_of(view: View, graphs: Iterable[UserGraph]) -> dict[str, str]:
    """Of two meanings of one prefix, the later file's wins."""
    found = (
        one.value(KGS.prefixes) or {} for graph in graphs for one in _records(view, graph.name, graph.scopes)
    )
    return {prefix: iri for prefixes in found for prefix, iri in prefixes.items()}


def ontology_iris(view: View, graph: UserGraph) -> set[str]:
    """Those by which another ontology may import it."""
    known = (iri for one in _records(view, graph.name, graph.scopes) for iri in one.texts(KGS.knownAs))
    return {graph.name.value, *known}


def file_name(view: View, graph: NamedNode, scopes: ScopeSet, commit: int) -> str | None:
    made_by = view.iris.record("commits", commit)
    records = (one for one in _records(view, graph, scopes) if one.node(PROV.wasGeneratedBy) == made_by)
    return next((one.text(KGS.fileName) for one in records), None)
