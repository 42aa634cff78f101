"""Keeps the vector index up with the passages, and goes on without a model for as long as there is none."""

import atexit
import logging
import sqlite3
import threading
from contextlib import suppress
from enum import Enum, auto

from kg.model.embedder import Embedder, Vectors
from kg.model.settings import Settings
from kg.recall.model_files import download_files, local_files
from kg.recall.onnx_embedder import OnnxEmbedder
from kg.storage.jobs import Job, Jobs, Report
from kg.storage.vector_index import VectorIndex

log = logging.getLogger(__name__)

_BATCH = 16
_SMALL_BACKLOG = 128
"""A question embeds this many waiting passages itself, so that it finds what was just remembered."""
_QUESTION_WAITS_SECONDS = 10.0
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2.0, 300.0
_REASON_CHARACTERS = 300


class _Stage(Enum):
    OFF = auto()
    LOADING = auto()
    DOWNLOADING = auto()
    FAILED = auto()
    READY = auto()


class EmbeddingService:
    def __init__(self, settings: Settings, vectors: VectorIndex, jobs: Jobs) -> None:
        self._name = settings.embedder.strip()
        self._vectors = vectors
        self._jobs = jobs
        self._embedder: Embedder | None = None
        self.model = None if self._name.lower() == "none" else self._name
        self._stage = _Stage.LOADING if self.model else _Stage.OFF
        self._failure: str | None = None
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._working = threading.Lock()
        """Held to load the model and to add vectors, but not to download, so closing is prompt."""
        if self._stage is _Stage.LOADING:
            # A daemon thread that is inside native code when the interpreter ends aborts the process.
            atexit.register(self.close)
            threading.Thread(target=self._keep_trying_to_load, name="embedder", daemon=True).start()

    def embed_question(self, text: str) -> Vectors | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stage is not _Stage.LOADING, _QUESTION_WAITS_SECONDS)
        if (embedder := self._embedder) is None:
            return None
        with suppress(Exception):  # Keywords still answer, and `degraded` gives the cause.
            if 0 < self.backlog() <= _SMALL_BACKLOG:
                self._embed_waiting(_SMALL_BACKLOG)
        if self._failure:
            self.catch_up()
        return embedder.embed([text]).ravel()

    def wait_until_loaded(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(
                lambda: self._stage not in (_Stage.LOADING, _Stage.DOWNLOADING), seconds
            )

    def degraded(self) -> list[str]:
        match self._stage:
            case _Stage.OFF:
                return []
            case _Stage.LOADING | _Stage.DOWNLOADING as stage:
                return [
                    f"Recall uses keywords alone while the embedder {self._name} is {stage.name.lower()}."
                ]
            case _Stage.FAILED:
                return [
                    f"Recall uses keywords alone, because the embedder {self._name} did not load "
                    f"({self._failure}). kg keeps trying; the setting embedder can name a folder instead."
                ]
        waiting = self.backlog()
        if waiting and self._failure:
            return [f"{waiting} passages are found by keyword alone: embedding failed ({self._failure})."]
        if waiting > _SMALL_BACKLOG:
            return [f"{waiting} passages are found by keyword alone until they have been embedded."]
        return []

    def backlog(self) -> int:
        if self._stage is _Stage.OFF:
            return 0
        return self._vectors.backlog()

    def catch_up(self) -> None:
        """Never raises: the commit before it is durable, and the next call makes up for a failure."""
        if self._stage is _Stage.READY:
            with suppress(sqlite3.Error):
                self._jobs.ensure("embed")

    def run_job(self, job: Job, report: Report) -> None:
        done = job.done
        while embedded := self._embed_waiting(_BATCH):
            done += embedded
            report(done, done + self.backlog())

    def _embed_waiting(self, limit: int) -> int:
        with self._working:
            embedder = None if self._closing.is_set() else self._embedder
            if embedder is None or not (waiting := self._vectors.waiting(limit)):
                return 0
            try:
                self._vectors.add([id for id, _ in waiting], embedder.embed([text for _, text in waiting]))
            except Exception as error:
                self._failure = _reason(error)
                raise
            self._failure = None
            return len(waiting)

    def _keep_trying_to_load(self) -> None:
        pause = _FIRST_RETRY_SECONDS
        while not self._closing.is_set():
            try:
                self._load()
                return
            except Exception as error:
                if (reason := _reason(error)) != self._failure:
                    log.warning("The embedder %s did not load: %s", self._name, reason)
                self._failure = reason
                self._enter(_Stage.FAILED)
            self._closing.wait(pause)
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)

    def _load(self) -> None:
        if (files := local_files(self._name)) is None:
            if self._stage is _Stage.LOADING:
                log.info("Downloading the embedder %s", self._name)
                self._enter(_Stage.DOWNLOADING)
            files = download_files(self._name)
        with self._working:
            if self._closing.is_set():
                return
            embedder = OnnxEmbedder(files)
            if self._closing.is_set():
                return
            self._vectors.use(embedder.identity)
            self._embedder, self._failure = embedder, None
            with self._changed:  # Whoever waits for the model must find its backlog queued.
                self._enter(_Stage.READY)
                self.catch_up()

    def _enter(self, stage: _Stage) -> None:
        with self._changed:
            if self._stage is not _Stage.OFF:
                self._stage = stage
                self._changed.notify_all()

    def close(self) -> None:
        self._closing.set()
        self._enter(_Stage.OFF)
        with self._working:
            self._embedder = None
        atexit.unregister(self.close)


def _reason(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:_REASON_CHARACTERS].rstrip(".")
