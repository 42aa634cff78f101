"""The folder vault/ in the data directory, and when its files are looked at."""

import logging
import math
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kg.documents.files import Folder
from kg.documents.finding import all_documents
from kg.documents.ledger import Ledger
from kg.documents.mirror import OUTSIDE, Mirror
from kg.documents.paths import folder_name, path_fault, path_key, tidied
from kg.memory.documents import as_document
from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING, Caller, Role, ScopeSet
from kg.storage.description import Revision
from kg.storage.layers import VAULT
from kg.storage.store import Store

log = logging.getLogger(__name__)

_SHORTEST_REST, _LONGEST_REST = 1.0, 30.0
_REST_PER_SECOND_OF_SCAN = 30
_SETTLING_SECONDS = 0.5
"""An editor may still be writing a file that is younger."""
_PROBLEMS_SHOWN = 5

Paths = dict[ScopeSet, set[str]]
"""Path keys by scope set."""


class Touched:
    """The paths whose documents commits have changed."""

    def __init__(self) -> None:
        self._committed: list[Paths] = []

    def note(self, revisions: list[Revision]) -> None:
        """The store calls it under its write lock."""
        paths: Paths = defaultdict(set)
        for before, after in revisions:
            if as_document(after) or not after:
                for document in filter(None, map(as_document, (before, after))):
                    paths[after.scopes].add(path_key(document.path))
        if paths:
            self._committed.append(paths)

    def __bool__(self) -> bool:
        return bool(self._committed)

    def first(self) -> Paths:
        return self._committed[0]

    def waiting(self, scopes: ScopeSet, key: str) -> bool:
        return any(key in one.get(scopes, ()) for one in self._committed)

    def drop_first(self) -> None:
        del self._committed[0]


class Vault:
    """Its lock is taken before the store's, never inside it."""

    def __init__(self, store: Store, touched: Touched) -> None:
        self._store, self._touched = store, touched
        self._root = store.directory / VAULT
        self._opened_at = store.last_commit.number
        self._ledger: Ledger | None = None
        self._mirrors: dict[ScopeSet, Mirror] = {}
        self._has_caught_up = False
        self._failure: str | None = None
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, name="vault", daemon=True)
        self._thread.start()

    def notice(self, paths: Sequence[str] | None) -> None:
        """Take in what was done outside kg to these files, in any scope set, or with None to all."""
        keys = {path_key(path) for path in map(tidied, paths or ()) if not path_fault(path)}
        with self._working():
            for mirror in self._present():
                if paths is None or mirror.has_lost(keys):  # Only a scan can tell a deletion from a move.
                    mirror.scan(math.inf)
                else:
                    mirror.notice(keys)

    def flush(self) -> None:
        """Write the files of the documents that commits have changed."""
        if self._touched:
            with self._lock, self._surviving():
                self._put_out()

    @contextmanager
    def standing_still(self) -> Iterator[Callable[[], set[Path]]]:
        """Outside edits are taken in, and then kg changes no file until the block ends.

        It gives a function, to be called between writes, for the files that lag behind their documents.
        """
        self.notice(None)
        with self._lock:
            yield self._lagging

    def _lagging(self) -> set[Path]:
        return {
            self._root / mirror.folder.name / agreed.file
            for scopes, mirror in self._mirrors.items()
            for key, agreed in mirror.agreed.items()
            if not self._has_caught_up
            or self._touched.waiting(scopes, key)
            or (key in mirror.problems and key not in mirror.refused)
        }

    def folders(self, caller: Caller) -> Iterator[Path]:
        """The real paths of those that the caller may read."""
        for scopes in self._scope_sets():
            if caller.may(Role.READER, scopes):
                yield self._root.resolve() / folder_name(scopes)

    def degraded(self, caller: Caller) -> list[str]:
        mirrors = [one for scopes, one in self._mirrors.copy().items() if caller.may(Role.READER, scopes)]
        problems = [problem for mirror in mirrors for problem in mirror.degraded()]
        cause = self._failure
        lagging = [f"The vault's files lag behind: {caller.told(cause)}"] if cause else []
        return lagging + problems[:_PROBLEMS_SHOWN]

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self.flush()
        with self._lock:
            if self._ledger:
                self._ledger.close()

    @contextmanager
    def _working(self) -> Iterator[None]:
        """A commit is durable without its file, so a failure here is reported and tried again, not raised."""
        with self._lock:
            with self._surviving():
                self._put_out()
                self._catch_up()
                self._failure = None
            with self._surviving():
                yield
                self._put_out()

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (KgError, OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self._failure = str(cause)

    def _watch(self) -> None:
        rest = 0.0
        while not self._closing.wait(rest):
            started = time.thread_time()
            try:
                with self._working():
                    started = time.thread_time()
                    for mirror in self._present():
                        mirror.scan(time.time() - _SETTLING_SECONDS)
            except Exception:
                log.exception("The vault could not be scanned")
            rest = min(
                max(_SHORTEST_REST, (time.thread_time() - started) * _REST_PER_SECOND_OF_SCAN), _LONGEST_REST
            )

    def _scope_sets(self) -> set[ScopeSet]:
        return {*filter(None, self._store.layers.quads.scope_sets), Caller.owner().write_scopes(None)}

    def _mirror(self, scopes: ScopeSet) -> Mirror:
        if self._ledger is None:
            path = self._store.directory / "state" / "vault.sqlite"
            self._ledger = Ledger(path, self._store.layers.journal.store_id, self._opened_at)
        if scopes not in self._mirrors:
            self._mirrors[scopes] = Mirror(
                self._store, self._ledger, Folder(self._root, folder_name(scopes)), scopes
            )
        return self._mirrors[scopes]

    def _present(self) -> list[Mirror]:
        """The mirrors that have a folder, or have had one."""
        if self._ledger is None and not self._root.exists():
            return []
        mirrors = list(map(self._mirror, self._scope_sets()))
        assert self._ledger is not None
        known = {*mirrors, *map(self._mirror, list(self._ledger.files))}
        return [one for one in known if one.agreed or one.problems or one.folder.exists()]

    def _put_out(self) -> None:
        while self._touched:
            for scopes, keys in self._touched.first().items():
                self._mirror(scopes).reconcile(dict.fromkeys(keys), just_written=True)
            self._touched.drop_first()

    def _catch_up(self) -> None:
        """The last owner may have died between a commit and its files."""
        if self._has_caught_up:
            return
        stored = defaultdict[ScopeSet, dict[str, tuple[str, str | None]]](dict)
        with self._store.reading(OUTSIDE, [EVERYTHING]) as view:
            for one in all_documents(view):
                stored[one.scopes][path_key(one.path)] = one.path, one.digest
        for mirror in {*map(self._mirror, stored), *self._present()}:
            agreed = {key: (one.path, one.digest) for key, one in mirror.agreed.items()}
            mirror.reconcile(dict.fromkeys(key for key, _ in stored[mirror.scopes].items() ^ agreed.items()))
        self._has_caught_up = True
