"""The operator's scanner, which sees each file before it is kept."""

import logging
import shlex
import subprocess
import tempfile
from pathlib import Path

from kg.model.errors import invalid, timed_out, unavailable
from kg.model.settings import Settings

log = logging.getLogger(__name__)

_FOUND_SOMETHING = 1


def scan(content: bytes, settings: Settings, folder: Path) -> None:
    """Only a scanner that ends with status 0 lets a file in."""
    if not (command := settings.scanner):
        return
    try:
        words = shlex.split(command) if isinstance(command, str) else command
        status = _run(words, content, folder, settings.scanner_timeout)
    except subprocess.TimeoutExpired:
        raise timed_out(
            f"The scanner took more than {settings.scanner_timeout:g} seconds, so the file was not kept. "
            "Try again, or raise the setting scanner_timeout."
        ) from None
    except (OSError, ValueError) as error:
        log.warning("The scanner cannot be run: %s", error)
        raise unavailable(
            "The scanner cannot be run, so the file was not kept. Check the setting scanner."
        ) from None
    if status == _FOUND_SOMETHING:
        raise invalid("The scanner refused this file, so it was not kept. Check where it came from.")
    if status:
        raise unavailable(
            f"The scanner failed with status {status}, so the file was not kept. Check the setting scanner."
        )


def _run(words: list[str], content: bytes, folder: Path, seconds: float) -> int:
    folder.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(prefix="scan-", dir=folder) as file:
        file.write(content)
        file.flush()
        nowhere = subprocess.DEVNULL
        return subprocess.call(
            [*words, file.name], stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=seconds
        )
