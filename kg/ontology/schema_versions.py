"""Versions of a kind's JSON Schema."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from kg.model.errors import conflict, quoted
from kg.model.terms import KGS
from kg.ontology.define import refuse_if_core, schema_properties
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import JsonObject, Name, TermName, Write, Written, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change

_Number = Annotated[int, Field(strict=True, ge=0, le=10**9)]


def _decimal_as_name(version: object) -> object:
    return str(version) if isinstance(version, float) else version


class DefineSchema(Write):
    kind: Name = required("The kind whose properties it describes.")
    version: Annotated[_Number | TermName, BeforeValidator(_decimal_as_name)] = required(
        "A number or a name."
    )
    definition: JsonObject = required("A JSON Schema for its entities' properties.")


class SchemaDefined(Written):
    kind: str
    version: int | str
    outcome: Literal["created", "unchanged"]


@operation(group="ontology", effect=Effect.WRITE)
def define_schema(change: Change, request: DefineSchema) -> SchemaDefined:
    """Put a new version of a kind's JSON Schema in force. describe_term still shows the earlier ones."""
    change.caller.require_curator()
    vocabulary = vocabulary_of(change.view)
    kind = vocabulary.kind(request.kind)
    refuse_if_core(kind)
    reply = SchemaDefined(kind=vocabulary.name(kind.iri), version=request.version, outcome="created")
    for earlier in kind.schema_versions:
        if str(earlier["version"]) != str(request.version):
            continue
        if earlier["definition"] != request.definition:
            raise conflict(
                f"{reply.kind} already has a version {quoted(request.version)}, with another definition. "
                "Give a new version."
            )
        if earlier != kind.schema_versions[-1]:
            change.warn(f"A later version, {kind.schema_versions[-1]['version']}, stays in force.")
        reply.outcome = "unchanged"
        return reply
    properties = schema_properties(vocabulary, kind, request.definition)
    change.define(kind.iri, {**properties, KGS.schemaVersion: request.version})
    return reply
