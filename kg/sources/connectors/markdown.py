"""A folder of Markdown files that someone else keeps: one note a file."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from kg.formats.decoding import text_of_file
from kg.memory.declarations import Declarations
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted, too_large
from kg.model.paths import permitted_path
from kg.model.settings import Settings
from kg.model.times import format_time
from kg.sources.connectors.feed import Connector, Feed, Reading
from kg.sources.items import Item, as_name, digest, storable
from kg.sources.outline import Outline, read_outline

_SUFFIXES = (".md", ".markdown")
_FILE_BYTES = 4 * limits.TEXT_CHARACTERS


def check(settings: Settings, path: Path) -> None:
    if not path.is_dir():
        raise invalid(f"{quoted(path)} is not a folder. Give one that holds Markdown files.")


def read(reading: Reading) -> Feed:
    """Every file is compared by its hash, since copying and unpacking keep old modification times."""
    check(reading.settings, reading.path)
    unreadable: list[OSError] = []
    files = {}
    for folder, folders, names in os.walk(reading.path, onerror=unreadable.append):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for file in (Path(folder, name) for name in names if name.lower().endswith(_SUFFIXES)):
            if not file.name.startswith("."):
                files[storable(file.relative_to(reading.path).as_posix())] = file
    for error in unreadable:
        reading.warn(f"Skipped the folder {quoted(error.filename)}: {error.strerror}. Check its permissions.")
    return Feed(_items(reading, files), len(files), None if unreadable else files)


def _items(reading: Reading, files: dict[str, Path]) -> Iterator[Item]:
    for id, file in sorted(files.items()):
        try:
            yield _item(id, file, permitted_path(reading.settings, str(file)))
        except KgError as error:
            reading.skip(id, error.message)
        except OSError as error:
            reading.skip(id, f"{error.strerror}.")


def _item(id: str, file: Path, real: Path) -> Item:
    text, modified = _text(real), datetime.fromtimestamp(real.stat().st_mtime, UTC)
    try:
        outline = read_outline(text)
    except KgError:
        outline = Outline(Declarations())
    return Item(
        id=id,
        label=file.as_uri(),
        text=text,
        content_hash=digest(text),
        url=file.as_uri(),
        title=outline.declared.title or as_name(file.stem),
        metadata={"path": id},
        entities=outline.entities,
        facts=outline.facts,
        declared=outline.declared,
        watermark=format_time(modified),
    )


def _text(file: Path) -> str:
    if not file.is_file():
        raise invalid("It is not a file.")
    with file.open("rb") as opened:
        content = opened.read(_FILE_BYTES + 1)
    text = text_of_file(content, []) if len(content) <= _FILE_BYTES else None
    if text is None or len(text) > limits.TEXT_CHARACTERS:
        raise too_large(f"It has more than {limits.TEXT_CHARACTERS:,} characters. Split it.")
    return text


MARKDOWN = Connector("markdown", "The Markdown files under a folder.", "The folder.", check, read)
