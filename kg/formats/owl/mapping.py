"""Maps an ontology's axioms and annotations to RDF. What has no mapping is refused, never left out."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import cast

from pyoxigraph import BlankNode, NamedNode, Triple

from kg.formats.owl import mapping_tables as tables
from kg.formats.owl.expression_mapping import ExpressionMapping, Node, misshapen
from kg.formats.owl.mapping_tables import Role
from kg.formats.owl.structure import GROUP, SWRL, Construct, Document, Part
from kg.model.terms import OWL, RDF

Statement = tuple[Node, NamedNode, Node]
_PAIRED_IN_FULL = 12


def to_triples(document: Document) -> Iterable[Triple]:
    mapping, header = _Mapping(), document.iri or BlankNode()
    mapping.add(header, RDF.type, OWL.Ontology)
    if document.version:
        mapping.add(header, OWL.versionIRI, document.version)
    for construct in document.content:
        if construct.name == "Import":
            mapping.add(header, OWL.imports, *mapping.nodes(construct, Role.IRI))
        elif construct.name == "Annotation":
            mapping.annotate(header, [construct])
        else:
            mapping.axiom(construct)
    return mapping.triples


def _is(part: Part, name: str) -> bool:
    return isinstance(part, Construct) and part.name == name


def _split(construct: Construct) -> tuple[list[Construct], Construct]:
    """Its annotations, and itself without them."""
    annotations = [cast(Construct, part) for part in construct.parts if _is(part, "Annotation")]
    others = [part for part in construct.parts if not _is(part, "Annotation")]
    return annotations, Construct(construct.name, others, construct.line)


class _Mapping(ExpressionMapping):
    def annotate(self, subject: Node, annotations: Iterable[Construct]) -> None:
        for nested, annotation in map(_split, annotations):
            property, value = self.nodes(annotation, Role.ANNOTATION_PROPERTY, Role.VALUE)
            self._state((subject, cast(NamedNode, property), value), nested, OWL.Annotation)

    def _state(self, statement: Statement, annotations: list[Construct], type: NamedNode) -> None:
        self.add(*statement)
        if annotations:
            ends = OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget
            self.annotate(self.blank(type, dict(zip(ends, statement, strict=True))), annotations)

    def axiom(self, annotated: Construct) -> None:
        annotations, axiom = _split(annotated)
        if node := self._as_node(axiom):
            self.annotate(node, annotations)
            return
        for statement in self._as_statements(axiom):
            self._state(statement, annotations, OWL.Axiom)

    def _as_node(self, axiom: Construct) -> Node | None:
        if axiom.name in tables.NEGATIVE_ASSERTIONS:
            return self.filled(axiom, OWL.NegativePropertyAssertion, tables.NEGATIVE_ASSERTIONS[axiom.name])
        if axiom.name in tables.DISJOINTNESS and len(axiom.parts) != 2:
            role, _, type = tables.DISJOINTNESS[axiom.name]
            return self.filled(axiom, type, {OWL.members: [role]})
        if axiom.name == "DLSafeRule":
            body, head = (
                self.sequence(self.each(atoms, Role.ATOM), SWRL.AtomList)
                for atoms in _groups(axiom, axiom.parts, "Body", "Head")
            )
            return self.blank(SWRL.Imp, {SWRL.body: body, SWRL.head: head})
        return None

    def _as_statements(self, axiom: Construct) -> Iterator[Statement]:
        name = axiom.name
        if (
            name == "SubObjectPropertyOf"
            and len(axiom.parts) == 2
            and _is(axiom.parts[0], "ObjectPropertyChain")
        ):
            [chain] = self.nodes(cast(Construct, axiom.parts[0]), [Role.OBJECT_PROPERTY])
            yield self.node(axiom.parts[1], Role.OBJECT_PROPERTY, axiom), OWL.propertyChainAxiom, chain
        elif name in tables.PAIRS:
            first, predicate, second = tables.PAIRS[name]
            subject, end = self.nodes(axiom, first, second)
            yield subject, predicate, end
        elif name in tables.DISJOINTNESS:
            role, predicate, _ = tables.DISJOINTNESS[name]
            subject, end = self.nodes(axiom, role, role)
            yield subject, predicate, end
        elif name in tables.CHARACTERISTICS:
            role, type = tables.CHARACTERISTICS[name]
            yield self.nodes(axiom, role)[0], RDF.type, type
        elif name in tables.EQUIVALENCES:
            yield from self._equivalence(axiom, *tables.EQUIVALENCES[name])
        elif name in tables.ASSERTIONS:
            yield self._assertion(axiom)
        elif name == "ClassAssertion":
            kind, individual = self.nodes(axiom, Role.CLASS, Role.INDIVIDUAL)
            yield individual, RDF.type, kind
        elif name == "Declaration":
            yield self._declaration(axiom)
        elif name == "HasKey":
            objects, data = _groups(axiom, axiom.parts[1:], GROUP, GROUP)
            key = self.each(objects, Role.OBJECT_PROPERTY) + self.each(data, Role.DATA_PROPERTY)
            yield self.node(axiom.parts[0], Role.CLASS, axiom), OWL.hasKey, self.sequence(key)
        else:
            raise misshapen(axiom, "is not an axiom of OWL 2")

    def _equivalence(self, axiom: Construct, role: Role, predicate: NamedNode) -> Iterator[Statement]:
        """A chain says as much as every pair, but only pairs let each member show all the others."""
        members = axiom.parts * 2 if len(axiom.parts) == 1 else axiom.parts
        if not members:
            raise misshapen(axiom, "is empty")
        for pair in combinations(members, 2) if len(members) <= _PAIRED_IN_FULL else pairwise(members):
            first, second = sorted(pair, key=lambda part: isinstance(part, Construct))
            yield self.node(first, role, axiom), predicate, self.node(second, role, axiom)

    def _assertion(self, axiom: Construct) -> Statement:
        match axiom.parts:
            case [Construct(name="ObjectInverseOf", parts=[property]), subject, end]:
                return self._assertion(Construct(axiom.name, [property, end, subject], axiom.line))
        predicate, first, second = self.nodes(axiom, *tables.ASSERTIONS[axiom.name])
        return first, cast(NamedNode, predicate), second

    def _declaration(self, axiom: Construct) -> Statement:
        match axiom.parts:
            case [Construct(name=name, parts=[NamedNode() as iri])] if name in tables.ENTITY_TYPES:
                return iri, RDF.type, tables.ENTITY_TYPES[name]
        raise misshapen(axiom, "takes one entity, such as Class(:Name)")


def _groups(axiom: Construct, parts: list[Part], *names: str) -> list[Construct]:
    if len(parts) != len(names) or not all(map(_is, parts, names)):
        raise misshapen(axiom, f"must end in {' '.join(f'{name}(…)' for name in names)}")
    return cast(list[Construct], parts)
