"""A model that loads in the background, and is tried again until it does. kg works on without it."""

import atexit
import logging
import threading
from abc import ABC, abstractmethod
from enum import Enum, auto

from kg.recall.model_files import ModelFiles, download_files, local_files

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 2.0, 300.0
QUESTION_WAITS_SECONDS = 10.0
_REASON_CHARACTERS = 300


class Stage(Enum):
    OFF = auto()
    LOADING = auto()
    DOWNLOADING = auto()
    FAILED = auto()
    READY = auto()


class ModelService(ABC):
    """`setting` is the one that names the model."""

    def __init__(self, setting: str, name: str) -> None:
        self._setting, self._name = setting, name.strip()
        self.model = None if self._name.lower() in ("none", "") else self._name
        self._stage = Stage.LOADING if self.model else Stage.OFF
        self._failure: str | None = None
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._working = threading.Lock()
        """Held to load and to use the model in the background, but not to download, so closing is prompt."""
        if self.model:
            # A daemon thread that is inside native code when the interpreter ends aborts the process.
            atexit.register(self.close)
            threading.Thread(target=self._run, name=setting, daemon=True).start()

    @abstractmethod
    def _load(self) -> None:
        """Enters READY, unless the service is closing."""

    @abstractmethod
    def _unload(self) -> None: ...

    def wait_until_loaded(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(
                lambda: self._stage not in (Stage.LOADING, Stage.DOWNLOADING), seconds
            )

    def _wait_while_loading(self, seconds: float) -> None:
        """A question waits for the disk, but not for a download."""
        with self._changed:
            self._changed.wait_for(lambda: self._stage is not Stage.LOADING, seconds)

    def _why_missing(self, consequence: str) -> list[str]:
        model = f"the {self._setting} {self._name}"
        match self._stage:
            case Stage.LOADING | Stage.DOWNLOADING as stage:
                return [f"{consequence} while {model} is {stage.name.lower()}."]
            case Stage.FAILED:
                return [
                    f"{consequence}, because {model} did not load ({self._failure}). "
                    f"kg keeps trying; the setting {self._setting} can name a folder instead."
                ]
        return []

    def _run(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while not self._closing.is_set():
            try:
                self._load()
                return
            except Exception as error:
                if (reason := reason_of(error)) != self._failure and not self._closing.is_set():
                    log.warning("The %s %s did not load: %s", self._setting, self._name, reason)
                self._failure = reason
                self._enter(Stage.FAILED)
            self._closing.wait(pause)
            pause = min(2 * pause, LONGEST_RETRY_SECONDS)

    def _files(self) -> ModelFiles:
        if files := local_files(self._name):
            return files
        if self._stage is Stage.LOADING:
            log.info("Downloading the %s %s", self._setting, self._name)
            self._enter(Stage.DOWNLOADING)
        return download_files(self._name)

    def _enter(self, stage: Stage) -> None:
        with self._changed:
            if self._stage is not Stage.OFF:
                self._stage = stage
                self._changed.notify_all()

    def close(self) -> None:
        self._closing.set()
        self._enter(Stage.OFF)
        with self._working:
            self._unload()
        atexit.unregister(self.close)


def reason_of(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:_REASON_CHARACTERS].rstrip(".")
