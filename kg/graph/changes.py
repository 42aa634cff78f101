"""What a commit did to a record, told by comparing the record before and after it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pyoxigraph import NamedNode

from kg.memory.entities import is_entity
from kg.memory.facts import Fact, as_fact
from kg.memory.wording import name_of, sentence
from kg.model.refs import local_name
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import KGS, OWL, PROV, RDF, RDFS, SKOS
from kg.model.timeline import Interval
from kg.model.words import clipped
from kg.operations.arguments import Reply, ScopeLabel, Time, unless_empty
from kg.storage.commits import Commit
from kg.storage.description import Description
from kg.storage.periods import PROPOSED
from kg.storage.view import View

_TEXT_CHARACTERS = 300
_BOOKKEEPING = {
    KGS.linkKey,
    KGS.givenTag,
    KGS.importedHash,
    KGS.dropped,
    KGS.awaitsExtraction,
    KGS.lastRun,
    KGS.turnCount,
    KGS.stepCount,
    KGS.key,
    KGS.nameKey,
    KGS.period,
    KGS.restatedFor,
    KGS.standsAlone,
    KGS.reason,
}
_FIELDS = {
    RDF.type: "kind",
    RDFS.comment: "description",
    SKOS.altLabel: "aliases",
    SKOS.exactMatch: "identifiers",
    KGS.identifier: "identifiers",
    KGS.expiresAt: "expires_at",
    KGS.contentHash: "body",
    KGS.tag: "tags",
    PROV.wasDerivedFrom: "sources",
}
_TYPES = {"entries": "entry", "entities": "entity", "queries": "query", "summaries": "summary"}

Revision = Literal["ended", "restored", "revised"]


class ChangeRow(Reply):
    action: str
    type: str
    ref: str
    text: str
    scope: ScopeLabel | None = unless_empty()
    valid_from: Time | None = unless_empty()
    valid_until: Time | None = unless_empty()
    fields: list[str] | None = unless_empty()
    other: str | None = unless_empty()
    """The entity that it was merged into, or parted from."""
    reason: str | None = unless_empty()
    added: int | None = unless_empty()
    removed: int | None = unless_empty()


def believed_at(view: View, commit: Commit) -> View:
    """The same view and time in the world, knowing only what was known at `commit`."""
    return view.with_clocks(replace(view.clocks, asked_at=view.clocks.at, as_of=commit))


def intervals(view: View, fact: Fact) -> list[Interval]:
    return [period.interval for period in fact.periods(view) if not period.interval.is_empty]


def revision(before: list[Interval], after: list[Interval]) -> Revision | None:
    """How the time in which a fact holds has changed: cut short, lengthened, or otherwise."""
    if before == after:
        return None
    if not any(one.without(after) for one in before):
        return "restored"
    is_cut_short = not after or after == [
        piece for one in before for piece in one.without([Interval(after[-1].end)])
    ]
    return "ended" if is_cut_short else "revised"


@dataclass(frozen=True)
class _Edit:
    before: Description
    after: Description

    def changed(self, predicate: NamedNode) -> bool:
        return set(self.before.terms(predicate)) != set(self.after.terms(predicate))

    def action(self) -> str | None:
        """Of those that any record can undergo."""
        if not self.before:
            return "created"
        marks = {PROV.wasInvalidatedBy: "withdrawn", KGS.promotedIn: "promoted", KGS.endedAt: "ended"}
        return next((action for mark, action in marks.items() if self.changed(mark)), None)

    def fields(self, view: View) -> list[str]:
        """Each key of metadata or attributes is also a property, which would name the change twice."""
        predicates = {*self.before.properties, *self.after.properties} - _BOOKKEEPING
        own = (one for one in predicates if not one.value.startswith(view.iris.field("").value))
        return sorted({_FIELDS.get(one) or local_name(one) for one in own if self.changed(one)})

    def reason(self) -> str | None:
        new = [text for text in self.after.texts(KGS.reason) if text not in self.before.texts(KGS.reason)]
        return clipped(new[0], _TEXT_CHARACTERS) if new else None


class Changes:
    """Those of one commit. Names are the ones in use then."""

    def __init__(self, view: View, commit: Commit) -> None:
        self._before = believed_at(view, replace(commit, number=commit.number - 1))
        self._view = believed_at(view, commit)

    def of(self, iri: NamedNode, scopes: ScopeSet) -> ChangeRow | None:
        """None if only its bookkeeping changed."""
        view = self._view
        if scopes == STORE_WIDE and not view.iris.collection(iri):
            return ChangeRow(action="defined", type="term", ref=iri.value, text=local_name(iri))
        edit = _Edit(self._before.describe(iri, scopes), view.describe(iri, scopes))
        if not edit.after:  # A copy that a merge had brought into this scope set has left it again.
            return None
        if forgotten := edit.after.node(KGS.forgot):
            ref = view.iris.ref(forgotten)
            row = ChangeRow(action="forgotten", type=type_of(view, forgotten), ref=ref, text=ref)
        elif scope := edit.after.text(KGS.forgot):
            row = ChangeRow(action="forgotten", type="scope", ref=view.iris.ref(iri), text=scope)
        elif fact := as_fact(edit.after):
            row = self._of_fact(edit, fact)
        elif is_entity(edit.after):
            row = self._of_entity(edit)
        else:
            row = self._row(edit, edit.after.text(KGS.text) or name_of(view, iri, scopes))
            row.valid_until = _end_given(edit)
            if row.action == "ended" and not row.valid_until:
                row.action = "reopened"
        if row.action == "updated" and not (fields := edit.fields(view)):
            return None
        row.fields = fields if row.action == "updated" else None
        row.text = clipped(row.text, _TEXT_CHARACTERS)
        row.reason, row.scope = edit.reason(), view.caller.label(scopes)
        return row

    def _row(self, edit: _Edit, text: str) -> ChangeRow:
        view, iri = self._view, edit.after.iri
        action = edit.action() or "updated"
        return ChangeRow(action=action, type=type_of(view, iri), ref=view.iris.ref(iri), text=text)

    def _of_fact(self, edit: _Edit, fact: Fact) -> ChangeRow:
        periods, held = fact.periods(self._view), intervals(self._view, fact)
        row = self._row(edit, sentence(self._view, fact, periods[-1] if periods else None))
        if row.action == "updated":
            row.action = revision(intervals(self._before, Fact(edit.before)), held) or "updated"
        elif row.action == "created" and fact.trust == PROPOSED:
            row.action = "proposed"
        if held:
            row.valid_from, row.valid_until = held[0].start, held[-1].until
        return row

    def _of_entity(self, edit: _Edit) -> ChangeRow:
        name = edit.after.text(RDFS.label) or ""
        row = self._row(edit, name)
        keep = edit.after.node(OWL.sameAs) or edit.before.node(OWL.sameAs)
        if keep and edit.changed(OWL.sameAs):
            row.action, word = ("merged", "into") if edit.after.terms(OWL.sameAs) else ("unmerged", "from")
            row.text = f"{name} {word} {name_of(self._view, keep, edit.after.scopes)}"
            row.other = self._view.iris.ref(keep)
        elif edit.before and edit.changed(RDFS.label):
            row.action, row.text = "renamed", f"{edit.before.text(RDFS.label)} to {name}"
        return row


def type_of(view: View, iri: NamedNode) -> str:
    collection = view.iris.collection(iri) or "entities"
    return _TYPES.get(collection) or collection.removesuffix("s")


def _end_given(edit: _Edit) -> datetime | None:
    return edit.after.time(KGS.endedAt) if edit.changed(KGS.endedAt) else None
