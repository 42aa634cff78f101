"""How much data each term has, as far as the caller may read it."""

from collections import Counter
from collections.abc import Iterable

from pyoxigraph import NamedNode, QuerySolution

from kg.ontology.vocabulary import vocabulary_of
from kg.storage.graphs import records_graph
from kg.storage.view import View


def instance_counts(view: View, classes: Iterable[NamedNode]) -> dict[NamedNode, int]:
    return _counts(view.select("count_instances", classes=classes))


def fact_counts(view: View) -> dict[NamedNode, int]:
    """With the triples of user graphs, for the defined predicates."""
    counts = Counter(_counts(view.select("count_periods", graphs=map(records_graph, view.scope_sets))))
    if graphs := [graph.stored_as for graph in view.user_graphs]:
        defined = vocabulary_of(view).predicates.by_iri
        counts.update(_counts(view.select("count_uses", graphs=graphs, predicates=defined)))
    return counts


def _counts(rows: Iterable[QuerySolution]) -> dict[NamedNode, int]:
    return {row[0]: int(row["count"].value) for row in rows}
