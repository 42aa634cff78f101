"""The journal and the layers that follow it."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kg.model.refs import Iris
from kg.storage.backlog import Backlog
from kg.storage.gate import Gate
from kg.storage.journal import Journal
from kg.storage.quad_store import QuadStore
from kg.storage.text_index import TextIndex
from kg.storage.vector_index import VectorIndex

JOURNAL, GRAPH, INDEX, BLOBS, VAULT = "journal", "graph", "index", "blobs", "vault"
STATE, LOG = "state", "owner.log"
FOLLOWED = f"{JOURNAL}/followed.url"
"""Names the shared journal, of which the one beside it is then only a copy."""
REPLAY = "replay"
"""Where a second graph is kept, to check, replace or stand in for the first."""


def bytes_under(folder: Path) -> int:
    """Files come and go while they are counted."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total


@dataclass
class Layers:
    iris: Iris
    journal: Journal
    quads: QuadStore
    text: TextIndex
    vectors: VectorIndex
    backlog: Backlog
    built_from_vocabulary: dict[Callable[..., Any], tuple[int, Any]] = field(default_factory=dict)

    @classmethod
    def open(cls, directory: Path, open_journal: Callable[[], Journal], gate: Gate) -> "Layers":
        with ExitStack() as opened:
            journal = opened.enter_context(closing(open_journal()))
            quads = opened.enter_context(closing(QuadStore(directory / GRAPH, journal)))
            text = TextIndex(directory / INDEX / "index.sqlite", journal)
            opened.pop_all()
        shutil.rmtree(directory / REPLAY, ignore_errors=True)
        return cls(
            Iris(journal.base), journal, quads, text, VectorIndex(text.database), Backlog(text, journal, gate)
        )

    def close(self) -> None:
        self.text.close()
        self.quads.close()
        self.journal.close()
