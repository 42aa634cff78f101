"""/sparql: query, update and service description, by the SPARQL 1.1 Protocol."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kg.doors.http.documents import document_response, take_media_types
from kg.doors.http.exchange import (
    Parameters,
    as_arguments,
    decoded,
    engine_of,
    in_thread,
    media_type_of,
    read_parameters,
    url_of,
)
from kg.model.errors import invalid
from kg.operations.arguments import Read
from kg.operations.call import Call
from kg.operations.parsing import parse_request
from kg.operations.schemas import input_schema
from kg.sparql.outline import GraphChoice
from kg.sparql.running import QueryRequest, query_to_document
from kg.sparql.service_description import describe_service

_FORM = "application/x-www-form-urlencoded"
_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
# Client libraries add these for other servers. Any other is refused: it may be a misspelt `as_of`.
_IGNORED_PARAMETERS = ("infer", "queryLn", "timeout")
_QUERY_SCHEMA, _READ_SCHEMA = input_schema(QueryRequest), input_schema(Read)


async def sparql(request: Request) -> Response:
    body = await request.body()

    def answer(call: Call) -> Response:
        parameters = _parameters(request, body)
        media_types = take_media_types(request, parameters)
        texts = len(parameters.get("query", ())) + len(parameters.get("update", ()))
        if not texts and request.method != "POST":
            read = parse_request(Read, _READ_SCHEMA, as_arguments(parameters))
            return document_response(describe_service(call, read, url_of(request), media_types))
        if texts != 1:
            raise invalid(
                "Send exactly one query or update: as the parameter query or update, "
                f"or as a POST body of type {' or '.join(_DIRECT)}."
            )
        parameters.setdefault("base", [url_of(request)])
        if "update" in parameters:
            return _update(request, call, parameters)
        graphs = GraphChoice.of(
            parameters.pop("default-graph-uri", ()), parameters.pop("named-graph-uri", ())
        )
        query = parse_request(QueryRequest, _QUERY_SCHEMA, as_arguments(parameters))
        return document_response(query_to_document(call, query, media_types, graphs))

    return await in_thread(request, answer)


def _update(request: Request, call: Call, parameters: Parameters) -> Response:
    if request.method != "POST":
        raise HTTPException(405, headers={"Allow": "POST"})
    # SPARQLWrapper sends a query's dataset parameters with an update too.
    using = {
        argument: [iri for name in names for iri in parameters.pop(name, ()) if iri]
        for argument, names in (
            ("using_graphs", ("using-graph-uri", "default-graph-uri")),
            ("using_named_graphs", ("using-named-graph-uri", "named-graph-uri")),
        )
    }
    return JSONResponse(engine_of(request).run("sparql_update", using | as_arguments(parameters), call))


def _parameters(request: Request, body: bytes) -> Parameters:
    parameters = read_parameters(request.scope["query_string"])
    for name, values in (_posted(request, body) if request.method == "POST" else {}).items():
        parameters.setdefault(name, []).extend(values)
    return {name: values for name, values in parameters.items() if name not in _IGNORED_PARAMETERS}


def _posted(request: Request, body: bytes) -> Parameters:
    name = _DIRECT.get(media_type_of(request))
    if name == "update" or (name and body):
        return {name: [decoded(body, f"The {name}")]}
    if not body or media_type_of(request) == _FORM:
        return read_parameters(body)
    raise HTTPException(415, f"Post with the Content-Type {', '.join(_DIRECT)} or {_FORM}.")
