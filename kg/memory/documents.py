"""A document as a view sees it: an entity that has a path and revisions in one scope set."""

import re
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kg.model.terms import KGS, PROV, RDF, RDFS
from kg.storage.description import Described, Description
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_FRONT_MATTER = re.compile(
    r"\ufeff?(?:---[ \t]*(?:\r\n?|\n)(.*?)(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z))?", re.DOTALL
)


def split_front_matter(body: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, and the prose, with which the body ends."""
    match = _FRONT_MATTER.match(body)
    assert match is not None
    return match[1] or "", body[match.end() :]


@dataclass(frozen=True)
class Revision:
    triples: Description

    @property
    def number(self) -> int:
        return int(self.triples.value(KGS.revisionNumber))

    @property
    def body(self) -> str | None:
        """None for the revision that deleted the document."""
        return self.triples.text(KGS.text)


class Document(Described):
    @property
    def path(self) -> str:
        return self.triples.text(KGS.path) or ""

    @property
    def title(self) -> str:
        return self.triples.text(RDFS.label) or ""

    @property
    def tags(self) -> list[str]:
        return self.triples.texts(KGS.tag)

    @property
    def is_pinned(self) -> bool:
        return bool(self.triples.terms(KGS.pinned))

    @property
    def trust(self) -> str:
        return self.triples.text(KGS.trust) or ASSERTED

    @property
    def digest(self) -> str | None:
        return self.triples.text(KGS.contentHash)

    @property
    def is_deleted(self) -> bool:
        return self.digest is None

    def revision(self, view: View) -> Revision:
        return Revision(view.describe(self.triples.required_node(KGS.revision), self.scopes))

    def revisions(self, view: View) -> list[Revision]:
        """Oldest first."""
        derived = view.having(PROV.wasDerivedFrom, self.iri, self.scopes)
        found = (Revision(one) for one in derived if KGS.Revision in one.terms(RDF.type))
        return sorted(found, key=lambda revision: revision.number)

    def body(self, view: View) -> str:
        return self.revision(view).body or ""


def as_document(description: Description) -> Document | None:
    return Document(description) if description.terms(KGS.path) else None


def read_document_at(view: View, iri: NamedNode) -> Document | None:
    return next(filter(None, map(as_document, view.descriptions(iri))), None)
