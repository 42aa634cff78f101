"""One operation for each kind of file. Each takes the content, never a path."""

from collections.abc import Callable

from kg.importers.committing import Importer
from kg.importers.fitting import fitted, linking_predicates
from kg.importers.mcp_memory import read_mcp_memory
from kg.importers.mem0 import read_mem0
from kg.importers.requests import FileImport, FileImported
from kg.importers.steps import Plan
from kg.importers.tables.options import Reading, TableOptions
from kg.importers.tables.rows import read_table
from kg.model.errors import invalid
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Read, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.operations.sent_files import read_file


class ImportTable(FileImport, TableOptions):
    pass


class TableImported(FileImported):
    reading: Reading | None = unless_empty()
    """With dry_run."""


@operation(group="sources", effect=Effect.WRITE, positional=["text"])
def import_mcp_memory(call: Call, request: FileImport) -> FileImported:
    """Bring in the MCP memory server's memory.jsonl: entities, observations as notes, relations as facts."""
    return _import_peer(call, "import_mcp_memory", request, read_mcp_memory)


@operation(group="sources", effect=Effect.WRITE, positional=["text"])
def import_mem0(call: Call, request: FileImport) -> FileImported:
    """Bring in a mem0 JSON export: each memory as a note with its user, agent, run, times and metadata."""
    return _import_peer(call, "import_mem0", request, read_mem0)


def _import_peer(call: Call, name: str, request: FileImport, reader: Callable[[bytes], Plan]) -> FileImported:
    importer = Importer(call, name, request)
    plan = read_file(call, request, reader)
    with call.reading(Read()) as view:
        plan.steps = fitted(view, plan.steps)
    return importer.run(plan)


@operation(group="sources", effect=Effect.WRITE, positional=["text"])
def import_table(call: Call, request: ImportTable) -> TableImported:
    """Bring in a CSV, TSV or XLSX table, an entity a row. Rows match by key; dry_run shows the reading."""
    if request.kind is None and not request.dry_run:
        raise invalid(
            "Give kind (--kind), such as Person: what each row is. dry_run shows how the file reads."
        )
    importer = Importer(call, "import_table", request)
    with call.reading(Read()) as view:
        vocabulary, linking = vocabulary_of(view), linking_predicates(view)
        for kind in filter(None, [request.kind, *(column.kind for column in request.columns or ())]):
            (vocabulary.kinds.find if call.caller.curator else vocabulary.kind)(kind)
    options = TableOptions.model_construct(
        **{name: getattr(request, name) for name in TableOptions.model_fields}
    )
    plan, reading = read_file(call, request, read_table, options, linking)
    return TableImported(**dict(importer.run(plan)), reading=reading if request.dry_run else None)
