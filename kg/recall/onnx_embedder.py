"""A sentence model in ONNX, pooled and prompted as its sentence-transformers files say."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from kg.model.embedder import Vectors, unit_length
from kg.recall.model_files import MODULES, POOLING, PROMPTS, ModelFiles
from kg.recall.onnx_network import OnnxNetwork

_POOLED_OUTPUT = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}


class OnnxEmbedder:
    """A prefix of None leaves it to the model's own prompts."""

    def __init__(
        self, files: ModelFiles, question_prefix: str | None = None, passage_prefix: str | None = None
    ) -> None:
        self._network = OnnxNetwork(files)
        is_pooled = _POOLED_OUTPUT in self._network.outputs
        self._output = _POOLED_OUTPUT if is_pooled else self._network.outputs[0]
        self._poolings = ["mean"] if is_pooled else _poolings(files)
        self._question_prefix = _prompt(files, "query") if question_prefix is None else question_prefix
        self._passage_prefix = (
            _prompt(files, "document", "passage") if passage_prefix is None else passage_prefix
        )
        recipe = f"{'+'.join(self._poolings)} of {self._network.most_tokens} tokens{self._passage_prefix}"
        self.identity = _fingerprint(files, recipe)
        if len(self.embed_question("A network of another sort fails here, not at the first question.")) < 3:
            raise ValueError("it gives a score and not a vector, as a reranker does")

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.stack([self._embed_one(self._passage_prefix + text) for text in texts])

    def embed_question(self, text: str) -> Vectors:
        return self._embed_one(self._question_prefix + text)

    def _embed_one(self, text: str) -> Vectors:
        tokens = np.atleast_2d(self._network.run(text, self._output))
        return unit_length(np.concatenate([_POOLINGS[name](tokens) for name in self._poolings]))


def _poolings(files: ModelFiles) -> list[str]:
    if any(module["type"].endswith("Dense") for module in files.configuration(MODULES)):
        raise ValueError(f"its network lacks the model's dense layer: export it with {_POOLED_OUTPUT}")
    pooling = files.configuration(POOLING)
    named = pooling.get("pooling_mode") or [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, chosen in pooling.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    names = [named] if isinstance(named, str) else named
    if unknown := [name for name in names if name not in _POOLINGS]:
        raise ValueError(f"its {POOLING} asks for {unknown[0]}, and kg knows {', '.join(_POOLINGS)}")
    return names or ["mean"]


def _prompt(files: ModelFiles, *names: str) -> str:
    configuration = files.configuration(PROMPTS)
    prompts = configuration.get("prompts") or {}
    found = (prompts.get(name) for name in (*names, configuration.get("default_prompt_name")))
    return next(filter(None, found), "")


def _fingerprint(files: ModelFiles, recipe: str) -> str:
    """By content: a moved folder keeps its vectors, and another model under the same name does not."""
    digest = hashlib.sha256(recipe.encode())
    for path in filter(None, (files.network, files.tokenizer, files.weights)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"onnx:{digest.hexdigest()[:16]}"
