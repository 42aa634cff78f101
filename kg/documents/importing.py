"""Bringing in the files of an Obsidian or Basic Memory folder, a batch at a time."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kg.documents.finding import documents_at
from kg.documents.markdown import Markdown
from kg.documents.paths import checked_path, digest_of, path_key
from kg.documents.scribe import Outcome, Scribe, writing
from kg.formats.decoding import text_of_file, uploaded_bytes
from kg.memory.entities import is_entity
from kg.memory.facts import as_fact
from kg.model import limits
from kg.model.errors import KgError, conflict, quoted
from kg.model.terms import KGS
from kg.ontology.define import DefineKind, define_kind
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Name, Request, Write, Written, optional, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change

_PLAIN_TYPE = "note"


class DocumentFile(Request):
    path: Name = required("Within the folder.")
    body: str | None = optional("Its text.")
    content_base64: str | None = optional("Instead of body: its bytes, however they were saved.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.body is None) == (self.content_base64 is None):
            raise ValueError("Give either body or content_base64.")
        return self


class ImportDocuments(Write):
    documents: Annotated[list[DocumentFile], Field(max_length=limits.LIST_ITEMS)] = required(
        "Markdown files. A link may lead to a file of an earlier or a later batch."
    )
    overwrite: bool = optional("Also replace documents that were written or changed in kg.", False)


class DocumentsImported(Written):
    notes: int
    """The files that came in, as new documents or as revisions."""
    entities: int
    """Those created, documents included."""
    facts: int
    documents: dict[Literal["created", "updated", "unchanged", "skipped"], int]


def _notice(call: Call, request: ImportDocuments) -> None:
    call.services.vault.notice([one.path for one in request.documents])


@operation(group="documents", effect=Effect.WRITE, prepare=_notice)
def import_documents(change: Change, request: ImportDocuments, _: None) -> DocumentsImported:
    """Bring in Markdown files in one commit. One that cannot come in is skipped with a warning."""
    outcomes, met = Counter[str](created=0, updated=0, unchanged=0, skipped=0), set[str]()
    with writing(change) as scribe:
        for file in request.documents:
            try:
                if path_key(file.path) in met:
                    raise conflict("Another file's path differs from it at most in case. Rename one.")
                met.add(path_key(file.path))
                outcomes[_import(change, scribe, file, request.overwrite)] += 1
            except KgError as error:
                outcomes["skipped"] += 1
                change.warn(f"Skipped {quoted(file.path)}: {error.message}")
    new = [one for one in change.draft.descriptions.values() if is_entity(one) or as_fact(one)]
    new = [one for one in new if not change.before.describe(one.iri, one.scopes)]
    entities = sum(map(is_entity, new))
    counts = {"entities": entities, "facts": len(new) - entities, "documents": outcomes}
    return DocumentsImported.model_validate({"notes": outcomes["created"] + outcomes["updated"], **counts})


def _body(change: Change, file: DocumentFile) -> str:
    if file.body is not None:
        return file.body
    remarks: list[str] = []
    body = text_of_file(uploaded_bytes(None, file.content_base64), remarks)
    for remark in remarks:
        change.warn(f"{quoted(file.path)}: {remark}")
    return body


def _import(change: Change, scribe: Scribe, file: DocumentFile, overwrite: bool) -> Outcome:
    """The digest of what was last imported tells which side has changed since."""
    digest = digest_of(body := _body(change, file))
    if known := next(iter(documents_at(change.view, checked_path(file.path), change.scopes)), None):
        imported = known.triples.text(KGS.importedHash)
        if digest == known.digest or (digest == imported and not overwrite):
            return "unchanged"
        if known.digest not in (None, imported) and not overwrite:
            raise conflict(f"kg holds another text at {quoted(known.path)}. Pass overwrite to replace that.")
    _define_type(change, markdown := Markdown(body))
    saved = scribe.write(file.path, markdown, overwrite=True)
    change.set(saved.iri, {KGS.importedHash: digest}, change.scopes)
    return saved.outcome


def _define_type(change: Change, markdown: Markdown) -> None:
    """In Basic Memory `type` is what a note is about. In other vaults it can mean anything."""
    name = markdown.front_matter.text("type")
    if not name or name.lower() == _PLAIN_TYPE or vocabulary_of(change.view).kinds.candidates(name):
        return
    is_structured = markdown.observations or any(link.predicate for link in markdown.links)
    if (markdown.front_matter.text("permalink") or is_structured) and len(name) <= limits.TERM_CHARACTERS:
        try:
            define_kind(
                change, DefineKind(name=name, description=f"What notes of type {name} are about.", force=True)
            )
        except KgError as error:
            change.warn(f"The type {quoted(name)} did not become a kind: {error.message}")
