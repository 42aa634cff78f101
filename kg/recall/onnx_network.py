"""A transformer and its tokenizer, run by onnxruntime on one thread."""

import os

import numpy as np

from kg.model.embedder import Vectors
from kg.recall.model_files import ARCHITECTURE, LENGTH, ModelFiles

_USUAL_TOKENS, _MOST_TOKENS = 256, 512
_RESERVED_POSITIONS = 2
"""RoBERTa and its kin count positions from 2."""
_ONLY_ERRORS = 3
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")


class OnnxNetwork:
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
        self._inputs = {
            one.name: np.int32 if one.type == "tensor(int32)" else np.int64
            for one in self._session.get_inputs()
        }
        if unknown := sorted(self._inputs.keys() - _INPUTS):
            raise ValueError(f"its network asks for {unknown[0]}, and kg can give {', '.join(_INPUTS)}")
        self.outputs: list[str] = [one.name for one in self._session.get_outputs()]
        self.most_tokens = _most_tokens(files)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer)).compile()
        self._truncation = tokenizers.Truncation(self.most_tokens)

    def run(self, text: str | tuple[str, str], output: str) -> Vectors:
        """One text at a time, since a quantized network's output depends on the rest of its batch."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        values = tokens.ids, tokens.attention_mask, tokens.type_ids, range(len(tokens.ids))
        offered = dict(zip(_INPUTS, values, strict=True))
        inputs = {name: np.array([offered[name]], type) for name, type in self._inputs.items()}
        [[result]] = self._session.run([output], inputs)
        return np.asarray(result, np.float32)


def _most_tokens(files: ModelFiles) -> int:
    """Passages are short, and a longer question would only cost time."""
    trained_on = files.configuration(LENGTH).get("max_seq_length") or _USUAL_TOKENS
    positions = files.configuration(ARCHITECTURE).get("max_position_embeddings")
    return int(min(trained_on, positions - _RESERVED_POSITIONS if positions else _MOST_TOKENS, _MOST_TOKENS))
