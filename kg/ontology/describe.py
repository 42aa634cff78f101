"""The vocabulary as a caller sees it, with live counts."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field
from pyoxigraph import NamedNode, QuerySolution

from kg.model.errors import invalid
from kg.model.names import name_words
from kg.model.sql_columns import SQL_COLUMNS
from kg.model.tokens import estimate_tokens
from kg.model.words import index_terms, query_terms
from kg.ontology.vocabulary import Kind, Predicate, Vocabulary, used_predicates, vocabulary_of
from kg.operations.arguments import Answer, Budget, Name, Read, Reply, optional, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.view import View

_DEFAULT_BUDGET = 8_000


class DescribeOntology(Read):
    query: Name | None = optional("Only terms that match these words.")
    budget: Budget = optional("Most tokens to return.", _DEFAULT_BUDGET)


class TermSummary(Reply):
    name: str
    iri: str
    description: str
    origin: str
    count: int
    aliases: list[str] | None = unless_empty()


class KindSummary(TermSummary):
    parents: list[str]


class PredicateSummary(TermSummary):
    cardinality: Literal["single", "multi"]
    single_valued: bool
    subject_kinds: list[str] | None = unless_empty()
    object_kinds: list[str] | None = unless_empty()


class Import(Reply):
    graph: str
    scope: str | list[str]
    triples: int


class Ontology(Answer):
    kinds: list[KindSummary] = Field(default_factory=list)
    predicates: list[PredicateSummary] = Field(default_factory=list)
    imports: list[Import] = Field(default_factory=list)
    prefixes: dict[str, str] = Field(default_factory=dict)
    sql_columns: dict[str, list[str]] = Field(default_factory=dict)
    omitted: str | None = unless_empty()


@operation(group="ontology", effect=Effect.READ, listed=True, positional=["query"])
def describe_ontology(view: View, request: DescribeOntology) -> Ontology:
    """List kinds and predicates with IRIs and counts. Read it before you define any or write SPARQL."""
    vocabulary = vocabulary_of(view)
    counts = instance_counts(view, vocabulary.kinds.by_iri) | fact_counts(view)
    terms: list[TermSummary] = [
        *(
            summarise_kind(vocabulary, kind, counts.get(iri, 0))
            for iri, kind in vocabulary.kinds.by_iri.items()
        ),
        *(summarise_predicate(vocabulary, iri, counts.get(iri, 0)) for iri in vocabulary.predicates.by_iri),
        *(summarise_predicate(vocabulary, iri, counts.get(iri, 0)) for iri in used_predicates(view)),
    ]
    if request.query:
        wanted = set(query_terms(" ".join(name_words(request.query))))
        terms = [term for term in terms if wanted & _words(term)]
    terms.sort(key=lambda term: (-term.count, term.origin == "core", term.name))
    return _within(request.budget, view.iris.prefixes, [*terms, *imports(view)])


def _words(term: TermSummary) -> set[str]:
    return set(index_terms(" ".join([*name_words(term.name), term.description, *(term.aliases or ())])))


def _within(budget: int, prefixes: dict[str, str], entries: list[TermSummary | Import]) -> Ontology:
    def omitted(count: int) -> str:
        return f"{count} more. Pass a query or a larger budget."

    reply = Ontology(omitted=omitted(len(entries)))
    left = budget - estimate_tokens(reply.model_dump_json())
    if left < 0:
        raise invalid(f"A budget of {budget} tokens holds no answer. Give at least {budget - left}.")
    for prefix, iri in prefixes.items():
        if (cost := estimate_tokens(f'"{prefix}":"{iri}",')) <= left and (prefix == "kg" or budget > 1_000):
            reply.prefixes[prefix], left = iri, left - cost
    if budget > 1_000:
        reply.sql_columns = {table: list(columns) for table, columns in SQL_COLUMNS.items()}
        left -= estimate_tokens(reply.model_dump_json(include={"sql_columns"}))
    for index, entry in enumerate(entries):
        left -= estimate_tokens(entry.model_dump_json() + ",")
        if left < 0:
            reply.omitted = omitted(len(entries) - index)
            return reply
        if isinstance(entry, KindSummary):
            reply.kinds.append(entry)
        elif isinstance(entry, PredicateSummary):
            reply.predicates.append(entry)
        elif isinstance(entry, Import):
            reply.imports.append(entry)
    reply.omitted = None
    return reply


def summarise_kind(vocabulary: Vocabulary, kind: Kind, count: int) -> KindSummary:
    return KindSummary(
        name=kind.name,
        iri=kind.iri.value,
        description=kind.description,
        origin=kind.origin,
        count=count,
        aliases=kind.aliases or None,
        parents=[vocabulary.name(parent) for parent in kind.parents],
    )


def summarise_predicate(vocabulary: Vocabulary, iri: NamedNode, count: int) -> PredicateSummary:
    defined: Predicate | None = vocabulary.predicates.by_iri.get(iri)
    single = vocabulary.is_single_valued(iri)
    summary = PredicateSummary(
        name=vocabulary.name(iri),
        iri=iri.value,
        description=defined.description if defined else "",
        origin=defined.origin if defined else "used",
        count=count,
        cardinality="single" if single else "multi",
        single_valued=single,
    )
    if defined:
        summary.aliases = defined.aliases or None
        summary.subject_kinds = [vocabulary.name(kind) for kind in defined.subject_kinds] or None
        summary.object_kinds = [vocabulary.name(kind) for kind in defined.object_kinds] or None
    return summary


def instance_counts(view: View, classes: Iterable[NamedNode]) -> dict[NamedNode, int]:
    return _counts(view.select("count_instances", classes=classes))


def fact_counts(view: View) -> dict[NamedNode, int]:
    return _counts(view.select("count_periods"))


def imports(view: View) -> list[Import]:
    return [
        Import(
            graph=graph.name.value,
            scope=view.caller.label(graph.scopes),
            triples=int(view.select("count_triples", graph=graph.stored_as)[0]["count"].value),
        )
        for graph in view.user_graphs
    ]


def _counts(rows: Iterable[QuerySolution]) -> dict[NamedNode, int]:
    return {row[0]: int(row["count"].value) for row in rows}
