"""Looks out for other servers' commits while this one is idle."""

import logging
import threading
import time
from collections.abc import Callable

from kg.model.errors import KgError
from kg.storage.journal import Journal

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_TOLERATED_SECONDS = 2.0


class Follower:
    """It does nothing for a journal that is not shared."""

    def __init__(self, journal: Journal, follow: Callable[[], None]) -> None:
        self._journal, self._follow = journal, follow
        self._level_at = time.monotonic()
        self._failure: str | None = None
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def lag(self) -> str | None:
        """Why this server may lack commits that others have acknowledged, if so."""
        if self._thread and not self._failure and time.monotonic() - self._level_at > _TOLERATED_SECONDS:
            return "It is still taking them in."
        return self._failure

    def start(self, followed: Callable[[], None], recovered: Callable[[], None]) -> None:
        """Both are called outside the write lock: one after new commits, the other after an outage."""
        if self._journal.is_shared:
            self._level_at = time.monotonic()
            self._thread = threading.Thread(
                target=self._watch, args=(followed, recovered), name="follower", daemon=True
            )
            self._thread.start()

    def _watch(self, followed: Callable[[], None], recovered: Callable[[], None]) -> None:
        while not self._closing.wait(_POLL_SECONDS):
            asked_at = time.monotonic()
            try:
                if self._journal.is_behind():
                    self._follow()
                    followed()
                self._level_at = asked_at
                if self._failure:
                    recovered()
                    log.warning("The shared journal is being followed again")
                self._failure = None
            except KgError as error:
                if not self._failure:
                    log.warning("The shared journal cannot be followed: %s", error.message)
                self._failure = error.message
            except Exception as error:
                if not self._failure:
                    log.exception("Following the shared journal failed")
                self._failure = f"{type(error).__name__}. The server's log says where."

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()
