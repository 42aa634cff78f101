"""The operations that read documents."""

import heapq
from typing import Any, Literal, Self

from pydantic import model_validator
from pyoxigraph import NamedNode

from kg.documents.finding import all_documents, find_document
from kg.documents.markdown import Markdown
from kg.documents.noticing import notice_all, notice_document
from kg.documents.paths import folded
from kg.documents.rows import Backlink, DocumentLink, DocumentRow, backlink_rows, document_row, link_rows
from kg.memory.documents import Document, Revision, read_document_at
from kg.memory.lineage import recorded_at
from kg.memory.records import Paging, Record, common_fields, record_type
from kg.memory.resolving import try_resolve
from kg.model.errors import KgError, not_found, quoted
from kg.model.terms import KGS, PROV
from kg.operations.arguments import (
    Answer,
    Listing,
    Name,
    Read,
    Reply,
    make_cursor,
    optional,
    read_cursor,
)
from kg.operations.declaration import Effect, operation
from kg.storage.view import View


class OneDocument(Read):
    path: Name | None = optional("Its path, or its title.")
    ref: Name | None = optional("Instead of path.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.path is None) == (self.ref is None):
            raise ValueError("Give either path or ref.")
        return self

    @property
    def text(self) -> str:
        return self.path or self.ref or ""


class ReadDocument(OneDocument):
    revision: int | None = optional("Counted from 1. Default: the latest.", ge=1)


class ObservationRow(Reply):
    category: str
    text: str
    tags: list[str]
    context: str | None


class DocumentRead(DocumentRow, Answer):
    latest_revision: int
    body: str
    frontmatter: dict[str, Any]
    links: list[DocumentLink]
    backlinks: list[Backlink]
    observations: list[ObservationRow]


@operation(
    group="documents",
    effect=Effect.READ,
    positional=["path"],
    prepare=lambda call, request: notice_document(call, request.text),
)
def read_document(view: View, request: ReadDocument, _: None) -> DocumentRead:
    """Read a document exactly as it was written, with its tags, links, backlinks and observations."""
    first = view.caller.write_scopes(None)
    document = find_document(view, request.text, first, or_deleted=request.revision is not None)
    row, revision = document_row(view, document), _revision(view, document, request.revision)
    markdown, latest = Markdown(revision.body or ""), row.revision
    if revision.number != latest:
        row.revision, row.updated_at = revision.number, recorded_at(view, revision.triples)
        row.title, row.tags = markdown.title or row.title, sorted({*markdown.tags})
    return DocumentRead(
        **dict(row),
        latest_revision=latest,
        body=markdown.body,
        frontmatter=markdown.front_matter.values,
        links=link_rows(view, document, markdown),
        backlinks=backlink_rows(view, document.iri),
        observations=[
            ObservationRow(category=one.category, text=one.text, tags=list(one.tags), context=one.context)
            for one in markdown.observations
        ],
    )


def _revision(view: View, document: Document, number: int | None) -> Revision:
    if number is None:
        return document.revision(view)
    revisions = document.revisions(view)
    if number > len(revisions):
        raise not_found(f"{quoted(document.path)} has no revision {number}. Its latest is {len(revisions)}.")
    if revisions[number - 1].body is None:
        raise not_found(f"Revision {number} deleted {quoted(document.path)}. Read the one before it.")
    return revisions[number - 1]


class Backlinks(Answer):
    ref: str
    backlinks: list[Backlink]
    links: list[DocumentLink]


@operation(group="documents", effect=Effect.READ, positional=["path"], prepare=notice_all)
def backlinks(view: View, request: OneDocument, _: None) -> Backlinks:
    """The documents that link to a document or an entity, and those that it links to, each once."""
    try:
        document = find_document(view, request.text, view.caller.write_scopes(None))
    except KgError as error:
        found = try_resolve(view, request.text) if error.code == "E_NOT_FOUND" else None
        if found is None or read_document_at(view, found.iri):
            raise
        return Backlinks(ref=view.iris.ref(found.iri), backlinks=backlink_rows(view, found.iri), links=[])
    links = link_rows(view, document, Markdown(document.body(view)))
    return Backlinks(
        ref=view.iris.ref(document.iri), backlinks=backlink_rows(view, document.iri), links=links
    )


class ListDocuments(Listing):
    prefix: str | None = optional("How their paths start, such as people/.")
    tag: Name | None = optional("A tag, which includes those nested under it.")
    pinned: bool | None = None


class Documents(Answer):
    documents: list[DocumentRow]
    next_cursor: str | None


@operation(group="documents", effect=Effect.READ, prepare=notice_all)
def list_documents(view: View, request: ListDocuments, _: None) -> Documents:
    """List documents without their bodies, the latest written first."""
    before = read_cursor(request.cursor, 1)[0] if request.cursor else None
    chosen = (
        one for one in all_documents(view) if _matches(one, request) and (not before or _age(one) < before)
    )
    page = heapq.nlargest(request.limit + 1, chosen, key=_age)
    return Documents(
        documents=[document_row(view, one) for one in page[: request.limit]],
        next_cursor=make_cursor(_age(page[-2])) if len(page) > request.limit else None,
    )


def _age(document: Document) -> str:
    """Ids sort in the order in which they were made."""
    return document.triples.required_node(KGS.revision).value


def _matches(document: Document, request: ListDocuments) -> bool:
    wanted = folded((request.tag or "").lstrip("#")) + "/"
    return (
        folded(document.path).startswith(folded((request.prefix or "").removeprefix("./").lstrip("/")))
        and request.pinned in (None, document.is_pinned)
        and (not request.tag or any(folded(tag + "/").startswith(wanted) for tag in document.tags))
    )


class RevisionRecord(Record):
    type: Literal["revision"] = "revision"
    document: str
    revision: int
    body: str | None


@record_type("revisions")
def revision_record(view: View, iri: NamedNode, paging: Paging) -> RevisionRecord:
    revision = Revision(view.descriptions(iri)[0])
    return RevisionRecord(
        **common_fields(view, revision.triples),
        document=view.iris.ref(revision.triples.required_node(PROV.wasDerivedFrom)),
        revision=revision.number,
        body=revision.body,
    )
