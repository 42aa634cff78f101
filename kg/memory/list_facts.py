"""The facts that match a pattern."""

from typing import Self

from pydantic import model_validator

from kg.memory.paging import Pattern, page_of_facts
from kg.memory.predicates import is_known, known_names, predicate_named
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import FactRow, fact_row
from kg.model.errors import did_you_mean, quoted
from kg.model.names import near_names
from kg.model.values import to_literal
from kg.operations.arguments import Answer, Listing, Name, Value, optional, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.view import View


class ListFacts(Listing):
    subject: Name | None = optional("A name or a ref.")
    predicate: Name | None = None
    object: Name | None = optional("A name or a ref.")
    value: Value = optional("Instead of object: a value.")
    entity: Name | None = optional("A name or a ref that stands at either end.")

    @model_validator(mode="after")
    def _has_one_object(self) -> Self:
        if self.object is not None and self.value is not None:
            raise ValueError("Give object or value, not both.")
        return self


class FactList(Answer):
    facts: list[FactRow]
    next_cursor: str | None
    warnings: list[str] | None = unless_empty()


@operation(group="graph", effect=Effect.READ, positional=["entity"])
def list_facts(view: View, request: ListFacts) -> FactList:
    """List the facts that hold, or with include_inactive every period of them, a page at a time."""
    subject, end, entity = (
        resolve_across_time(view, text) if text else None
        for text in (request.subject, request.object, request.entity)
    )
    predicate = predicate_named(view, request.predicate) if request.predicate else None
    pattern = Pattern(subject, predicate, end if request.value is None else to_literal(request.value), entity)
    page = page_of_facts(view, pattern, request.limit, request.cursor)
    reply = FactList(facts=[fact_row(view, *held) for held in page.facts], next_cursor=page.next_cursor)
    if request.predicate and predicate and not is_known(view, predicate):
        suggestion = did_you_mean(near_names(request.predicate, known_names(view)))
        reply.warnings = [f"No fact has the predicate {quoted(request.predicate)}.{suggestion}"]
    return reply
