"""A backup of a store that is being written to."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from kg.admin.backup.archive import ends_as_a_backup
from kg.admin.backup.contents import BACKUPS, Packer, packing, vault_files
from kg.documents.files import stamp_of
from kg.documents.paths import is_markdown
from kg.model.errors import conflict, invalid, quoted
from kg.operations.arguments import Reply, Request, Text, required
from kg.operations.call import Call, Services
from kg.operations.declaration import Effect, operation


class Backup(Request):
    file: Text = required("Where to write it, outside the data directory. An earlier backup is replaced.")


class BackupWritten(Reply):
    file: str
    commit: str | None
    """The last that it holds. Null for a store without any."""
    format: int
    bytes: int
    warnings: list[str]


@operation(group="system", effect=Effect.OPERATOR)
def backup(call: Call, request: Backup) -> BackupWritten:
    """Write the whole store, as it is at one commit, to one file. Writes go on meanwhile."""
    directory = call.services.store.directory
    file = _checked_target(request.file, directory.resolve())
    with call.services.copying.shared(), packing(call.services.store.backend, file) as packer:
        _pack(call.services, packer)
    return BackupWritten(
        file=str(file),
        commit=packer.manifest.last_commit,
        format=packer.manifest.format,
        bytes=file.stat().st_size,
        warnings=packer.warnings,
    )


def _checked_target(given: str, directory: Path) -> Path:
    if "\0" in given or not Path(given).is_absolute():
        raise invalid(f"{quoted(given)} is not an absolute path. Give the whole path of the file to write.")
    try:
        file = Path(given).resolve()
        is_free = not file.exists() or (file.is_file() and _may_be_replaced(file))
    except (OSError, RuntimeError) as error:
        raise invalid(f"{quoted(given)} cannot be used: {error}. Name another file.") from None
    if file.is_relative_to(directory) and file.parent != directory / BACKUPS:
        raise invalid(f"{file} is in the data directory, and would be lost with it. Name a file elsewhere.")
    if not is_free:
        raise conflict(f"{file} exists and is not a backup of kg. Name a new file.")
    return file


def _may_be_replaced(file: Path) -> bool:
    with file.open("rb") as opened:
        return not opened.read(1) or ends_as_a_backup(opened)


def _pack(services: Services, packer: Packer) -> None:
    backend = services.store.backend
    packer.jobs()
    with services.blobs.keeping_all(), ExitStack() as pinned:
        with services.vault.standing_still() as lagging:
            stamps = {path: _stamp(path) for path in vault_files(backend.directory)}
            with services.store.between_writes():
                journal = pinned.enter_context(closing(backend.dump(backend.journal_file)))
                behind = lagging()
        packer.journal(journal)
        packer.blobs(journal)
    packer.settings()
    for path, stamp in stamps.items():
        if path not in behind:
            _pack_vault_file(packer, path, stamp)


def _pack_vault_file(packer: Packer, path: Path, stamp: str | None) -> None:
    """A document's file of another moment would come in as an edit. One that is absent is written again."""
    if path.is_symlink() or not path.is_file() or not is_markdown(path.name):
        packer.vault_file(path)
        return
    with suppress(FileNotFoundError):
        content = path.read_bytes()
        if _stamp(path) == stamp:
            packer.vault_file(path, content)


def _stamp(path: Path) -> str | None:
    with suppress(FileNotFoundError):
        return stamp_of(path.lstat())
    return None
