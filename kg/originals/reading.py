"""Reading originals back. The way to the bytes is always through a record that the caller may read."""

import base64
from typing import Literal

from pyoxigraph import NamedNode

from kg.memory.records import Paging, Record, common_fields, record_type
from kg.model import limits
from kg.model.errors import too_large
from kg.model.terms import KGS, RDF, RDFS
from kg.operations.arguments import (
    Answer,
    Listing,
    Name,
    Read,
    ScopeLabel,
    make_cursor,
    optional,
    read_cursor,
    required,
    unless_empty,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.originals.records import COLLECTION, Original, OriginalRow, original_named, original_row
from kg.storage.view import View

_INLINE_BYTES = 20_000


class ReadOriginal(Read):
    ref: Name = required("An original's ref, or its resource_uri.")
    max_bytes: int = optional("A larger file is refused.", _INLINE_BYTES, ge=1, le=limits.ORIGINAL_BYTES)


class OriginalContent(OriginalRow, Answer):
    content_base64: str


def open_original(call: Call, request: ReadOriginal) -> tuple[OriginalRow, bytes]:
    # The blob is read inside the view, so that no forget can come between the check and the bytes.
    with call.reading(request) as view:
        row = original_row(view, original_named(view, request.ref), call.origin)
        if row.size > request.max_bytes:
            raise too_large(
                f"{row.ref} has {row.size} bytes. Raise max_bytes, read the resource {row.resource_uri}, "
                f"or download {row.download_url}."
            )
        return row, call.services.blobs.read(row.sha256)


@operation(group="sources", effect=Effect.READ)
def read_original(call: Call, request: ReadOriginal) -> OriginalContent:
    """Give the exact bytes of a preserved file. For its text, get the notes that it lists."""
    row, content = open_original(call, request)
    return OriginalContent(**dict(row), content_base64=base64.b64encode(content).decode())


class ListedOriginal(OriginalRow):
    scope: ScopeLabel


class OriginalList(Answer):
    originals: list[ListedOriginal]
    next_cursor: str | None


@operation(group="sources", effect=Effect.READ)
def list_originals(view: View, request: Listing) -> OriginalList:
    """List the preserved files, newest first. include_inactive adds earlier revisions."""
    before = read_cursor(request.cursor, 1)[0] if request.cursor else None
    found = [
        original
        for original in map(Original, view.having(RDF.type, KGS.Original))
        if (request.include_inactive or not original.is_replaced)
        and (before is None or original.iri.value < before)
    ]
    page = sorted(found, key=lambda one: one.iri.value, reverse=True)[: request.limit]
    return OriginalList(
        originals=[
            ListedOriginal(**dict(original_row(view, one)), scope=view.caller.label(one.triples.scopes))
            for one in page
        ],
        next_cursor=make_cursor(page[-1].iri.value) if len(found) > len(page) else None,
    )


class OriginalRecord(OriginalRow, Record):
    type: Literal["original"] = "original"
    source: str
    conversion_error: str | None = unless_empty()
    text_notes: list[str]
    revisions: list[str]
    """Of the same source, oldest first, this one included."""


@record_type(COLLECTION)
def original_record(view: View, iri: NamedNode, paging: Paging) -> OriginalRecord:
    original = Original(record := view.descriptions(iri)[0])
    revisions = view.having(KGS.key, record.terms(KGS.key)[0], record.scopes)
    return OriginalRecord(
        **common_fields(view, record) | dict(original_row(view, original)),
        source=record.text(RDFS.label) or "",
        conversion_error=record.text(KGS.reason),
        text_notes=[view.iris.ref(note.iri) for note in original.notes(view)],
        revisions=sorted(view.iris.ref(one.iri) for one in revisions),
    )
