"""The owner that a command starts when there is none. It outlives the command, and exits when idle."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.doors.client import encode
from kg.doors.local.locks import Ownership
from kg.model.errors import KgError, unavailable
from kg.model.limits import MIB
from kg.storage.heap import collect_garbage_less_often

if TYPE_CHECKING:
    from kg.doors.local.owner import Owner

log = logging.getLogger("kg.owner")

_LOG_FILE = "owner.log"
_LOG_BYTES = MIB
_STARTS_TRIED = 3
_CHECK_SECONDS = 0.2


def start_in_background(ownership: Ownership) -> None:
    """Hand the lock to a new process, and wait until it listens or says why it cannot."""
    log_file = ownership.directory / _LOG_FILE
    try:
        if log_file.exists() and log_file.stat().st_size > _LOG_BYTES:
            log_file.replace(log_file.with_suffix(".log.1"))
        # One that was killed while it started has said nothing.
        report = next(filter(None, (_spawn(ownership, log_file) for _ in range(_STARTS_TRIED))), None)
    finally:
        os.close(ownership.descriptor)
    if report is None:
        raise unavailable(f"The owner of {ownership.directory} ended as it started. {log_file} says why.")
    if "error" in (outcome := json.loads(report)):
        raise KgError.from_json(outcome)


def _spawn(ownership: Ownership, log_file: Path) -> bytes:
    with log_file.open("ab") as log_stream:
        return subprocess.run(
            [sys.executable, "-P", "-m", __name__, ownership.directory, str(ownership.descriptor)],
            pass_fds=[ownership.descriptor],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log_stream,
            start_new_session=True,
            check=False,
        ).stdout


def _own(ownership: Ownership) -> None:
    report_to = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.set_inheritable(ownership.descriptor, False)
    collect_garbage_less_often()
    from kg.doors.local.owner import Owner
    from kg.doors.logs import start_logging

    start_logging(ownership.directory, quiet=False)
    try:
        owner = Owner(ownership, "background")
    except KgError as error:
        log.error("Cannot start: %s", error)
        _report(report_to, error.to_json())
        return
    log.info("Process %d owns %s", os.getpid(), ownership.directory)
    _report(report_to, {})
    log.info("Exiting: %s", _wait_for_reason_to_exit(owner))
    if ownership.is_current:
        owner.close()
    else:
        # Closing the store would write into a directory that is being deleted, or is now someone else's.
        owner.withdraw()
        os._exit(0)


def _report(descriptor: int, outcome: dict[str, Any]) -> None:
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as starter:
        starter.write(encode(outcome))


def _wait_for_reason_to_exit(owner: "Owner") -> str:
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signals.append(received))
    timeout = owner.engine.services.settings.idle_timeout
    last_busy = time.monotonic()
    while not signals and not owner.closed.wait(_CHECK_SECONDS):
        if not owner.is_reachable:
            return "it was asked to, or its directory or socket is gone"
        if min(owner.idle_seconds, time.monotonic() - last_busy) > timeout:
            if not owner.engine.is_busy:
                return f"idle for {timeout:g} seconds"
            last_busy = time.monotonic()
    return "it was asked to"


# The fork makes the owner nobody's child, so an MCP host that ends its tools' process trees spares it.
if __name__ == "__main__" and os.fork() == 0:
    _own(Ownership(Path(sys.argv[1]), int(sys.argv[2])))
