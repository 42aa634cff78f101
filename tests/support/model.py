"""The real embedder, for the few tests that need one."""

from functools import cache

from kg.model.settings import DEFAULT_EMBEDDER
from kg.recall.model_files import download_files, local_files
from tests.support.needs import need


@cache
def _files_or_cause():
    try:
        return local_files(DEFAULT_EMBEDDER) or download_files(DEFAULT_EMBEDDER)
    except Exception as error:
        return error


def need_model():
    """The value for the setting `embedder`. The model is then in the hub's cache."""
    found = _files_or_cause()
    need(not isinstance(found, Exception), f"{DEFAULT_EMBEDDER} cannot be downloaded: {found}")
    return DEFAULT_EMBEDDER


def put_model_in(folder):
    """Make `folder` hold the model, as a user without a network would."""
    need_model()
    files = _files_or_cause()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").symlink_to(files.network)
    (folder / "tokenizer.json").write_bytes(files.tokenizer.read_bytes())
    return folder
