"""From an entity as a file means it to the one in the store, which is made if it is not there."""

from collections.abc import Sequence

from pyoxigraph import NamedNode

from kg.importers.steps import Thing
from kg.memory.entities import CASELESS_IDENTIFIERS, Entity, Identifier, is_of_kind
from kg.memory.lineage import source_label, source_named
from kg.memory.naming import add_identifier_to, create, describe_in
from kg.memory.payloads import EntityDetails
from kg.memory.resolving import ambiguous, best_named, entities_identified, entities_named
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted
from kg.model.names import snake_case
from kg.model.terms import PROV
from kg.ontology.define import DefineKind, define_kind
from kg.ontology.definitions import ANY_KIND
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change


class Matcher:
    """Serves one change."""

    def __init__(self, change: Change, filename: str) -> None:
        self._change, self._filename = change, filename
        self._any_kind = change.view.iris.term(ANY_KIND)
        self._kinds: dict[str, NamedNode | None] = {}
        self._met: dict[Thing, Entity] = {}
        self.created: list[NamedNode] = []

    def kind(self, name: str) -> NamedNode | None:
        """None if there is no such kind and it cannot be defined."""
        if name not in self._kinds:
            try:
                known = vocabulary_of(self._change.view).kinds.find(name)
                self._kinds[name] = known.iri if known else self._define(name)
            except KgError as error:
                self._kinds[name] = None
                self._change.warn(
                    f"{quoted(name)} did not become a kind, so its entities are of kind {ANY_KIND}, "
                    f"with that as their entity_type. {error.message}"
                )
        return self._kinds[name]

    def _define(self, name: str) -> NamedNode:
        if len(name) > limits.TERM_CHARACTERS:
            raise invalid(f"A kind's name has at most {limits.TERM_CHARACTERS} characters.")
        # The vocabulary is read by everyone, so the description does not name the file.
        defined = define_kind(
            self._change, DefineKind(name=name, description=f"Imported as {name}.", force=True)
        )
        if defined.close_match:
            self._change.warn(
                f"The new kind {defined.name} is much like {defined.close_match}. merge_terms makes them one."
            )
        return NamedNode(defined.iri)

    def entity(self, thing: Thing, *, is_unfit: bool = False) -> Entity:
        if thing not in self._met:
            self._met[thing] = self.find(thing) or self._create(thing, is_unfit)
            describe_in(self._change, self._met[thing], self._change.scopes)
        return self._met[thing]

    def find(self, thing: Thing) -> Entity | None:
        view, kind = self._change.view, self.kind(thing.kind) if thing.kind else None
        for scopes in (self._change.scopes, None):
            if thing.key:
                keys = self._spellings(thing.key, kind)
                found = [one for key in keys for one in entities_identified(view, key, scopes)]
            else:
                found = entities_named(view, thing.name, scopes)
            if candidates := self._best(thing, kind, found):
                if len(candidates) == 1:
                    return candidates[0]
                if scopes is not None:
                    raise ambiguous(view, thing.name, candidates)
                self._change.warn(
                    f"Other scopes have {len(candidates)} entities named {quoted(thing.name)}, so this one "
                    "gets its own. merge joins it to one of them."
                )
        return None

    def _best(self, thing: Thing, kind: NamedNode | None, found: Sequence[Entity]) -> Sequence[Entity]:
        fitting = [
            one for one in found if not thing.kind or (kind and is_of_kind(self._change.view, one, kind))
        ]
        if thing.key:
            return fitting[:1]
        # What an import could give no kind is still the entity that a later line or file means.
        stand_ins = [one for one in found if one.kind == self._any_kind and self._is_from_this_file(one)]
        return best_named(thing.name, [one for one in fitting if one.kind == kind] or fitting or stand_ins)

    def _is_from_this_file(self, entity: Entity) -> bool:
        view = self._change.view
        return any(source_label(view, one) == self._filename for one in entity.descriptions)

    def _spellings(self, key: Identifier, kind: NamedNode | None) -> list[Identifier]:
        """The preferred first. Every table has its own `id` 1, and an identifier has only one holder."""
        prefix = snake_case(vocabulary_of(self._change.view).name(kind or self._any_kind)).replace(":", "_")
        prefixed = Identifier(f"{prefix}_{key.type}", key.value)
        return [key, prefixed] if "_" in key.type or key.type in CASELESS_IDENTIFIERS else [prefixed, key]

    def _create(self, thing: Thing, is_unfit: bool) -> Entity:
        change, name = self._change, thing.kind or thing.likely_kind
        kind = self.kind(name) if name and not is_unfit else None
        entity = create(change, thing.name, kind or self._any_kind, EntityDetails())
        source = source_named(change, self._filename, change.scopes)
        change.add(entity.iri, {PROV.wasDerivedFrom: source}, change.scopes)
        if thing.key:
            keys = self._spellings(thing.key, kind)
            free = next((key for key in keys if not entities_identified(change.view, key)), keys[0])
            add_identifier_to(change, entity.iri, free, change.scopes)
        self.created.append(entity.iri)
        return entity
