"""Queries that are kept in a scope, and run by name with the access of whoever runs them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pyoxigraph import Literal as RdfLiteral
from pyoxigraph import NamedNode

from kg.memory.records import Paging, Record, common_fields, record_type
from kg.model import limits
from kg.model.errors import KgError, conflict, did_you_mean, invalid, not_found, quoted
from kg.model.names import name_key, near_names
from kg.model.refs import BARE_ID
from kg.model.scopes import EVERYTHING
from kg.model.terms import KGS, RDF, RDFS
from kg.operations.arguments import (
    Answer,
    JsonObject,
    Listing,
    Name,
    Prose,
    Read,
    Reply,
    Request,
    ScopeLabel,
    Text,
    Value,
    Write,
    Written,
    make_cursor,
    optional,
    rare,
    read_cursor,
    required,
    unless_empty,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.operations.parsing import parse_request
from kg.operations.schemas import input_schema
from kg.sparql.examples import ExampleQuery, example_queries
from kg.sparql.formats import SPREADSHEET
from kg.sparql.operation import EXACT_TERMS, RowLimit, Rows, rows_of
from kg.sparql.parameters import (
    SAMPLES,
    ParameterType,
    Typed,
    as_term,
    implied_types,
    variables_of,
    with_values,
)
from kg.sparql.running import Document, QueryRequest, check_query, query_to_document
from kg.sparql.stray_terms import with_successors
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.queries import Scalar
from kg.storage.view import Clocks, View

_COLLECTION = "queries"


class DeclaredParameter(Request):
    type: ParameterType = required("A ref is a record's name or ref.")
    default: Value = optional("Without one, every run must give a value.")


_DeclaredOrType = Annotated[
    DeclaredParameter, BeforeValidator(lambda one: {"type": one} if isinstance(one, str) else one)
]


class SaveQuery(Write):
    name: Name = required("Saving under the same name in the same scope replaces the query.")
    query: Text = required("SPARQL. Write a parameter as $name.")
    description: Prose | None = optional("What it answers.")
    parameters: Annotated[dict[str, _DeclaredOrType], Field(max_length=limits.LIST_ITEMS)] | None = optional(
        'The type of each, as in {"who": "ref", "since": {"type": "time", "default": "2024"}}: string, '
        "integer, number, boolean, date, time, iri or ref."
    )


class QuerySaved(Written):
    ref: str
    name: str
    outcome: Literal["created", "updated", "unchanged"]
    csv_url: str


class ParameterRow(Reply):
    name: str
    type: ParameterType | None
    default: Any
    required: bool


class QueryFields(Reply):
    name: str
    description: str | None
    query: str
    parameters: list[ParameterRow]
    csv_url: str


class QueryRow(QueryFields):
    ref: str
    scope: ScopeLabel


class ListQueries(Listing):
    examples: bool = optional("Also the example queries that ship with kg.", False)


class Queries(Answer):
    queries: list[QueryRow]
    next_cursor: str | None
    examples: list[ExampleQuery] | None = unless_empty()


class QueryRecord(Record, QueryFields):
    type: Literal["query"] = "query"


class RunQuery(Read):
    name: Name = required("A saved query's name or ref.")
    parameters: JsonObject | None = optional("A value for each parameter, by name.")
    limit: RowLimit = optional("Most rows. Default: what fits a short reply.")
    exact_terms: bool = rare(EXACT_TERMS, False)


def _checked_parameters(call: Call, request: SaveQuery) -> dict[str, Any]:
    declared = {name: DeclaredParameter(type=type) for name, type in implied_types(request.query).items()}
    declared |= {name.lstrip("$?"): one for name, one in (request.parameters or {}).items()}
    _refuse_unknown(declared, request.query)
    check_query(call, with_values(request.query, {name: SAMPLES[one.type] for name, one in declared.items()}))
    return {name: one.model_dump(exclude_none=True) for name, one in declared.items()}


@operation(group="graph", effect=Effect.WRITE, prepare=_checked_parameters)
def save_query(change: Change, request: SaveQuery, declared: dict[str, Any]) -> QuerySaved:
    """Keep a SPARQL query under a name, for run_query and as a CSV URL for spreadsheets."""
    view, scopes = change.view, change.scopes
    for name, one in declared.items():
        if "default" in one:
            _term(view, name, one["default"], one["type"])
    earlier = next(view.having(KGS.key, _key(request.name), scopes), None)
    properties: dict[NamedNode, object] = {
        RDF.type: KGS.SavedQuery,
        KGS.key: _key(request.name),
        RDFS.label: request.name,
        KGS.sparql: request.query,
        KGS.parameters: declared or None,
    }
    if request.description is not None:
        properties[RDFS.comment] = request.description or None
    if earlier is None:
        iri, outcome = change.create(_COLLECTION, properties, scopes), "created"
    else:
        iri, outcome = earlier.iri, "updated" if change.set(earlier.iri, properties, scopes) else "unchanged"
    return QuerySaved(ref=view.iris.ref(iri), name=request.name, outcome=outcome, csv_url=_csv_url(view, iri))


@operation(group="graph", effect=Effect.READ)
def list_queries(view: View, request: ListQueries) -> Queries:
    """The saved queries by name, each with its parameters and the path of its CSV on the server."""

    def position(record: Description) -> list[str]:
        return [name_key(record.text(RDFS.label) or ""), record.iri.value]

    start = read_cursor(request.cursor, 2) if request.cursor else []
    found = sorted(
        (one for one in view.having(RDF.type, KGS.SavedQuery) if position(one) >= start), key=position
    )
    rows = [
        QueryRow(ref=view.iris.ref(one.iri), scope=view.caller.label(one.scopes), **_fields(view, one))
        for one in found[: request.limit]
    ]
    more = found[request.limit :]
    return Queries(
        queries=rows,
        next_cursor=make_cursor(*position(more[0])) if more else None,
        examples=list(example_queries()) if request.examples else None,
    )


@operation(group="graph", effect=Effect.READ)
def run_query(call: Call, request: RunQuery) -> Rows:
    """Run a saved query on what the caller may read. Parameters are values, and never change its syntax."""
    query = _bound_query(call, request, request.name, request.parameters or {})
    return rows_of(call, query, request.limit, exact=request.exact_terms)


@record_type(_COLLECTION)
def query_record(view: View, iri: NamedNode, paging: Paging) -> QueryRecord:
    record = view.descriptions(iri)[0]
    return QueryRecord(**common_fields(view, record), **_fields(view, record))


def saved_spreadsheet(call: Call, name: str, given: Mapping[str, object]) -> Document:
    """`given` is a URL's parameters: the arguments that every read has, and the query's own."""
    common = {key: value for key, value in given.items() if key in Read.model_fields}
    values = {
        key: Typed(one) if isinstance(one, str) else one for key, one in given.items() if key not in common
    }
    read = parse_request(Read, input_schema(Read), common)
    return query_to_document(call, _bound_query(call, read, name, values), [SPREADSHEET], None)


def _bound_query(call: Call, read: Read, name: str, given: Mapping[str, Any]) -> QueryRequest:
    """`scopes` and the times choose the data. The query is today's, from wherever the caller can read it."""
    with call.reading(Read(scopes=[EVERYTHING])) as view:
        record = _find(view, name, read)
    query, declared = record.text(KGS.sparql) or "", record.value(KGS.parameters) or {}
    values = {name: one["default"] for name, one in declared.items() if "default" in one}
    values |= {name.lstrip("$?"): value for name, value in given.items() if value is not None}
    _refuse_unknown(values, query)
    for missing in sorted(declared.keys() - values.keys()):
        raise invalid(f"The parameter {missing} has no default. Give it a {declared[missing]['type']} value.")
    with call.reading(read) as view:
        query = with_successors(view, query)
        today = view.with_clocks(Clocks(view.clocks.now))
        terms = {
            name: _term(today, name, one, declared.get(name, {}).get("type")) for name, one in values.items()
        }
    common = {field: getattr(read, field) for field in Read.model_fields}
    return QueryRequest.model_construct(query=with_values(query, terms), **common)


