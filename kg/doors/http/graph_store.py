"""/store: the SPARQL 1.1 Graph Store HTTP Protocol."""

from email.message import Message
from email.parser import BytesHeaderParser
from uuid import uuid4

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kg.doors.http.documents import document_response, take_media_types
from kg.doors.http.exchange import Parameters, as_arguments, in_thread, media_type_of, read_parameters, url_of
from kg.formats.syntaxes import find_syntax
from kg.model import limits
from kg.model.errors import invalid, quoted, too_large
from kg.operations.call import Call
from kg.operations.parsing import parse_request
from kg.operations.schemas import input_schema
from kg.sparql.formats import GRAPH_FORMATS
from kg.sparql.graph_store import (
    DEFAULT,
    ReadGraph,
    Upload,
    WriteGraph,
    Writing,
    delete_graph,
    read_graph,
    write_graph,
)

STORE_METHODS = ["GET", "PUT", "POST", "DELETE"]
_READ_SCHEMA, _WRITE_SCHEMA = input_schema(ReadGraph), input_schema(WriteGraph)
# What clients send when they were not told a type, or what may be one of several syntaxes.
_VAGUE_TYPES = (
    "",
    "text/plain",
    "text/n3",
    "text/xml",
    "application/xml",
    "application/gzip",
    "application/octet-stream",
    "application/x-www-form-urlencoded",
)


async def store(request: Request) -> Response:
    body = await request.body()

    def answer(call: Call) -> Response:
        parameters = _parameters(request)
        if request.method in ("GET", "HEAD"):
            media_types = take_media_types(request, parameters)
            read = parse_request(ReadGraph, _READ_SCHEMA, as_arguments(parameters))
            return document_response(read_graph(call, read, media_types))
        how: Writing = "replace" if request.method == "PUT" else "add"
        if "graph" not in parameters:
            if request.method != "POST":
                raise invalid(f"{request.method} needs a graph: /store?graph=IRI, or /store?default.")
            how, parameters["graph"] = "create", [f"{url_of(request).rstrip('/')}/{uuid4()}"]
        write = parse_request(WriteGraph, _WRITE_SCHEMA, as_arguments(parameters))
        if request.method == "DELETE":
            return JSONResponse(delete_graph(call, write).model_dump(mode="json"))
        stored = write_graph(call, write, _uploads(request, body), how)
        headers = {"Location": stored.created} if stored.created and how == "create" else {}
        return JSONResponse(stored.model_dump(mode="json"), 201 if stored.created else 200, headers)

    return await in_thread(request, answer)


def _parameters(request: Request) -> Parameters:
    """The three ways to name a graph all become the parameter `graph`."""
    parameters = read_parameters(request.scope["query_string"])
    names = parameters.pop("graph", []) + [DEFAULT] * len(parameters.pop("default", ()))
    if request.path_params.get("graph"):
        names.append(url_of(request))
    if len(names) > 1:
        raise invalid("Name one graph: as ?graph=IRI, as ?default, or by a path below /store.")
    return parameters | ({"graph": names} if names else {})


def _uploads(request: Request, body: bytes) -> list[Upload]:
    if media_type_of(request) != "multipart/form-data":
        return [Upload(body, _format(media_type_of(request)))]
    header = Message()
    header["Content-Type"] = request.headers["content-type"]
    _, *parts = (b"\r\n" + body).split(f"\r\n--{header.get_boundary('')}".encode())
    if len(parts) < 2 or not parts[-1].startswith(b"--"):
        raise invalid("The multipart body is cut off, or lacks its boundary. Send it again.")
    if len(parts) > limits.LIST_ITEMS:
        raise too_large(f"The body has more than {limits.LIST_ITEMS} parts. Send fewer at a time.")
    uploads = []
    for part in parts[:-1]:
        head, _, content = part.partition(b"\r\n\r\n")
        uploads.append(
            Upload(content, _format(BytesHeaderParser().parsebytes(head.lstrip()).get_content_type()))
        )
    return uploads


def _format(media_type: str) -> str | None:
    """None leaves it to be told from the content."""
    if media_type in _VAGUE_TYPES:
        return None
    if find_syntax(media_type):
        return media_type
    raise HTTPException(415, f"{quoted(media_type)} is not RDF. Send one of {', '.join(GRAPH_FORMATS)}.")
