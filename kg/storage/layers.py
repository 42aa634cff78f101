"""The journal and the layers that follow it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kg.model.refs import Iris
from kg.storage.backlog import Backlog
from kg.storage.journal import Journal
from kg.storage.quad_store import QuadStore
from kg.storage.text_index import TextIndex
from kg.storage.vector_index import VectorIndex

JOURNAL, GRAPH, INDEX, BLOBS, VAULT = "journal", "graph", "index", "blobs", "vault"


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
    def open(cls, directory: Path, base: str | None) -> "Layers":
        (directory / JOURNAL).mkdir(exist_ok=True)
        with ExitStack() as opened:
            journal = opened.enter_context(closing(Journal(directory / JOURNAL / "journal.sqlite", base)))
            quads = opened.enter_context(closing(QuadStore(directory / GRAPH, journal)))
            text = TextIndex(directory / INDEX / "index.sqlite", journal)
            opened.pop_all()
        return cls(
            Iris(journal.base), journal, quads, text, VectorIndex(text.database), Backlog(text, journal)
        )

    def close(self) -> None:
        self.text.close()
        self.quads.close()
        self.journal.close()
