"""Asking for results in a format, and sending the file that holds them."""

import os
from collections.abc import Iterator

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from kg.doors.http.exchange import Parameters
from kg.doors.http.negotiation import acceptable
from kg.model import limits
from kg.sparql.running import Document

_FORMAT_PARAMETERS = ("format", "output", "results")
_CHUNK_BYTES = limits.MIB // 4


def take_media_types(request: Request, parameters: Parameters) -> list[str]:
    """Those that the client takes, best first. The parameters that name one are taken out."""
    formats = [name for parameter in _FORMAT_PARAMETERS for name in parameters.pop(parameter, ())]
    return acceptable(",".join(request.headers.getlist("accept")), formats)


def document_response(document: Document) -> Response:
    size = document.file.seek(0, os.SEEK_END)
    document.file.seek(0)
    headers = {"Content-Length": str(size), "Vary": "Accept"}
    if size > _CHUNK_BYTES:
        return StreamingResponse(_chunks(document), headers=headers, media_type=document.media_type)
    with document.file:
        return Response(document.file.read(), headers=headers, media_type=document.media_type)


def _chunks(document: Document) -> Iterator[bytes]:
    with document.file:
        while chunk := document.file.read(_CHUNK_BYTES):
            yield chunk
