"""The standard result formats, and writing results to a file in one of them."""

import io
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast
from xml.parsers import expat

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat

from kg.model import limits
from kg.model.errors import KgError, too_large, unavailable
from kg.sparql.evaluation import Results
from kg.sparql.spreadsheet import write_spreadsheet

# In each, the first is the default.
TABLE_FORMATS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/n-quads": RdfFormat.N_QUADS,
    "application/trig": RdfFormat.TRIG,
}
FORMAT_NAMES = {
    "json": ["application/sparql-results+json", "application/ld+json"],
    "xml": ["application/sparql-results+xml", "application/rdf+xml"],
    "csv": ["text/csv"],
    "tsv": ["text/tab-separated-values"],
    "turtle": ["text/turtle"],
    "ntriples": ["application/n-triples"],
    "jsonld": ["application/ld+json"],
    "nquads": ["application/n-quads"],
    "trig": ["application/trig"],
}
SPREADSHEET = "text/csv; header=present"
"""No Accept header leads to it, so the protocol's CSV stays standard."""

_SHORT_BYTES = limits.MIB // 4


class NotAcceptableError(KgError):
    """The results cannot be given in a format that the client takes."""

    @property
    def status(self) -> int:
        return 406


class _Spool(io.RawIOBase):
    """Keeps short results in memory, and moves longer ones to `path`.

    It takes at most half of the free disk, so that a download never makes the store refuse a write.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO = io.BytesIO()
        self._size, self._room = 0, _SHORT_BYTES

    @property
    def content(self) -> bytes | None:
        return self._file.getvalue() if isinstance(self._file, io.BytesIO) else None

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._size += len(data)
        if self._size > self._room and (start := self.content) is not None:
            self._room = shutil.disk_usage(self._path.parent).free // 2
            self._file = self._path.open("wb", _SHORT_BYTES)
            self._file.write(start)
        if self._size > self._room:
            raise too_large(
                f"The results take more than {self._room // limits.MIB} MiB, half of the server's free disk. "
                "Fetch them in parts, with LIMIT and OFFSET."
            )
        return self._file.write(data)

    def close(self) -> None:
        if not isinstance(self._file, io.BytesIO):
            self._file.close()
        super().close()


def choose_format(media_types: Sequence[str], offered: list[str]) -> str:
    media_type = next((one for one in media_types if one in offered), None)
    if media_type is None:
        message = f"These results come as {', '.join(offered)}. Add one of them to the Accept header."
        raise NotAcceptableError("E_VALIDATION", message, {"available": offered})
    return media_type


def write_results(path: Path, media_types: Sequence[str], results: Results) -> tuple[str, bytes | None]:
    """Returns the media type that it chose, and the results themselves unless they are in `path`."""
    offered = list(GRAPH_FORMATS if isinstance(results, QueryTriples) else TABLE_FORMATS)
    media_type = SPREADSHEET if SPREADSHEET in media_types else choose_format(media_types, offered)
    try:
        with _Spool(path) as spool:
            if media_type == SPREADSHEET:
                with io.TextIOWrapper(io.BufferedWriter(spool), "utf-8", newline="") as text:
                    write_spreadsheet(text, results)
            elif isinstance(results, QueryTriples):
                results.serialize(cast(BinaryIO, spool), GRAPH_FORMATS[media_type])
            else:
                results.serialize(cast(BinaryIO, spool), TABLE_FORMATS[media_type])
    except OSError as error:
        raise unavailable(f"The results could not be saved for sending ({error}). Free disk space.") from None
    content = spool.content
    if media_type.endswith("+xml"):
        refuse_malformed_xml(path if content is None else content, alternative=offered[0])
    return media_type, content


def refuse_malformed_xml(document: Path | bytes, alternative: str) -> None:
    """Oxigraph writes what XML cannot hold without complaint."""
    try:
        with document.open("rb") if isinstance(document, Path) else io.BytesIO(document) as file:
            expat.ParserCreate(namespace_separator=" ").ParseFile(file)
    except expat.ExpatError:
        raise NotAcceptableError(
            "E_VALIDATION",
            "XML cannot hold these results: they have a control character, or a predicate whose IRI does not "
            f"end in a name. Ask for {alternative}.",
        ) from None
