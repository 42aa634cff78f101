"""Adding kinds and predicates."""

from collections.abc import Iterable
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.model.errors import conflict, invalid, quoted
from kg.model.names import likeness, pascal_case
from kg.model.refs import local_name, parse_iri
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS
from kg.model.values import to_literal
from kg.ontology.definitions import CORE, IMPORT, Definition, Kind
from kg.ontology.property_schemas import check_schema
from kg.ontology.similar_kinds import SIMILAR, SimilarKinds
from kg.ontology.usage import keep_names
from kg.ontology.vocabulary import Vocabulary, vocabulary_of
from kg.operations.arguments import (
    JsonObject,
    Name,
    Names,
    Prose,
    TermName,
    Write,
    Written,
    optional,
    rare,
    required,
)
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.graphs import VOCABULARY


class DefineKind(Write):
    name: TermName = required("Such as BugReport.")
    description: Prose = required("What belongs to this kind.")
    label: TermName | None = rare("The name for people to read.")
    parent: TermName | None = optional("The kind that it narrows.")
    aliases: Names | None = rare("Other names for it.")
    same_as: Names | None = rare("IRIs of equivalent classes elsewhere.")
    property_schema: JsonObject | None = rare("A JSON Schema for its entities' properties.")
    force: bool = rare("Create it though a similar kind exists, or change the kind of this name.", False)


class DefinePredicate(Write):
    name: TermName = required("Such as reviewed_by.")
    description: Prose = required("What it says of its subject.")
    single_valued: bool | None = optional("True if a new value ends the former one.")
    subject_kinds: Names | None = optional("Kinds that the subject may be of.")
    object_kinds: Names | None = optional("Kinds that the object may be of.")
    same_as: Names | None = rare("IRIs of equivalent properties elsewhere.")
    property_schema: JsonObject | None = rare("A JSON Schema for its facts' attributes.")
    inverse: Name | None = rare("The predicate that says the same from the other end.")
    transitive: bool | None = rare("True if it carries along a chain.")
    symmetric: bool | None = rare("True if it holds in both directions.")


class Defined(Written):
    name: str
    iri: str
    outcome: Literal["created", "reused", "updated"]


class KindDefined(Defined):
    close_match: str | None = None
    similarity: float | None = None


@operation(group="ontology", effect=Effect.WRITE, listed=True)
def define_kind(change: Change, request: DefineKind) -> KindDefined:
    """Add a kind of entity. An existing kind of the same name or meaning is reused instead."""
    change.caller.require_curator()
    vocabulary = vocabulary_of(change.view)
    iri = change.view.iris.term(pascal_case(vocabulary.kinds.bare(request.name)))
    if iri in vocabulary.predicates.by_iri or iri.value == change.view.iris.terms:
        raise invalid(
            f"{quoted(request.name)} cannot be a kind: it is empty, or names a predicate. "
            "Choose another name."
        )
    existing = vocabulary.kinds.by_iri.get(iri) if request.force else None
    if existing is None and (not request.force or ":" in request.name):
        existing = vocabulary.kinds.find(request.name)
    elif existing is None:
        existing = next(iter(vocabulary.kinds.candidates(iri.value)), None)
    similar = SimilarKinds(vocabulary, request.name, request.description)
    if not request.force and (same := existing or similar.same(request.aliases or ())):
        if request.parent or request.property_schema or request.same_as or request.aliases:
            advice = (
                "Define a kind under it." if same.origin == CORE else "Pass that name and force to change it."
            )
            change.warn(f"{vocabulary.name(same.iri)} exists and was left as it is. {advice}")
        return KindDefined(name=vocabulary.name(same.iri), iri=same.iri.value, outcome="reused")
    if existing and (existing.origin == IMPORT or likeness(existing.name, local_name(iri)) == 1):
        refuse_if_core(existing)
        change.define(existing.iri, _kind_properties(vocabulary, existing.iri, request))
        return KindDefined(name=vocabulary.name(existing.iri), iri=existing.iri.value, outcome="updated")
    closest, similarity = similar.closest(request.parent)
    change.define(iri, {SKOS.prefLabel: request.name, **_kind_properties(vocabulary, iri, request)})
    if similarity >= SIMILAR:
        change.define(iri, {SKOS.closeMatch: closest.iri})
    keep_names(change)  # The reply's names depend on it.
    name = vocabulary_of(change.view).name
    created = KindDefined(name=name(iri), iri=iri.value, outcome="created")
    if similarity >= SIMILAR:
        created.close_match, created.similarity = name(closest.iri), round(similarity, 3)
    return created


def _kind_properties(vocabulary: Vocabulary, iri: NamedNode, request: DefineKind) -> dict[NamedNode, object]:
    parent = vocabulary.kind(request.parent).iri if request.parent else None
    if parent and iri in vocabulary.ancestors(parent):
        raise invalid(
            f"{request.name} cannot be under {request.parent}, which is under it. Choose another parent."
        )
    existing, schema = vocabulary.kinds.by_iri.get(iri), request.property_schema
    is_new_schema = schema is not None and (existing is None or schema != existing.property_schema)
    same_as = _equivalents(vocabulary, request.same_as)
    return _given(
        {
            RDF.type: OWL.Class,
            RDFS.comment: request.description,
            SKOS.prefLabel: request.label,
            SKOS.altLabel: request.aliases,
            RDFS.subClassOf: parent,
            OWL.equivalentClass: same_as,
            SKOS.exactMatch: same_as,
            **(schema_properties(vocabulary, existing, schema or {}) if is_new_schema else {}),
        }
    )


