"""Anchors tie a note to the files that it is about, so that recall can tell when they have changed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from kg.memory.notes import Note
from kg.model import limits
from kg.model.errors import KgError, forbidden, invalid, quoted, too_large
from kg.model.paths import permitted_path, real_path
from kg.model.settings import Settings
from kg.model.terms import KGS

Digests = dict[str, str]
"""SHA-256 by path under the root."""


@dataclass(frozen=True)
class Freshness:
    state: Literal["fresh", "stale", "unverified"]
    changed: list[str] = field(default_factory=list)


def anchored_files(note: Note) -> Digests:
    return note.triples.value(KGS.anchors) or {}


class Anchors:
    """Serves one request: it reads each file once."""

    def __init__(self, settings: Settings, anchor_root: str | None, vault: Iterable[Path] = ()) -> None:
        self._root = permitted_path(settings, anchor_root, vault) if anchor_root else None
        self._digests: dict[str, str | None] = {}

    def digests(self, paths: Iterable[str]) -> Digests:
        files = [self._file(path) for path in paths]
        return {name: _digest(name, file) for name, file in files}

    def check(self, note: Note) -> Freshness | None:
        """None for a note without anchors. A file that is gone has changed."""
        if not (recorded := anchored_files(note)):
            return None
        if self._root is None or not self._root.is_dir():
            return Freshness("unverified")
        changed = [path for path, digest in recorded.items() if self._present_digest(path) != digest]
        return Freshness("stale" if changed else "fresh", changed)

    def _present_digest(self, path: str) -> str | None:
        if path not in self._digests:
            try:
                self._digests[path] = _digest(*self._file(path))
            except KgError:
                self._digests[path] = None
        return self._digests[path]

    def _file(self, path: str) -> tuple[str, Path]:
        assert self._root is not None
        file = real_path(self._root / path)
        if not file.is_relative_to(self._root):
            raise forbidden(f"The anchor {quoted(path)} leads out of anchor_root. Name a file under it.")
        return file.relative_to(self._root).as_posix(), file


def _digest(name: str, file: Path) -> str:
    try:
        if not file.is_file():
            raise invalid(f"The anchor {quoted(name)} is not a file under anchor_root. Correct the path.")
        if file.stat().st_size > limits.ANCHOR_BYTES:
            raise too_large(f"The anchor {quoted(name)} is over {limits.ANCHOR_BYTES // limits.MIB} MiB.")
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise invalid(f"The anchor {quoted(name)} cannot be read: {error.strerror}.") from None
