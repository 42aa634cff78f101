"""Which properties of a record are rendered, what each may hold, and how two copies of it combine."""

from pyoxigraph import NamedNode

from kg.model.refs import Iris
from kg.model.terms import KGS, OWL, PROV, RDF, RDFS, SKOS
from kg.storage.description import Description

Fields = tuple[NamedNode, ...]

FIXED: dict[str, Fields] = {
    "sources": (RDF.type, KGS.key, KGS.connector, KGS.stream, KGS.externalId),
    "entities": (),
    "documents": (),
    "notes": (RDF.type, KGS.text, KGS.author, KGS.conversation, KGS.observedAt),
    "facts": (RDF.subject, RDF.predicate, RDF.object, KGS.statedFrom, KGS.statedUntil, KGS.replaces),
    "pins": (RDF.type, KGS.key, KGS.text, KGS.corrects),
    "insights": (RDF.type, KGS.key, KGS.text, KGS.foundBy),
    "dismissals": (RDF.type, KGS.dismisses, KGS.queue),
}
"""Given when the record is made."""

_RETRACTION = (KGS.reason, KGS.replacedBy)
EDITED: dict[str, Fields] = {
    "sources": (RDFS.label, KGS.url, KGS.contentHash, KGS.fetchedAt, KGS.freshUntil),
    "entities": (RDF.type, RDFS.label, RDFS.comment, KGS.confidence, OWL.sameAs, KGS.key),
    "documents": (KGS.path, KGS.givenTag, KGS.pinned, KGS.text),
    "notes": (KGS.title, KGS.summary, KGS.metadata, KGS.anchors, KGS.expiresAt, KGS.confidence, *_RETRACTION),
    "facts": (
        *(RDFS.comment, KGS.evidence, KGS.attributes, KGS.confidence, KGS.expiresAt),
        *(KGS.spelledAs, KGS.restatedFor, *_RETRACTION),
    ),
    "pins": (),
    "insights": (KGS.confidence,),
    "dismissals": (KGS.reason,),
}
"""Of two copies, the one that was edited last gives all of these."""

NAMES = (SKOS.altLabel, KGS.identifier)
GROWING = (
    *(PROV.wasDerivedFrom, KGS.standsAlone, KGS.mentions, KGS.cites),
    *(KGS.endedAt, KGS.dropped, KGS.gap, KGS.matchedWith),
)
"""Two copies give their union, as they do of `NAMES`."""
BOOKKEEPING = (
    *(KGS.trust, KGS.withdrawn, PROV.generatedAtTime, PROV.wasAttributedTo),
    *(KGS.editedAt, KGS.renderedAs),
)

REQUIRED: dict[str, Fields] = {
    "sources": (KGS.key,),
    "entities": (RDF.type, RDFS.label),
    "documents": (KGS.path,),
    "notes": (KGS.text,),
    "facts": (RDF.subject, RDF.predicate, RDF.object, KGS.statedFrom),
    "pins": (KGS.text,),
    "insights": (KGS.text,),
    "dismissals": (KGS.dismisses,),
}
TYPES = {
    "sources": KGS.Source,
    "notes": KGS.Note,
    "facts": KGS.Fact,
    "pins": KGS.Pin,
    "insights": KGS.Insight,
    "dismissals": KGS.Dismissal,
}

ESSENTIAL = (RDF.subject, RDF.object, KGS.corrects, KGS.cites, KGS.dismisses)
"""A record stays behind if one of these points at a record that does."""
LINKS = (*ESSENTIAL, PROV.wasDerivedFrom, KGS.mentions, KGS.replacedBy, OWL.sameAs, KGS.matchedWith)
NODES = {*LINKS, RDF.type, RDF.predicate, PROV.wasAttributedTo}
TIMES = {
    *(KGS.statedFrom, KGS.statedUntil, KGS.observedAt, KGS.expiresAt, KGS.endedAt),
    *(KGS.fetchedAt, KGS.freshUntil, KGS.editedAt, PROV.generatedAtTime),
}
OBJECTS = (KGS.metadata, KGS.attributes, KGS.anchors)
INTERVALS = (KGS.restatedFor, KGS.gap)
FLAGS = (KGS.replaces, KGS.standsAlone, KGS.dropped, KGS.pinned, KGS.withdrawn)
SEVERAL = {*NAMES, *GROWING, KGS.key, KGS.givenTag, KGS.restatedFor, KGS.dismisses, KGS.renderedAs}


def sort_of(iris: Iris, record: Description) -> str:
    """Its collection, but a document is told apart, and an imported resource counts as an entity."""
    collection = iris.collection(record.iri) or "entities"
    return "documents" if collection == "entities" and record.terms(KGS.path) else collection


def fields_of(sort: str) -> Fields:
    """In the order in which they are written."""
    names = NAMES if sort in ("entities", "documents") else ()
    return (*FIXED[sort], *EDITED[sort], *names, *GROWING, *BOOKKEEPING)


def edited_part(sort: str, record: Description) -> list[list[str]]:
    return [sorted(map(str, record.terms(field))) for field in EDITED[sort]]
