"""Where a model's files are: in a folder, in the hub's cache, or on the hub."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.model.settings import DEFAULT_EMBEDDER

POOLING = "1_Pooling/config.json"
MODULES = "modules.json"
LENGTH = "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"
ARCHITECTURE = "config.json"
_CONFIGURATIONS = (POOLING, MODULES, LENGTH, PROMPTS, ARCHITECTURE)
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""In order of preference: a quantized network is a quarter of the size, and recalls as well."""
_PINNED_REVISIONS = {DEFAULT_EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9"}


@dataclass(frozen=True)
class ModelFiles:
    network: Path
    tokenizer: Path
    weights: Path | None
    """Beside a network that is too large to hold its own."""
    configurations: Mapping[str, Path]

    def configuration(self, name: str) -> Any:
        """Empty if the model comes without that file."""
        if (path := self.configurations.get(name)) is None:
            return {}
        try:
            return json.loads(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"its {name} is not JSON: {error}") from None


def local_files(name: str) -> ModelFiles | None:
    """Never touches the network. None means a model of the hub that has yet to be downloaded."""
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        return _found(lambda file: folder / file if (folder / file).is_file() else None) or _refuse(name)
    from huggingface_hub import try_to_load_from_cache

    def cached(file: str) -> Path | None:
        path = try_to_load_from_cache(name, file, revision=_PINNED_REVISIONS.get(name))
        return Path(path) if isinstance(path, str) else None

    return _found(cached)


def download_files(name: str) -> ModelFiles:
    """Into the hub's cache, which all stores share. A terminal shows a progress bar on stderr."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def downloaded(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, revision=_PINNED_REVISIONS.get(name)))
        except EntryNotFoundError as error:
            # A mirror's plain 404 arrives as the cause of the error that also stands for an outage.
            responses = [getattr(one, "response", None) for one in (error, error.__cause__)]
            if any(response is not None and response.status_code == 404 for response in responses):
                return None
            raise

    return _found(downloaded) or _refuse(name)


def _found(locate: Callable[[str], Path | None]) -> ModelFiles | None:
    """The network comes last, so that a download which was cut short never looks like a whole model."""
    if (tokenizer := locate(_TOKENIZER)) is None:
        return None
    configurations = {name: path for name in _CONFIGURATIONS if (path := locate(name))}
    for name in _NETWORKS:
        weights = locate(f"{name}_data")
        if network := locate(name):
            return ModelFiles(network, tokenizer, weights, configurations)
    return None


def _refuse(name: str) -> ModelFiles:
    raise FileNotFoundError(f"{name} must hold {_TOKENIZER} and one of {', '.join(_NETWORKS)}")
