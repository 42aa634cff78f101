"""The standard result formats, and writing results to a file in one of them."""

import io
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.parsers import expat

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat

from kg.model import limits
from kg.model.errors import KgError, too_large, unavailable
from kg.sparql.evaluation import Results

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


class NotAcceptableError(KgError):
    """The results cannot be given in a format that the client takes."""

    @property
    def status(self) -> int:
        return 406


class _Spool(io.FileIO):
    """Takes at most half of the free disk, so that a download never makes the store refuse a write."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "w")
        self._room = shutil.disk_usage(path.parent).free // 2

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self._room:
            raise too_large(
                f"The results take more than {self._room // limits.MIB} MiB, half of the server's free disk. "
                "Fetch them in parts, with LIMIT and OFFSET."
            )
        return super().write(data)


def choose_format(media_types: Sequence[str], offered: list[str]) -> str:
    media_type = next((one for one in media_types if one in offered), None)
    if media_type is None:
        message = f"These results come as {', '.join(offered)}. Add one of them to the Accept header."
        raise NotAcceptableError("E_VALIDATION", message, {"available": offered})
    return media_type


def write_results(path: Path, media_types: Sequence[str], results: Results) -> str:
    """Returns the media type that it chose."""
    offered = list(GRAPH_FORMATS if isinstance(results, QueryTriples) else TABLE_FORMATS)
    media_type = choose_format(media_types, offered)
    try:
        with _Spool(path) as spool:
            if isinstance(results, QueryTriples):
                results.serialize(spool, GRAPH_FORMATS[media_type])
            else:
                results.serialize(spool, TABLE_FORMATS[media_type])
    except OSError as error:
        raise unavailable(f"The results could not be saved for sending ({error}). Free disk space.") from None
    if media_type.endswith("+xml"):
        refuse_malformed_xml(path, alternative=offered[0])
    return media_type


def refuse_malformed_xml(path: Path, alternative: str) -> None:
    """Oxigraph writes what XML cannot hold without complaint."""
    try:
        with path.open("rb") as file:
            expat.ParserCreate(namespace_separator=" ").ParseFile(file)
    except expat.ExpatError:
        raise NotAcceptableError(
            "E_VALIDATION",
            "XML cannot hold these results: they have a control character, or a predicate whose IRI does not "
            f"end in a name. Ask for {alternative}.",
        ) from None
