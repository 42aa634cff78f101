"""A sentence model behind an OpenAI-compatible /embeddings endpoint."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from kg.model.embedder import Vectors, unit_length
from kg.model.settings import Settings
from kg.recall.endpoint import Endpoint, EndpointError

QUESTION_SECONDS = 3.0
_RETRIES = 2
_REST_SECONDS = 5.0
"""After a question has failed, the next ones go without a vector for this long instead of waiting too."""
_QUESTION_CHARACTERS = 2_000
_SHORTEST_CUT = 100
_TOO_MUCH = (400, 413, 422)


class EndpointEmbedder:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self._endpoint = endpoint
        self._model = settings.embedder.strip()
        self._seconds = settings.embedder_timeout
        self._question_prefix = settings.embedder_question_prefix or ""
        self._passage_prefix = settings.embedder_passage_prefix or ""
        self._last_failure = (0.0, "")
        self._size: int | None = None
        self._size = self.embed(["How long are this model's vectors?"]).shape[1]
        recipe = repr((self._model, self._size, self._passage_prefix))
        self.identity = f"endpoint:{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._in_parts([self._passage_prefix + text for text in texts], self._seconds, _RETRIES)

    def embed_question(self, text: str) -> Vectors:
        rest_until, reason = self._last_failure
        if time.monotonic() < rest_until:
            raise EndpointError(reason)
        question = self._question_prefix + text[:_QUESTION_CHARACTERS]
        try:
            return self._in_parts([question], min(self._seconds, QUESTION_SECONDS), retries=0).ravel()
        except EndpointError as error:
            self._last_failure = time.monotonic() + _REST_SECONDS, str(error)
            raise

    def _in_parts(self, texts: Sequence[str], seconds: float, retries: int) -> Vectors:
        """Servers differ in how many texts they take, and how long. What one refuses is halved."""
        try:
            reply = self._endpoint.post({"model": self._model, "input": texts}, seconds, retries)
        except EndpointError as error:
            if error.status not in _TOO_MUCH or (len(texts) == 1 and len(texts[0]) <= _SHORTEST_CUT):
                raise
            half = len(texts) // 2
            parts = [texts[:half], texts[half:]] if half else [[texts[0][: len(texts[0]) // 2]]]
            return np.concatenate([self._in_parts(part, seconds, retries) for part in parts])
        vectors = _vectors(reply, len(texts))
        if self._size not in (None, vectors.shape[1]):
            raise EndpointError(
                f"the endpoint now gives vectors of {vectors.shape[1]} numbers and not {self._size}, "
                "so its model has changed: restart kg to embed everything with the new one"
            )
        return unit_length(vectors)


def _vectors(reply: Any, count: int) -> Vectors:
    try:
        items = sorted(reply["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (KeyError, TypeError, ValueError, AttributeError):
        vectors = np.empty(0, np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise EndpointError("the endpoint's reply does not hold one vector for each text")
    return vectors
