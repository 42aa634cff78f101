"""Standard input and output on the event loop. The SDK's own cost three thread switches for each call."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Self

_STDIN, _STDOUT, _STDERR = 0, 1, 2
# A request that is too large is refused further on, where the error can carry its id.
_LINE_BYTES = sys.maxsize // 2


class Pipes:
    """As much of an asynchronous text file as the SDK uses."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.WriteTransport) -> None:
        self._reader, self._writer = reader, writer

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        return (await anext(self._reader)).decode("utf-8-sig", errors="replace")

    async def write(self, text: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(text.encode())

    async def flush(self) -> None:
        """The transport writes at once, and keeps what the pipe cannot take yet."""


class _Sending(asyncio.Protocol):
    def __init__(self) -> None:
        self.done = asyncio.Event()

    def connection_lost(self, _: Exception | None) -> None:
        self.done.set()


@asynccontextmanager
async def standard_pipes() -> AsyncIterator[Pipes | None]:
    """None for files and terminals, which an event loop cannot or should not watch."""
    if not _are_two_pipes():
        yield None
        return
    loop = asyncio.get_running_loop()
    source, sink = os.fdopen(os.dup(_STDIN), "rb", 0), os.fdopen(os.dup(_STDOUT), "wb", 0)
    os.dup2(_STDERR, _STDOUT)  # Whatever a library prints now misses the protocol.
    reader = asyncio.StreamReader(_LINE_BYTES)
    incoming, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), source)
    outgoing, sending = await loop.connect_write_pipe(_Sending, sink)
    with closing(incoming), closing(outgoing):
        yield Pipes(reader, outgoing)
    await sending.done.wait()


def _are_two_pipes() -> bool:
    """Node gives its children sockets for pipes."""
    source, sink = os.fstat(_STDIN), os.fstat(_STDOUT)
    streams = all(stat.S_ISFIFO(end.st_mode) or stat.S_ISSOCK(end.st_mode) for end in (source, sink))
    return streams and not os.path.samestat(source, sink)
