"""One request on its way through the server."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from kg.model.scopes import Caller
from kg.model.settings import Settings
from kg.model.values import canonical_json
from kg.operations.arguments import Read, Write, Written
from kg.operations.retrieval import Embedders, Embeddings, Reranking
from kg.operations.tickets import Tickets
from kg.storage.access import Access
from kg.storage.audit import Audit
from kg.storage.blobs import Blobs
from kg.storage.change import Change
from kg.storage.compilations import Compilations
from kg.storage.gate import Gate
from kg.storage.jobs import Jobs
from kg.storage.store import Intent, Store
from kg.storage.turns import Share
from kg.storage.usage import Usage
from kg.storage.view import View
from kg.storage.workers import Deadline, WorkerPool


class Vault(Protocol):
    def notice(self, paths: Sequence[str] | None) -> None:
        """Take in what was done outside kg to the files of these documents, or with None to all."""

    def flush(self) -> None:
        """Write the files of the documents that commits have changed."""

    def standing_still(self) -> AbstractContextManager[Callable[[], set[Path]]]:
        """No file is changed by kg meanwhile. The function gives those that lag behind their documents."""

    def folders(self, caller: Caller) -> Iterator[Path]: ...

    def degraded(self, caller: Caller) -> list[str]: ...


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    jobs: Jobs
    workers: WorkerPool
    usage: Usage
    embedders: Embedders
    reranker: Reranking
    vault: Vault
    blobs: Blobs
    tickets: Tickets
    compilations: Compilations
    audit: Audit
    clear_findings: Callable[[], None]
    """Takes what was forgotten out of the reasoner's reports now, where a job would do it later."""
    copying: Gate = field(default_factory=Gate, kw_only=True)
    """Backups share it. Compaction takes it alone, since a backup holds on to old pages and blobs."""

    @property
    def access(self) -> Access:
        return self.store.access

    @property
    def embeddings(self) -> Embeddings:
        return self.embedders.in_use

    def degraded(self, caller: Caller) -> list[str]:
        cause = self.store.behind
        behind = [f"The latest write is saved but not yet readable: {caller.told(cause)}"] if cause else []
        if lag := self.store.follower.lag:
            behind.append(f"Other servers' latest writes may not show here yet: {caller.told(lag)}")
        return behind + self.embeddings.degraded(caller) + self.reranker.degraded()


@dataclass
class Call:
    services: Services
    caller: Caller
    retry_key: str | None = None
    """The idempotency key that a client adds by itself, so that it can safely ask the next owner again."""
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set by the door if the client hangs up."""
    origin: str = ""
    """The URL under which the caller reaches this store over HTTP; empty if it is not served."""
    is_local: bool = False
    """It came through the socket that only the directory's OS user can reach, so it may be an operator's."""
    queries_run: list[str] = field(default_factory=list)

    def deadline(self, task: str, setting: str, seconds: float | None = None) -> Deadline:
        """For work in a worker, which counts against the caller's share of them."""
        settings = self.services.settings
        share = Share(self.caller.user, None if self.caller.holds_every_role else settings.running_queries)
        return Deadline(task, setting, seconds or getattr(settings, setting), self.abandoned, share=share)

    @contextmanager
    def reading(self, request: Read) -> Iterator[View]:
        times = request.at, request.as_of, request.include_inactive
        with self.services.store.reading(self.caller, request.scopes, *times) as view:
            yield view
            self.queries_run += view.queries_run

    def write(self, operation: str, request: Write, build: Callable[[Change], Written]) -> dict[str, Any]:
        scopes = self.caller.write_scopes(request.scope)
        key = None if request.dry_run else request.idempotency_key or self.retry_key
        digest = ""
        if key:
            payload = request.model_dump(mode="json", exclude={"idempotency_key"}, exclude_defaults=True)
            digest = hashlib.sha256(canonical_json([operation, sorted(scopes), payload]).encode()).hexdigest()

        def reply(change: Change) -> dict[str, Any]:
            written = build(change)
            written.scope = written.scope or self.caller.label(scopes)
            return written.model_dump(mode="json")

        return self.services.store.write(
            Intent(self.caller, operation, scopes, request.dry_run, key, digest), reply
        )
