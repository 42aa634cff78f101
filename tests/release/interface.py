"""The public interface as it is now, as places with their forms: `recall > query` is `string, required`."""

import inspect
import re
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, is_typeddict

import click

import kg
from kg.doors.cli.main import kg as kg_command
from kg.doors.http.app import build_app
from kg.doors.http.openapi import openapi_document
from kg.doors.python import types
from kg.doors.python.frames import SparqlReply
from kg.doors.reply_schemas import ReplySchemas, options, present_fields, referenced_name
from kg.model.errors import HTTP_STATUS
from kg.model.settings import OidcSettings, Settings
from kg.operations.declaration import OPERATIONS

WITHIN = " > "
REQUIRED = ", required"
"""Ends the form of what a caller must give."""
SOMETIMES = ", sometimes"
"""Ends the form of a field that a reply may lack."""


def interface(engine):
    """The places of each part."""
    operations = list(OPERATIONS.values())
    parts = {
        "operations": arguments(operations),
        "replies": replies(operations),
        "commands": commands(kg_command, "kg"),
        "routes": routes(build_app(engine, "127.0.0.1", auth=False), openapi_document()),
        "python": _exports(),
        "settings": _settings(),
    }
    return {part: dict(places) for part, places in parts.items()}


def _at(*names):
    return WITHIN.join(map(str, names))


def arguments(operations):
    for operation in operations:
        yield operation.name, f"{operation.effect} in {operation.group}"
        if operation.listed:
            yield _at(operation.name, "listed by MCP"), "yes"
        for number, name in enumerate(operation.positional, 1):
            yield _at(operation.name, f"position {number}"), name
        yield from _inside(operation.name, operation.schema, _argument_fields)


def replies(operations):
    schemas = ReplySchemas(operations)
    for name, schema in schemas.of_operation.items():
        yield from _value(name, schema, _reply_fields)
    for name, schema in schemas.definitions.items():
        yield from _value(name, schema, _reply_fields)


def _argument_fields(schema):
    required = schema.get("required", ())
    return [(name, part, REQUIRED * (name in required)) for name, part in schema["properties"].items()]


def _reply_fields(schema):
    return [(name, part, SOMETIMES * (not always)) for name, part, always in present_fields(schema)]


def _value(place, schema, fields, presence=""):
    yield place, _json_type(schema) + presence
    yield from _inside(place, schema, fields)


def _inside(place, schema, fields):
    """Each choice has a place of its own, so that one more is an addition."""
    alternatives = _alternatives(schema)
    if len(records := [referenced_name(one) for one in alternatives if "$ref" in one]) > 1:
        yield from ((_at(place, f"= {name}"), "choice") for name in records)
    for one in alternatives:
        for choice in one.get("enum", [one["const"]] if "const" in one else ()):
            yield _at(place, f"= {choice}"), "choice"
        for name, part, presence in fields(one) if "properties" in one else ():
            yield from _value(_at(place, name), part, fields, presence)
        for part in _members(one):
            yield from _inside(place, part, fields)


def _alternatives(schema):
    given = options(schema)
    return given if given == [schema] else [leaf for one in given for leaf in _alternatives(one)]


def _members(schema):
    parts = [*schema.get("prefixItems", ()), schema.get("items"), schema.get("additionalProperties")]
    return [part for part in parts if isinstance(part, dict)]


def _json_type(schema):
    alternatives = _alternatives(schema)
    records = [referenced_name(one) for one in alternatives if "$ref" in one]
    names = {"record"} if len(records) > 1 else set(records)
    for one in alternatives:
        if "$ref" not in one:
            members = ", ".join(map(_json_type, _members(one)))
            names.add(one.get("type", "any") + (f"[{members}]" if members else ""))
    return " | ".join(sorted(names))


def commands(command, place):
    yield place, "command"
    positional = [one for one in command.params if isinstance(one, click.Argument)]
    for one in command.params:
        names = [f"position {positional.index(one) + 1}"] if one in positional else one.opts
        form = "flag" if getattr(one, "is_flag", False) else one.type.name
        form += ", repeatable" * (one.multiple or one.nargs == -1) + REQUIRED * one.required
        for name in [*names, *one.secondary_opts]:
            yield _at(place, name), form
            yield from ((_at(place, name, f"= {c}"), "choice") for c in getattr(one.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{place} {name}")


def routes(app, document):
    """What a path's parameter is called does not matter to a client."""
    served = [(method, route.path) for route in app.routes for method in route.methods]
    found = dict.fromkeys(served, "route") | {
        (method.upper(), path): described["operationId"]
        for path, methods in document["paths"].items()
        for method, described in methods.items()
    }
    for (method, path), form in found.items():
        yield f"{method} {re.sub(r'{.*?}', '*', path)}", form
    yield from ((code, str(status)) for code, status in HTTP_STATUS.items())


def _exports():
    for name in kg.__all__:
        yield from exported(f"kg.{name}", getattr(kg, name))
    yield from exported("SparqlReply", SparqlReply, special=())
    for name in vars(kg.KgError("E_VALIDATION", "")):
        yield f"kg.KgError.{name}", "attribute"
    # Their fields are those of the operations and the replies.
    for name, value in vars(types).items():
        if is_typeddict(value):
            yield f"{types.__name__}.{name}", "TypedDict"


def exported(place, value, special=("__init__", "__enter__", "__exit__")):
    if inspect.isclass(value):
        yield place, "class"
        for name, member in inspect.getmembers(value):
            is_ours = inspect.isfunction(getattr(member, "__func__", member)) or isinstance(member, property)
            if is_ours and (name in special or not name.startswith("_")) and (value, name) != _BY_OPEN:
                yield from exported(f"{place}.{name}", member)
    elif callable(value):
        yield from _signature(place, inspect.signature(value))
    else:
        yield place, type(value).__name__


_BY_OPEN = kg.Graph, "__init__"
"""Only `kg.open` makes a graph."""


def _signature(place, signature):
    yield place, f"returns {_python_type(signature.return_annotation)}"
    parameters = [one for one in signature.parameters.values() if one.name != "self"]
    for number, one in enumerate(parameters, 1):
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind)
        form = _python_type(one.annotation) + REQUIRED * (one.default is one.empty and not stars)
        if one.kind == one.POSITIONAL_OR_KEYWORD:
            yield _at(place, f"position {number}"), one.name
        yield _at(place, f"position {number}" if one.kind == one.POSITIONAL_ONLY else stars or one.name), form


def _python_type(annotation: Any) -> str:
    """Without `None`, the words of a `Literal` and the records of a union, which the operations promise."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return "Literal"
    if origin in (Union, UnionType):
        if all(map(is_typeddict, parts)):
            return "record"
        return " | ".join(sorted({_python_type(part) for part in parts if part is not type(None)}))
    name = getattr(origin or annotation, "__name__", str(annotation))
    return f"{name}[{', '.join(map(_python_type, parts))}]" if parts else name


def _settings():
    for prefix, model in (("", Settings), ("oidc.", OidcSettings)):
        for name, field in model.model_fields.items():
            yield (
                _at("kg.toml", prefix + name),
                _python_type(field.annotation) + REQUIRED * field.is_required(),
            )
    yield "kg.toml", "file"
