"""A progress bar on stderr, shown only to a terminal."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from kg.doors.cli.terminal import cell

_WIDTH, _MARKER = 24, 5
_FRAME_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


@dataclass
class Progress:
    stage: str
    done: float | None = None
    """From 0 to 1. None while the server works, which cannot tell how far it is."""

    def line(self, seconds: float) -> str:
        if self.done is None:
            span = _WIDTH - _MARKER
            bar = " " * abs(int(seconds / _FRAME_SECONDS) % (2 * span) - span) + "#" * _MARKER
        else:
            bar = "#" * int(self.done * _WIDTH)
        return f"[{bar:<{_WIDTH}}] {seconds:3.0f} s  {cell(self.stage)[:44]}"


@contextmanager
def progress_bar(stage: str) -> Iterator[Progress]:
    progress, finished, started = Progress(stage), threading.Event(), time.monotonic()

    def draw() -> None:
        while sys.stderr.isatty():
            is_last = finished.is_set()
            shown = "" if is_last else progress.line(time.monotonic() - started)
            click.echo(_CLEAR_LINE + shown, nl=False, err=True)
            if is_last:
                return
            finished.wait(_FRAME_SECONDS)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield progress
    finally:
        finished.set()
        drawing.join()
