"""What `find` and `count` share: choosing records, and naming a field to order or group them by."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator
from pyoxigraph import Literal, NamedNode

from kg.filters.checks import Held
from kg.filters.fields import Field, Holds, field_at, unknown_field
from kg.filters.matching import Filter
from kg.filters.population import RecordType
from kg.filters.sources import Reader
from kg.filters.syntax import Restriction, Value, parse_path
from kg.memory.entities import read_entity
from kg.memory.individuals import classes_called
from kg.memory.rows import end_row
from kg.model.names import respelling
from kg.model.terms import OWL
from kg.model.times import format_time
from kg.model.values import from_literal, time_of
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Prose, Read, TermName, optional
from kg.operations.call import Call
from kg.storage.view import View
from kg.storage.workers import Deadline

_SINGULAR = respelling(entities="entity", notes="note", facts="fact", pins="pin")


class Selection(Read):
    type: Annotated[RecordType, BeforeValidator(_SINGULAR)] = "entity"
    kind: TermName | None = None
    filter: Prose | None = optional("AIP-160.")

    @model_validator(mode="after")
    def _only_entities_have_kinds(self) -> Self:
        if self.kind and self.type != "entity":
            raise ValueError(f"Only entities have a kind. Leave it out for the type {self.type}.")
        return self


def query_deadline(call: Call) -> Deadline:
    return call.deadline("query", "query_timeout")


def compile_selection(reader: Reader, request: Selection) -> Filter:
    kind = None
    if request.kind:
        classes_called(reader.view, request.kind)  # Refuses an unknown one as an argument, not as a filter.
        kind = Restriction(("kind",), "=", Value((request.kind,), is_quoted=True, offset=0), 0)
    return Filter(reader, request.filter or "", [request.type], kind)


def named_field(reader: Reader, type: RecordType, name: str, warnings: list[str]) -> Field:
    """One that no record has is absent on all of them, and worth a warning."""
    path = parse_path(name)
    if field := field_at(reader, type, path):
        return field
    warnings.append(unknown_field(reader, [type], path))
    return Field(Holds.JSON, [])


def own_values(view: View, field: Field, record: NamedNode, values: Sequence[Held]) -> Sequence[Held]:
    """Scopes and user graphs may each give an entity a kind. Replies show one, so that one counts."""
    is_plain = len(values) <= 1 and OWL.NamedIndividual not in values
    if field.holds == Holds.KIND and not is_plain and (entity := read_entity(view, record)):
        return [entity.kind] if entity.kind else []
    return values


def plain(view: View, field: Field, value: Held) -> object:
    """A value as a reply shows it: a term or a record by its name."""
    if isinstance(value, Literal):
        return format_time(time_of(value)) if field.holds == Holds.TIME else from_literal(value)
    if field.holds in (Holds.KIND, Holds.PREDICATE):
        return vocabulary_of(view).name(value)
    return record_name(view, value)


def record_name(view: View, iri: NamedNode) -> str:
    entity = read_entity(view, iri)
    return entity.name if entity else end_row(view, iri, frozenset()).name
