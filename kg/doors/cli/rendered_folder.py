"""`kg import FOLDER`, for one that `kg admin render` wrote."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kg.doors.cli.files import plain_text, read_bytes, read_text
from kg.doors.cli.import_options import refuse_other_options
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.output import show_reply
from kg.doors.cli.progress import progress_bar
from kg.model import limits
from kg.model.errors import KgError
from kg.model.renders import INDEX, ONTOLOGY, files_in, mark_of

_OPERATION = "import_rendered"
_OPTIONS = ("scope", "dry_run", "idempotency_key", "include_forgotten")


def is_rendered(name: str) -> bool:
    """Either file tells, so that a damaged render is refused and not taken for a vault."""
    return any(_is_marked(name, path) for path in (ONTOLOGY, INDEX))


def _is_marked(folder: str, path: str) -> bool:
    file = Path(folder, path)
    with suppress(KgError, OSError):  # A vault may have a file of that name, which its import reports on.
        return file.is_file() and mark_of(path) in (
            plain_text(read_bytes(str(file), limits.IMPORT_BYTES)) or ""
        )
    return False


def import_rendered(name: str, given: dict[str, Any], invocation: Invocation) -> None:
    refuse_other_options(given, _OPTIONS, "a rendered folder")
    paths = (path for path in files_in(Path(name)) if path.endswith(".ttl"))
    files = {path: read_text(str(Path(name, path))) for path in paths}
    with progress_bar("Opening the store") as progress, closing(invocation.connect()) as client:
        progress.stage = f"Merging {len(files):,} files"
        reply = client.call(_OPERATION, given | {"files": files})
    show_reply(_OPERATION, reply, invocation)
