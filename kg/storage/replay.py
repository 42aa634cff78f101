"""A second graph beside the first: what the journal alone says that it should hold, or a copy of it."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from kg.model.scopes import Caller
from kg.storage.delta import Delta, Edits
from kg.storage.gate import Gate
from kg.storage.journal import Journal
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
    journal, last = live.journal, live.journal.last_commit()
    now = max(live.quads.projected_at, last.time)
    with graph_beside(directory, journal, last.number, now, go_on) as quads:
        places = (place for _, places in journal.edited_places(last.number) for place in places)
        layers = replace(live, quads=quads, built_from_vocabulary={})
        view = View(layers, Caller.owner(), quads.scope_sets, Clocks(now))
        entries = []
        with quads.describing_from_journal():
            for entry in index_entries(view, dict.fromkeys(places, Delta())):
                go_on()
                if entry.texts or entry.names:
                    entries.append(entry)
        yield Replay(directory / REPLAY, quads, entries)


@contextmanager
def graph_beside(
    directory: Path, journal: Journal, commit: int, now: datetime, go_on: Callable[[], None] = lambda: None
) -> Iterator[QuadStore]:
    """A second graph, as of `commit`. It is deleted after the block, unless the first has taken it over."""
    with _second_folder(directory) as folder, closing(QuadStore(folder / GRAPH, journal)) as quads:
        quads.load(commit, now, go_on)
        yield quads


@contextmanager
def standing_in(directory: Path, live: QuadStore, gate: Gate) -> Iterator[QuadStore]:
    """A copy of the graph as it is now, made of hard links. The caller keeps commits out."""
    with _second_folder(directory) as folder:
        with gate.shared():  # So that the clock does not move it on.
            # Garbage can keep an earlier copy open, and RocksDB would refuse its path.
            copy = live.copy_to(folder / f"at-{live.commit}")
        with closing(copy):
            yield copy


@contextmanager
def _second_folder(directory: Path) -> Iterator[Path]:
    folder = directory / REPLAY
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
