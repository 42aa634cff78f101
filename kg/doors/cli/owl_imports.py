"""Finds the files of an ontology's owl:imports on the user's disk, as Protégé does. Nothing is fetched."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from kg.model import limits
from kg.model.errors import invalid

CATALOG = "catalog-v001.xml"
_EXTENSIONS = {".owl", ".rdf", ".xml", ".ttl", ".nt", ".n3", ".jsonld", ".owx", ".ofn", ".omn", ".trig"}
_IMPORTING = re.compile(rb"""mport(?:(?<=[:#"<]import)s|(?<=Import)\s*[(:>])""")
_HEAD_BYTES = limits.MIB // 4
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def _readable(content: bytes, most: int) -> bytes:
    """Good enough to search for ASCII in, though it be gzipped or UTF-16."""
    with suppress(OSError, EOFError, zlib.error):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most)
    return content.replace(b"\0", b"")


def may_import(content: bytes) -> bool:
    return bool(_IMPORTING.search(_readable(content, limits.IMPORT_BYTES)))


def plain(iri: str) -> str:
    return iri.rstrip("#/")


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._catalog = dict(self._catalog_entries()) if (path / CATALOG).is_file() else {}

    def _catalog_entries(self) -> Iterator[tuple[str, Path]]:
        try:
            root = ElementTree.parse(self._path / CATALOG).getroot()
        except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
            raise invalid(f"{self._path / CATALOG} cannot be read: {error}. Correct or remove it.") from None
        for group in root.iter():
            folder = self._located(self._path, group.get(_XML_BASE, ""))
            for entry in group.iterfind("{*}uri"):
                if folder and (path := self._located(folder, entry.get("uri", ""))):
                    yield plain(entry.get("name", "")), path

    @staticmethod
    def _located(folder: Path, reference: str) -> Path | None:
        with suppress(ValueError):
            parts = urlsplit(reference)
            return folder / unquote(parts.path) if parts.scheme in ("", "file") else None
        return None

    def named_for(self, iri: str) -> Path | None:
        """The file that the catalog gives, or that a file: IRI names beside the importing one."""
        path = self._catalog.get(plain(iri))
        if path is None and iri.startswith("file:") and (named := self._located(self._path, iri)):
            path = self._path / named.name
        # Path.is_file raises on a name that is too long.
        return path if path and os.path.isfile(path) else None  # noqa: PTH113

    def candidates(self, iri: str) -> list[Path]:
        """The sibling files that may hold it: first those named like it, then those that mention it."""
        stem = plain(iri).rpartition("/")[2].partition(".")[0].lower()
        files = sorted(filter(_is_ontology_file, self._path.iterdir()))
        alike = [path for path in files if path.name.partition(".")[0].lower() == stem]
        return alike + [path for path in files if path not in alike and _mentions(path, plain(iri))]


def _is_ontology_file(path: Path) -> bool:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix in _EXTENSIONS and path.name != CATALOG and path.is_file()


def _mentions(path: Path, iri: str) -> bool:
    try:
        with path.open("rb") as file:
            return iri.encode() in _readable(file.read(_HEAD_BYTES), _HEAD_BYTES)
    except OSError:
        return False
