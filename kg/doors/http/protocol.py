"""/sparql: the query operation of the SPARQL 1.1 Protocol."""

import os
from collections.abc import Iterator

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from kg.doors.http.exchange import Parameters, as_arguments, decoded, in_thread, read_parameters
from kg.doors.http.negotiation import acceptable
from kg.model import limits
from kg.model.errors import invalid
from kg.model.refs import parse_iri
from kg.operations.call import Call
from kg.operations.parsing import parse_request
from kg.operations.schemas import input_schema
from kg.sparql.outline import GraphChoice
from kg.sparql.running import Document, QueryRequest, query_to_document
from kg.sparql.syntax import update_refused

_FORM, _QUERY, _UPDATE = (
    "application/x-www-form-urlencoded",
    "application/sparql-query",
    "application/sparql-update",
)
_FORMAT_PARAMETERS = ("format", "output", "results")
# Client libraries add these for other servers. Any other is refused: it may be a misspelt `as_of`.
_IGNORED_PARAMETERS = ("infer", "queryLn", "timeout")
_SCHEMA = input_schema(QueryRequest)
_CHUNK_BYTES = limits.MIB // 4


async def sparql(request: Request) -> Response:
    body = await request.body()

    def answer(call: Call) -> Response:
        parameters = _parameters(request, body)
        formats = [name for parameter in _FORMAT_PARAMETERS for name in parameters.pop(parameter, ())]
        media_types = acceptable(",".join(request.headers.getlist("accept")), formats)
        graphs = _graphs(parameters.pop("default-graph-uri", []), parameters.pop("named-graph-uri", []))
        query = parse_request(QueryRequest, _SCHEMA, as_arguments(parameters))
        return _response(query_to_document(call, query, media_types, graphs))

    return await in_thread(request, answer)


def _parameters(request: Request, body: bytes) -> Parameters:
    parameters = read_parameters(request.scope["query_string"])
    for name, values in (_posted(request, body) if request.method == "POST" else {}).items():
        parameters.setdefault(name, []).extend(values)
    if "update" in parameters:
        raise update_refused()
    if len(parameters.get("query", ())) != 1:
        raise invalid(f"Send exactly one query: as the parameter query, or as a POST body of type {_QUERY}.")
    return {name: values for name, values in parameters.items() if name not in _IGNORED_PARAMETERS}


def _posted(request: Request, body: bytes) -> Parameters:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == _UPDATE:
        raise update_refused()
    if not body:
        return {}
    if media_type == _QUERY:
        return {"query": [decoded(body, "The query")]}
    if media_type == _FORM:
        return read_parameters(body)
    raise HTTPException(415, f"Post a query with the Content-Type {_QUERY} or {_FORM}.")


def _graphs(default: list[str], named: list[str]) -> GraphChoice | None:
    """Forms send a field that was left empty, which chooses nothing."""
    choice = [tuple(dict.fromkeys(map(parse_iri, filter(None, iris)))) for iris in (default, named)]
    return GraphChoice(*choice) if any(choice) else None


def _response(document: Document) -> Response:
    size = os.fstat(document.file.fileno()).st_size
    headers = {"Content-Length": str(size), "Vary": "Accept"}
    if size > _CHUNK_BYTES:
        return StreamingResponse(_chunks(document), headers=headers, media_type=document.media_type)
    with document.file:
        return Response(document.file.read(), headers=headers, media_type=document.media_type)


def _chunks(document: Document) -> Iterator[bytes]:
    with document.file:
        while chunk := document.file.read(_CHUNK_BYTES):
            yield chunk
