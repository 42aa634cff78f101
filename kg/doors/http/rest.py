"""/api/v1: every operation by POST, reads by GET too, and each record at its ref."""

import re
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kg.doors.http.exchange import as_arguments, engine_of, in_thread, read_parameters
from kg.model.errors import KgError, forbidden, invalid, quoted
from kg.model.json_text import parse_object
from kg.operations.call import Call
from kg.operations.declaration import OPERATIONS, Effect, find_operation

_LIKE_AN_OPERATION = re.compile("[a-z_-]*")


async def rest(request: Request) -> Response:
    name = request.path_params["name"].removesuffix("/")
    arguments = as_arguments(read_parameters(request.scope["query_string"]))
    body = await request.body()

    # Parsing and rendering JSON stay off the event loop too: either can be 64 MiB of work.
    def answer(call: Call) -> Response:
        if request.method != "POST" and name.replace("-", "_") not in OPERATIONS:
            return JSONResponse(_get_record(request, request.path_params["name"], arguments, call))
        _check_method(name, request.method)
        given = _together(arguments, parse_object(body) if body.strip() else {})
        return JSONResponse(engine_of(request).run(name, given, call))

    return await in_thread(request, answer)


def _check_method(name: str, method: str) -> None:
    effect = find_operation(name).effect
    if effect is Effect.OPERATOR:
        raise forbidden(f"{name} is for the operator. Run it with the kg command on the server's machine.")
    if method != "POST" and effect is not Effect.READ:
        raise HTTPException(405, headers={"Allow": "POST"})


def _together(in_url: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    for name in in_url.keys() & others.keys():
        raise invalid(f"The argument {quoted(name)} is given twice. Take it out of the URL's parameters.")
    return in_url | others


def _get_record(request: Request, ref: str, arguments: dict[str, Any], call: Call) -> dict[str, Any]:
    try:
        return engine_of(request).run("get", _together(arguments, {"ref": ref}), call)
    except KgError as error:
        if error.code in ("E_NOT_FOUND", "E_VALIDATION") and _LIKE_AN_OPERATION.fullmatch(ref):
            find_operation(ref)  # Raises, with the operations that may have been meant.
        raise
