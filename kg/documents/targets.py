"""What a link leads to. It is looked up by name, in the scope set of the document that holds it."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import Literal

from kg.documents.finding import document_at
from kg.documents.markdown import Link
from kg.documents.paths import path_key, stem
from kg.memory.documents import Document, as_document
from kg.memory.entities import Entity, read_entity
from kg.memory.merges import survivor
from kg.memory.resolving import best_named
from kg.model.names import name_key
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS
from kg.storage.description import Description
from kg.storage.view import View


@dataclass(frozen=True)
class Target:
    """A name may be both a document's and an entity's."""

    document: Document | None = None
    entity: Entity | None = None

    def __bool__(self) -> bool:
        return bool(self.document or self.entity)

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two targets that give the same facts."""
        document, entity = self.document, self.entity
        return (
            document and (document.iri, document.triples.node(KGS.describes)),
            entity and (entity.iri, entity.kind),
        )


def link_keys(link: Link) -> set[str]:
    """The name keys of all that it may lead to."""
    return {name_key(link.target), name_key(stem(link.target))}


def linking_to(view: View, names: Iterable[str], scopes: ScopeSet) -> list[Document]:
    """The documents that have a link with one of these keys."""
    found = {one.iri: one for name in names for one in view.having(KGS.linkKey, Literal(name), scopes)}
    return [Document(found[iri]) for iri in sorted(found, key=str)]


class Targets:
    """It remembers what it has looked up, so make another once a name has changed."""

    def __init__(self, view: View, scopes: ScopeSet) -> None:
        self._view, self._scopes = view, scopes
        self._named: dict[str, list[Description]] = {}

    def of(self, link: Link, source: str) -> Target:
        """`source` is the path of the document that holds the link."""
        document = self.file(link, source) or next(iter(self._documents_named(link.target)), None)
        return Target(document, self._entity(link.target) if link.is_wikilink else None)

    def file(self, link: Link, source: str) -> Document | None:
        """As Obsidian finds it: beside the source, from the root, or by the end of a path."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target)).lstrip("/")
        is_from_root = link.is_wikilink and "/" in link.target and not link.target.startswith(".")
        for path in dict.fromkeys((link.target, beside) if is_from_root else (beside, link.target)):
            if found := document_at(self._view, path, self._scopes):
                return found
        ending, namesakes = "/" + path_key(link.target), self._documents_named(stem(link.target))
        return next((one for one in namesakes if path_key(one.path).endswith(ending)), None)

    def _descriptions(self, name: str) -> list[Description]:
        """Documents nearest to the root come first."""
        if (key := name_key(name)) not in self._named:
            found = self._view.having(KGS.nameKey, Literal(key), self._scopes)
            self._named[key] = sorted(found, key=_depth)
        return self._named[key]

    def _documents_named(self, name: str) -> list[Document]:
        documents = [one for one in map(as_document, self._descriptions(name)) if one and not one.is_deleted]
        return sorted(documents, key=lambda one: name_key(one.title) != name_key(name))

    def _entity(self, name: str) -> Entity | None:
        view, scopes = self._view, self._scopes
        iris = {survivor(view, one.iri, scopes) for one in self._descriptions(name) if not as_document(one)}
        entities = (read_entity(view, iri, scopes) for iri in sorted(iris, key=str))
        return next(iter(best_named(name, list(filter(None, entities)))), None)


def _depth(description: Description) -> tuple[int, str]:
    path = description.text(KGS.path) or ""
    return path.count("/"), path
