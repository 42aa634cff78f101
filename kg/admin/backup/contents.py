"""What of a data directory goes into a backup, and under which names."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import tomlkit

from kg.admin.backup.archive import Manifest, Writer, chunks_of, writing
from kg.model.errors import quoted, unavailable
from kg.storage.backend import AUDIT, COMMITS, JOBS, Backend, database_file
from kg.storage.dumps import Dump, Row
from kg.storage.job_table import USERS_UNFINISHED
from kg.storage.layers import BLOBS, STATE, VAULT

LEDGER = f"{STATE}/vault"
SETTINGS, BACKUPS = "kg.toml", "backups"
BEFORE_UPGRADE = "format-{}.kgbackup"
_ROWS_IN_A_CHUNK = 500


def table_member(database: str, table: str) -> str:
    return f"{database}/{table}.jsonl"


def vault_files(directory: Path) -> list[Path]:
    """With links, which are not followed. A folder that cannot be listed is an error."""

    def unless_gone(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    return sorted(
        Path(folder, name)
        for folder, folders, files in os.walk(directory / VAULT, onerror=unless_gone)
        for name in (*files, *(one for one in folders if Path(folder, one).is_symlink()))
    )


class Packer:
    def __init__(self, backend: Backend, writer: Writer) -> None:
        self._backend, self._directory, self._writer = backend, backend.directory, writer
        self.manifest = writer.manifest
        self.warnings: list[str] = []

    def database(self, name: str) -> None:
        if (path := database_file(self._directory, name)).exists():
            with closing(Dump(path)) as dump:
                self._tables(name, dump)

    def _tables(self, name: str, dump: Dump, condition: str = "TRUE") -> None:
        self.manifest.databases[name] = dump.layout
        for table in dump.layout.tables:
            self._writer.add(table_member(name, table), _json_lines(dump.rows(table, condition)))

    def jobs(self) -> None:
        """Before the journal is pinned, so that no job counts as done what the backup lacks."""
        if self._backend.jobs_file.exists():
            with closing(self._backend.dump(self._backend.jobs_file)) as dump:
                self._tables(JOBS, dump, USERS_UNFINISHED)

    def journal(self, dump: Dump) -> None:
        self.manifest.format = dump.layout.version
        self.manifest.commit = dump.value("SELECT coalesce(max(number), 0) FROM commits")
        self._tables(COMMITS, dump)
        self.database(AUDIT)

    def settings(self) -> None:
        with suppress(FileNotFoundError):
            self._writer.add(SETTINGS, [_without_journal((self._directory / SETTINGS).read_bytes())])

    def blobs(self, journal: Dump) -> None:
        for digest, content in self._backend.blobs_of(journal):
            if self._writer.add(f"{BLOBS}/{digest}", [content]) != digest:
                self.warnings.append(f"The blob {digest} is damaged, here as well. Preserve its file again.")

    def vault_file(self, path: Path, content: bytes | None = None) -> None:
        name = self._name(path)
        if name.encode(errors="replace").decode() != name:
            self.warnings.append(f"{quoted(name)} is left out, since its name is not UTF-8. Rename it.")
        elif content is not None:
            self._writer.add(name, [content])
        elif path.is_symlink() or (path.exists() and not path.is_file()):
            self.warnings.append(f"{quoted(name)} is left out, since it is not a plain file.")
        else:
            with suppress(FileNotFoundError), path.open("rb") as file:
                self._writer.add(name, chunks_of(file))

    def _name(self, path: Path) -> str:
        return path.relative_to(self._directory).as_posix()


def _without_journal(settings: bytes) -> bytes:
    """A restored store would otherwise go back to the original's database, whose password may be there."""
    with suppress(ValueError):
        document = tomlkit.parse(settings.decode("utf-8-sig"))
        if document.pop("journal", None) is not None:
            return tomlkit.dumps(document).encode()
    return settings


def _json_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    lines = (json.dumps(row) + "\n" for row in rows)
    while chunk := "".join(islice(lines, _ROWS_IN_A_CHUNK)):
        yield chunk.encode()


@contextmanager
def packing(backend: Backend, file: Path) -> Iterator[Packer]:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with writing(file, Manifest(format=0, commit=0, created_at=datetime.now(UTC))) as writer:
            yield Packer(backend, writer)
    except (OSError, sqlite3.Error) as error:
        raise unavailable(
            f"No backup was written to {file}: {error}. Check the permissions and the free space."
        ) from None


def back_up_before_upgrade(backend: Backend, format: int) -> Path:
    """Nothing has the store open. The ledger tells which of the vault's files a crash left behind."""
    file = backend.directory / BACKUPS / BEFORE_UPGRADE.format(format)
    with packing(backend, file) as packer, closing(backend.dump(backend.journal_file)) as journal:
        packer.jobs()
        packer.journal(journal)
        packer.settings()
        packer.blobs(journal)
        packer.database(LEDGER)
        for path in vault_files(backend.directory):
            packer.vault_file(path)
    return file
