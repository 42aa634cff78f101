"""The signals that recall ranks by. Each scores every searchable passage on a scale of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from kg.model.embedder import Vectors
from kg.model.words import query_terms
from kg.storage.passages import Ids, Scores
from kg.storage.view import View


@dataclass(frozen=True)
class Search:
    view: View
    question: str
    vector: Vectors | None
    among: Ids
    """The passages that scope, type and time allow."""


@dataclass(frozen=True)
class Lane:
    name: str
    score: Callable[[Search], Scores | None]
    """One score for each of `among`, NaN where the lane cannot tell; None if it cannot run."""
    weight: float
    matches_above: float
    """A passage is a hit only if some lane scores it above this."""


def keywords(search: Search) -> Scores:
    """BM25."""
    return search.view.keyword_scores(query_terms(search.question), search.among)


def vectors(search: Search) -> Scores | None:
    """The cosine between the question and the passage."""
    return None if search.vector is None else search.view.similarities(search.vector, search.among)


LANES = (
    Lane("keywords", keywords, weight=0.5, matches_above=0.0),
    # Unrelated sentences seldom reach this cosine, and loose paraphrases seldom fall below it.
    Lane("vectors", vectors, weight=0.5, matches_above=0.2),
)