def _find(view: View, name: str, read: Read) -> Description:
    """Of namesakes, the one in the scope that the caller writes to wins."""
    iri = view.iris.from_ref(f"{_COLLECTION}/{name}" if BARE_ID.fullmatch(name) else name)
    if iri and view.iris.collection(iri) == _COLLECTION and (records := view.descriptions(iri)):
        return records[0]
    named = list(view.having(KGS.key, _key(name)))
    named = [one for one in named if view.caller.readable([one.scopes], read.scopes)] or named
    named = [one for one in named if one.scopes == view.caller.write_scopes(None)] or named
    if len(named) > 1:
        refs = sorted(view.iris.ref(one.iri) for one in named)
        raise conflict(
            f"Several scopes have a query {quoted(name)}. Give one of {', '.join(refs)}.", candidates=refs
        )
    if not named:
        known = {one.text(RDFS.label) or "" for one in view.having(RDF.type, KGS.SavedQuery)}
        suggestion = did_you_mean(near_names(name, known))
        raise not_found(f"There is no saved query {quoted(name)}.{suggestion} list_queries names them all.")
    return named[0]


def _key(name: str) -> RdfLiteral:
    return RdfLiteral(f"query {name_key(name)}")


def _csv_url(view: View, iri: NamedNode) -> str:
    return f"/{view.iris.ref(iri)}.csv"


def _term(view: View, name: str, value: Any, type: ParameterType | None) -> Scalar:
    try:
        return as_term(view, value, type)
    except KgError as error:
        raise error.at(f"The parameter {name}") from None


def _refuse_unknown(parameters: Mapping[str, object], query: str) -> None:
    variables = {variable[1:] for variable in variables_of(query)}
    for name in sorted(parameters.keys() - variables):
        suggestion = did_you_mean(near_names(name, variables)) or " Leave it out."
        raise invalid(f"The query has no variable for the parameter {quoted(name)}.{suggestion}")


def _fields(view: View, record: Description) -> dict[str, Any]:
    query, declared = record.text(KGS.sparql) or "", record.value(KGS.parameters) or {}
    marked: dict[str, dict[str, Any]] = {
        variable[1:]: {} for variable in variables_of(query) if variable.startswith("$")
    }
    parameters = [
        ParameterRow(
            name=name,
            type=one.get("type"),
            default=one.get("default"),
            required=bool(one) and "default" not in one,
        )
        for name, one in (marked | declared).items()
    ]
    return {
        "name": record.text(RDFS.label),
        "description": record.text(RDFS.comment),
        "query": query,
        "parameters": parameters,
        "csv_url": _csv_url(view, record.iri),
    }
