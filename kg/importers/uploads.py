"""What every import of a file takes and returns, and reading that file in a worker."""

from collections.abc import Callable
from typing import Self, TypeVar

from pydantic import model_validator

from kg.formats.decoding import uploaded_bytes
from kg.operations.arguments import Name, Prose, Write, Written, optional, rare, unless_empty
from kg.operations.call import Call
from kg.storage.workers import Deadline

T = TypeVar("T")


class FileImport(Write):
    text: str | None = optional("The file's text.")
    content_base64: str | None = optional("Instead of text: its bytes, gzipped or not.")
    filename: Name | None = optional("Recorded as the source of what it holds.")
    pause_after: float | None = rare(
        "Seconds after which to answer with a next_cursor, to show progress.", gt=0
    )
    cursor: Prose | None = rare("The last reply's next_cursor.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.text is None) == (self.content_base64 is None):
            raise ValueError("Give the file as either text or content_base64.")
        return self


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


def read_file(call: Call, request: FileImport, reader: Callable[..., T], *options: object) -> T:
    content = uploaded_bytes(request.text, request.content_base64)
    deadline = Deadline("file", "import_timeout", call.services.settings.import_timeout, call.abandoned)
    with call.services.workers.lease(deadline) as worker:
        return worker.run(deadline, reader, content, *options)
