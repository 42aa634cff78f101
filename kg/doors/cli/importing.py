"""`kg import PATH`."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.files import STANDARD_INPUT, file_uri, read_bytes
from kg.doors.cli.foreign_files import (
    COLUMN_OPTION,
    import_foreign,
    operation_for,
    table_options,
    with_columns,
)
from kg.doors.cli.import_options import refuse_other_options
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.markdown_folder import import_markdown, is_markdown_source
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_reply
from kg.doors.cli.owl_imports import Folder, may_import, plain
from kg.doors.cli.progress import Progress, progress_bar
from kg.doors.cli.rendered_folder import import_rendered, is_rendered
from kg.doors.client import Client
from kg.model import limits
from kg.model.errors import KgError

Upload = dict[str, Any]
_RDF = "import_rdf"
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_FRAMING = 31
_SENT_AS_IT_IS = limits.REQUEST_BYTES // 8
_FROM_THE_DISK = ("text", "content_base64", "imports")


class ImportCommand(OperationCommand):
    def __init__(self) -> None:
        entry = catalog()[_RDF]
        properties = {
            name: one for name, one in entry.schema["properties"].items() if name not in _FROM_THE_DISK
        }
        for operation, name in (("import_documents", "overwrite"), ("import_rendered", "include_forgotten")):
            properties[name] = catalog()[operation].schema["properties"][name]
        entry = entry._replace(schema={"properties": properties | table_options()}, positional=[])
        super().__init__(entry, "import", [COLUMN_OPTION])
        self.params[0].metavar = "PATH"
        self.help = (
            "Load RDF, OWL, Markdown, a table or another memory's export.\n\n"
            "RDF and OWL may be in any common syntax, gzipped or not. "
            "Their owl:imports are looked for in catalog-v001.xml and in the files beside it. Data is added; "
            "the same ontology again replaces its graph; an edited export applies just its edits. "
            "A lone - reads stdin.\n\n"
            "A folder that `kg admin render` wrote is merged, record by record.\n\n"
            "It also loads the MCP memory server's memory.jsonl, a mem0 JSON export, and CSV, TSV or XLSX "
            "tables, which need --kind. --format mcp-memory, mem0 or table settles any doubt."
        )

    def positional_arguments(self, words: Sequence[str]) -> dict[str, Any]:
        if len(words) != 1:
            raise click.UsageError("Name one file or folder to import.", click.get_current_context())
        return {}

    def invoke(self, ctx: click.Context) -> None:
        invocation, given = ctx.ensure_object(Invocation), self.arguments(ctx.params)
        [name], given = ctx.params["_words"], with_columns(given, ctx.params["_columns"])
        if is_rendered(name):
            import_rendered(name, given, invocation)
        elif is_markdown_source(name):
            import_markdown(name, given, invocation)
        else:
            _import_file(name, given, invocation)
        if given.get("dry_run") and not invocation.json:
            click.echo("This was a dry run: nothing was written.", err=True)


def _import_file(name: str, given: dict[str, Any], invocation: Invocation) -> None:
    content = read_bytes(name, limits.IMPORT_BYTES)
    foreign = operation_for(name, content, given)
    if not foreign:
        refuse_other_options(given, catalog()[_RDF].schema["properties"], "RDF")
    with progress_bar("Opening the store") as progress, closing(invocation.connect()) as client:
        upload = _upload(name, content, progress)
        if foreign:
            reply = import_foreign(client, foreign, upload, given, progress)
        else:
            upload |= {key: given[key] for key in ("format", "base") if key in given}
            if name != STANDARD_INPUT and may_import(content):
                upload["imports"] = list(_imported_files(client, Path(name).absolute(), upload, progress))
            progress.stage = f"Loading {Path(name).name}"
            reply = client.call(_RDF, upload | given)
    show_reply(foreign or _RDF, reply, invocation)


def _upload(name: str, content: bytes, progress: Progress) -> Upload:
    if len(content) > _SENT_AS_IT_IS and not content.startswith(_GZIP_MAGIC):
        progress.stage = f"Packing {Path(name).name}"
        content = b"".join(_packed(content, progress))
    filename = None if name == STANDARD_INPUT else Path(name).name.encode(errors="replace").decode()
    return {
        "content_base64": base64.b64encode(content).decode(),
        "base": file_uri(name),
        "filename": filename,
    }


def _packed(content: bytes, progress: Progress) -> Iterator[bytes]:
    packer = zlib.compressobj(1 if len(content) < limits.REQUEST_BYTES else 6, wbits=_GZIP_FRAMING)
    for start in range(0, len(content), limits.MIB):
        progress.done = start / len(content)
        yield packer.compress(content[start : start + limits.MIB])
    progress.done = None
    yield packer.flush()


def _imported_files(client: Client, path: Path, main: Upload, progress: Progress) -> Iterator[Upload]:
    """What cannot be found is left for the server, which may have it loaded, and otherwise names it."""
    outline = client.call("inspect_rdf", dict(main))
    folder, waiting = Folder(path.parent), [(iri, path.parent) for iri in outline["imports"]]
    met = {plain(outline["ontology"] or "")}
    for iri, beside in waiting:
        if plain(iri) in met:
            continue
        met.add(plain(iri))
        progress.stage = f"Looking for {iri}"
        folders = [folder] if beside == path.parent else [folder, Folder(beside)]
        if found := _find(client, iri, folders, path, progress):
            file, upload, outline = found
            waiting += ((other, file.parent) for other in outline["imports"])
            yield upload | {"iri": iri}


def _find(
    client: Client, iri: str, folders: list[Folder], main: Path, progress: Progress
) -> tuple[Path, Upload, dict[str, Any]] | None:
    def inspected(path: Path) -> tuple[Path, Upload, dict[str, Any]]:
        upload = _upload(str(path), read_bytes(str(path), limits.IMPORT_BYTES), progress)
        try:
            return path, upload, client.call("inspect_rdf", upload)
        except KgError as error:
            raise error.at(path.name) from None

    for path in filter(None, (folder.named_for(iri) for folder in folders)):
        return inspected(path)
    for path in (path for folder in folders for path in folder.candidates(iri) if path != main):
        with suppress(KgError):  # A sibling that is no ontology is just not the one.
            *_, outline = found = inspected(path)
            if plain(iri) in (plain(outline["ontology"] or ""), plain(outline["version"] or "")):
                return found
    return None
