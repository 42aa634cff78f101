"""A record as it travels: what was stated of it, without commits, periods or anything else of one store."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pyoxigraph import Literal, NamedNode

from kg.memory.documents import Document
from kg.memory.lineage import commit_number, recorded_at
from kg.memory.sessions import STANDING
from kg.model.terms import KGS, PROV, RDF, Term
from kg.model.values import to_literal
from kg.rendering.fields import ESSENTIAL, LINKS, edited_part, fields_of, sort_of
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import PROPOSED
from kg.storage.view import View

_OWN = re.compile(r"term#|field#|agents/|[a-z_]+/\w+$")
_IMPORT = "import_rendered"
_MOMENT = timedelta(microseconds=1)
_EDITS_SEARCHED = 1_000


def changed(record: Description, properties: Mapping[NamedNode, Sequence[Term]]) -> Description:
    merged = {**record.properties, **properties}
    return replace(record, properties={field: tuple(terms) for field, terms in merged.items() if terms})


def portable(view: View, record: Description) -> Description:
    sort = sort_of(view.iris, record)
    found = {field: record.terms(field) for field in fields_of(sort)}
    if sort == "entities":
        found[RDF.type] = record.terms(RDF.type) or record.terms(KGS.kindBeforeMerge)
        found[KGS.key] = [key for key in record.terms(KGS.key) if key == STANDING]
    if sort == "documents" and not Document(record).is_deleted:
        found[KGS.text] = [Literal(Document(record).body(view))]
    if record.terms(KGS.corrects):
        found[KGS.key] = []
    commit = view.describe(record.required_node(PROV.wasGeneratedBy), record.scopes)
    found |= {
        KGS.trust: [Literal(PROPOSED)] * (record.text(KGS.trust) == PROPOSED),
        KGS.withdrawn: [Literal(True)] * bool(record.terms(PROV.wasInvalidatedBy)),
        PROV.generatedAtTime: [to_literal(record.time(PROV.generatedAtTime) or recorded_at(view, record))],
        PROV.wasAttributedTo: record.terms(PROV.wasAttributedTo) or commit.terms(PROV.wasAssociatedWith),
    }
    return changed(replace(record, properties={}), found)


def edited_at(view: View, record: Description) -> datetime | None:
    """When its editable properties last changed, here or in the store that they came from."""
    sort, imported = sort_of(view.iris, record), record.time(KGS.editedAt)
    made, present = commit_number(record.required_node(PROV.wasGeneratedBy)), portable(view, record)
    for commit in view.log.commits(made, view.last_commit, [record.iri], _EDITS_SEARCHED):
        past = view.with_clocks(replace(view.clocks, as_of=view.log.point(commit.number - 1)))
        former = past.describe(record.iri, record.scopes)
        if not former or former.time(KGS.editedAt) != imported:
            break
        if commit.operation != _IMPORT and edited_part(sort, portable(past, former)) != edited_part(
            sort, present
        ):
            # An edit outranks what it edited, even if that came from a clock that runs ahead.
            return max(commit.time, (imported or present.required_time(PROV.generatedAtTime)) + _MOMENT)
    return imported


def date_conclusion(change: Change, iri: NamedNode) -> None:
    """An edit that an import makes by itself comes just after the last one, so every store dates it alike."""
    before = change.before.describe(iri, change.scopes)
    here = portable(change.view, change.view.describe(iri, change.scopes))
    times = [here.time(KGS.editedAt), here.time(PROV.generatedAtTime)]
    times += [edited_at(change.before, before)] if before else []
    change.set(iri, {KGS.editedAt: max(filter(None, times)) + _MOMENT}, change.scopes)


def rendered_name(view: View, record: Description) -> NamedNode:
    """Every store that holds a record under several refs renders it under the same one."""
    return view.iris.from_ref(min(record.texts(KGS.renderedAs), default="")) or record.iri


def rebased(iri: NamedNode, old: str, new: str) -> NamedNode:
    """Only what kg names moves with the base, and not a user's own IRI that happens to be under it."""
    is_own = iri.value.startswith(old) and _OWN.match(iri.value, len(old))
    return NamedNode(new + iri.value.removeprefix(old)) if is_own else iri


def links_of(record: Description, fields: Iterable[NamedNode] = LINKS) -> list[NamedNode]:
    return [iri for field in fields for iri in record.nodes(field)]


def relinked(record: Description, names: Mapping[NamedNode, NamedNode | None]) -> Description:
    """With other IRIs for itself and its links. A link that maps to None goes."""
    links = {
        field: [
            end
            for term in record.terms(field)
            if (end := names.get(term, term) if isinstance(term, NamedNode) else term) is not None
        ]
        for field in LINKS
    }
    return replace(changed(record, links), iri=names.get(record.iri) or record.iri)


def with_dependants(records: Sequence[Description], absent: set[NamedNode]) -> set[NamedNode]:
    """`absent`, and the records that make no sense without them."""
    absent = set(absent)
    while more := {
        one.iri for one in records if one.iri not in absent and absent.intersection(links_of(one, ESSENTIAL))
    }:
        absent |= more
    return absent
