"""Writing rendered records. Each rule gives the same result whichever store applies it, and however often."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pyoxigraph import Literal, NamedNode

from kg.memory import keys
from kg.memory.facts import Fact
from kg.memory.fields import field_properties
from kg.memory.naming import confirm
from kg.memory.predicates import Predicates
from kg.memory.stating import confidence_under, lookup_keys
from kg.memory.writer import blaming
from kg.model.errors import conflict
from kg.model.terms import KGS, PROV, RDF
from kg.ontology.shapes import value_of
from kg.rendering.documents import Documents
from kg.rendering.entities import Entities
from kg.rendering.fields import EDITED, FIXED, GROWING, edited_part, sort_of
from kg.rendering.placing import Places, key_of_note
from kg.rendering.portable import edited_at, portable, relinked
from kg.rendering.settling import settle_arrivals
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import ASSERTED, PROPOSED

_WITH_TRUST = ("notes", "facts", "insights", "documents")


class Replay:
    def __init__(self, change: Change, places: Places) -> None:
        self._change, self._view, self._scopes, self._places = change, change.view, change.scopes, places
        self._predicates = Predicates(change)
        self._entities, self._documents = Entities(change), Documents(change)
        self.created = Counter[str]()
        self.updated = 0
        self.merged = 0

    def run(self, records: Sequence[Description]) -> None:
        written = []
        for record in (one for one in records if self._places.local[one.iri]):
            with blaming(self._view.iris.ref(record.iri)):
                local = relinked(record, self._places.local)
                self._write(local, record.iri)
                written.append((sort_of(self._view.iris, record), local.iri))
        self.merged = self._entities.settle_merges()
        settle_arrivals(self._change, [iri for _, iri in written])
        self._documents.finish()
        for sort, iri in written:
            if not (before := self._change.before.describe(iri, self._scopes)):
                self.created[sort] += 1
            elif before != self._view.describe(iri, self._scopes):
                self.updated += 1

    def _write(self, record: Description, rendered_as: NamedNode) -> None:
        sort, here = sort_of(self._view.iris, record), self._change.before.describe(record.iri, self._scopes)
        if not here:
            self._create(sort, record)
            self._edit(sort, record)
        elif sort == sort_of(self._view.iris, here):
            if self._wins(sort, record, here):
                self._edit(sort, record)
        elif sort == "documents":
            raise conflict("It is a document there, and another entity here. Forget one of the two.")
        self._grow(sort, record)
        self._note_names(record, rendered_as, is_new=not here)

    def _create(self, sort: str, record: Description) -> None:
        fixed = (RDF.type, *FIXED[sort]) if FIXED[sort] else ()
        own = (PROV.generatedAtTime, PROV.wasAttributedTo, KGS.editedAt)
        properties: dict[NamedNode, object] = {field: record.terms(field) for field in (*fixed, *own)}
        trust = record.text(KGS.trust) or ASSERTED
        if sort in _WITH_TRUST or trust == PROPOSED:
            properties[KGS.trust] = trust
        if sort == "facts":
            properties |= self._statement(Fact(record))
        elif sort == "notes":
            properties[KGS.key] = key_of_note(self._view, record, self._scopes)
        elif corrected := record.node(KGS.corrects):
            properties[KGS.key] = keys.correcting(corrected)
        self._change.add(record.iri, {**properties, PROV.wasGeneratedBy: self._change.iri}, self._scopes)

    def _statement(self, fact: Fact) -> dict[NamedNode, object]:
        predicate = self._predicates.use(fact.predicate.value, self._scopes, warn=False, trust=fact.trust)
        end = (
            value_of(self._view, predicate, fact.object) if isinstance(fact.object, Literal) else fact.object
        )
        lookups = lookup_keys(self._view, fact.subject, predicate, end, replaces=fact.replaces)
        return {RDF.predicate: predicate, RDF.object: end, KGS.key: lookups}

    def _wins(self, sort: str, record: Description, here: Description) -> bool:
        """Whether its edits are later than those here. The dates of the two are combined either way."""
        ours = portable(self._change.before, here)
        parts = [edited_part(sort, one) for one in (ours, record)]
        made = [one.required_time(PROV.generatedAtTime) for one in (ours, record)]
        if made[1] < made[0]:
            credit = {field: record.terms(field) for field in (PROV.generatedAtTime, PROV.wasAttributedTo)}
            self._change.set(here.iri, credit, self._scopes)
        if parts[0] == parts[1] and not record.terms(KGS.editedAt):
            return False
        edited = [edited_at(self._change.before, here), record.time(KGS.editedAt)]
        times: list[datetime] = [one or other for one, other in zip(edited, made, strict=True)]
        wins = parts[0] != parts[1] and (times[1], parts[1]) > (times[0], parts[0])
        if wins or max(times) != (edited[0] or min(made)):
            self._change.set(here.iri, {KGS.editedAt: max(times)}, self._scopes)
        return wins

    def _edit(self, sort: str, record: Description) -> None:
        here = self._view.describe(record.iri, self._scopes)
        properties: dict[NamedNode, object] = {field: record.terms(field) for field in EDITED[sort]}
        if record.terms(KGS.confidence) and record.text(KGS.trust) == here.text(KGS.trust) == PROPOSED:
            properties[KGS.confidence] = confidence_under(PROPOSED, record.value(KGS.confidence))
        if sort == "documents":
            self._documents.place(record)
        elif sort == "entities":
            self._entities.describe(record, properties[KGS.confidence])
        else:
            for whole in properties.keys() & {KGS.metadata, KGS.attributes}:
                given, former = record.value(whole) or {}, here.value(whole) or {}
                properties |= field_properties(self._view, whole, given, former)
            self._change.set(record.iri, properties, self._scopes)

    def _grow(self, sort: str, record: Description) -> None:
        change, iri = self._change, record.iri
        change.add(iri, {field: record.terms(field) for field in GROWING}, self._scopes)
        if record.text(KGS.trust) != PROPOSED and confirm(change, iri, self._scopes) and sort == "facts":
            self._predicates.use(Fact(record).predicate.value, self._scopes, warn=False)
        if record.terms(KGS.withdrawn) and not self._view.describe(iri, self._scopes).terms(
            PROV.wasInvalidatedBy
        ):
            change.add(iri, {PROV.wasInvalidatedBy: change.iri}, self._scopes)
        if sort in ("entities", "documents"):
            self._entities.add_names(record)

    def _note_names(self, record: Description, rendered_as: NamedNode, *, is_new: bool) -> None:
        """A stand-in for a ref that was taken is this store's own affair, and is not among them."""
        view, own = self._view, self._view.iris.ref(record.iri)
        had = view.describe(record.iri, self._scopes).texts(KGS.renderedAs) or ([] if is_new else [own])
        names = {view.iris.ref(rendered_as), *record.texts(KGS.renderedAs), *had}
        if names != {own}:
            self._change.add(record.iri, {KGS.renderedAs: sorted(names)}, self._scopes)
