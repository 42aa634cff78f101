"""From what the user named, a directory or a URL, to a client."""

import os
from pathlib import Path

from kg.doors.client import Client
from kg.doors.local.client import LocalClient
from kg.model.errors import invalid


def standard_directory() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "kg"


def data_directory(named: str | os.PathLike[str] | None = None) -> Path:
    if named == "":
        raise invalid("The data directory's name is empty. Name one, or leave it out to use the default.")
    path = os.fspath(named or os.environ.get("KG_DATA") or standard_directory())
    # Path.expanduser raises on a name such as `~notes`, and Path.resolve on a symlink loop.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def locate(named: str | os.PathLike[str] | None) -> Path | str:
    """A directory as a `Path`, or a server's URL as text."""
    if isinstance(named, str) and "://" in named:
        return named
    return os.environ.get("KG_URL") or data_directory() if named is None else data_directory(named)


def connect(
    store: Path | str, project: str | None = None, token: str | None = None, *, may_own: bool = False
) -> Client:
    """Nothing is opened until the first call.

    If a directory has no owner by then, this process becomes it with `may_own`, and otherwise starts one.
    """
    if isinstance(store, Path):
        return LocalClient(store, project, may_own=may_own)
    from kg.doors.remote import RemoteClient  # It loads TLS, which a local command can do without.

    return RemoteClient(store, project, token or os.environ.get("KG_TOKEN"))
