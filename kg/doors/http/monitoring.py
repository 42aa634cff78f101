"""Readiness, metrics and the request log. Any user may read metrics, so none counts stored data."""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg import __version__
from kg.doors.http.exchange import engine_of
from kg.doors.http.refusals import door_of, method_of
from kg.doors.logs import REQUESTS
from kg.model import limits
from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.operations.call import Services
from kg.storage.store import Store

log = logging.getLogger(REQUESTS)

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120)
_CLIENT_LEFT = 499
_PROBES = ("/health", "/metrics")


async def health(request: Request) -> Response:
    store = engine_of(request).services.store
    if store.behind:
        await asyncio.to_thread(_try_to_catch_up, store)
    if not store.is_current:
        return JSONResponse({"status": "catching_up", "version": __version__}, 503, {"Retry-After": "1"})
    return JSONResponse({"status": "ok", "version": __version__})


def _try_to_catch_up(store: Store) -> None:
    """A read does that, and a server that is not ready is sent none."""
    with suppress(KgError), store.reading(Caller.owner()):
        pass


class Metrics:
    def __init__(self, services: Services) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("kg_build", "The version of kg.", registry=registry).info({"version": __version__})
        self.requests = Counter("kg_http_requests", "Requests.", ["door", "status"], registry=registry)
        self.seconds = Histogram(
            "kg_http_request_duration_seconds", "Their time.", ["door"], buckets=_SECONDS, registry=registry
        )
        self.running = Gauge("kg_http_requests_in_progress", "Requests under way.", registry=registry)
        for name, (meaning, holds) in _conditions(services).items():
            Gauge(name, meaning, registry=registry).set_function(holds)

    def show(self, request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(self._registry), headers={"Content-Type": media_type})


def _conditions(services: Services) -> dict[str, tuple[str, Callable[[], bool]]]:
    store, embedders = services.store, services.embedders
    reserve = services.settings.disk_reserve_mb * limits.MIB
    return {
        "kg_ready": ("1 if reads show every commit.", lambda: store.is_current),
        "kg_disk_full": (
            "1 if free space is under disk_reserve_mb.",
            lambda: shutil.disk_usage(store.directory).free < reserve,
        ),
        "kg_embedder_failing": (
            "1 if the embedder did not load, or its last batch failed.",
            lambda: embedders.in_use.failure is not None,
        ),
        "kg_reembedding_running": ("1 while re-embedding.", lambda: embedders.state == "running"),
        "kg_reembedding_failed": ("1 if re-embedding failed.", lambda: embedders.state == "failed"),
    }


class Measured:
    """Only words of kg's own are recorded: a path can hold a ticket, and a query a user's text."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _PROBES:
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), _CLIENT_LEFT

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._metrics.running.track_inprogress():
                return await self._app(scope, receive, send_noting_status)
        except Exception:
            status = 500
            raise
        finally:
            self._record(Request(scope), status, time.perf_counter() - started)

    def _record(self, request: Request, status: int, seconds: float) -> None:
        door, method = door_of(request) or "other", method_of(request) or "other"
        self._metrics.requests.labels(door, status).inc()
        self._metrics.seconds.labels(door).observe(seconds)
        fields = {"method": method, "door": door, "status": status, "seconds": round(seconds, 4)}
        log.info("%s %s %d %.3f s", method, door, status, seconds, extra={"fields": fields})
