"""Where a sentence model's two files are: in a folder, in the hub's cache, or on the hub."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kg.model.settings import DEFAULT_EMBEDDER

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""In order of preference: a quantized network is a quarter of the size, and recalls as well."""
_PINNED_REVISIONS = {DEFAULT_EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9"}


@dataclass(frozen=True)
class ModelFiles:
    network: Path
    tokenizer: Path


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
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def downloaded(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, revision=_PINNED_REVISIONS.get(name)))
        except RemoteEntryNotFoundError:
            return None

    return _found(downloaded) or _refuse(name)


def _found(locate: Callable[[str], Path | None]) -> ModelFiles | None:
    tokenizer = locate(_TOKENIZER)
    network = next(filter(None, map(locate, _NETWORKS)), None) if tokenizer else None
    return ModelFiles(network, tokenizer) if network and tokenizer else None


def _refuse(name: str) -> ModelFiles:
    raise FileNotFoundError(f"{name} must hold {_TOKENIZER} and one of {', '.join(_NETWORKS)}")
