"""`kg import FILE` for another memory server's file, and for a table."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.import_options import refuse_other_options
from kg.doors.cli.progress import Progress
from kg.doors.client import Client
from kg.model import limits
from kg.model.errors import KgError, quoted

_MCP, _MEM0, _TABLE = "import_mcp_memory", "import_mem0", "import_table"
_FORMATS = {"mcp-memory": _MCP, "mem0": _MEM0, "table": _TABLE, "csv": _TABLE, "tsv": _TABLE, "xlsx": _TABLE}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")
_FIELDS = {
    _MCP: re.compile(
        rb'"(entityType|relationType)"\s*:|"(entities)"\s*:\s*\[|"type"\s*:\s*"(entity|relation)"'
    ),
    _MEM0: re.compile(rb'"memory"\s*:|"(results|memories)"\s*:\s*[\[{]|"relationship"\s*:'),
}
_JSON = re.compile(rb"[\s\x80-\xff]*[\[{]")
_JSON_LD = re.compile(rb'(?:\A|[{,])\s*"@(context|graph|id)"\s*:')
_COLUMN = re.compile(r"(?P<column>.+)=\s*(?P<type>[a-z]*)(?::(?P<detail>.+?))?(?:\s+as\s+(?P<name>.+))?")
_DETAILS = {"date": "format", "link": "kind", "identifier": "name"}
_SECONDS_BETWEEN_NEWS = 2
_COUNTS = ("notes", "entities", "facts", "ended", "skipped")

COLUMN_OPTION = click.Option(
    ["--column", "_columns"],
    multiple=True,
    metavar="HEADING=TYPE",
    help="Short for --columns: Hired=date:DD/MM/YYYY, or 'Firm=link:Organization as works_at'. Repeatable.",
)


def table_options() -> dict[str, Any]:
    table, others = (catalog()[name].schema["properties"] for name in (_TABLE, _MEM0))
    return {name: schema for name, schema in table.items() if name not in others}


def with_columns(given: dict[str, Any], words: Sequence[str]) -> dict[str, Any]:
    return given | {"columns": [*given.get("columns", ()), *map(_column, words)]} if words else given


def _column(word: str) -> dict[str, str]:
    parts = _COLUMN.fullmatch(word)
    if parts is None or (parts["detail"] and parts["type"] not in _DETAILS):
        raise click.UsageError(
            f"--column {quoted(word)} is not HEADING=TYPE. Only date:FORMAT, link:KIND and identifier:TYPE "
            "take a detail, and ' as NAME' may follow."
        )
    fields = {key: parts[key] for key in ("column", "type", "name") if parts[key]}
    return fields | ({_DETAILS[parts["type"]]: parts["detail"]} if parts["detail"] else {})


def operation_for(name: str, content: bytes, given: dict[str, Any]) -> str | None:
    """None for RDF. `.json` can be JSON-LD or either peer's, so there the content decides."""
    if "format" in given:
        return _FORMATS.get(str(given["format"]).lower())
    suffix, start = Path(name.lower().removesuffix(".gz")).suffix, _start(content)
    if suffix in _TABLE_SUFFIXES or start.startswith(b"PK\x03\x04"):
        return _TABLE
    if _JSON.match(start) and suffix != ".jsonld":
        if _JSON_LD.search(start.partition(b'"metadata"')[0]):  # A memory's metadata can hold any key.
            return None
        signs = {sign.start(): name for name, field in _FIELDS.items() if (sign := field.search(start))}
        if signs:
            return signs[min(signs)]
    if given.keys() & table_options().keys():
        return _TABLE
    return _MCP if suffix in (".jsonl", ".ndjson") else None


def _start(content: bytes) -> bytes:
    """Without its zero bytes, UTF-16 shows the same field names as UTF-8."""
    with suppress(zlib.error):
        content = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(content, limits.MIB)
    return content[: limits.MIB].replace(b"\0", b"")


def import_foreign(
    client: Client, operation: str, upload: dict[str, Any], given: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    """The server pauses now and then, which is how the bar learns how far it is."""
    taken = catalog()[operation].schema["properties"]
    refuse_other_options(given, {*taken, "format"}, "this kind of file")
    arguments = {key: value for key, value in (upload | given).items() if key in taken}
    arguments["pause_after"] = _SECONDS_BETWEEN_NEWS
    progress.stage = f"Reading {upload['filename'] or 'the input'}"
    totals, warnings, commit = Counter[str](), list[str](), None
    while True:
        try:
            reply = client.call(operation, arguments)
        except KgError as error:
            raise (
                error.at("Part of the file is in, and the same command adds the rest") if commit else error
            ) from None
        totals.update({count: reply[count] for count in _COUNTS})
        warnings, commit = [*warnings, *reply["warnings"]], reply["commit"] or commit
        if "next_cursor" not in reply:
            return {**reply, **totals, "commit": commit, "warnings": list(dict.fromkeys(warnings))}
        arguments["cursor"], progress.done = reply["next_cursor"], reply["done"]
        progress.stage = ", ".join(f"{totals[count]:,} {count}" for count in _COUNTS[:3] if totals[count])
