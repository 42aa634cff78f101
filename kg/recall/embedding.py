"""Keeps the vector index up with the passages, and goes on without a model for as long as there is none."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kg.model.embedder import Embedder, Vectors
from kg.model.scopes import Caller, Role
from kg.model.settings import Settings
from kg.recall.endpoint import Endpoint
from kg.recall.endpoint_embedder import QUESTION_SECONDS, EndpointEmbedder
from kg.recall.model_service import (
    FIRST_RETRY_SECONDS,
    LONGEST_RETRY_SECONDS,
    QUESTION_WAITS_SECONDS,
    ModelService,
    Stage,
    reason_of,
)
from kg.recall.onnx_embedder import OnnxEmbedder
from kg.storage.job_table import Job
from kg.storage.jobs import EMBED, Jobs, Report
from kg.storage.vector_index import VectorIndex

_LOCAL_BATCH, _ENDPOINT_BATCH = 16, 64
_SMALL_BACKLOG = 128
"""A question waits for this many passages to be embedded, so that it finds what was just remembered."""
_SAME_MODEL_COSINE = 0.98
"""A server's answers for one text vary a little with its batch and its hardware."""


class EmbeddingService(ModelService):
    """Without `jobs` it embeds only when `fill` is called."""

    def __init__(self, settings: Settings, vectors: VectorIndex, jobs: Jobs | None) -> None:
        self.settings = settings
        self.generation = vectors.generation
        self._storing = threading.Lock()
        self._is_retired = False
        self._vectors = vectors
        self._jobs = jobs
        self._embedder: Embedder | None = None
        self._endpoint: Endpoint | None = None
        self._question_failure: str | None = None
        self._is_slow = False
        super().__init__("embedder", settings.embedder)

    @property
    def failure(self) -> str | None:
        return self._failure

    def fill(self) -> bool:
        """Embed until less than a batch was left, so that steady writes cannot keep it going.

        False if it was closed first.
        """
        while not self.wait_until_loaded(LONGEST_RETRY_SECONDS):
            pass
        if self._stage is Stage.FAILED:
            raise RuntimeError(self._failure)
        while self._embed_waiting(self._batch) == self._batch:
            pass
        return not self._closing.is_set()

    @contextmanager
    def retiring(self) -> Iterator[None]:
        """It stores nothing meanwhile, nor ever again if the block succeeds. It still embeds questions."""
        with self._storing:
            yield
            self._is_retired = True

    def take_charge(self, vectors: VectorIndex, jobs: Jobs) -> None:
        self._vectors, self._jobs, self.generation = vectors, jobs, vectors.generation

    @property
    def _batch(self) -> int:
        return _ENDPOINT_BATCH if self._endpoint else _LOCAL_BATCH

    def embed_question(self, text: str) -> Vectors | None:
        """Never raises: keywords still answer, and `degraded` gives the cause."""
        started = time.monotonic()
        self._wait_while_loading(QUESTION_SECONDS if self.settings.embedder_url else QUESTION_WAITS_SECONDS)
        if (embedder := self._embedder) is None:
            return None
        try:
            vector = embedder.embed_question(text)
        except Exception as error:
            self._question_failure = reason_of(error)
            return None
        self._question_failure = None
        if self._failure:
            self.catch_up()
        with suppress(Exception):
            if 0 < self.backlog() <= _SMALL_BACKLOG:
                self._finish_backlog(started + QUESTION_SECONDS)
        return vector

    def _finish_backlog(self, deadline: float) -> None:
        """An endpoint may take minutes over it, so that is left to the job."""
        if self._endpoint is None:
            self._embed_waiting(_SMALL_BACKLOG)
        elif not self._is_slow:
            with self._changed:
                self._is_slow = not self._changed.wait_for(
                    lambda: not self.backlog(), deadline - time.monotonic()
                )

    def degraded(self, caller: Caller) -> list[str]:
        if self._stage is not Stage.READY:
            return self._why_missing("Recall uses keywords alone")
        if self._question_failure:
            return [
                f"The last question was searched by keyword alone ({caller.told(self._question_failure)})."
            ]
        waiting = self.backlog(caller)
        lacking = "1 passage is" if waiting == 1 else f"{waiting} passages are"
        if waiting and self._failure:
            cause = caller.told(self._failure)
            return [f"{lacking} found by keyword alone: embedding failed ({cause})."]
        if waiting > _SMALL_BACKLOG or (waiting and self._is_slow):
            return [f"{lacking} found by keyword alone until embedded."]
        return []

    def backlog(self, caller: Caller | None = None) -> int:
        if self._stage is Stage.OFF or self._is_retired:
            return 0
        if caller is None or caller.holds_every_role:
            return self._vectors.backlog()
        waiting = self._vectors.backlog_by_scopes()
        return sum(count for scopes, count in waiting.items() if caller.may(Role.READER, scopes))

    def catch_up(self) -> None:
        """Never raises: the commit before it is durable, and the next call makes up for a failure."""
        if self._stage is Stage.READY and self._jobs:
            with suppress(sqlite3.Error):
                self._jobs.ensure(EMBED)

    def run_job(self, job: Job, report: Report) -> None:
        done = job.done
        while embedded := self._embed_waiting(self._batch):
            done += embedded
            report(done, done + self.backlog())
        self._is_slow = False

    def _embed_waiting(self, limit: int) -> int:
        with self._working:
            embedder = None if self._closing.is_set() or self._is_retired else self._embedder
            if embedder is None or not (waiting := self._vectors.waiting(limit)):
                return 0
            try:
                vectors = embedder.embed([text for _, text in waiting])
                with self._storing:
                    if not self._is_retired:
                        self._vectors.add([id for id, _ in waiting], vectors)
            except Exception as error:
                if self._closing.is_set():
                    return 0
                self._failure = reason_of(error)
                raise
            with self._changed:
                self._failure = self._question_failure = None
                self._changed.notify_all()
            return len(waiting)

    def _run(self) -> None:
        """Once loaded, it sees to it that what failed is tried again even if nobody writes or asks."""
        super()._run()
        pause = FIRST_RETRY_SECONDS
        while not self._closing.wait(pause):
            if self._failure:
                self.catch_up()
            pause = min(2 * pause, LONGEST_RETRY_SECONDS) if self._failure else FIRST_RETRY_SECONDS

    def _load(self) -> None:
        settings = self.settings
        files = None if settings.embedder_url else self._files()
        with self._working:
            if self._closing.is_set():
                return
            prefixes = settings.embedder_question_prefix, settings.embedder_passage_prefix
            embedder = OnnxEmbedder(files, *prefixes) if files else self._connect()
            if self._closing.is_set():
                return
            anew = not files and self._was_swapped(embedder)
            with self._storing:
                if not self._is_retired:
                    self._vectors.use(embedder.identity, anew=anew)
            self._embedder, self._failure = embedder, None
            with self._changed:  # Whoever waits for the model must find its backlog queued.
                self._enter(Stage.READY)
                self.catch_up()

    def _connect(self) -> Embedder:
        settings = self.settings
        self._endpoint = self._endpoint or Endpoint(
            str(settings.embedder_url), "/embeddings", settings.embedder_key_variable, self._closing
        )
        return EndpointEmbedder(self._endpoint, settings)

    def _was_swapped(self, embedder: Embedder) -> bool:
        """A server can put another model behind the same name. Only its answers tell."""
        if not (samples := self._vectors.oldest_and_newest(embedder.identity)):
            return False
        fresh = embedder.embed([text for text, _ in samples])
        return any(new @ old < _SAME_MODEL_COSINE for new, (_, old) in zip(fresh, samples, strict=True))

    def _unload(self) -> None:
        self._embedder = None
        if self._endpoint:
            self._endpoint.close()
