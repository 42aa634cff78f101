"""`kg import FOLDER`, for an Obsidian vault or a Basic Memory project. One Markdown file works too."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from kg.doors.cli.files import read_bytes
from kg.doors.cli.import_options import refuse_other_options
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.output import show_reply
from kg.doors.cli.progress import Progress, progress_bar
from kg.doors.cli.rendered_folder import is_rendered
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted

_OPERATION = "import_documents"
_OPTIONS = ("scope", "dry_run", "overwrite", "idempotency_key")
_SUFFIXES = (".md", ".markdown")
_BATCH_FILES = 100
_BATCH_CHARACTERS = 500_000
_FILE_BYTES = 4 * limits.TEXT_CHARACTERS

File = dict[str, str]


def is_markdown_source(name: str) -> bool:
    return Path(name).is_dir() or name.lower().endswith(_SUFFIXES)


def import_markdown(name: str, given: dict[str, Any], invocation: Invocation) -> None:
    refuse_other_options(given, _OPTIONS, "Markdown")
    folder = _Folder(Path(name))
    totals, documents, warnings = Counter[str](notes=0, entities=0, facts=0), Counter[str](), list[str]()
    last: dict[str, Any] = {"commit": None}
    with progress_bar("Opening the store") as progress, closing(invocation.connect()) as client:
        for number, batch in enumerate(folder.batches(progress)):
            key = (
                {"idempotency_key": f"{given['idempotency_key']}/{number}"}
                if "idempotency_key" in given
                else {}
            )
            try:
                reply = client.call(_OPERATION, given | key | {"documents": batch})
            except KgError as error:
                raise error.at(
                    f"After {totals['notes']:,} notes; the same command goes on from there"
                ) from None
            totals.update({count: reply[count] for count in totals})
            documents.update(reply["documents"])
            warnings += reply["warnings"]
            last = {"commit": reply["commit"] or last["commit"], "scope": reply["scope"]}
    documents.update(skipped=folder.skipped)
    report = {
        **totals,
        "documents": dict(documents),
        "warnings": [*folder.warnings, *dict.fromkeys(warnings)],
    }
    show_reply(_OPERATION, report | last, invocation)


class _Folder:
    def __init__(self, source: Path) -> None:
        self.warnings: list[str] = []
        self.skipped = 0
        self._root = source if source.is_dir() else source.parent
        self._is_one_file = not source.is_dir()
        self._files = [source] if self._is_one_file else list(self._walk())
        if not self._files and not self.skipped:
            raise invalid(f"{quoted(source)} is a folder with no Markdown in it. Name a vault, or one file.")

    def _path(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix().encode(errors="replace").decode()

    def _skip(self, file: Path, reason: str) -> None:
        self.skipped += 1
        self.warnings.append(f"Skipped {quoted(self._path(file))}: {reason}")

    def _walk(self) -> Iterator[Path]:
        """A link to a folder is never followed: what lies within the root is met anyway."""
        root, others = self._root.resolve(), 0

        def unreadable(error: OSError) -> None:
            self._skip(Path(error.filename), f"{error.strerror}. Check its permissions.")

        for folder, folders, names in os.walk(self._root, onerror=unreadable):
            if is_rendered(folder):
                self._skip(Path(folder), "kg rendered it. Import that folder by itself.")
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for entry in (
                Path(folder, name) for name in (*folders, *sorted(names)) if not name.startswith(".")
            ):
                if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                    self._skip(entry, "It is a link that leads out of the folder.")
                elif entry.is_file() and entry.name.lower().endswith(_SUFFIXES):
                    yield entry
                elif not entry.is_dir():
                    others += 1
        if others:
            self.warnings.append(f"Files that are not Markdown were left out ({others:,}).")

    def batches(self, progress: Progress) -> Iterator[list[File]]:
        """There is at least one, so that there is a reply."""
        batch, size, met = list[File](), 0, set[str]()
        for number, file in enumerate(self._files):
            if len(batch) == _BATCH_FILES or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
            progress.stage, progress.done = (
                f"{number:,} of {len(self._files):,} notes",
                number / len(self._files),
            )
            path = self._path(file)
            if path.casefold() in met:
                self._skip(file, "Another file's path differs from it only in case. Rename one.")
            elif (body := self._body(file)) is not None:
                met.add(path.casefold())
                batch.append({"path": path, "body": body})
                size += len(body)
        yield batch

    def _body(self, file: Path) -> str | None:
        from kg.formats.decoding import text_of_file  # Loads Oxigraph, which --help must not.

        remarks: list[str] = []
        try:
            body = text_of_file(read_bytes(str(file), _FILE_BYTES), remarks)
        except KgError as error:
            if self._is_one_file:
                raise
            self._skip(file, error.message)
            return None
        self.warnings += (f"{quoted(self._path(file))}: {remark}" for remark in remarks)
        return body
