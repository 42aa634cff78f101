"""The routes, and the one place where an exception becomes an HTTP error."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kg.doors.http import discovery
from kg.doors.http.exchange import error_response
from kg.doors.http.gate import Gate
from kg.doors.http.graph_store import STORE_METHODS, store
from kg.doors.http.guard import Guard, WholeBody, cross_origin
from kg.doors.http.mcp import McpRoute
from kg.doors.http.monitoring import Measured, Metrics, health
from kg.doors.http.ontology import ontology
from kg.doors.http.openapi import openapi_document
from kg.doors.http.originals import download, upload
from kg.doors.http.protocol import sparql
from kg.doors.http.refusals import Refusals, record_refusal
from kg.doors.http.rest import rest
from kg.doors.http.saved_queries import saved_csv
from kg.doors.web import routes as web
from kg.engine import Engine
from kg.model.errors import KgError, invalid, not_found, quoted


def build_app(engine: Engine, host: str, auth: bool) -> Starlette:
    mcp, services = McpRoute(), engine.services
    refusals, metrics = Refusals(services.audit), Metrics(services)
    # These need no token, and have no caller with which to read the store.
    public = [
        Route("/health", health),
        Route("/api/v1/openapi.json", _openapi),
        *discovery.ROUTES,
        *web.ROUTES,
    ]
    by_ticket = Route("/uploads/{ticket}", upload, methods=["PUT"])

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with mcp.running():
            yield
        refusals.flush()

    app = Starlette(
        routes=[
            *public,
            by_ticket,
            Route("/api/v1/originals/{id}/content", download),
            Route("/api/v1/{name:path}", rest, methods=["GET", "POST"]),
            Route("/sparql", sparql, methods=["GET", "POST"]),
            Route("/sparql/", sparql, methods=["GET", "POST"]),
            Route("/store", store, methods=STORE_METHODS),
            Route("/store/{graph:path}", store, methods=STORE_METHODS),
            Route("/queries/{name:path}.csv", saved_csv),
            Route("/ontology", ontology),
            Route("/metrics", metrics.show),
            Route("/mcp", mcp, methods=["POST"]),
        ],
        middleware=[
            Middleware(Measured, metrics),
            Middleware(Guard, services.settings, host),
            cross_origin(services.settings),  # Before the gate, since a preflight carries no token.
            Middleware(Gate, services, auth, public, by_ticket),
            Middleware(WholeBody),
        ],
        exception_handlers={KgError: _on_error, HTTPException: _on_error, Exception: _on_error},
        lifespan=lifespan,
    )
    app.state.engine, app.state.auth, app.state.refusals = engine, auth, refusals
    app.state.running = set()
    return app


def _openapi(request: Request) -> Response:
    return JSONResponse(openapi_document(request.app.state.auth))


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, KgError):
        record_refusal(request, error)
        return error_response(error)
    if isinstance(error, HTTPException):
        return error_response(_explained(request, error), error.status_code, error.headers)
    message = f"The request failed inside kg ({type(error).__name__}). The server's log says where."
    return error_response(KgError("E_INTERNAL", message))


def _explained(request: Request, error: HTTPException) -> KgError:
    path = quoted(request.scope["path"])
    if error.status_code == 404:
        return not_found(
            f"There is nothing at {path}. The routes are / (the workbench), /api/v1/<operation>, "
            "/api/v1/openapi.json, /sparql, /store, /ontology, /mcp, /metrics and /health."
        )
    if error.status_code == 405:
        return invalid(f"{path} does not take {request.method}. Use {(error.headers or {})['Allow']}.")
    return invalid(error.detail)
