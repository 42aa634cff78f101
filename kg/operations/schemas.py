"""JSON Schemas that every MCP host accepts: no `$ref`, and no nullable `anyOf`."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


def input_schema(request: type[BaseModel]) -> Schema:
    """Titles stay on objects only, where they name the type. An operation's own arguments come first."""
    schema = request.model_json_schema()
    plain = _plain(schema, schema.get("$defs", {}))
    common = {
        name
        for base in request.__mro__
        if base.__module__.endswith(".arguments")
        for name in getattr(base, "model_fields", ())
    }
    plain["properties"] = dict(sorted(plain["properties"].items(), key=lambda item: item[0] in common))
    return plain


def _plain(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    schema = {key: value for key, value in schema.items() if key != "$defs"}
    if "properties" not in schema:
        schema.pop("title", None)
    if schema.get("default", ...) in (None, [], {}):
        del schema["default"]
    if reference := schema.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if options := schema.pop("anyOf", None):
        options = [_plain(option, definitions) for option in options if option != {"type": "null"}]
        return (options[0] if len(options) == 1 else {"anyOf": options}) | schema
    if "properties" in schema:
        schema["properties"] = {
            name: _plain(part, definitions) for name, part in schema["properties"].items()
        }
    for part in ("items", "additionalProperties"):
        if isinstance(schema.get(part), dict):
            schema[part] = _plain(schema[part], definitions)
    return schema
