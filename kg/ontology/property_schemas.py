"""A JSON Schema for properties or attributes, as a SHACL shape.

SHACL sees an array or an object as one opaque literal, and has no counterpart for some keywords. A
property's schema that it cannot express in full is checked by jsonschema instead.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pyoxigraph import NamedNode

from kg.model.errors import invalid, quoted
from kg.model.terms import RDF, XSD
from kg.model.values import canonical_json, to_literal

Schema = dict[str, Any]

_ANNOTATIONS = {"$schema", "$id", "$comment", "title", "description", "default", "examples"}
_TOP_LEVEL = _ANNOTATIONS | {"type", "properties", "required", "additionalProperties", "$defs", "definitions"}
_TYPES = {
    "string": f"sh:datatype {XSD.string}",
    # JSON Schema counts 3.0 as an integer.
    "integer": f'sh:or ([ sh:datatype {XSD.integer} ] [ sh:datatype {XSD.double} ; sh:pattern "^[^.]*$" ])',
    "number": f"sh:or ([ sh:datatype {XSD.integer} ] [ sh:datatype {XSD.double} ])",
    "boolean": f"sh:datatype {XSD.boolean}",
}
_BOUNDS = {
    "minimum": "minInclusive",
    "maximum": "maxInclusive",
    "exclusiveMinimum": "minExclusive",
    "exclusiveMaximum": "maxExclusive",
}
_CONSTRAINTS = {
    "string": {"minLength": "minLength", "maxLength": "maxLength", "pattern": "pattern", "enum": "in"},
    "integer": _BOUNDS,
    "number": _BOUNDS,
    "boolean": {},
}


def check_schema(schema: Schema) -> None:
    import jsonschema

    validator = jsonschema.Draft202012Validator
    try:
        validator.check_schema(schema, format_checker=validator.FORMAT_CHECKER)
    except jsonschema.SchemaError as error:
        raise invalid(f"That is not a JSON Schema: at {error.json_path}, {error.message[:200]}.") from None
    unknown = sorted(schema.keys() - _TOP_LEVEL)
    if (
        unknown
        or schema.get("type", "object") != "object"
        or isinstance(schema.get("additionalProperties"), dict)
    ):
        raise invalid(
            f"The schema cannot use {quoted(unknown[0]) if unknown else 'that'} at its top level. "
            'Write it like {"properties": {"desk": {"type": "integer"}}, "required": ["desk"], '
            '"additionalProperties": false}.'
        )
    for reference in _references(schema):
        if not reference.startswith("#"):
            raise invalid(
                f"The schema refers to {quoted(reference)}, which is never fetched. Put it under $defs."
            )


def _references(part: object) -> Iterator[str]:
    if isinstance(part, dict):
        yield from (
            value for key, value in part.items() if key in ("$ref", "$dynamicRef") and isinstance(value, str)
        )
        part = list(part.values())
    for child in part if isinstance(part, list) else ():
        yield from _references(child)


def shape_for(schema: Schema, path_of: Callable[[str], NamedNode]) -> str:
    """Turtle for the body of one node shape."""
    properties: Mapping[str, Schema | bool] = schema.get("properties", {})
    parts = ["a sh:NodeShape"]
    for name, part in properties.items():
        message = to_literal(f"must fit {canonical_json(part)}")
        parts.append(f"sh:property [ sh:path {path_of(name)} ; sh:message {message} ; {_constraints(part)} ]")
    for name in schema.get("required", ()):
        parts.append(f'sh:property [ sh:path {path_of(name)} ; sh:message "is required" ; sh:minCount 1 ]')
    if schema.get("additionalProperties") is False:
        message = to_literal(f"is not allowed: the properties are {', '.join(properties) or 'none'}")
        parts.append(f"sh:closed true ; sh:ignoredProperties ({RDF.type}) ; sh:message {message}")
    return " ; ".join(parts)


def _is_expressible(part: Schema | bool) -> bool:
    if (
        not isinstance(part, dict)
        or not isinstance(part.get("type"), str)
        or part["type"] not in _CONSTRAINTS
    ):
        return False
    return part.keys() - _ANNOTATIONS <= {"type", *_CONSTRAINTS[part["type"]]}


def _constraints(part: Schema | bool) -> str:
    if not isinstance(part, dict) or not _is_expressible(part):
        return "sh:nodeKind sh:Literal"
    said = [_TYPES[part["type"]]]
    for keyword, constraint in _CONSTRAINTS[part["type"]].items():
        if keyword in part:
            value = part[keyword]
            term = (
                f"({' '.join(str(to_literal(one)) for one in value)})"
                if keyword == "enum"
                else to_literal(value)
            )
            said.append(f"sh:{constraint} {term}")
    return " ; ".join(said)


def fits_beyond_shacl(schema: Schema, name: str, value: Any) -> bool:
    part = schema["properties"][name]
    if _is_expressible(part):
        return True
    import jsonschema
    import referencing
    from referencing.exceptions import Unresolvable

    # An empty registry keeps jsonschema from fetching anything.
    validator = jsonschema.Draft202012Validator(
        schema, registry=referencing.Registry(), format_checker=jsonschema.Draft202012Validator.FORMAT_CHECKER
    )
    try:
        return validator.evolve(schema=part).is_valid(value)
    except (Unresolvable, RecursionError):
        raise invalid(
            f"The schema of {quoted(name)} has a $ref that leads nowhere. Define it again."
        ) from None
