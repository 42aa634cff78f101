"""Blobs in PostgreSQL. One comes with the commit that names it, and goes between commits."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from kg.model.errors import KgError
from kg.storage.blobs import Blobs, Naming, digest_of
from kg.storage.postgres.connections import Postgres
from kg.storage.postgres.journal import SharedJournal

log = logging.getLogger(__name__)


class SharedBlobs(Blobs):
    def __init__(self, postgres: Postgres, journal: SharedJournal, naming: Naming) -> None:
        self._postgres, self._journal, self._naming = postgres, journal, naming
        self.sweep()

    @contextmanager
    def keeping(self, content: bytes) -> Iterator[None]:
        digest = digest_of(content)
        saving = (
            "INSERT INTO blobs VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET content = excluded.content"
        )
        with self._journal.enclosing(saving, (digest, content)):
            yield
        # Preserving a known file makes no commit, but is how a lost or damaged copy is mended.
        intact = "SELECT 1 FROM blobs WHERE digest = ? AND encode(sha256(content), 'hex') = digest"
        if not self._postgres.rows(intact, (digest,)):
            with self._naming.between_writes():
                if not list(self._naming.unnamed([digest])):
                    self._journal.in_turn(saving, (digest, content))

    def keeping_all(self) -> AbstractContextManager[None]:
        """A dump is a snapshot of the whole database."""
        return nullcontext()

    def sweep(self) -> None:
        try:
            digests = [digest for [digest] in self._postgres.rows("SELECT digest FROM blobs")]
            if suspects := list(self._naming.unnamed(digests)):
                with self._naming.between_writes():
                    unnamed = list(self._naming.unnamed(suspects))
                    self._journal.in_turn("DELETE FROM blobs WHERE digest = ANY(?)", (unnamed,))
        except KgError as error:
            log.warning("Unused blobs cannot be removed now: %s", error)

    def _content(self, digest: str) -> bytes | None:
        content: bytes | None = self._postgres.value("SELECT content FROM blobs WHERE digest = ?", (digest,))
        return content
