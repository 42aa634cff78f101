"""The entities of an import: their names and their merges."""

from pyoxigraph import NamedNode

from kg.corrections.merge import join, part
from kg.memory.entities import Entity, Identifier, is_of_kind, read_entity, self_iri
from kg.memory.merges import survivor
from kg.memory.naming import add_aliases, describe_in, identifier_properties, rename
from kg.memory.resolving import entities_identified, label
from kg.memory.sessions import STANDING
from kg.model.names import name_key
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS
from kg.ontology.vocabulary import vocabulary_of
from kg.rendering.portable import date_conclusion
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import ASSERTED

_PERSONAL_IDENTIFIERS = ("email", "username")


class Entities:
    def __init__(self, change: Change) -> None:
        self._change, self._view, self._scopes = change, change.view, change.scopes
        self._merges: dict[NamedNode, NamedNode | None] = {}
        self._identified: list[tuple[NamedNode, Identifier]] = []

    def _here(self, iri: NamedNode) -> Description:
        return self._view.describe(iri, self._scopes)

    def describe(self, record: Description, confidence: object) -> None:
        change, iri, here = self._change, record.iri, self._here(record.iri)
        name, kind = (
            record.text(RDFS.label) or "",
            vocabulary_of(self._view).kind(record.required_node(RDF.type).value),
        )
        if not here.terms(RDFS.label):
            key = iri.value if iri == self_iri(self._view) else name_key(name)
            change.add(iri, {RDFS.label: name, KGS.nameKey: key}, self._scopes)
        elif here.text(RDFS.label) != name:
            rename(change, iri, name, self._scopes)
        lookups = [key for key in here.terms(KGS.key) if key != STANDING]
        properties = {
            KGS.kindBeforeMerge if here.terms(OWL.sameAs) else RDF.type: kind.iri,
            RDFS.comment: record.terms(RDFS.comment),
            KGS.confidence: confidence,
            KGS.key: [*lookups, *(key for key in record.terms(KGS.key) if key == STANDING)],
        }
        change.set(iri, properties, self._scopes)
        if record.node(OWL.sameAs) != here.node(OWL.sameAs):
            self._merges[iri] = record.node(OWL.sameAs)

    def add_names(self, record: Description) -> None:
        change, iri = self._change, record.iri
        if not record.terms(KGS.path):  # A document's aliases follow from its body.
            add_aliases(change, iri, record.texts(SKOS.altLabel), self._scopes)
        is_promoted = self._here(iri).node(KGS.promotedIn) == change.iri
        for identifier in map(Identifier.parse, record.texts(KGS.identifier)):
            held = map(Identifier.parse, self._here(iri).texts(KGS.identifier))
            if is_new := not any(map(identifier.matches, held)):
                change.add(iri, identifier_properties(identifier), self._scopes)
            if (is_new or is_promoted) and identifier.type in _PERSONAL_IDENTIFIERS:
                self._identified.append((iri, identifier))

    def settle_merges(self) -> int:
        """Repeat the folder's merges, then make those that its identifiers call for. Returns how many."""
        change, view = self._change, self._view
        for iri in (one for one in self._merges if self._here(one).terms(OWL.sameAs)):
            part(change, self._here(iri))
        for iri, keep in self._merges.items():
            if keep and keep != iri:
                self._repeat_merge(iri, keep)
        merged = 0
        for iri, identifier in self._identified:
            for other in entities_identified(view, identifier):
                merged += self._merge_if_one(iri, other.iri)
        return merged

    def _repeat_merge(self, drop: NamedNode, keep: NamedNode) -> None:
        """If the merges of the two stores together form a ring, its oldest entity stays."""
        pair = [read_entity(self._view, one, self._scopes) for one in (keep, drop)]
        if survivor(self._view, keep, self._scopes) == drop:
            ring = [keep]
            while following := self._here(ring[-1]).node(OWL.sameAs):
                ring.append(following)
            oldest = min(ring, key=str)
            date_conclusion(self._change, oldest)
            if oldest == drop:
                return
            part(self._change, self._here(oldest))
        if all(pair):
            join(self._change, keep, drop, self._scopes)

    def _merge_if_one(self, arrived: NamedNode, other: NamedNode) -> bool:
        view = self._view
        ends = sorted({survivor(view, one) for one in (arrived, other)}, key=self._seniority)
        pair = list(filter(None, (read_entity(view, one) for one in ends)))
        if len(pair) < 2 or any(one.trust != ASSERTED for one in pair) or not self._here(pair[1].iri):
            return False
        keep, drop = pair
        if keep.iri in self._here(drop.iri).nodes(KGS.matchedWith):  # Someone has unmerged the two since.
            return False
        if not self._are_of_one_kind(keep, drop) or self._here(drop.iri).terms(KGS.path):
            self._change.warn(
                f"{label(view, keep)} and {label(view, drop)} share an identifier, but not their kind. "
                "Merge the two if they are one."
            )
            return False
        date_conclusion(self._change, drop.iri)
        self._change.add(drop.iri, {KGS.matchedWith: keep.iri}, self._scopes)
        describe_in(self._change, keep, self._scopes)
        join(self._change, keep.iri, drop.iri, self._scopes)
        return True

    def _seniority(self, iri: NamedNode) -> tuple[bool, bool, str]:
        """One that only another scope describes cannot be dropped from here, and `self` must stay itself."""
        return bool(self._here(iri)), iri != self_iri(self._view), iri.value

    def _are_of_one_kind(self, one: Entity, other: Entity) -> bool:
        pairs = ((one, other.kind), (other, one.kind))
        return any(kind is None or is_of_kind(self._view, entity, kind) for entity, kind in pairs)
