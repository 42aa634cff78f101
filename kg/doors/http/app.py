"""The routes, and the one place where an exception becomes an HTTP error."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kg import __version__
from kg.doors.http.exchange import error_response
from kg.doors.http.graph_store import STORE_METHODS, store
from kg.doors.http.guard import Guard, cross_origin
from kg.doors.http.mcp import McpRoute
from kg.doors.http.ontology import ontology
from kg.doors.http.openapi import openapi_document
from kg.doors.http.originals import download, upload
from kg.doors.http.protocol import sparql
from kg.doors.http.rest import rest
from kg.doors.http.saved_queries import saved_csv
from kg.engine import Engine
from kg.model.errors import KgError, invalid, not_found, quoted


def build_app(engine: Engine) -> Starlette:
    mcp, settings = McpRoute(), engine.services.settings
    app = Starlette(
        routes=[
            Route("/health", _health),
            Route("/api/v1/openapi.json", _openapi),
            Route("/api/v1/originals/{id}/content", download),
            Route("/uploads/{ticket}", upload, methods=["PUT"]),
            Route("/api/v1/{name:path}", rest, methods=["GET", "POST"]),
            Route("/sparql", sparql, methods=["GET", "POST"]),
            Route("/sparql/", sparql, methods=["GET", "POST"]),
            Route("/store", store, methods=STORE_METHODS),
            Route("/store/{graph:path}", store, methods=STORE_METHODS),
            Route("/queries/{name:path}.csv", saved_csv),
            Route("/ontology", ontology),
            Route("/mcp", mcp, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, settings), cross_origin(settings)],
        exception_handlers={KgError: _on_error, HTTPException: _on_error, Exception: _on_error},
        lifespan=lambda _: mcp.manager.run(),
    )
    app.state.engine = engine
    app.state.running = set()
    return app


async def _health(_: Request) -> Response:
    return JSONResponse({"status": "ok", "version": __version__})


def _openapi(_: Request) -> Response:
    return JSONResponse(openapi_document())


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, KgError):
        return error_response(error)
    if isinstance(error, HTTPException):
        return error_response(_explained(request, error), error.status_code, error.headers)
    message = f"The request failed inside kg ({type(error).__name__}). The server's log says where."
    return error_response(KgError("E_INTERNAL", message))


def _explained(request: Request, error: HTTPException) -> KgError:
    path = quoted(request.scope["path"])
    if error.status_code == 404:
        return not_found(
            f"There is nothing at {path}. The routes are /api/v1/<operation>, /api/v1/openapi.json, "
            "/sparql, /store, /ontology, /mcp and /health."
        )
    if error.status_code == 405:
        return invalid(f"{path} does not take {request.method}. Use {(error.headers or {})['Allow']}.")
    return invalid(error.detail)
