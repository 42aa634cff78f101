"""A sentence model run by onnxruntime, with mean pooling."""

import hashlib
import os
from collections.abc import Sequence

import numpy as np

from kg.model.embedder import Vectors
from kg.recall.model_files import ModelFiles

_MOST_TOKENS = 256
_ONLY_ERRORS = 3
_RECIPE = f"mean of {_MOST_TOKENS} tokens"


class OnnxEmbedder:
    def __init__(self, files: ModelFiles) -> None:
        # Unless this is set before the import, onnxruntime keeps a device id and reports to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        tokenizers.set_max_threads(1)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ONLY_ERRORS
        self._session = onnxruntime.InferenceSession(files.network, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer)).compile()
        self._truncation = tokenizers.Truncation(_MOST_TOKENS)
        self.identity = _fingerprint(files)
        self.embed(["A network that is no sentence model fails here, and not at the first question."])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One at a time, since a quantized network's output for a text depends on the rest of its batch."""
        return np.stack([self._embed_one(text) for text in texts])

    def _embed_one(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([offered[name]], np.int64) for name in self._inputs}
        [[output]] = self._session.run(self._outputs, inputs)
        vector = np.atleast_2d(output).mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


def _fingerprint(files: ModelFiles) -> str:
    """By content: a moved folder keeps its vectors, and another model under the same name does not."""
    digest = hashlib.sha256(_RECIPE.encode())
    for path in (files.network, files.tokenizer):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"onnx:{digest.hexdigest()[:16]}"
