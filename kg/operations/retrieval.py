"""What operations may ask of the embedder and the reranker, which a higher layer provides."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import BaseModel

from kg.model.embedder import Vectors
from kg.model.scopes import Caller
from kg.model.settings import Settings
from kg.operations.arguments import Reply


class Embeddings(Protocol):
    @property
    def model(self) -> str | None:
        """The embedder that the settings name; None if they ask for keywords alone."""

    @property
    def settings(self) -> Settings:
        """The owner's, with this embedder in them."""

    @property
    def failure(self) -> str | None:
        """Why it did not load, or why its last batch failed."""

    @property
    def generation(self) -> int:
        """Of the vectors with which its own can be compared."""

    def embed_question(self, text: str) -> Vectors | None:
        """None while there is no model to ask."""

    def wait_until_loaded(self, seconds: float) -> bool:
        """False if it is still loading. A load that has failed is not waited for."""

    def degraded(self, caller: Caller) -> list[str]:
        """Why search by meaning is missing or partial; empty if it is whole."""

    def catch_up(self) -> None:
        """Have the passages that lack a vector embedded, in a job."""

    def backlog(self, caller: Caller) -> int:
        """The passages that the caller may read and that have no vector yet."""


ReembeddingState = Literal["none", "running", "cancelled", "failed", "done"]


class Reembedding(Reply):
    state: ReembeddingState
    in_use: str | None
    embedder: str | None
    """The one that it moves to."""
    done: int | None
    """Passages that have their new vector, while it is unfinished."""
    remaining: int | None
    error: str | None
    warnings: list[str]


class Embedders(Protocol):
    @property
    def in_use(self) -> Embeddings: ...

    @property
    def state(self) -> ReembeddingState: ...

    def status(self) -> Reembedding: ...

    def start(self, choice: BaseModel) -> None:
        """`choice` has the settings that name an embedder."""

    def cancel(self, discard: bool) -> None: ...

    def resume(self) -> None: ...


class Reranking(Protocol):
    @property
    def model(self) -> str | None: ...

    def scores(self, question: str, passages: Sequence[str]) -> list[float] | None:
        """The log-odds that each passage answers the question; None while there is no model to ask."""

    def wait_until_loaded(self, seconds: float) -> bool: ...

    def degraded(self) -> list[str]: ...
