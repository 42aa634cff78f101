"""Lets a job that waits for an endpoint notice that it was cancelled, or that the store is closing."""

import threading
import time
from collections.abc import Callable

_CHECK_SECONDS = 0.1


class Interruption(threading.Event):
    """An event that is never set. Asking about it calls `check`, which raises if the job must stop."""

    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__()
        self._check = check

    def is_set(self) -> bool:
        self._check()
        return False

    def wait(self, timeout: float | None = None) -> bool:
        deadline = time.monotonic() + (timeout or 0)
        while not self.is_set() and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _CHECK_SECONDS))
        return False
