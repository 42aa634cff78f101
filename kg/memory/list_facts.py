"""The facts that match a pattern."""

from typing import Self

from pydantic import model_validator

from kg.memory.inferred_rows import InferredRow, inferred_fields
from kg.memory.paging import Pattern, page_of_facts
from kg.memory.predicates import is_known, predicate_named, unknown_predicate
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import FactRow, fact_row
from kg.model.values import to_literal
from kg.ontology.shapes import value_of
from kg.operations.arguments import Answer, Listing, Name, TermName, Value, optional, rare, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.view import View


class ListFacts(Listing):
    subject: Name | None = optional("A name or a ref.")
    predicate: Name | None = None
    object: Name | None = optional("A name or a ref.")
    value: Value = optional("Instead of object: a value.")
    entity: Name | None = optional("A name or a ref that stands at either end.")
    kind: TermName | None = rare("Picks among namesakes of entity, or else of subject, or else of object.")

    @model_validator(mode="after")
    def _has_one_object(self) -> Self:
        if self.object is not None and self.value is not None:
            raise ValueError("Give object or value, not both.")
        return self


class FactList(Answer):
    facts: list[FactRow]
    next_cursor: str | None
    inferred: list[InferredRow] | None = unless_empty()
    more_inferred: bool | None = unless_empty()
    warnings: list[str] | None = unless_empty()


@operation(group="graph", effect=Effect.READ, positional=["entity"])
def list_facts(view: View, request: ListFacts) -> FactList:
    """List the facts that hold, or with include_inactive every period of them, a page at a time."""
    picked = request.entity or request.subject or request.object
    subject, end, entity = (
        resolve_across_time(view, text, request.kind if text == picked else None) if text else None
        for text in (request.subject, request.object, request.entity)
    )
    predicate = predicate_named(view, request.predicate) if request.predicate else None
    pattern = Pattern(
        subject,
        predicate,
        end if request.value is None else value_of(view, predicate, to_literal(request.value)),
        entity,
    )
    page = page_of_facts(view, pattern, request.limit, request.cursor)
    reply = FactList(
        facts=[fact_row(view, *held) for held in page.facts],
        next_cursor=page.next_cursor,
        **({} if request.cursor else inferred_fields(view, pattern, request.limit)),
    )
    if request.predicate and predicate and not is_known(view, predicate):
        reply.warnings = [unknown_predicate(view, request.predicate)]
    return reply
