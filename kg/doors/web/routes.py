"""The page at /, its files, and what it must know before anyone has signed in. None needs a token."""

from collections.abc import Sequence
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from kg.doors.web.issuer import KnownIssuer
from kg.model import limits

_FOLDER = Path(__file__).with_name("static")
_FILES = StaticFiles(directory=_FOLDER)
# A system's own table of types can lack these, and a browser runs no module of another type.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self' 'unsafe-inline'",  # YASGUI and Cytoscape.js write styles into the page.
    "img-src": "'self' data:",
    "connect-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'none'",
}
_LIMITS = {"request_bytes": limits.REQUEST_BYTES, "original_bytes": limits.ORIGINAL_BYTES}


def _guarding_headers(other_origins: Sequence[str] = ()) -> dict[str, str]:
    policy = _POLICY | {"connect-src": " ".join([_POLICY["connect-src"], *other_origins])}
    return {
        "Content-Security-Policy": "; ".join(f"{name} {sources}" for name, sources in policy.items()),
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",  # So that an upgrade never mixes old modules with new ones.
    }


def _issuer(request: Request) -> KnownIssuer | None:
    state = request.app.state
    if not hasattr(state, "issuer"):
        oidc = state.engine.services.settings.oidc
        state.issuer = KnownIssuer(oidc) if state.auth and oidc else None
    issuer: KnownIssuer | None = state.issuer
    return issuer


async def _page(request: Request) -> Response:
    origins = await issuer.origins() if (issuer := _issuer(request)) else []
    return FileResponse(_FOLDER / "index.html", headers=_guarding_headers(origins))


async def _file(request: Request) -> Response:
    path = request.path_params["path"]
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_guarding_headers())
    if media_type := _TYPES.get(Path(path).suffix):
        response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
    return response


async def _settings(request: Request) -> Response:
    oidc = await issuer.for_browser() if (issuer := _issuer(request)) else None
    settings = {"auth": request.app.state.auth, "oidc": oidc, "limits": _LIMITS}
    return JSONResponse(settings, headers={"Cache-Control": "no-store"})


ROUTES = [Route("/", _page), Route("/static/settings.json", _settings), Route("/static/{path:path}", _file)]
