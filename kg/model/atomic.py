"""Replacing a file so that a reader, or a crash, meets either the old one or the new one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_PRIVATE = 0o600


def replace_file(path: Path, content: bytes, new_mode: int = _PRIVATE) -> None:
    """A symlink stays one, and a file that exists keeps its mode."""
    target = path.resolve()
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else new_mode
    with replacing(target, f".{target.name}.", mode) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, draft_prefix: str, mode: int = _PRIVATE) -> Iterator[IO[bytes]]:
    """A draft beside `path`, which takes its place if the block ends well. A crash can leave the draft."""
    draft = path.with_name(draft_prefix + os.urandom(6).hex())
    try:
        with os.fdopen(os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, _PRIVATE), "w+b") as file:
            draft.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Of a file, or of a folder: a rename outlasts a power cut only once its folder is synced."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
