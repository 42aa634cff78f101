"""What the journal alone says that the other layers should hold, worked out beside them."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from kg.model.scopes import Caller
from kg.storage.delta import Delta, Edits, Place
from kg.storage.layers import GRAPH, REPLAY, Layers
from kg.storage.passages import Entry
from kg.storage.quad_store import QuadStore
from kg.storage.view import Clocks, View


@dataclass(frozen=True)
class Replay:
    folder: Path
    """Deleted with it."""
    quads: QuadStore
    entries: list[Entry]


@contextmanager
def replayed(
    directory: Path,
    live: Layers,
    index_entries: Callable[[View, Edits], Iterable[Entry]],
    go_on: Callable[[], None],
) -> Iterator[Replay]:
    """The caller keeps commits out. `go_on` is called between steps, and may raise."""
    folder, journal = directory / REPLAY, live.journal
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        with closing(QuadStore(folder / GRAPH, journal)) as quads:
            now = max(live.quads.projected_at, journal.last_commit().time)
            edits = dict.fromkeys(_apply_journal(live, quads, now, go_on), Delta())
            layers = replace(live, quads=quads, built_from_vocabulary={})
            entries = []
            for entry in index_entries(View(layers, Caller.owner(), quads.scope_sets, Clocks(now)), edits):
                go_on()
                if entry.texts or entry.names:
                    entries.append(entry)
            yield Replay(folder, quads, entries)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _apply_journal(
    live: Layers, quads: QuadStore, now: datetime, go_on: Callable[[], None]
) -> Iterator[Place]:
    """Yields what was edited."""
    journal = live.journal
    for number, delta in journal.batches(0, journal.last_commit().number):
        go_on()
        quads.apply(edits := delta.by_place(), number, journal.commit_for(number).time, now)
        yield from edits
