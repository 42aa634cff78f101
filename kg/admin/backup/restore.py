"""Making a data directory from a backup. The graph and the indexes follow at the first start."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from kg.admin.backup.archive import Reader
from kg.admin.backup.contents import LEDGER, SETTINGS, back_up_before_upgrade, table_member
from kg.model.atomic import sync
from kg.model.errors import invalid, not_found, quoted, unavailable
from kg.model.scopes import OWNER
from kg.model.times import format_time
from kg.storage.audit import OPERATOR, Audit
from kg.storage.backend import AUDIT, COMMITS, JOBS, Backend, database_file
from kg.storage.dumps import Row, load
from kg.storage.layers import BLOBS, JOURNAL, VAULT
from kg.storage.postgres.opening import open_postgres

DRAFT = ".restoring"
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
    RecursionError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    sqlite3.Error,
)


@contextmanager
def opened_backup(file: Path) -> Iterator[Reader]:
    """It has been checked by the time that it is given, as far as it can be without unpacking it."""
    if not file.is_file():
        raise not_found(f"There is no file {file}. Give one that `kg admin backup` wrote.")
    try:
        with file.open("rb") as opened:
            reader = Reader(opened)
            _check_names(reader)
            yield reader
    except (OSError, sqlite3.OperationalError) as error:
        raise unavailable(f"Nothing was restored: {error}. Check the permissions and the disk.") from None
    except _DAMAGE as error:
        raise invalid(f"Nothing was restored, as {file} is damaged: {error}. Use another copy.") from None


def _files(reader: Reader) -> list[str]:
    manifest = reader.manifest
    tables = {table_member(name, table) for name, one in manifest.databases.items() for table in one.tables}
    return [name for name in manifest.members if name not in tables]


def _check_names(reader: Reader) -> None:
    manifest = reader.manifest
    if not {COMMITS} <= manifest.databases.keys() <= {COMMITS, AUDIT, JOBS, LEDGER}:
        raise ValueError("its databases are not those of a store")
    if manifest.databases[COMMITS].version != manifest.format:
        raise ValueError("its journal is not of the format that it states")
    for name in _files(reader):
        folder, *rest = name.split("/")
        if name != SETTINGS and (folder not in (BLOBS, VAULT) or not rest or {"", ".", ".."} & set(rest)):
            raise ValueError(f"{quoted(name)} has no place in a data directory")


def restore(reader: Reader, directory: Path, journal: str | None = None) -> dict[str, Any]:
    """Whoever calls it must hold the lock of the directory, which holds no store.

    The draft is inside, since the directory may be a mount point or the only one that can be written to.
    """
    draft, commit = directory / DRAFT, reader.manifest.last_commit
    shutil.rmtree(draft, ignore_errors=True)
    if (free := shutil.disk_usage(directory).free) < reader.size:
        raise OSError(f"{free // 1024} KiB are free and {reader.size // 1024} KiB are needed")
    try:
        draft.mkdir(mode=0o700)
        _unpack(reader, draft)
        with closing(Audit(Backend(draft).audit_file)) as audit:
            audit.record(OPERATOR, OWNER, operation="restore", commit=commit)
        if journal:
            _move_to(journal, draft)
        for path in draft.rglob("*"):
            sync(path)
        _move_in(draft, directory)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    sync(directory)
    return {
        "directory": str(directory),
        "commit": commit,
        "format": reader.manifest.format,
        "created_at": format_time(reader.manifest.created_at),
    }


def _unpack(reader: Reader, draft: Path) -> None:
    for name, layout in reader.manifest.databases.items():
        load(_prepared(database_file(draft, name)), layout, partial(_rows, reader, name))
    for name in _files(reader):
        with _prepared(draft / name).open("xb") as file:
            file.writelines(reader.read(name))


def _move_to(journal: str, draft: Path) -> None:
    Backend(draft).upgrade(back_up_before_upgrade)
    with closing(open_postgres(draft, journal)) as backend:
        backend.move_in()


def _prepared(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _rows(reader: Reader, database: str, table: str) -> Iterator[Row]:
    return map(json.loads, reader.read(table_member(database, table), by_line=True))


def _move_in(draft: Path, directory: Path) -> None:
    """The journal goes last: with it, the store is whole."""
    names = sorted((path.name for path in draft.iterdir()), key=lambda name: name == JOURNAL)
    try:
        for name in names:
            (draft / name).chmod(0o600 if name == SETTINGS else 0o700)
            (draft / name).rename(directory / name)
    except BaseException:
        for name in names:
            if not (draft / name).exists():
                (directory / name).rename(draft / name)
        raise
