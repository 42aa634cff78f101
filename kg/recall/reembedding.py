"""The embedder in use, and the move to another one while the first goes on answering."""

import logging
import os
import sqlite3
import threading
from contextlib import suppress

from pydantic import BaseModel

from kg.model.errors import KgError, closing, conflict
from kg.model.settings import Settings, load_settings
from kg.operations.retrieval import Reembedding, ReembeddingState
from kg.recall.embedder_choice import Choice
from kg.recall.embedding import EmbeddingService
from kg.recall.model_service import reason_of
from kg.storage.jobs import Jobs
from kg.storage.next_vectors import NextVectors
from kg.storage.store import Store

log = logging.getLogger(__name__)

_GRACE_SECONDS = 15.0
"""How long the former embedder and its vectors stay for the questions that were under way at the swap."""
_LOAD_SECONDS = 3.0
"""A start waits this long for the embedder, so that it can report a wrong name, URL or key itself."""


class _Record(BaseModel):
    state: ReembeddingState = "none"
    target: Choice | None = None
    error: str | None = None
    chosen: Choice | None = None
    """What the last swap brought in. It overrules settings that name no more than what it `replaced`."""
    replaced: list[Choice] = []


class Reembedder:
    def __init__(self, settings: Settings, store: Store, jobs: Jobs) -> None:
        self._configured, self._jobs = settings, jobs
        self._file = store.directory / "kg.toml"
        self._vectors = store.layers.vectors
        self._next = NextVectors(store.layers.text.database)
        self._record = _Record.model_validate_json(self._next.record())
        self._changed = threading.Condition()
        self._closed = False
        self._builder: EmbeddingService | None = None
        self._former: EmbeddingService | None = None
        self.in_use = EmbeddingService(self._settings_in_force(), self._vectors, jobs)
        if self._record.state == "running":
            self._build()

    def _settings_in_force(self) -> Settings:
        configured, chosen = Choice.of(self._configured), self._record.chosen
        if chosen is None:
            return self._configured
        if configured != chosen and configured.is_made_of([chosen, *self._record.replaced]):
            log.warning("%s", self._overruling(chosen))
            return chosen.applied_to(self._configured)
        with suppress(sqlite3.OperationalError):
            self._save(chosen=None, replaced=[])
        return self._configured

    def _overruling(self, chosen: Choice) -> str:
        return (
            f"The embedder {chosen.embedder}, chosen by `kg admin reembed`, overrules the settings that this "
            f"process started with. Name it in {self._file}, and unset any KG_EMBEDDER variables."
        )

    @property
    def state(self) -> ReembeddingState:
        return self._record.state

    def status(self) -> Reembedding:
        with self._changed:
            record, is_unfinished = self._record, self.state in ("running", "failed", "cancelled")
            chosen = record.chosen
            is_overruling = chosen is not None and not self._is_settled(chosen)
            return Reembedding(
                state=record.state,
                in_use=self.in_use.model,
                embedder=record.target.embedder if record.target else None,
                done=self._next.count() if is_unfinished else None,
                remaining=self._next.backlog() if is_unfinished else None,
                error=record.error,
                warnings=[self._overruling(chosen)] if chosen and is_overruling else [],
            )

    def _is_settled(self, chosen: Choice) -> bool:
        """Whether the settings alone would give that embedder at the next start."""
        with suppress(KgError, OSError):
            return Choice.of(load_settings(self._file.parent, os.environ)) == chosen
        return False

    def start(self, choice: BaseModel) -> None:
        target = Choice.of(choice)
        with self._changed:
            if self.state == "running" and target != self._record.target:
                raise conflict("Another re-embedding is running. Wait, or run `kg admin reembed cancel`.")
            self._run(target)

    def resume(self) -> None:
        with self._changed:
            if (target := self._record.target) is None:
                raise conflict("There is no re-embedding to resume. Run `kg admin reembed start`.")
            if self.state != "done":
                self._run(target)

    def _run(self, target: Choice) -> None:
        if self._closed:
            raise closing()
        if self._builder is None:
            self._save(state="running", target=target, error=None)
            builder = self._build()
            if builder.wait_until_loaded(_LOAD_SECONDS) and builder.failure:
                self._changed.wait_for(lambda: self._builder is not builder)

    def cancel(self, discard: bool) -> None:
        with self._changed:
            if self.state in ("none", "done"):
                raise conflict("No re-embedding is under way. `kg admin reembed status` shows the last one.")
            self._stop_building()
            self._save(state="cancelled", error=None)
            if discard:
                record = self._record.model_copy(update={"state": "none", "target": None})
                self._next.discard(record.model_dump_json())
                self._record = record

    def _save(self, **changes: object) -> None:
        record = self._record.model_copy(update=changes)
        self._next.save(record.model_dump_json())
        self._record = record

    def _build(self) -> EmbeddingService:
        assert self._record.target is not None
        settings = self._record.target.applied_to(self._configured)
        builder = self._builder = EmbeddingService(settings, self._next, jobs=None)
        threading.Thread(target=self._work, args=(builder,), name="reembedding", daemon=True).start()
        return builder

    def _work(self, builder: EmbeddingService) -> None:
        try:
            is_filled = builder.fill()
            with self._changed:
                if is_filled and self._builder is builder:
                    self._swap(builder)
        except Exception as error:
            with self._changed:
                if self._builder is builder:
                    self._fail(builder.failure or reason_of(error))

    def _fail(self, reason: str) -> None:
        log.warning("Re-embedding failed: %s", reason)
        self._stop_building()
        self._record = self._record.model_copy(update={"state": "failed", "error": reason})
        with suppress(sqlite3.Error):  # A full disk may be the reason.
            self._save()

    def _swap(self, builder: EmbeddingService) -> None:
        former, chosen = self.in_use, Choice.of(builder.settings)
        replaced = {*self._record.replaced, Choice.of(self._configured), Choice.of(former.settings)}
        record = _Record(state="done", target=chosen, chosen=chosen, replaced=list(replaced))
        with former.retiring():
            self._next.replace(self._vectors, record.model_dump_json())
        builder.take_charge(self._vectors, self._jobs)
        self.in_use, self._builder, self._record = builder, None, record
        builder.catch_up()
        self._retire(former)
        log.info("The embedder is now %s", chosen.embedder)
        try:
            self._next.sync()  # After a power cut, kg.toml must not name vectors that were lost.
            chosen.write_to(self._file)
        except (OSError, ValueError, sqlite3.Error) as error:
            log.warning("The new embedder cannot be written to %s: %s", self._file, error)

    def _retire(self, former: EmbeddingService) -> None:
        if self._former:
            self._former.close()
        self._former = former
        timer = threading.Timer(_GRACE_SECONDS, self._let_go, [former])
        timer.daemon = True
        timer.start()

    def _let_go(self, former: EmbeddingService) -> None:
        with self._changed:
            if self._former is former:
                self._former = None
                self._vectors.drop_former()
        former.close()

    def _stop_building(self) -> None:
        if builder := self._builder:
            self._builder = None
            builder.close()
            self._next.unload()
            self._changed.notify_all()

    def close(self) -> None:
        """Work that is running stays so on disk, and goes on at the next start."""
        with self._changed:
            self._closed = True
            self._stop_building()
            for service in filter(None, (self._former, self.in_use)):
                service.close()
