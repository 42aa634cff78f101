"""One data directory: the read gate's entrance, and the one write path."""

import logging
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from kg.model import limits
from kg.model.errors import KgError, closing, conflict, quoted, unavailable
from kg.model.scopes import STORE_WIDE, Caller, Role, ScopeSet
from kg.model.settings import Settings
from kg.storage.change import Change
from kg.storage.commits import Commit
from kg.storage.delta import Delta, Edits
from kg.storage.gate import Gate
from kg.storage.layers import Layers
from kg.storage.maintenance import Maintenance
from kg.storage.passages import Entry
from kg.storage.quad_store import is_corruption
from kg.storage.receipts import Receipt
from kg.storage.replay import replayed
from kg.storage.view import Clocks, View

log = logging.getLogger(__name__)

_DISK_ERRORS = (OSError, RuntimeError, sqlite3.Error)
_BYTES_PER_QUAD = 1_000
_COPIES_OF_TEXT = 5


@dataclass(frozen=True)
class Rules:
    """What the layers above hand to the store."""

    consequences: Sequence[Callable[[Change], None]]
    """Each adds to a change what follows from it."""
    validate: Callable[[Change], None]
    index_entries: Callable[[View, Edits], Iterable[Entry]]
    committed: Callable[[], None]
    erasing: Callable[[Change], None]
    """Called just before a commit that erases something, so that a crash cannot leave a copy behind."""
    erased: Callable[[], None]
    """Called after a commit that erased something, so that no copy of the graph keeps it."""


@dataclass(frozen=True)
class Intent:
    caller: Caller
    operation: str
    scopes: ScopeSet
    dry_run: bool = False
    idempotency_key: str | None = None
    request_digest: str = ""


