"""The documents of an import: their bodies, and a path of its own for each."""

from itertools import count

from pyoxigraph import NamedNode

from kg.documents.finding import IS_DOCUMENT, documents_at, key_of_path
from kg.documents.paths import checked_path, without_suffix
from kg.documents.scribe import Scribe
from kg.memory.documents import Document
from kg.model.errors import quoted
from kg.model.terms import KGS, RDF
from kg.rendering.portable import date_conclusion, rendered_name
from kg.storage.change import Change
from kg.storage.description import Description


class Documents:
    def __init__(self, change: Change) -> None:
        self._change, self._view, self._scopes = change, change.view, change.scopes
        self._scribe = Scribe(change)
        self._waiting: list[Description] = []

    def place(self, record: Description) -> None:
        """Its body waits for the facts, so that its links find those that they have made before."""
        if not self._scribe.current(record.iri).triples.terms(KGS.path):
            marks = {RDF.type: self._view.iris.term("Document"), KGS.key: IS_DOCUMENT}
            self._change.add(record.iri, marks, self._scopes)
            self._set_path(record.iri, _path(record))
        self._waiting.append(record)

    def finish(self) -> None:
        """Paths are settled last, since one document may move to where another is about to leave."""
        for record in self._waiting:
            self._write(record)
        for record in self._waiting:
            self._settle(_path(record))
        # A link must not pull a name from the importer's other scopes into this one.
        self._scribe.finish(looks_around=False)

    def _write(self, record: Description) -> None:
        scribe, iri, body = self._scribe, record.iri, record.text(KGS.text)
        self._change.set(iri, {one: record.terms(one) for one in (KGS.givenTag, KGS.pinned)}, self._scopes)
        if body is not None or not scribe.current(iri).triples.terms(KGS.revision):
            scribe.restate(scribe.current(iri), _path(record), body or "")
        if body is None:
            self._set_path(iri, _path(record))
            if not scribe.current(iri).is_deleted:
                scribe.delete(scribe.current(iri))

    def _set_path(self, iri: NamedNode, path: str) -> None:
        self._change.set(iri, {KGS.path: path}, self._scopes)
        self._change.add(iri, {KGS.key: key_of_path(path)}, self._scopes)

    def _settle(self, path: str) -> None:
        """If each store put another document there, the older one stays."""
        rivals = sorted(self._live_at(path), key=lambda one: rendered_name(self._view, one.triples).value)
        for document in rivals[1:]:
            bare = without_suffix(document.path)
            numbered = (f"{bare} {number}{document.path.removeprefix(bare)}" for number in count(2))
            free = next(one for one in numbered if not self._live_at(one))
            date_conclusion(self._change, document.iri)
            self._scribe.move(document, free)
            self._change.warn(f"Two documents were at {quoted(path)}. The newer is now at {quoted(free)}.")

    def _live_at(self, path: str) -> list[Document]:
        return [one for one in documents_at(self._view, path, self._scopes) if not one.is_deleted]


def _path(record: Description) -> str:
    return checked_path(record.text(KGS.path) or "")
