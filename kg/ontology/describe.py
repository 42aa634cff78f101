"""The vocabulary as a caller sees it, with live counts."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal

from pydantic import Field
from pyoxigraph import NamedNode

from kg.model.errors import invalid
from kg.model.names import name_words
from kg.model.scopes import STORE_WIDE
from kg.model.sql_columns import SQL_COLUMNS
from kg.model.tokens import estimate_tokens
from kg.model.words import query_terms
from kg.ontology.constraints import A_RESOURCE, Choice, constraints_of
from kg.ontology.counts import fact_counts, instance_counts
from kg.ontology.definitions import CORE, IMPORT, USED, Definition, Kind, Predicate
from kg.ontology.presets import instructions_in_force
from kg.ontology.problems import type_name
from kg.ontology.term_names import prefixes_for
from kg.ontology.vocabulary import Vocabulary, used_predicates, vocabulary_of
from kg.operations.arguments import Answer, Budget, Name, Read, Reply, optional, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.description import Description
from kg.storage.view import View

_DEFAULT_BUDGET = 8_000
_IMPORTS_FIRST = 10
_PREFIXES_SHOWN = 40
_DESCRIPTION_SHOWN = 160
_ALIASES_SHOWN = 3
_IMPORTED_TERMS_FIRST = 20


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
    datatypes: list[str] | None = unless_empty()


class Import(Reply):
    graph: str
    scope: str | list[str]
    triples: int


Entry = TermSummary | Import | str


class Ontology(Answer):
    instructions: list[str] | None = unless_empty()
    """Of the active presets."""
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
    used = [Predicate(Description(iri, STORE_WIDE, {}), USED) for iri in used_predicates(view)]
    terms: list[Definition] = [
        *vocabulary.kinds.by_iri.values(),
        *vocabulary.predicates.by_iri.values(),
        *used,
    ]
    wanted = set(query_terms(" ".join(name_words(request.query or ""))))
    if request.query:
        terms = [term for term in terms if wanted & term.search_terms]
    else:
        terms = [term for term in terms if not term.is_deprecated or counts.get(term.iri)]
    terms = _in_order(terms, counts, wanted)
    summaries = (_summary(view, term, counts.get(term.iri, 0)) for term in terms)
    graphs = imports(view)
    instructions = [] if request.query else instructions_in_force(vocabulary)
    entries = chain[Entry](instructions, graphs[:_IMPORTS_FIRST], summaries, graphs[_IMPORTS_FIRST:])
    prefixes = view.iris.prefixes | view.from_vocabulary(_prefixes_in_use)
    return _within(request.budget, prefixes, entries, len(instructions) + len(terms) + len(graphs))


def _in_order(terms: list[Definition], counts: dict[NamedNode, int], wanted: set[str]) -> list[Definition]:
    """The best matches, then the most used. However much is imported, the store's own terms come early."""
    imported = (counts.get(term.iri, 0) for term in terms if term.origin == IMPORT)
    busy = max(1, sorted([0] * _IMPORTED_TERMS_FIRST + [*imported])[-_IMPORTED_TERMS_FIRST] + 1)

    def rank(term: Definition) -> tuple[int, bool, int, bool, str]:
        count, matches = counts.get(term.iri, 0), len(wanted & term.name_terms) if wanted else 0
        return -matches, term.origin == IMPORT and count < busy, -count, term.origin == CORE, term.name

    return sorted(terms, key=rank)


def _summary(view: View, term: Definition, count: int) -> TermSummary:
    """describe_term has the whole of an imported term's description, and all its labels."""
    if isinstance(term, Kind):
        summary: TermSummary = summarise_kind(vocabulary_of(view), term, count)
    else:
        summary = summarise_predicate(view, term.iri, count)
    if term.origin == IMPORT:
        summary.description = textwrap.shorten(summary.description, _DESCRIPTION_SHOWN, placeholder="…")
        summary.aliases = (summary.aliases or [])[:_ALIASES_SHOWN] or None
    return summary


