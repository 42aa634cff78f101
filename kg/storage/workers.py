"""Killable processes for outside text, which can crash a parser or keep it busy for ever."""

import itertools
import os
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar, cast

import psutil

from kg.model import limits
from kg.model.errors import KgError, closing, invalid, timed_out, too_large, unavailable
from kg.storage.turns import Share, Turns

T = TypeVar("T")
_CHECK_SECONDS = 0.05


@dataclass
class Deadline:
    """`task` and `setting` complete the messages: "The query took …", "raise query_timeout"."""

    task: str
    setting: str
    seconds: float
    abandoned: threading.Event = field(default_factory=threading.Event)
    started: float = field(default_factory=time.monotonic)
    share: Share = field(default_factory=Share)

    def check(self) -> None:
        if self.abandoned.is_set():
            raise unavailable(f"The {self.task} was stopped: its client left, or the server is stopping.")
        if time.monotonic() - self.started > self.seconds:
            raise timed_out(
                f"The {self.task} took more than {self.seconds:g} seconds and was stopped. "
                f"Make it smaller, or raise the setting {self.setting}."
            )


@dataclass
class JobDeadline(Deadline):
    """Each check also reports, which is where a job learns that it has been cancelled."""

    report: Callable[[], None] = lambda: None

    def check(self) -> None:
        self.report()
        super().check()


class Worker:
    def __init__(self, folder: Path, memory_mb: int) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        """For the files that it works on; deleted with it."""
        self.holds: object = None
        """Whatever its user wants to note about the state left inside it."""
        self._memory_mb = memory_mb
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "kg.storage.worker_process",
                    str(theirs.fileno()),
                    str(os.getpid()),
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._connection = Connection(ours.detach())
        self._replies = select.poll()
        self._replies.register(self._connection, select.POLLIN)
        self.is_retired = False

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, deadline: Deadline, function: Callable[..., T], *arguments: Any) -> T:
        """`function` travels by name, so it must be defined at the top of a module."""
        try:
            self._connection.send((function, arguments))
            while not self._replies.poll(_CHECK_SECONDS * 1000):
                deadline.check()
                self._check_memory(deadline.task)
            result, error = self._connection.recv()
        except (EOFError, ConnectionError):
            self.kill()
            if deadline.abandoned.is_set():
                raise closing() from None
            raise invalid(
                f"The {deadline.task} crashed the process that read it. That happens when braces, brackets "
                "or UNIONs nest thousands deep: flatten it."
            ) from None
        except BaseException:
            self.kill()
            raise
        if error is not None:
            raise error
        return cast(T, result)

    def _check_memory(self, task: str) -> None:
        with suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > self._memory_mb * limits.MIB:
                raise too_large(
                    f"The {task} needed more than {self._memory_mb} MiB and was stopped. "
                    "Make it smaller, or raise the setting worker_memory_mb."
                )

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def discard(self) -> None:
        self.kill()
        self._connection.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class WorkerPool:
    """Workers start when first needed. The one used last is used next, as its snapshot may still serve."""

    def __init__(self, folder: Path, size: int, memory_mb: int) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.folder = folder
        self._turns, self._memory_mb = Turns(size), memory_mb
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Deadline] = {}
        self._closed = False

    @contextmanager
    def lease(self, deadline: Deadline) -> Iterator[Worker]:
        worker = self._take(deadline)
        try:
            yield worker
        except KgError:
            if self._closed:  # Whichever check noticed first, the client is to ask the next owner.
                raise closing() from None
            raise
        finally:
            with self._changed:
                del self._busy[worker]
                if worker.is_alive and not (self._closed or worker.is_retired):
                    self._idle.append(worker)
                else:
                    worker.discard()
                self._changed.notify_all()

    def _take(self, deadline: Deadline) -> Worker:
        with self._changed:
            with self._turns.waiting(deadline.share, self._running()) as place:
                while not (self._turns.is_next(place, self._running()) or self._closed):
                    deadline.check()
                    self._changed.wait(_CHECK_SECONDS)
            self._changed.notify_all()  # The next in line may have a worker too.
            if self._closed:
                raise closing()
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().discard()
            worker = (
                self._idle.pop()
                if self._idle
                else Worker(self.folder / str(next(self._numbers)), self._memory_mb)
            )
            self._busy[worker] = deadline
            return worker

    def _running(self) -> Counter[str]:
        return Counter(deadline.share.user for deadline in self._busy.values())

    def retire(self) -> None:
        """Ends the idle workers now and the busy ones when they are done. Their snapshots go with them."""
        with self._changed:
            while self._idle:
                self._idle.pop().discard()
            for worker in self._busy:
                worker.is_retired = True

    def wait_for_retired(self, seconds: float) -> bool:
        """False if one is still busy, and so still has its snapshot."""
        with self._changed:
            return self._changed.wait_for(lambda: not any(one.is_retired for one in self._busy), seconds)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.retire()
            for worker, deadline in self._busy.items():
                deadline.abandoned.set()
                worker.kill()
            self._changed.wait_for(lambda: not self._busy)
