"""The backup file: a ZIP archive with a manifest of digests, whose comment is the digest of all before it."""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from kg.model import limits
from kg.model.atomic import replacing, sync
from kg.model.errors import conflict, quoted
from kg.storage.dumps import Layout
from kg.storage.journal import FORMAT

ARCHIVE_FORMAT = 1
MANIFEST = "manifest.json"
DRAFT = ".kg-backup-"
_MARK = b"kg backup sha256:"
_DIGEST_BYTES = 64


class Manifest(BaseModel):
    archive_format: int = ARCHIVE_FORMAT
    format: int
    """The journal's."""
    commit: int
    created_at: datetime
    databases: dict[str, Layout] = {}
    """By their paths in the data directory, without `.sqlite`."""
    members: dict[str, str] = {}
    """The SHA-256 of each."""

    @property
    def last_commit(self) -> str | None:
        return f"commits/{self.commit}" if self.commit else None


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, limits.MIB), b"")


class Writer:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self._archive, self.manifest = archive, manifest

    def add(self, name: str, chunks: Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.manifest.members[name] = digest.hexdigest()
        return digest.hexdigest()


@contextmanager
def writing(path: Path, manifest: Manifest) -> Iterator[Writer]:
    """The file appears whole or not at all, and only this user can read it."""
    with replacing(path, DRAFT) as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            yield Writer(archive, manifest)
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
            archive.comment = _MARK + bytes(_DIGEST_BYTES)
        file.write(_seal(file))
    sync(path.parent)


def _seal(file: IO[bytes]) -> bytes:
    """Leaves the file at the place where the seal belongs."""
    digest, size = hashlib.sha256(), file.seek(-_DIGEST_BYTES, os.SEEK_END)
    file.seek(0)
    for start in range(0, size, limits.MIB):
        digest.update(file.read(min(limits.MIB, size - start)))
    return digest.hexdigest().encode()


def ends_as_a_backup(file: IO[bytes]) -> bool:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _DIGEST_BYTES - len(_MARK)))
    return file.read().startswith(_MARK) and file.tell() > _DIGEST_BYTES + len(_MARK)


class Reader:
    """Damage is a `ValueError`, or an error of `zipfile`."""

    def __init__(self, file: IO[bytes]) -> None:
        if not ends_as_a_backup(file):
            raise ValueError("it is cut short, or is not a backup of kg")
        if _seal(file) != file.read():
            raise ValueError("its bytes no longer match their SHA-256")
        self._archive = zipfile.ZipFile(file)
        fields = json.loads(self._archive.read(MANIFEST))
        for field, known in (("archive_format", ARCHIVE_FORMAT), ("format", FORMAT)):
            if fields[field] > known:
                raise conflict(
                    f"The backup has {field.replace('_', ' ')} {fields[field]}, and this kg reads up to "
                    f"{known}. Upgrade kg."
                )
        self.manifest = Manifest.model_validate(fields)
        if sorted(self._archive.namelist()) != sorted([MANIFEST, *self.manifest.members]):
            raise ValueError("its members are not those of its manifest")
        self.size = sum(member.file_size for member in self._archive.infolist())

    def read(self, name: str, *, by_line: bool = False) -> Iterator[bytes]:
        """The digest is checked at the end."""
        digest = hashlib.sha256()
        with self._archive.open(name) as member:
            for part in member if by_line else chunks_of(member):
                digest.update(part)
                yield part
        if digest.hexdigest() != self.manifest.members[name]:
            raise ValueError(f"{quoted(name)} does not match its SHA-256")
