"""Where a record came from: the commit that made it, and the notes and sources that it derives from."""

from datetime import datetime

from pyoxigraph import NamedNode

from kg.memory import keys
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, PROV, RDF, RDFS
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View


def commit_number(commit: NamedNode) -> int:
    return int(commit.value.rpartition("/")[2])


def recorded_at(view: View, record: Description) -> datetime:
    commit = view.describe(record.required_node(PROV.wasGeneratedBy), record.scopes)
    # A commit is described last, so the records that a change has only drafted have none yet.
    return commit.time(PROV.endedAtTime) or view.clocks.now


def origins(view: View, record: Description) -> list[Description]:
    """The notes and sources that it derives from directly, oldest first."""
    found = (view.describe(origin, record.scopes) for origin in record.nodes(PROV.wasDerivedFrom))
    return list(filter(None, found))


def is_source(description: Description) -> bool:
    return KGS.Source in description.terms(RDF.type)


def source_label(view: View, record: Description) -> str | None:
    """The first `source` that was given with it, or with a note that it rests on."""
    for iri in record.nodes(PROV.wasDerivedFrom):
        origin = view.describe(iri, record.scopes)
        if label := origin.text(RDFS.label) if is_source(origin) else source_label(view, origin):
            return label
    return None


def fresh_until(view: View, record: Description) -> datetime | None:
    """When its shelf life ends, if it was captured."""
    return max(filter(None, (one.time(KGS.freshUntil) for one in origins(view, record))), default=None)


def stands_alone(record: Description) -> bool:
    """True if it was ever stated without a note or a source, and so outlives them."""
    return bool(record.terms(KGS.standsAlone)) or not record.terms(PROV.wasDerivedFrom)


def source_named(change: Change, label: str, scopes: ScopeSet) -> NamedNode:
    key = keys.key("source", label)
    if known := next(change.view.having(KGS.key, key, scopes), None):
        return known.iri
    return change.create("sources", {RDF.type: KGS.Source, RDFS.label: label, KGS.key: key}, scopes)


def attach(change: Change, record: Description, origin: NamedNode | None) -> bool:
    """Note that an existing record was stated again, from `origin` or from nowhere. True if that is new."""
    if origin is None and not record.terms(PROV.wasDerivedFrom):
        return False
    alone = origin is None or stands_alone(record)
    properties = {PROV.wasDerivedFrom: origin, KGS.standsAlone: alone or None}
    return change.add(record.iri, properties, record.scopes)
