"""From a path, a title or a ref to the document."""

from collections.abc import Iterator

from pyoxigraph import Literal

from kg.documents.paths import path_key, tidied
from kg.memory import keys
from kg.memory.documents import Document, as_document
from kg.memory.resolving import entities_like, locate
from kg.model.errors import KgError, did_you_mean, invalid, not_found, quoted
from kg.model.names import name_key
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS
from kg.storage.view import View

IS_DOCUMENT = keys.key("document")
_SUGGESTED_LIKENESS = 0.6
_CANDIDATES_SHOWN = 10


def key_of_path(path: str) -> Literal:
    """It outlasts a move, so that an earlier `as_of` still finds the document there."""
    return keys.key("path", path_key(path))


def all_documents(view: View) -> Iterator[Document]:
    """Those that are not deleted."""
    return (one for one in map(Document, view.having(KGS.key, IS_DOCUMENT)) if not one.is_deleted)


def documents_at(view: View, path: str, scopes: ScopeSet | None = None) -> list[Document]:
    """The deleted ones come last."""
    once_there = map(Document, view.having(KGS.key, key_of_path(path), scopes))
    there = (one for one in once_there if path_key(one.path) == path_key(path))
    return sorted(there, key=lambda one: (one.is_deleted, one.iri.value))


def document_at(view: View, path: str, scopes: ScopeSet) -> Document | None:
    return next((one for one in documents_at(view, path, scopes) if not one.is_deleted), None)


def find_document(view: View, text: str, first: ScopeSet, *, or_deleted: bool = False) -> Document:
    """Of several, the one in the scope set `first` is meant."""
    found = _candidates(view, text)
    live = [one for one in found if not one.is_deleted]
    if found and not live and not or_deleted:
        raise not_found(
            f"The document {quoted(found[0].path)} was deleted from the vault's folder. read_document with a "
            f"revision below {found[0].revision(view).number} gives its text, and write_document restores it."
        )
    found = live or found[-1:]
    found = [one for one in found if one.scopes == first] or found
    if len(found) > 1:
        raise _ambiguous(view, text, found)
    if not found:
        raise _unknown(view, text)
    return found[0]


def _candidates(view: View, text: str) -> list[Document]:
    if at_path := documents_at(view, tidied(text)):
        return at_path
    iri = locate(view, text)
    described = view.descriptions(iri) if iri else view.having(KGS.nameKey, Literal(name_key(text)))
    return list(filter(None, map(as_document, described)))


def _ambiguous(view: View, text: str, found: list[Document]) -> KgError:
    shown = [
        {"ref": view.iris.ref(one.iri), "path": one.path, "scope": view.caller.label(one.scopes)}
        for one in found[:_CANDIDATES_SHOWN]
    ]
    listed = ", ".join(f"{quoted(one['path'])} in {one['scope']} ({one['ref']})" for one in shown)
    return invalid(
        f"{quoted(text)} names {len(found)} documents: {listed}. Give a ref, the whole path or a scope.",
        candidates=shown,
    )


def _unknown(view: View, text: str) -> KgError:
    alike = entities_like(view, text.rpartition("/")[2], _SUGGESTED_LIKENESS)
    documents = (as_document(one) for entity, _ in alike for one in entity.descriptions)
    near = [one.path for one in documents if one and not one.is_deleted]
    return not_found(
        f"There is no document {quoted(text)}.{did_you_mean(map(quoted, near))} list_documents names them.",
        near=near,
    )
