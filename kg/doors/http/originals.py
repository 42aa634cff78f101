"""A PUT to /uploads/<ticket> brings an original in, and /api/v1/originals/<id>/content gives it back."""

import re
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kg.doors.http.exchange import in_thread
from kg.model import limits
from kg.model.scopes import EVERYTHING
from kg.originals.preserve import redeem
from kg.originals.reading import ReadOriginal, open_original

_UNSAFE_IN_QUOTES = re.compile(r"[^\w .()+-]", re.ASCII)


async def upload(request: Request) -> Response:
    """The ticket is the only credential."""
    ticket, content = request.path_params["ticket"], await request.body()
    reply = await in_thread(request, lambda call: redeem(call, ticket, content))
    return JSONResponse(reply.model_dump(mode="json"))


async def download(request: Request) -> Response:
    ref = f"originals/{request.path_params['id']}"[: limits.NAME_CHARACTERS]
    wanted = ReadOriginal(ref=ref, scopes=[EVERYTHING], max_bytes=limits.ORIGINAL_BYTES)
    original, content = await in_thread(request, lambda call: open_original(call, wanted))
    headers = {
        "Content-Type": original.media_type,
        "Content-Disposition": _attachment(original.filename),
        # Were a browser to show it after all, a preserved page must not run as this server's own.
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
        "ETag": f'"{original.sha256}"',
    }
    return Response(content, headers=headers)


def _attachment(filename: str) -> str:
    """RFC 6266: a plain name for old clients, such as curl, and the whole one."""
    plain = _UNSAFE_IN_QUOTES.sub("_", filename)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(filename, safe='')}"
