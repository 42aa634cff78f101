"""SPARQL for agents, shells and Python."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from kg.model import limits
from kg.operations.arguments import Answer, optional, rare, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.sparql.running import QueryRequest, consume_query
from kg.sparql.stray_terms import term_warnings
from kg.sparql.table import tabulate

RowLimit = Annotated[int, Field(ge=1, le=limits.RESULT_ROWS)] | None
EXACT_TERMS = "Each cell as {type, value, datatype, xml:lang}, as in SPARQL's JSON results."


class Sparql(QueryRequest):
    limit: RowLimit = optional("Most rows. Default: what fits a short reply.")
    exact_terms: bool = rare(EXACT_TERMS, False)


class Rows(Answer):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    boolean: bool | None = unless_empty()
    datatypes: dict[str, str] | None = unless_empty()
    more: str | None = unless_empty()
    warnings: list[str] | None = unless_empty()


@operation(group="graph", effect=Effect.READ, listed=True)
def sparql(call: Call, request: Sparql) -> Rows:
    """Read-only SPARQL over what is true now, as in `?p a kg:Person; rdfs:label ?name; kg:works_at ?org`.

    Declared: kg kgs rdf rdfs owl skos prov xsd. Search: `?s kgs:matches "text"; kgs:score ?n`.
    """
    return rows_of(call, request, request.limit, exact=request.exact_terms)


def rows_of(call: Call, request: QueryRequest, limit: int | None, *, exact: bool = False) -> Rows:
    bounds = (limit, None) if limit else (limits.SHORT_REPLY_ROWS, limits.SHORT_REPLY_CHARACTERS)
    table = consume_query(call, request, partial(tabulate, *bounds, exact=exact))
    with call.reading(request) as view:
        warnings = term_warnings(view, request.query)
    warnings += [
        f"The chains of {predicate} are too many to be inferred. Follow them with the path {predicate}+."
        for predicate in table.chains_left_out
    ]
    return Rows.model_construct(
        columns=table.columns,
        rows=table.rows,
        truncated=table.truncated,
        boolean=table.boolean,
        datatypes=table.datatypes or None,
        more="Pass a higher limit, or page with ORDER BY and OFFSET." if table.truncated else None,
        warnings=warnings or None,
    )