def _prefixes_in_use(view: View) -> dict[str, str]:
    vocabulary = vocabulary_of(view)
    terms: list[Definition] = [*vocabulary.kinds.by_iri.values(), *vocabulary.predicates.by_iri.values()]
    imported = (term for term in terms if not vocabulary.is_own(term.iri))
    samples = {term.iri.value.removesuffix(term.local_name): term.iri for term in imported}.values()
    found = dict(pair for iri in samples for pair in prefixes_for(iri, vocabulary.prefixes)[:1])
    return dict(sorted(found.items())[:_PREFIXES_SHOWN])


def _json_tokens(value: object) -> int:
    """As an item of a list, and with the spaces that a client may print."""
    return estimate_tokens(json.dumps(value, ensure_ascii=False)) + 1


def _within(budget: int, prefixes: dict[str, str], entries: Iterable[Entry], total: int) -> Ontology:
    def omitted(count: int) -> str:
        return f"{count} more. Pass a query or a larger budget."

    reply = Ontology(omitted=omitted(total))
    left = budget - _json_tokens(reply.model_dump(mode="json"))
    if left < 0:
        raise invalid(f"A budget of {budget} tokens holds no answer. Give at least {budget - left}.")
    if budget > 1_000:
        reply.sql_columns = {table: list(columns) for table, columns in SQL_COLUMNS.items()}
        left -= _json_tokens(reply.sql_columns)
    for prefix, iri in prefixes.items():
        cost = _json_tokens({prefix: iri})
        if cost <= left and (prefix == "kg" or (budget > 1_000 and left > budget // 2)):
            reply.prefixes[prefix], left = iri, left - cost
    for index, entry in enumerate(entries):
        left -= _json_tokens(
            {"instructions": [entry]} if isinstance(entry, str) else entry.model_dump(mode="json")
        )
        if left < 0:
            reply.omitted = omitted(total - index)
            return reply
        if isinstance(entry, KindSummary):
            reply.kinds.append(entry)
        elif isinstance(entry, PredicateSummary):
            reply.predicates.append(entry)
        elif isinstance(entry, Import):
            reply.imports.append(entry)
        elif isinstance(entry, str):
            reply.instructions = [*(reply.instructions or ()), entry]
    reply.omitted = None
    return reply


def summarise_kind(vocabulary: Vocabulary, kind: Kind, count: int) -> KindSummary:
    return KindSummary(
        name=vocabulary.name(kind.iri),
        iri=kind.iri.value,
        description=kind.description,
        origin=kind.origin,
        count=count,
        aliases=kind.aliases or None,
        parents=[vocabulary.name(parent) for parent in kind.parents],
    )


def summarise_predicate(view: View, iri: NamedNode, count: int) -> PredicateSummary:
    vocabulary = vocabulary_of(view)
    defined: Predicate | None = vocabulary.predicates.by_iri.get(iri)
    single = vocabulary.is_single_valued(iri)
    summary = PredicateSummary(
        name=vocabulary.name(iri),
        iri=iri.value,
        description=defined.description if defined else "",
        origin=defined.origin if defined else USED,
        count=count,
        cardinality="single" if single else "multi",
        single_valued=single,
    )
    if defined:
        summary.aliases = defined.aliases or None
        ends = constraints_of(view).ends(iri)
        summary.subject_kinds = _kinds_of(vocabulary, ends.subject)
        summary.object_kinds = _kinds_of(vocabulary, ends.object)
        summary.datatypes = [type_name(one) for choice in ends.object for one in choice.datatypes] or None
    return summary


def _kinds_of(vocabulary: Vocabulary, choices: Sequence[Choice]) -> list[str] | None:
    """Where the predicates above it ask for less, only the narrowest demand is worth reading."""

    def implies(first: Choice, second: Choice) -> bool:
        return first != second and all(vocabulary.ancestors(kind) & {*second.kinds} for kind in first.kinds)

    of_kinds = [choice for choice in choices if choice.kinds and choice != A_RESOURCE]
    narrowest = [one for one in of_kinds if not any(implies(other, one) for other in of_kinds)]
    kinds = (kind for choice in narrowest or of_kinds[:1] for kind in choice.kinds)
    return list(dict.fromkeys(map(vocabulary.name, kinds))) or None


def imports(view: View) -> list[Import]:
    return [
        Import(
            graph=graph.name.value,
            scope=view.caller.label(graph.scopes),
            triples=int(view.select("count_triples", graph=graph.stored_as)[0]["count"].value),
        )
        for graph in view.user_graphs
    ]
