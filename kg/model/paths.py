"""Which of the server's files a client may name."""

from collections.abc import Iterable
from pathlib import Path

from kg.model.errors import forbidden, invalid, quoted
from kg.model.settings import Settings


def permitted_path(settings: Settings, text: str, vault: Iterable[Path] = ()) -> Path:
    """The real path, after symlinks. The refusal is the same whether or not the file exists.

    `vault` has the real paths of those folders of the vault that the caller may read.
    """
    if "\0" in text or not Path(text).is_absolute():
        raise invalid(f"{quoted(text)} is not an absolute path. Give the whole path on the server.")
    path = real_path(Path(text))
    roots = [*(real_path(Path(root).expanduser()) for root in settings.ingest_roots), *vault]
    if not any(map(path.is_relative_to, roots)):
        raise forbidden(
            f"{quoted(text)} is outside the folders that the server may read. "
            "Add one that holds it to the setting ingest_roots."
        )
    return path


def real_path(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError, ValueError):
        raise invalid(f"{quoted(path)} is too long, or a loop of links. Give another path.") from None
