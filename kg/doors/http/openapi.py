"""The OpenAPI 3.1 description, derived from the operation table."""

from functools import cache
from typing import Any

from kg import __version__
from kg.doors.reply_schemas import ReplySchemas
from kg.model.errors import HTTP_STATUS
from kg.operations.declaration import OPERATIONS, Effect, Operation
from kg.operations.schemas import Schema

_PROJECT = {"$ref": "#/components/parameters/Project"}
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "A local token, or the issuer's JWT."},
    "basic": {"type": "http", "scheme": "basic", "description": "Any user name, and a token as password."},
}
_ERROR_SCHEMA = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message", "details"],
            "properties": {
                "code": {"type": "string", "enum": list(HTTP_STATUS)},
                "message": {"type": "string", "description": "The cause and the next step."},
                "details": {"type": "object"},
            },
        }
    },
}


@cache
def openapi_document(auth: bool = False) -> dict[str, Any]:
    operations = [one for one in OPERATIONS.values() if one.effect is not Effect.OPERATOR]
    schemas = ReplySchemas(operations)
    replies = schemas.of_operation
    paths = {f"/api/v1/{one.name}": _path(one, replies[one.name]) for one in operations}
    paths["/api/v1/{collection}/{id}"] = {"get": _record_route(OPERATIONS["get"], replies["get"])}
    paths["/uploads/{ticket}"] = {"put": _upload_route(replies["preserve"])}
    paths["/api/v1/originals/{id}/content"] = {"get": _download_route()}
    project = {"name": "KG-Project", "in": "header", "description": "The client's current project."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "kg", "version": __version__},
        "paths": paths,
        "security": [{"bearer": []}, {"basic": []}, *([] if auth else [{}])],
        "components": {
            "schemas": schemas.definitions | {"Error": _ERROR_SCHEMA},
            "parameters": {"Project": project | {"schema": {"type": "string"}}},
            "securitySchemes": _SECURITY_SCHEMES,
        },
    }


def _path(operation: Operation, reply: Schema) -> dict[str, Any]:
    body = {"required": bool(operation.schema.get("required")), "content": _json(operation.schema)}
    path = {"post": _route(operation, operation.name, reply, []) | {"requestBody": body}}
    if operation.effect is Effect.READ:
        path["get"] = _route(operation, f"{operation.name}_by_url", reply, _in_query(operation.schema))
    return path


def _record_route(get: Operation, reply: Schema) -> dict[str, Any]:
    others = [parameter for parameter in _in_query(get.schema) if parameter["name"] != "ref"]
    return _route(get, "get_by_ref", reply, _in_path("collection", "id") + others)


def _upload_route(reply: Schema) -> dict[str, Any]:
    return _route(OPERATIONS["preserve"], "upload_by_ticket", reply, []) | {
        "description": "The upload_url from preserve. It takes one PUT of the declared bytes, and no token.",
        "parameters": _in_path("ticket"),
        "security": [],
        "requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}},
    }


def _download_route() -> dict[str, Any]:
    route = _route(OPERATIONS["read_original"], "download_original", {}, _in_path("id"))
    route["responses"]["200"] = {"description": "The bytes, as an attachment.", "content": {"*/*": _BYTES}}
    return route | {"description": "An original's exact bytes, checked for access and digest."}


def _route(operation: Operation, id: str, reply: Schema, parameters: list[dict[str, Any]]) -> dict[str, Any]:
    error = {"$ref": "#/components/schemas/Error"}
    return {
        "operationId": id,
        "tags": [operation.group],
        "description": operation.description,
        "parameters": [*parameters, _PROJECT],
        "responses": {
            "200": {"description": "The reply.", "content": _json(reply)},
            "default": {"description": "A refusal or a failure.", "content": _json(error)},
        },
    }


def _in_path(*names: str) -> list[dict[str, Any]]:
    return [{"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names]


def _in_query(schema: Schema) -> list[dict[str, Any]]:
    """An object goes into a URL as JSON text."""
    return [
        {"name": name, "in": "query", "required": name in schema.get("required", ())}
        | ({"content": _json(part)} if part.get("type") == "object" else {"schema": part})
        for name, part in schema["properties"].items()
    ]


def _json(schema: Schema) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
