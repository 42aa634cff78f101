"""What every import of a peer's file or a table takes and returns."""

from kg.operations.arguments import Prose, Write, Written, rare, unless_empty
from kg.operations.sent_files import SentFile


class FileImport(SentFile, Write):
    pause_after: float | None = rare(
        "Seconds after which to answer with a next_cursor, to show progress.", gt=0
    )
    cursor: Prose | None = rare("The last reply's next_cursor.")


class FileImported(Written):
    """The counts are of what is new. `commit` is the last one."""

    notes: int
    entities: int
    facts: int
    ended: int
    """Facts that no longer hold, because the file has another value or none."""
    skipped: int
    next_cursor: str | None = unless_empty()
    done: float | None = unless_empty()
    """From 0 to 1, beside next_cursor."""
