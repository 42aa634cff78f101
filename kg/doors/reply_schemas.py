"""The JSON Schemas of replies, for OpenAPI, the Python types and the reference."""

from collections.abc import Sequence

from pydantic.json_schema import models_json_schema

from kg.operations.declaration import Operation
from kg.operations.schemas import Schema


class ReplySchemas:
    def __init__(self, operations: Sequence[Operation]) -> None:
        variants = [variant for operation in operations for variant in operation.reply.variants()]
        references, shared = models_json_schema(
            [(variant, "serialization") for variant in variants], ref_template="#/components/schemas/{model}"
        )
        self.definitions: dict[str, Schema] = dict(sorted(shared["$defs"].items()))
        # Pydantic tells two classes of one name apart by their modules, as `kg__memory__facts__Name`.
        if clashing := [name for name in self.definitions if "__" in name]:
            raise ValueError(f"A reply's name is public, so no two may share one: {', '.join(clashing)}")
        self.of_operation: dict[str, Schema] = {}
        for operation in operations:
            forms = [references[variant, "serialization"] for variant in operation.reply.variants()]
            self.of_operation[operation.name] = forms[0] if len(forms) == 1 else {"anyOf": forms}


def referenced_name(schema: Schema) -> str:
    return str(schema["$ref"].rpartition("/")[2])


def options(schema: Schema) -> list[Schema]:
    """The alternatives of a union, or the schema itself."""
    return list(schema.get("anyOf") or schema.get("oneOf") or [schema])


def present_fields(record: Schema) -> list[tuple[str, Schema, bool]]:
    """Each field's name, its schema and whether it is always there. One that is left out is never null."""
    always = record.get("required", ())
    return [
        (name, field, True)
        if name in always
        else (name, {"anyOf": [one for one in options(field) if one.get("type") != "null"]}, False)
        for name, field in record["properties"].items()
    ]
