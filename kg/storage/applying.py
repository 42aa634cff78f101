"""Keeps Oxigraph and the index level with the journal."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from kg.model.scopes import Caller
from kg.storage.commits import Commit
from kg.storage.delta import Delta, Edits
from kg.storage.description import Revision
from kg.storage.gate import Gate
from kg.storage.layers import Layers
from kg.storage.passages import Entry
from kg.storage.quad_store import is_corruption
from kg.storage.replay import graph_beside, standing_in
from kg.storage.view import Clocks, View

log = logging.getLogger(__name__)

DISK_ERRORS = (OSError, RuntimeError, sqlite3.Error)

_QUADS_WAITED_FOR = 50_000
"""Oxigraph takes about a second over so many. During a larger commit, readers get a copy of the graph."""

IndexEntries = Callable[[View, Edits], Iterable[Entry]]


class Applier:
    """Whoever has it apply anything holds the write lock."""

    def __init__(
        self, directory: Path, layers: Layers, gate: Gate, reserve: int, entries: IndexEntries
    ) -> None:
        self._directory, self._layers, self._gate, self._reserve = directory, layers, gate, reserve
        self._index_entries = entries
        self._unindexed: Edits = {}
        """What an erasing commit could not take out of the index. The journal no longer names it."""
        self.graph_is_damaged = False
        self.behind: str | None = None
        """Why Oxigraph or the index lacks a commit that the journal has, if so."""
        self.revised: Callable[[list[Revision]], None] = lambda _: None
        self.last_commit = layers.journal.last_commit()
        self._revised_through = self.last_commit.number
        """`revised` has heard of every commit from the start of this process up to this one."""
        layers.backlog.entries_for = self._entries_for

    def now(self) -> datetime:
        """Never earlier than anything stored, whatever happens to the system clock."""
        return max(datetime.now(UTC), self.last_commit.time, self._layers.quads.projected_at)

    def view_of_everything(self, caller: Caller) -> View:
        return View(self._layers, caller, self._layers.quads.scope_sets, Clocks(self.now()))

    def apply(self, commit: Commit, edits: Edits, erases: bool) -> None:
        """Never raises, since the commit is durable. A failure shows in `behind`."""
        if commit.number > self.last_commit.number:
            self.last_commit = commit
        try:
            if erases or sum(map(len, edits.values())) <= _QUADS_WAITED_FOR:
                with self._gate.alone():
                    self._apply_to_graph(edits, commit)
                    self._apply_to_index(edits, commit)
            else:
                self._apply_beside_readers(edits, commit)
        except Exception as error:
            log.exception("Commit %d is in the journal but could not be applied", commit.number)
            self.fall_behind(error)
            self._unindexed = edits if erases else {}

    def _apply_beside_readers(self, edits: Edits, commit: Commit) -> None:
        layers, live = self._layers, self._layers.quads
        with standing_in(self._directory, live, self._gate) as copy:
            with self._gate.alone():
                layers.quads = copy
            try:
                revisions = live.apply(edits, commit.number, commit.time, self.now())
            except BaseException:
                with self._gate.alone():
                    layers.quads = live
                raise
            with self._gate.alone():
                layers.quads = live
                self._announce(revisions, commit)
                self._apply_to_index(edits, commit)

    def apply_followed(self, erased: Delta | None) -> None:
        """The commits that the journal has just taken in, with what they erased from the earlier ones."""
        journal, held = self._layers.journal, self.last_commit.number
        self.last_commit = journal.last_commit()
        for number, delta in journal.batches(held, self.last_commit.number):
            if erased:
                erased.follow_with(delta)
            self.apply(journal.commit_for(number), (erased or delta).by_place(), bool(erased))
            erased = None
            if self.behind:
                return

    def fall_behind(self, error: Exception) -> None:
        self.behind = str(error)
        self.graph_is_damaged |= is_corruption(error)

    def try_to_catch_up(self) -> bool:
        quads = self._layers.quads
        with self._gate.alone():
            try:
                if self.graph_is_damaged:
                    quads.start_anew()
                    self.graph_is_damaged = False
                elif (
                    self.behind
                    and quads.commit < self.last_commit.number
                    and shutil.disk_usage(self._directory).free > self._reserve
                ):
                    # After a failed write RocksDB refuses all others until it is opened again.
                    quads.reopen()
                self._catch_up()
                self.behind = None
            except DISK_ERRORS as error:
                log.warning("The store cannot catch up with its journal: %s", error)
                self.fall_behind(error)
        return self.behind is None

    def _catch_up(self) -> None:
        layers, journal = self._layers, self._layers.journal
        if 0 < layers.quads.commit < journal.erased_through:
            layers.quads.start_anew()
        if not layers.quads.commit and self._revised_through:
            self._load_graph(self._revised_through)
        for number, delta in journal.batches(layers.quads.commit, self.last_commit.number):
            self._apply_to_graph(delta.by_place(), journal.commit_for(number))
        with layers.quads.describing_from_journal():
            for number, edits in self._not_in_index():
                self._apply_to_index(edits, journal.commit_for(number))

    def _load_graph(self, commit: int) -> None:
        with graph_beside(self._directory, self._layers.journal, commit, self.now()) as loaded:
            loaded.flush()
            self._layers.quads.replace_with(loaded)

    def _not_in_index(self) -> Iterator[tuple[int, Edits]]:
        journal, through = self._layers.journal, self.last_commit.number
        if held := self._layers.text.commit:
            return ((number, delta.by_place()) for number, delta in journal.batches(held, through))
        # Entries are made from the graph as it is now, so in a new index none can quote an old name.
        return ((number, dict.fromkeys(places, Delta())) for number, places in journal.edited_places(through))

    def _apply_to_graph(self, edits: Edits, commit: Commit) -> None:
        self._announce(self._layers.quads.apply(edits, commit.number, commit.time, self.now()), commit)

    def _announce(self, revisions: list[Revision], commit: Commit) -> None:
        self.revised(revisions)
        self._revised_through = max(self._revised_through, commit.number)

    def _apply_to_index(self, edits: Edits, commit: Commit) -> None:
        due = self._layers.backlog.put_off({**self._unindexed, **edits})
        self._layers.text.apply(self._entries_for(due), commit)
        self._unindexed = {}

    def _entries_for(self, edits: Edits) -> Iterable[Entry]:
        return self._index_entries(self.view_of_everything(Caller.owner()), edits)
