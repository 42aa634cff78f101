"""Files kept once each, under their SHA-256. Records say who may read one; this knows nothing of that."""

import hashlib
import logging
import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kg.model.atomic import replacing, sync
from kg.model.errors import KgError, unavailable

log = logging.getLogger(__name__)

_DIGEST = re.compile(r"[0-9a-f]{64}")
_DRAFT = "draft-"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def stored_blobs(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*") if _DIGEST.fullmatch(path.name)]


@dataclass(frozen=True)
class Naming:
    """How the records name blobs."""

    unnamed: Callable[[list[str]], Iterable[str]]
    """Picks, of some digests, those that no record names."""
    between_writes: Callable[[], AbstractContextManager[None]]


class Blobs(ABC):
    @abstractmethod
    def keeping(self, content: bytes) -> AbstractContextManager[None]:
        """The bytes stay if a commit that this thread makes inside the block names them."""

    @abstractmethod
    def keeping_all(self) -> AbstractContextManager[None]:
        """A dump that is made inside the block keeps its blobs until the block ends."""

    @abstractmethod
    def sweep(self) -> None:
        """Delete every blob that no record names. Never raises: the next sweep takes what this one leaves."""

    @abstractmethod
    def _content(self, digest: str) -> bytes | None: ...

    def read(self, digest: str) -> bytes:
        content = self._content(digest) if _DIGEST.fullmatch(digest) else None
        if content is None or digest_of(content) != digest:
            raise unavailable(
                "The stored bytes are missing or no longer match their SHA-256. "
                "Preserve the same file again, or restore blobs/ from a backup."
            )
        return content


class BlobFolder(Blobs):
    def __init__(self, folder: Path, reserve: int, naming: Naming) -> None:
        self._folder, self._reserve, self._unnamed = folder, reserve, naming.unnamed
        self._lock = threading.Lock()
        self._held = Counter[str]()
        self._copiers = 0
        for draft in folder.glob(f"{_DRAFT}*"):
            draft.unlink()
        self.sweep()

    @contextmanager
    def keeping(self, content: bytes) -> Iterator[None]:
        digest = digest_of(content)
        with self._lock:
            self._held[digest] += 1
        try:
            self._write(digest, content)
            yield
        finally:
            with self._lock:
                self._held -= Counter([digest])
            self._remove_unnamed([digest])

    @contextmanager
    def keeping_all(self) -> Iterator[None]:
        with self._lock:
            self._copiers += 1
        try:
            yield
        finally:
            with self._lock:
                self._copiers -= 1
            self.sweep()

    def _write(self, digest: str, content: bytes) -> None:
        """Also if they are there: that mends a damaged copy, and the time taken tells nothing of others'."""
        try:
            self._folder.mkdir(exist_ok=True)
            if shutil.disk_usage(self._folder).free < self._reserve + len(content):
                raise OSError("the disk is full")
            with replacing(self._folder / digest, _DRAFT) as file:
                file.write(content)
            sync(self._folder)
            sync(self._folder.parent)
        except OSError as error:
            raise unavailable(
                f"Nothing was written, because the file cannot be saved ({error.strerror or error}). "
                "Free disk space and try again."
            ) from None

    def _content(self, digest: str) -> bytes | None:
        try:
            return (self._folder / digest).read_bytes()
        except OSError:
            return None

    def sweep(self) -> None:
        self._remove_unnamed(stored_blobs(self._folder))

    def _remove_unnamed(self, digests: list[str]) -> None:
        try:
            with self._lock:
                if not self._copiers and (free := [one for one in digests if one not in self._held]):
                    for digest in self._unnamed(free):
                        (self._folder / digest).unlink(missing_ok=True)
        except (OSError, KgError) as error:
            log.warning("Unused blobs cannot be removed now: %s", error)