class Store:
    def __init__(self, directory: Path, settings: Settings, rules: Rules) -> None:
        self.directory = directory
        self._reserve = settings.disk_reserve_mb * limits.MIB
        self._rules = rules
        self._writing = threading.Lock()
        self._gate = Gate()
        self._closed = False
        self._graph_is_damaged = False
        self._unindexed: Edits = {}
        """What an erasing commit could not take out of the index. The journal no longer names it."""
        self.behind: str | None = None
        """Why Oxigraph or the index lacks a commit that the journal has, if so."""
        try:
            self.layers = Layers.open(directory, settings.base)
        except _DISK_ERRORS as error:
            raise unavailable(
                f"The store in {directory} cannot be opened: {error}. Check its permissions and free space."
            ) from error
        self.access = self.layers.journal.access
        try:
            self.layers.backlog.entries_for = self._entries_for
            self.last_commit = self.layers.journal.last_commit()
            self._try_to_catch_up()
        except BaseException:
            self.layers.close()
            raise

    def now(self) -> datetime:
        """Never earlier than anything stored, whatever happens to the system clock."""
        return max(datetime.now(UTC), self.last_commit.time, self.layers.quads.projected_at)

    @contextmanager
    def reading(
        self,
        caller: Caller,
        scopes: Sequence[str] | None = None,
        at: datetime | None = None,
        as_of: datetime | int | None = None,
        include_inactive: bool = False,
    ) -> Iterator[View]:
        """No commit lands while the view is open, so keep slow work outside it."""
        if self._graph_is_damaged or (self.behind and not self._writing.locked()):
            with self._writing:
                self._refuse_if_closed()
                self._try_to_catch_up()
        if self.layers.quads.is_due(self.now()):
            with self._gate.alone(), suppress(*_DISK_ERRORS):
                self.layers.quads.advance(self.now())
        with self._gate.shared(), self._watching_for_damage():
            self._refuse_if_closed()
            caller = self.access.narrowed(caller)
            visible = [STORE_WIDE, *caller.readable(self.layers.quads.scope_sets, scopes)]
            yield View(
                self.layers,
                caller,
                visible,
                Clocks(self.now(), at, self._commit_for(as_of), include_inactive),
            )

    def infer(self, check: Callable[[], None]) -> None:
        """Bring the inferences up to date in slices, so that commits can land meanwhile. `check` may raise.

        A checkpoint does whatever is left at once, and reports a failure.
        """
        with suppress(*_DISK_ERRORS):
            while True:
                with self._gate.shared():
                    self._refuse_if_closed()
                    if self.layers.quads.inferences.work():
                        return
                check()

    @contextmanager
    def _watching_for_damage(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if not is_corruption(error):
                raise
            self._fall_behind(error)
            raise unavailable(
                "The graph's files are damaged. Try again: they will be rebuilt from the journal first."
            ) from error

    def _fall_behind(self, error: Exception) -> None:
        self.behind = str(error)
        self._graph_is_damaged |= is_corruption(error)

    def _commit_for(self, as_of: datetime | int | None) -> Commit | None:
        return None if as_of is None else self.layers.journal.commit_for(as_of)

    def write(self, intent: Intent, build: Callable[[Change], dict[str, Any]]) -> dict[str, Any]:
        """Build a change, check it and commit it, all under one lock.

        Returns what `build` returned, with the `commit` and the `warnings`.
        """
        with self._writing, self._watching_for_damage():
            self._refuse_if_closed()
            intent = replace(intent, caller=self.access.narrowed(intent.caller))
            intent.caller.require(Role.EDITOR, intent.scopes)
            if (earlier := self._earlier_reply(intent)) is not None:
                return earlier
            if self.behind and not self._try_to_catch_up():
                raise _cannot_write(self.behind)
            change = Change(self.layers, intent.caller, intent.scopes, self._next_commit(intent))
            reply = build(change)
            self._complete(change)
            commits = bool(change.draft.delta) and not intent.dry_run
            reply |= {
                "commit": self.layers.iris.ref(change.iri) if commits else None,
                "warnings": change.warnings,
            }
            if not intent.dry_run:
                key = intent.idempotency_key
                self._commit(change, Receipt(key, intent.request_digest, reply) if key else None)
            return reply

    @contextmanager
    def between_writes(self) -> Iterator[None]:
        """Every write waits for the block, so keep it short."""
        with self._writing:
            self._refuse_if_closed()
            yield

    def _earlier_reply(self, intent: Intent) -> dict[str, Any] | None:
        key = intent.idempotency_key
        if key is None or (receipt := self.layers.journal.receipt(intent.caller.user, key)) is None:
            return None
        if receipt.request != intent.request_digest:
            raise conflict(f"The idempotency_key {quoted(key)} was used for another request. Use a new key.")
        if receipt.reply is None:
            raise conflict(
                f"The request with the idempotency_key {quoted(key)} was carried out, and something that it "
                "wrote has since been forgotten. Use a new key to write it again."
            )
        return receipt.reply

    def _next_commit(self, intent: Intent) -> Commit:
        time = max(self.now(), self.last_commit.time + timedelta(microseconds=1))
        return Commit(self.last_commit.number + 1, time, intent.caller.user, intent.operation)

    def _complete(self, change: Change) -> None:
        if change.draft.delta or change.draft.moved_terms:
            change.check_permission()
            self._rules.validate(change)
            for consequence in self._rules.consequences:
                consequence(change)
            change.describe_commit()

    def _commit(self, change: Change, receipt: Receipt | None) -> None:
        edits = change.draft.delta.by_place()
        if not edits and receipt is None:
            return
        if edits:
            self._refuse_if_disk_is_full(change.draft.delta)
        if change.erasure:
            self._rules.erasing(change)
        try:
            self.layers.journal.append(change.commit, edits, receipt, change.erasure)
        except sqlite3.OperationalError as error:
            raise _cannot_write(error) from None
        if not edits:
            return
        self.last_commit = change.commit
        try:
            with self._gate.alone():
                self._apply_to_graph(edits, change.commit)
                self._apply_to_index(edits, change.commit)
        except Exception as error:
            # The commit is durable, so the caller must not be told that it failed.
            log.exception("Commit %d is in the journal but could not be applied", change.commit.number)
            self._fall_behind(error)
            self._unindexed = edits if change.erasure else {}
            change.warn(f"This is saved, but reads will not show it until the server recovers from: {error}")
        if change.erasure:
            self._rules.erased()
        self._rules.committed()

    def _refuse_if_disk_is_full(self, delta: Delta) -> None:
        """Refusing early leaves room for the layers to apply whatever the journal has accepted."""
        text = sum(len(getattr(quad.object, "value", "")) for quad in delta.added)
        needed = self._reserve + len(delta) * _BYTES_PER_QUAD + text * _COPIES_OF_TEXT
        if (free := shutil.disk_usage(self.directory).free) < needed:
            raise _cannot_write(
                f"the disk is full: {free // 1024} KiB are free and {needed // 1024} KiB are needed"
            )

    def _apply_to_graph(self, edits: Edits, commit: Commit) -> None:
        self.layers.quads.apply(edits, commit.number, commit.time, self.now())

    def _apply_to_index(self, edits: Edits, commit: Commit) -> None:
        self.layers.text.apply(
            self._entries_for(self.layers.backlog.put_off({**self._unindexed, **edits})), commit
        )
        self._unindexed = {}

    def _entries_for(self, edits: Edits) -> Iterable[Entry]:
        everything = View(self.layers, Caller.owner(), self.layers.quads.scope_sets, Clocks(self.now()))
        return self._rules.index_entries(everything, edits)

    def index_backlog(self, report: Callable[[int, int], None]) -> None:
        """In slices, so that commits can land meanwhile."""
        backlog, total = self.layers.backlog, 0
        while total := backlog.size and max(total, backlog.size):
            report(total - backlog.size, total)
            with self._gate.shared():
                self._refuse_if_closed()
                backlog.work()

    @contextmanager
    def maintaining(self, go_on: Callable[[], None]) -> Iterator[Maintenance]:
        """Replays the whole journal first. Writes wait until the block ends. `go_on` may raise."""
        with self._writing:
            self._refuse_if_closed()
            with replayed(self.directory, self.layers, self._rules.index_entries, go_on) as replay:
                yield Maintenance(self.layers, self._gate, replay, self._note_sound_graph)
            if self.behind:
                self._try_to_catch_up()

    def _note_sound_graph(self) -> None:
        self._graph_is_damaged = False

    def _catch_up(self) -> None:
        journal = self.layers.journal
        if 0 < self.layers.quads.commit < journal.erased_through:
            self.layers.quads.start_anew()
        for held, apply in (
            (self.layers.quads.commit, self._apply_to_graph),
            (self.layers.text.commit, self._apply_to_index),
        ):
            for number, delta in journal.batches(held, self.last_commit.number):
                commit = journal.commit(number)
                assert commit is not None
                apply(delta.by_place(), commit)

    def _try_to_catch_up(self) -> bool:
        with self._gate.alone():
            try:
                if self._graph_is_damaged:
                    self.layers.quads.start_anew()
                    self._graph_is_damaged = False
                elif (
                    self.behind
                    and self.layers.quads.commit < self.last_commit.number
                    and shutil.disk_usage(self.directory).free > self._reserve
                ):
                    # After a failed write RocksDB refuses all others until it is opened again.
                    self.layers.quads.reopen()
                self._catch_up()
                self.behind = None
            except _DISK_ERRORS as error:
                log.warning("The store cannot catch up with its journal: %s", error)
                self._fall_behind(error)
        return self.behind is None

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise closing()

    def close(self) -> None:
        with self._writing, self._gate.alone():
            self._closed = True
            with suppress(*_DISK_ERRORS):
                self.layers.quads.inferences.finish_if_quick()
            self.layers.close()


def _cannot_write(cause: object) -> KgError:
    return unavailable(
        f"Nothing was written, because the store cannot be saved ({cause}). Free disk space and try again."
    )
