"""What storage needs from a sentence model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Differs for two embedders whose vectors cannot be compared, as far as they can tell."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each passage."""

    def embed_question(self, text: str) -> Vectors:
        """One vector of unit length. Somebody is waiting for it, so it fails sooner than it tries again."""


def unit_length(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.ascontiguousarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
