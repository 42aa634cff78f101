"""The JSON Schemas of replies."""

from collections.abc import Sequence

from pydantic.json_schema import models_json_schema

from kg.operations.declaration import Operation
from kg.operations.schemas import Schema


class ReplySchemas:
    def __init__(self, operations: Sequence[Operation]) -> None:
        variants = [variant for operation in operations for variant in operation.reply.variants()]
        references, shared = models_json_schema([(variant, "serialization") for variant in variants])
        self.definitions: dict[str, Schema] = {
            _short(name): schema for name, schema in sorted(shared["$defs"].items())
        }
        self.of_operation: dict[str, Schema] = {
            operation.name: {
                "anyOf": [references[variant, "serialization"] for variant in operation.reply.variants()]
            }
            for operation in operations
        }


def referenced_name(schema: Schema) -> str:
    return _short(schema["$ref"].rpartition("/")[2])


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


def _short(name: str) -> str:
    """Pydantic tells two classes of one name apart as `kg__memory__facts__Name`."""
    *modules, own = name.split("__")
    return "".join(module.title().replace("_", "") for module in modules[1:]) + own
