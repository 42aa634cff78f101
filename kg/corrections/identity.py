"""Creating an entity with care, and changing one."""

from typing import Literal

from pydantic import Field
from pyoxigraph import NamedNode

from kg.corrections.reach import Reach
from kg.memory.entities import ALIAS, Entity, read_entity
from kg.memory.naming import (
    add_details,
    create,
    describe_in,
    duplicate_candidates,
    editable,
    identified,
    rename,
)
from kg.memory.payloads import (
    EntityDetails,
    EntityInput,
    IdentifierInput,
    IdentifierType,
    IdentifierValue,
    Payload,
)
from kg.memory.resolving import entities_named, label, locate
from kg.memory.rows import Candidate, candidates, entity_row
from kg.memory.writer import Writer
from kg.model.errors import conflict, invalid, quoted
from kg.model.names import name_key
from kg.model.scopes import ScopeSet
from kg.model.terms import RDF, RDFS
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import JsonObject, Name, Prose, TermName, Write, Written, optional, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change


class CreateEntity(EntityDetails, Write):
    name: Name
    kind: TermName = required("Such as Person.")
    force: bool = optional("Create it although similar entities exist.", False)


class UpdateEntity(Write):
    ref: Name = required("A name or a ref.")
    name: Name | None = optional("The new name. The former one stays as an alias.")
    kind: TermName | None = optional("The new kind.")
    description: Prose | None = optional("The new description; empty for none.")
    properties: JsonObject | None = optional("Values that replace former ones; null ends one.")


class AddIdentifier(Write):
    ref: Name = required("A name or a ref.")
    value: IdentifierValue
    type: IdentifierType = optional("Such as email, wikidata or iri.", ALIAS)
    kind: TermName | None = optional("Picks among namesakes.")


class EntityCreated(Written):
    outcome: Literal["created", "reused", "duplicate_candidates"]
    ref: str | None = None
    iri: str | None = None
    name: str
    kind: str | None
    candidates: list[Candidate] = Field(default_factory=list)


class EntityUpdated(Written):
    outcome: Literal["updated", "unchanged"]
    ref: str
    iri: str
    name: str
    kind: str | None
    aliases: list[str]


@operation(group="memory", effect=Effect.WRITE)
def create_entity(change: Change, request: CreateEntity) -> EntityCreated:
    """Create an entity, unless it has a known identifier or looks like one that exists."""
    view, kind = change.view, vocabulary_of(change.view).kind(request.kind)
    _refuse_if_not_a_name(change, request.name)
    if known := identified(change, request, request.name):
        given = EntityInput(**request.model_dump(include=set(EntityInput.model_fields)))
        [reused] = Writer(change, Payload(entities=[given])).write().entities
        return EntityCreated(**dict(entity_row(view, known)), iri=reused.iri, outcome="reused")
    names = [request.name, *(request.aliases or ())]
    alike = {one.iri: (one, score) for name in names[::-1] for one, score in duplicate_candidates(view, name)}
    listed = candidates(view, sorted(alike.values(), key=lambda pair: -pair[1]))
    if listed and not request.force:
        change.warn("Nothing was written. Use one of the candidates, or pass force.")
        return EntityCreated(
            outcome="duplicate_candidates",
            name=request.name,
            kind=vocabulary_of(view).name(kind.iri),
            candidates=listed,
        )
    entity = create(change, request.name, kind.iri, request)
    _write_properties(change, entity, request.properties, change.scopes)
    return EntityCreated(
        **dict(entity_row(view, entity)), iri=entity.iri.value, outcome="created", candidates=listed
    )


@operation(group="memory", effect=Effect.WRITE)
def update_entity(change: Change, request: UpdateEntity) -> EntityUpdated:
    """Rename an entity, or change its kind, description or properties."""
    reach = Reach(change, request)
    entity = reach.entity(request.ref)
    kind = vocabulary_of(change.view).kind(request.kind).iri if request.kind else None
    if request.name or kind:
        _refuse_if_taken(change, entity, request.name or entity.name, kind or entity.kind)
    scope_sets = reach.scope_sets(entity.iri)
    for scopes in scope_sets:
        describe_in(change, entity, scopes)
        if request.name:
            rename(change, entity.iri, request.name, editable(change, entity.iri, scopes))
        if kind:
            change.set(entity.iri, {RDF.type: kind}, editable(change, entity.iri, scopes))
        if request.description is not None:
            description = request.description or None
            change.set(entity.iri, {RDFS.comment: description}, editable(change, entity.iri, scopes))
        _write_properties(change, entity, request.properties, scopes)
    return _updated(change, entity, scope_sets[0])


@operation(group="memory", effect=Effect.WRITE)
def add_identifier(change: Change, request: AddIdentifier) -> EntityUpdated:
    """Make an entity findable by one more name, email or id."""
    reach = Reach(change, request)
    entity = reach.entity(request.ref, request.kind)
    details = EntityDetails(identifiers=[IdentifierInput(type=request.type, value=request.value)])
    for other in entities_named(change.view, request.value) if request.type == ALIAS else ():
        if other.iri != entity.iri:
            change.warn(f"{label(change.view, other)} is also called {quoted(request.value)}.")
    scope_sets = reach.scope_sets(entity.iri)
    for scopes in scope_sets:
        describe_in(change, entity, scopes)
        add_details(change, entity.iri, details, scopes)
    return _updated(change, entity, scope_sets[0])


def _write_properties(
    change: Change, entity: Entity, properties: JsonObject | None, scopes: ScopeSet
) -> None:
    Writer(change, Payload.model_construct()).write_properties(entity.iri, properties or {}, scopes)


def _refuse_if_not_a_name(change: Change, name: str) -> None:
    if locate(change.view, name) or change.view.iris.from_ref(name):
        raise invalid(f"{quoted(name)} points at a record, so it cannot be a name. Choose another.")


def _refuse_if_taken(change: Change, entity: Entity, name: str, kind: NamedNode | None) -> None:
    if (name_key(name), kind) == (name_key(entity.name), entity.kind):
        return
    _refuse_if_not_a_name(change, name)
    for other in entities_named(change.view, name):
        shares_a_scope = not set(other.scope_sets).isdisjoint(entity.scope_sets)
        if other.iri != entity.iri and other.kind == kind and other.is_named(name) and shares_a_scope:
            raise conflict(
                f"{label(change.view, other)} has that name and kind. Merge the two, or choose another name."
            )


def _updated(change: Change, entity: Entity, scopes: ScopeSet) -> EntityUpdated:
    now = read_entity(change.view, entity.iri) or entity
    return EntityUpdated(
        **dict(entity_row(change.view, now)),
        scope=change.caller.label(scopes),
        outcome="updated" if change.draft.delta else "unchanged",
        iri=now.iri.value,
        aliases=now.aliases,
    )
