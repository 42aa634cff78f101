"""One data directory: the read gate's entrance, and the one write path."""

import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pyoxigraph import Quad

from kg.model import limits
from kg.model.errors import KgError, closing, conflict, quoted, unavailable
from kg.model.scopes import STORE_WIDE, Caller, Role, ScopeSet
from kg.model.settings import Settings
from kg.storage.applying import DISK_ERRORS, Applier, IndexEntries
from kg.storage.backend import Backend
from kg.storage.change import Change
from kg.storage.commits import Commit
from kg.storage.delta import Delta
from kg.storage.description import Revision
from kg.storage.follower import Follower
from kg.storage.gate import Gate
from kg.storage.journal import NotCopiedError
from kg.storage.layers import Layers
from kg.storage.maintenance import Maintenance
from kg.storage.quad_store import is_corruption
from kg.storage.receipts import Receipt
from kg.storage.replay import replayed
from kg.storage.view import Clocks, View

_BYTES_PER_QUAD = 1_000
_COPIES_OF_TEXT = 5


@dataclass(frozen=True)
class Rules:
    """What the layers above hand to the store. The last four also hear of other servers' commits."""

    consequences: Sequence[Callable[[Change], None]]
    """Each adds to a change what follows from it."""
    validate: Callable[[Change], None]
    index_entries: IndexEntries
    revised: Callable[[list[Revision]], None]
    """Called as records change in the graph, while readers are kept out."""
    committed: Callable[[], None]
    erasing: Callable[[View, list[Quad]], None]
    """Called just before these quads are erased, so that a crash cannot leave a copy behind."""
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
    def __init__(self, backend: Backend, settings: Settings, rules: Rules) -> None:
        self.backend, self.directory = backend, backend.directory
        self._reserve = settings.disk_reserve_mb * limits.MIB
        self._rules = rules
        self._writing = threading.RLock()
        self._gate = Gate()
        self._closed = False
        try:
            self.layers = Layers.open(
                self.directory, partial(backend.open_journal, settings.base), self._gate
            )
        except DISK_ERRORS as error:
            raise unavailable(
                f"The store in {self.directory} cannot be opened: {error}. "
                "Check its permissions and free space."
            ) from error
        self.access = self.layers.journal.access
        self.follower = Follower(self.layers.journal, self.follow)
        try:
            self._applier = Applier(
                self.directory, self.layers, self._gate, self._reserve, rules.index_entries
            )
            self._applier.try_to_catch_up()
            self._applier.revised = rules.revised
        except BaseException:
            self.layers.close()
            raise

    @property
    def last_commit(self) -> Commit:
        return self._applier.last_commit

    @property
    def behind(self) -> str | None:
        """Why Oxigraph or the index lacks a commit that this server's journal has, if so."""
        return self._applier.behind

    @property
    def is_current(self) -> bool:
        """Whether reads show every commit, as far as this server can tell."""
        return not self.behind and not self.follower.lag

    def now(self) -> datetime:
        return self._applier.now()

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
        if self.behind and self._writing.acquire(blocking=self._applier.graph_is_damaged):
            try:
                self._refuse_if_closed()
                self._applier.try_to_catch_up()
            finally:
                self._writing.release()
        if self.layers.quads.is_due(self.now()):
            with self._gate.alone(), suppress(*DISK_ERRORS):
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
        with suppress(*DISK_ERRORS):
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
            self._applier.fall_behind(error)
            raise unavailable(
                "The graph's files are damaged. Try again: they will be rebuilt from the journal first."
            ) from error

    def _commit_for(self, as_of: datetime | int | None) -> Commit | None:
        commit = None if as_of is None else self.layers.journal.commit_for(as_of)
        if isinstance(as_of, int) and as_of > self.layers.quads.commit:
            raise unavailable(f"commits/{as_of} is saved, but is still being applied here. Try again.")
        return commit

    def write(self, intent: Intent, build: Callable[[Change], dict[str, Any]]) -> dict[str, Any]:
        """Build a change, check it and commit it, all under one lock.

        Returns what `build` returned, with the `commit` and the `warnings`.
        """
        with self.between_writes(), self._watching_for_damage():
            intent = replace(intent, caller=self.access.narrowed(intent.caller))
            intent.caller.require(Role.EDITOR, intent.scopes)
            if (earlier := self._earlier_reply(intent)) is not None:
                return earlier
            if self.behind and not self._applier.try_to_catch_up():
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
        """Every write waits for the block, on every server, so keep it short."""
        with self._writing:
            self._refuse_if_closed()
            with self.layers.journal.turn():
                self._follow()
                yield

    def follow(self) -> None:
        """Take in what other servers have committed."""
        if self.layers.journal.is_shared:
            with self._writing:
                self._refuse_if_closed()
                self._follow()

    def _follow(self) -> None:
        journal = self.layers.journal
        if not journal.is_behind():
            return
        if self.behind and not self._applier.try_to_catch_up():
            raise _cannot_write(self.behind)
        try:
            erased = journal.follow(partial(self._announce_erasure, Caller.owner()))
        except sqlite3.OperationalError as error:
            raise _cannot_write(error) from None
        self._applier.apply_followed(erased)
        self._announce_commit(erased is not None)

    def _announce_erasure(self, eraser: Caller, quads: list[Quad]) -> None:
        self._rules.erasing(self._applier.view_of_everything(eraser), quads)

    def _announce_commit(self, erased: bool) -> None:
        if erased:
            self._rules.erased()
        self._rules.committed()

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
            self._announce_erasure(
                change.caller, list(filter(change.erasure.takes, change.draft.delta.removed))
            )
        try:
            self.layers.journal.append(change.commit, edits, receipt, change.erasure)
        except sqlite3.OperationalError as error:
            raise _cannot_write(error) from None
        except NotCopiedError as error:
            change.warn(_saved_but_unread(error))
            return
        if edits:
            self._applier.apply(change.commit, edits, bool(change.erasure))
            if self.behind:
                change.warn(_saved_but_unread(self.behind))
            self._announce_commit(bool(change.erasure))

    def _refuse_if_disk_is_full(self, delta: Delta) -> None:
        """Refusing early leaves room for the layers to apply whatever the journal has accepted."""
        text = sum(len(getattr(quad.object, "value", "")) for quad in delta.added)
        needed = self._reserve + len(delta) * _BYTES_PER_QUAD + text * _COPIES_OF_TEXT
        if (free := shutil.disk_usage(self.directory).free) < needed:
            raise _cannot_write(
                f"the disk is full: {free // 1024} KiB are free and {needed // 1024} KiB are needed"
            )

    def index_backlog(self, report: Callable[[int, int], None]) -> None:
        """In slices, so that commits can land meanwhile."""
        backlog, total = self.layers.backlog, 0
        while total := backlog.size and max(total, backlog.size):
            report(total - backlog.size, total)
            with self._writing:
                self._refuse_if_closed()
                backlog.work()

    @contextmanager
    def maintaining(self, go_on: Callable[[], None]) -> Iterator[Maintenance]:
        """Replays the whole journal first. Writes wait until the block ends. `go_on` may raise."""
        with self._writing:
            self._refuse_if_closed()
            with suppress(KgError):  # It may be what needs mending.
                self._follow()
            with replayed(self.directory, self.layers, self._rules.index_entries, go_on) as replay:
                yield Maintenance(self.layers, self._gate, replay, self._note_sound_graph)
            if self.behind:
                self._applier.try_to_catch_up()

    def _note_sound_graph(self) -> None:
        self._applier.graph_is_damaged = False

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise closing()

    def close(self) -> None:
        with self._writing, self._gate.alone():
            self._closed = True
            with suppress(*DISK_ERRORS):
                self.layers.quads.inferences.finish_if_quick()
            self.layers.close()


def _saved_but_unread(cause: object) -> str:
    return f"This is saved, but reads will not show it until the server recovers from: {cause}"


def _cannot_write(cause: object) -> KgError:
    return unavailable(
        f"Nothing was written, because the store cannot be saved ({cause}). Free disk space and try again."
    )
