"""Read-only SQL."""

from typing import Any

from kg.filters.sources import Reader
from kg.graph.selecting import query_deadline
from kg.graph.sql_database import run_select
from kg.graph.sql_rows import SqlRows
from kg.model import limits
from kg.operations.arguments import Answer, Read, Text, optional, required, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation


class Sql(Read):
    query: Text = required("One SELECT, in SQLite's dialect.")
    limit: int | None = optional("Most rows. Default: what fits a short reply.", ge=1, le=limits.RESULT_ROWS)


class SqlResult(Answer):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    more: str | None = unless_empty()


@operation(group="graph", effect=Effect.READ)
def sql(call: Call, request: Sql) -> SqlResult:
    """Run one SELECT over v_entities, v_relations and v_facts. describe_ontology lists their columns."""
    deadline = query_deadline(call)
    with call.reading(request) as view:
        tables = SqlRows(Reader(view, deadline.check), request.query).tables()
    bounds = (
        (request.limit, limits.REQUEST_BYTES)
        if request.limit
        else (limits.SHORT_REPLY_ROWS, limits.SHORT_REPLY_CHARACTERS)
    )
    with call.services.workers.lease(deadline) as worker:
        result = worker.run(deadline, run_select, request.query, tables, *bounds)
    return SqlResult.model_construct(
        columns=result.columns,
        rows=result.rows,
        truncated=result.truncated,
        more="Pass a higher limit, or page with ORDER BY and OFFSET." if result.truncated else None,
    )
