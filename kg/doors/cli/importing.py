"""`kg import PATH`."""

import base64
import gzip
from collections.abc import Sequence
from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.files import file_uri, read_bytes
from kg.doors.cli.operation_command import OperationCommand
from kg.model import limits

_GZIP_MAGIC = b"\x1f\x8b"
_SENT_AS_IT_IS = limits.REQUEST_BYTES // 2


class ImportCommand(OperationCommand):
    def __init__(self) -> None:
        entry = catalog()["import_rdf"]
        properties = {
            name: schema
            for name, schema in entry.schema["properties"].items()
            if name not in ("text", "content_base64")
        }
        super().__init__(entry._replace(schema={"properties": properties}, positional=[]), "import")
        self.params[0].metavar = "PATH"
        self.help = (
            "Load a Turtle or N-Triples file, gzipped or not.\n\n"
            "Data is added; the same ontology again replaces its graph. A lone - reads stdin."
        )

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = super().arguments(given)
        return {"base": file_uri(given["_words"][0])} | arguments

    def positional_arguments(self, words: Sequence[str]) -> dict[str, Any]:
        if len(words) != 1:
            raise click.UsageError("Name one file to import.")
        content = read_bytes(words[0], limits.IMPORT_BYTES)
        if len(content) > _SENT_AS_IT_IS and not content.startswith(_GZIP_MAGIC):
            content = gzip.compress(content, compresslevel=6, mtime=0)
        return {"content_base64": base64.b64encode(content).decode()}
