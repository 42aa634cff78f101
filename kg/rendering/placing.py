"""Which record of this store each rendered one is, or is to become."""

from collections.abc import Iterator, Sequence

from pyoxigraph import Literal, NamedNode

from kg.documents.finding import documents_at
from kg.memory.lineage import recorded_at
from kg.memory.notes import Note
from kg.memory.noting import note_key
from kg.model.refs import derived_id
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, PROV
from kg.rendering.fields import sort_of
from kg.rendering.pages import stands
from kg.rendering.portable import links_of, relinked, with_dependants
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import PROPOSED
from kg.storage.view import View

_ORDERED_PART = 16
"""The characters of an id that say when it was made, by which facts of the same start rank."""


def key_of_note(view: View, record: Description, scopes: ScopeSet) -> Literal:
    note, origins = Note(record), record.nodes(PROV.wasDerivedFrom)
    item = next((iri for iri in origins if view.describe(iri, scopes).terms(KGS.connector)), None)
    return note_key(note.text, note.author, note.conversation, note.observed_at, item)


class Places:
    """A record keeps its ref, unless an equal one is here, or another scope may have that ref."""

    def __init__(self, change: Change, records: Sequence[Description], *, include_forgotten: bool) -> None:
        self._view, self._scopes = change.before, change.scopes
        self._everything: View | None = None
        if change.caller.holds_every_role:
            change.see_everything()
            self._everything = change.before
            change.see(None)
        known = {one.iri: iri for one in records if (iri := self._known(one))}
        self._taken = set(known.values())
        self.local: dict[NamedNode, NamedNode | None] = dict(known)
        new = [one for one in records if one.iri not in known]
        for record in new:
            self.local[record.iri] = self._equal(relinked(record, self.local)) or self._free(record)
        self.before_erasure = set() if include_forgotten else self._made_before_erasure(new)
        """The records that are older than a `forget_scope` here."""
        self.forgotten = set() if include_forgotten else self._buried(new)
        missing = {iri for one in records for iri in links_of(one) if self._is_missing(iri)}
        self.dangling = with_dependants(new, missing) - missing - self.forgotten
        self.local |= dict.fromkeys([*self.forgotten, *self.dangling, *missing])

    def _names(self, record: Description) -> list[NamedNode]:
        return [record.iri, *filter(None, map(self._view.iris.from_ref, record.texts(KGS.renderedAs)))]

    def _known(self, record: Description) -> NamedNode | None:
        view = self._view
        for name in self._names(record):
            renamed = view.having(KGS.renderedAs, Literal(view.iris.ref(name)), self._scopes)
            if found := view.describe(name, self._scopes) or next(renamed, None):
                return found.iri
        return None

    def _equal(self, record: Description) -> NamedNode | None:
        found = min(
            (one.iri for one in self._equals(record) if one.iri not in self._taken), key=str, default=None
        )
        self._taken.update([found] if found else [])
        return found

    def _equals(self, record: Description) -> Iterator[Description]:
        view, sort = self._view, sort_of(self._view.iris, record)
        if sort == "documents":
            yield from (
                one.triples for one in documents_at(view, record.text(KGS.path) or "", self._scopes)[:1]
            )
        elif sort != "entities" and stands(record):
            for key in (
                [key_of_note(view, record, self._scopes)] if sort == "notes" else record.terms(KGS.key)
            ):
                yield from (
                    one for one in view.having(KGS.key, key, self._scopes) if self._is_like(one, record)
                )

    def _is_like(self, here: Description, record: Description) -> bool:
        traits = [
            (self._view.iris.collection(one.iri), one.text(KGS.text), one.text(KGS.trust) == PROPOSED)
            for one in (here, record)
        ]
        return stands(here) and traits[0] == traits[1]

    def _free(self, record: Description) -> NamedNode:
        """Only an entity may be described in several scope sets.

        Whoever cannot read them all always gets a stand-in, or the ref would tell what a hidden one holds.
        """
        is_entity = sort_of(self._view.iris, record) == "entities"
        is_free = self._everything is not None and not self._everything.descriptions(record.iri)
        return record.iri if is_entity or is_free else self._stand_in(record.iri)

    def _stand_in(self, iri: NamedNode) -> NamedNode:
        id, digest = iri.value.rpartition("/")[2], derived_id(iri.value, *sorted(self._scopes))
        collection = self._view.iris.collection(iri) or "entities"
        return self._view.iris.record(collection, id[:_ORDERED_PART] + digest[_ORDERED_PART:])

    def _made_before_erasure(self, new: Sequence[Description]) -> set[NamedNode]:
        """The tombstone of a scope names no record, so their dates must tell."""
        view = self._view
        times = [
            recorded_at(view, view.describe(tombstone, scopes))
            for tombstone, forgot, scopes in view.every(KGS.forgot)
            if isinstance(forgot, Literal) and scopes <= self._scopes
        ]
        return {one.iri for one in new if times and one.required_time(PROV.generatedAtTime) <= max(times)}

    def _buried(self, new: Sequence[Description]) -> set[NamedNode]:
        """What was forgotten here, and what the forgetting took or would have taken along."""
        view = self._view
        forgotten = {
            term
            for field in (KGS.forgot, KGS.forgotAlso)
            for _, term, scopes in view.every(field)
            if scopes == self._scopes
        }
        names = {name for one in new for name in (*self._names(one), *links_of(one))}
        gone = self.before_erasure | {name for name in names if name in forgotten}
        gone |= {name for name in names if view.iris.collection(name) and self._stand_in(name) in forgotten}
        while True:
            gone = with_dependants(new, gone)
            if not (more := {one.iri for one in new if self._goes_with(one, gone)} - gone):
                return gone
            gone |= more

    def _goes_with(self, record: Description, gone: set[NamedNode]) -> bool:
        origins = record.nodes(PROV.wasDerivedFrom)
        is_unfounded = bool(origins) and gone.issuperset(origins) and not record.terms(KGS.standsAlone)
        return is_unfounded or not gone.isdisjoint([*self._names(record), *record.nodes(OWL.sameAs)])

    def _is_missing(self, iri: NamedNode) -> bool:
        view = self._view
        return (
            iri not in self.local and bool(view.iris.collection(iri)) and not view.describe(iri, self._scopes)
        )
