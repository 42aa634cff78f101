"""A question's vector, and what a cosine is worth with the embedder that made it."""

from weakref import WeakKeyDictionary

import numpy as np

from kg.model.settings import DEFAULT_EMBEDDER
from kg.operations.retrieval import Embeddings
from kg.recall.search import Meaning

_UNRELATED_TEXTS = (
    "The ferry leaves the harbour at dawn.",
    "Interest rates rose again last quarter.",
    "Whisk the eggs with a pinch of salt.",
    "The compiler reported a missing semicolon.",
)
_MOST_UNRELATED_COSINE = 0.9
_measured: WeakKeyDictionary[Embeddings, float] = WeakKeyDictionary()


def meaning_of(embeddings: Embeddings, question: str) -> Meaning | None:
    if (vector := embeddings.embed_question(question)) is None:
        return None
    unrelated = 0.0 if embeddings.model == DEFAULT_EMBEDDER else _unrelated_cosine(embeddings)
    return Meaning(vector, embeddings.generation, unrelated)


def _unrelated_cosine(embeddings: Embeddings) -> float:
    """About 0 with the default model, on whose scale the thresholds are, but 0.8 with some others."""
    if embeddings not in _measured:
        vectors = [one for one in map(embeddings.embed_question, _UNRELATED_TEXTS) if one is not None]
        if len(vectors) < len(_UNRELATED_TEXTS):
            return 0.0
        cosines = np.inner(vectors, vectors)[np.triu_indices(len(vectors), 1)]
        _measured[embeddings] = float(np.clip(cosines.min(), 0, _MOST_UNRELATED_COSINE))
    return _measured[embeddings]