def schema_properties(
    vocabulary: Vocabulary, kind: Kind | None, schema: dict[str, Any]
) -> dict[NamedNode, object]:
    """What puts a schema in force for a kind and keeps the ones before it."""
    literal = _schema(schema)
    for name in (*schema.get("properties", ()), *schema.get("required", ())):
        vocabulary.predicate_iri(name)  # Refuses a name that no property could have.
    former = [
        {**one, "position": position} for position, one in enumerate(kind.schema_versions if kind else ())
    ]
    return {KGS.propertySchema: literal, KGS.formerSchema: former, KGS.schemaVersion: []}


@operation(group="ontology", effect=Effect.WRITE, listed=True)
def define_predicate(change: Change, request: DefinePredicate) -> Defined:
    """Add a predicate, or change one. What is left out stays as it is."""
    change.caller.require_curator()
    vocabulary = vocabulary_of(change.view)
    iri = vocabulary.predicate_iri(request.name)
    existing = vocabulary.predicates.by_iri.get(iri)
    rules = _predicate_rules(vocabulary, existing, request)
    if existing and existing.origin == CORE:
        if any(
            set(existing.triples.terms(predicate)) != _as_set(value) for predicate, value in rules.items()
        ):
            refuse_if_core(existing)
        change.warn(f"{existing.name} is a core predicate and keeps its own description.")
        return Defined(name=existing.name, iri=iri.value, outcome="reused")
    if existing and existing.origin == IMPORT:
        _add_to_imported(change, existing, {RDFS.comment: request.description, **rules})
    else:
        change.define(iri, {**_labelled(iri), RDFS.comment: request.description, **rules})
    inverse = rules.get(OWL.inverseOf)
    if isinstance(inverse, NamedNode) and inverse != iri and inverse not in vocabulary.predicates.by_iri:
        change.define(inverse, {**_labelled(inverse), RDF.type: [RDF.Property], OWL.inverseOf: iri})
    return Defined(name=vocabulary.name(iri), iri=iri.value, outcome="updated" if existing else "created")


def _add_to_imported(change: Change, term: Definition, properties: dict[NamedNode, object]) -> None:
    """Nothing is copied from its ontology, so that the next version of that still has its say."""
    imported = [quad for quad in change.view.vocabulary_quads(term.iri) if quad.graph_name != VOCABULARY]
    for predicate, value in properties.items():
        theirs = {quad.object for quad in imported if quad.predicate == predicate}
        if predicate == RDFS.comment:
            change.define(
                term.iri, {} if term.description and term.description == value else {predicate: value}
            )
        elif theirs <= _as_set(value):
            change.define(term.iri, {predicate: list(_as_set(value) - theirs)})
        else:
            raise conflict(
                f"The {local_name(predicate)} of {term.name} comes from an imported ontology. "
                "Change it there, and import that again."
            )


def _predicate_rules(
    vocabulary: Vocabulary, existing: Definition | None, request: DefinePredicate
) -> dict[NamedNode, object]:
    types = set(existing.triples.nodes(RDF.type)) if existing else {RDF.Property}
    for type, wanted in (
        (OWL.FunctionalProperty, request.single_valued),
        (OWL.TransitiveProperty, request.transitive),
        (OWL.SymmetricProperty, request.symmetric),
        (OWL.ObjectProperty, None if request.object_kinds is None else bool(request.object_kinds)),
    ):
        if wanted is not None:
            types = types | {type} if wanted else (types - {type}) or {RDF.Property}
    if {OWL.FunctionalProperty, OWL.TransitiveProperty} <= types:
        raise invalid(
            f"{request.name} cannot be both single-valued and transitive: a chain gives several values. "
            "Drop one."
        )
    same_as = _equivalents(vocabulary, request.same_as)
    return _given(
        {
            RDF.type: sorted(types, key=str),
            **_allowed_kinds(vocabulary, request.subject_kinds, RDFS.domain, KGS.subjectKind),
            **_allowed_kinds(vocabulary, request.object_kinds, RDFS.range, KGS.objectKind),
            OWL.equivalentProperty: same_as,
            SKOS.exactMatch: same_as,
            OWL.inverseOf: vocabulary.predicate_iri(request.inverse) if request.inverse else None,
            KGS.propertySchema: _schema(request.property_schema),
        }
    )


def _allowed_kinds(
    vocabulary: Vocabulary, names: list[str] | None, sole: NamedNode, one_of: NamedNode
) -> dict[NamedNode, object]:
    """Two rdfs:domain triples would mean both kinds at once, so a choice has a property of its own."""
    if names is None:
        return {}
    kinds = list(dict.fromkeys(vocabulary.kind(name).iri for name in names))
    return {sole: kinds, one_of: []} if len(kinds) == 1 else {sole: [], one_of: kinds}


def _labelled(iri: NamedNode) -> dict[NamedNode, object]:
    return {SKOS.prefLabel: local_name(iri).replace("_", " ")}


def _equivalents(vocabulary: Vocabulary, texts: Iterable[str] | None) -> list[NamedNode] | None:
    return None if texts is None else [parse_iri(vocabulary.expanded(text)) for text in texts]


def _schema(schema: dict[str, Any] | None) -> object:
    if schema is None:
        return None
    check_schema(schema)
    return to_literal(schema)


def _given(properties: dict[NamedNode, object]) -> dict[NamedNode, object]:
    return {predicate: value for predicate, value in properties.items() if value is not None}


def _as_set(value: object) -> set[object]:
    return set(value) if isinstance(value, list) else {value}


def refuse_if_core(term: Definition) -> None:
    if term.origin == CORE:
        raise conflict(
            f"{term.name} is a core term and cannot be changed. Define one of your own under another name."
        )
