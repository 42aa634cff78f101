"""Fits axioms to the OWL 2 DL profile, and gathers the declarations that they need."""

from collections.abc import Iterable, Sequence

from pyoxigraph import BlankNode, Literal, NamedNode

from kg.formats.owl.structure import SWRL
from kg.interchange.chains import Chains
from kg.interchange.property_types import (
    ANNOTATION,
    BUILT_IN_DATATYPES,
    BUILT_IN_PROPERTIES,
    CLASS_TYPES,
    DATA,
    FOR_OBJECTS_ONLY,
    OBJECT,
    PROPERTY_TYPES,
    PropertyTypes,
    is_reserved,
    typed,
)
from kg.interchange.trees import Items, Node, Tree, axiom
from kg.model.terms import OWL, RDF, RDFS, XSD

COMPANIONS = {DATA: "--value", OBJECT: "--object"}
"""A predicate that is used both ways gets a second property for the other way, named with this ending."""

_CLASS, _DATATYPE, _INDIVIDUAL = OWL.Class, RDFS.Datatype, OWL.NamedIndividual
_COUNTING = {
    *(OWL.cardinality, OWL.minCardinality, OWL.maxCardinality, OWL.hasSelf),
    *(OWL.qualifiedCardinality, OWL.minQualifiedCardinality, OWL.maxQualifiedCardinality),
}
_FILLERS = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass, OWL.onDataRange)
_NEEDING_SIMPLE = {
    *(OWL.FunctionalProperty, OWL.InverseFunctionalProperty),
    *(OWL.IrreflexiveProperty, OWL.AsymmetricProperty),
}
_CLASS_AXIOMS = (RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith)
_CLASS_BUILDERS = (OWL.unionOf, OWL.intersectionOf, OWL.complementOf, OWL.oneOf)
_PROPERTY_AXIOMS = (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.propertyDisjointWith, OWL.inverseOf)


def without_companion(iri: NamedNode) -> NamedNode:
    return NamedNode(iri.value.removesuffix(COMPANIONS[DATA]).removesuffix(COMPANIONS[OBJECT]))


class _UnfitError(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _UnfitError


def _items(node: Node | None, at_least: int = 1) -> Sequence[Node]:
    if not isinstance(node, Items) or len(node.items) < at_least:
        raise _UnfitError
    return node.items


class Profile:
    def __init__(self, axioms: Sequence[Tree], uses: Iterable[tuple[NamedNode, bool]]) -> None:
        self._types = PropertyTypes(axioms, uses)
        self._chains = Chains(axioms)
        self._terms = typed(axioms, *CLASS_TYPES, *PROPERTY_TYPES)
        self._needed: list[tuple[NamedNode, NamedNode]] = []
        self.declarations: dict[tuple[NamedNode, NamedNode], None] = {}

    def fit(self, stored: Tree) -> Tree | None:
        """None if the profile has no way to say it."""
        self._needed = []
        shown = self._respelled(stored)
        try:
            if isinstance(shown.subject, NamedNode):
                _require(not is_reserved(shown.subject))
                self._statement(shown.subject, *shown.properties[0])
            else:
                self._anonymous(shown)
        except _UnfitError:
            return None
        self.declarations |= dict.fromkeys(self._needed)
        return shown

    def _respelled(self, stored: Tree) -> Tree:
        subject, predicate = stored.subject, stored.predicate
        if not isinstance(subject, NamedNode) or predicate is None:
            return stored
        end = stored.object
        if predicate in _CLASS_BUILDERS:  # As OWL 1 defined a class.
            is_sole = predicate != OWL.oneOf and isinstance(end, Items) and len(end.items) == 1
            expression = Tree(BlankNode(), ((RDF.type, _CLASS), (predicate, end)))
            return axiom(subject, OWL.equivalentClass, _items(end)[0] if is_sole else expression)
        if predicate == RDF.type and end in (*CLASS_TYPES, *PROPERTY_TYPES):
            return axiom(subject, predicate, _CLASS if end in CLASS_TYPES else self._types.of(subject))
        if (
            isinstance(end, Literal)
            and is_reserved(end.datatype)
            and not self._types.is_datatype(end.datatype)
        ):
            end = Literal(end.value)
        wanted = DATA if isinstance(end, Literal) else OBJECT
        if not is_reserved(predicate) and self._types.of(predicate) not in (wanted, ANNOTATION):
            predicate = NamedNode(predicate.value + COMPANIONS[wanted])
        return axiom(subject, predicate, end)

    def _type_of(self, iri: NamedNode) -> NamedNode:
        return next(
            (type for type, end in COMPANIONS.items() if iri.value.endswith(end)), self._types.of(iri)
        )

    def _statement(self, subject: Node, predicate: NamedNode, end: Node) -> None:
        if predicate == RDF.type:
            self._typing(subject, end)
        elif predicate in _CLASS_AXIOMS:
            role = (
                _DATATYPE if predicate == OWL.equivalentClass and self._types.is_datatype(subject) else _CLASS
            )
            self._all([subject, end], role)
        elif predicate == OWL.disjointUnionOf:
            self._all([subject, *_items(end, 2)], _CLASS)
        elif predicate == OWL.hasKey:
            self._all([subject], _CLASS)
            _require(ANNOTATION not in [self._property(one) for one in _items(end)])
        elif predicate in _PROPERTY_AXIOMS:
            type = self._same_type([subject, end], simple=predicate == OWL.propertyDisjointWith)
            _require(type == OBJECT or predicate != OWL.inverseOf)
            _require(type != ANNOTATION or predicate == RDFS.subPropertyOf)
        elif predicate == OWL.propertyChainAxiom:
            _require(self._same_type([subject, *_items(end, 2)]) == OBJECT)
            _require(self._chains.is_regular(subject, _items(end)))
        elif predicate in (RDFS.domain, RDFS.range):
            if (type := self._property(subject)) == ANNOTATION:
                _require(isinstance(end, NamedNode))
            else:
                self._all([end], _DATATYPE if (type, predicate) == (DATA, RDFS.range) else _CLASS)
        elif predicate in (OWL.sameAs, OWL.differentFrom):
            self._all([subject, end], _INDIVIDUAL)
        else:
            self._assertion(subject, predicate, end)

    def _typing(self, subject: Node, type: Node) -> None:
        if type in (_CLASS, _DATATYPE, _INDIVIDUAL):
            self._all([subject], type)  # type: ignore[arg-type]
        elif type in PROPERTY_TYPES:
            self._property(subject)
        elif type in FOR_OBJECTS_ONLY or type == OWL.FunctionalProperty:
            found = self._property(subject, simple=type in _NEEDING_SIMPLE)
            _require(found == OBJECT or (found, type) == (DATA, OWL.FunctionalProperty))
        elif type not in (SWRL.Variable, SWRL.Builtin):
            self._all([type], _CLASS)
            self._all([subject], _INDIVIDUAL)

    def _assertion(self, subject: Node, predicate: NamedNode, end: Node) -> None:
        type = self._property(predicate)
        _require(type == ANNOTATION or isinstance(end, Literal) == (type == DATA))
        if isinstance(end, Literal):
            self._all([end.datatype], _DATATYPE)
        elif type == OBJECT or not isinstance(end, NamedNode):
            self._all([end], _INDIVIDUAL)
        if type != ANNOTATION:
            self._all([subject], _INDIVIDUAL)

    def _anonymous(self, tree: Tree) -> None:
        type, members = tree.get(RDF.type), tree.get(OWL.members) or tree.get(OWL.distinctMembers)
        source, annotated, target = map(
            tree.get, (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)
        )
        if type in (OWL.AllDisjointClasses, OWL.AllDifferent):
            self._all(_items(members, 2), _CLASS if type == OWL.AllDisjointClasses else _INDIVIDUAL)
        elif type == OWL.AllDisjointProperties:
            _require(self._same_type(_items(members, 2), simple=True) != ANNOTATION)
        elif type == OWL.NegativePropertyAssertion:
            value = tree.get(OWL.targetValue)
            _require(self._property(tree.get(OWL.assertionProperty)) == (DATA if value else OBJECT))
        elif type == SWRL.Imp:
            for atoms in (tree.get(SWRL.body), tree.get(SWRL.head)):
                for atom in () if atoms == RDF.nil else _items(atoms):
                    self._atom(atom)
        elif source and target and isinstance(annotated, NamedNode):
            if type == OWL.Axiom:
                self._statement(source, annotated, target)
        else:
            general = [pair for pair in tree.properties if pair[0] in (*_CLASS_AXIOMS, *_PROPERTY_AXIOMS[:3])]
            _require(general)
            for predicate, end in general:
                self._statement(tree, predicate, end)
        for predicate, end in tree.properties:
            if not is_reserved(predicate) and not predicate.value.startswith(SWRL.iri):
                _require(self._type_of(predicate) == ANNOTATION)
                self._assertion(tree, predicate, end)

    def _atom(self, atom: Node) -> None:
        if not isinstance(atom, Tree):
            raise _UnfitError
        for slot, role in ((SWRL.classPredicate, _CLASS), (SWRL.dataRange, _DATATYPE)):
            self._all(filter(None, [atom.get(slot)]), role)
        if property := atom.get(SWRL.propertyPredicate):
            is_data = atom.get(RDF.type) == SWRL.DatavaluedPropertyAtom
            _require(self._property(property) == (DATA if is_data else OBJECT))

    def _property(self, node: Node | None, *, simple: bool = False) -> NamedNode:
        if isinstance(node, Tree):
            _require(self._property(node.get(OWL.inverseOf), simple=simple) == OBJECT)
            return OBJECT
        if not isinstance(node, NamedNode) or (is_reserved(node) and node not in BUILT_IN_PROPERTIES):
            raise _UnfitError
        _require(not simple or node not in self._chains.composite)
        if node not in BUILT_IN_PROPERTIES:
            self._needed.append((node, self._type_of(node)))
        return self._type_of(node)

    def _same_type(self, properties: Iterable[Node], *, simple: bool = False) -> NamedNode:
        types = {self._property(one, simple=simple) for one in properties}
        _require(len(types) == 1)
        return types.pop()

    def _all(self, nodes: Iterable[Node], role: NamedNode) -> None:
        for node in nodes:
            if isinstance(node, NamedNode):
                self._name(node, role)
            elif not isinstance(node, Tree):
                raise _UnfitError
            elif role == _INDIVIDUAL:
                for predicate, end in node.properties:
                    self._statement(Tree(node.subject, ()), predicate, end)
            else:
                self._expression(node, role)

    def _name(self, iri: NamedNode, role: NamedNode) -> None:
        _require(self._types.is_datatype(iri) == (role == _DATATYPE))
        if iri in BUILT_IN_DATATYPES or (role == _CLASS and iri in (OWL.Thing, OWL.Nothing)):
            return
        _require(not is_reserved(iri) or iri.value.startswith(XSD.iri))
        if iri != XSD.string and (role != _INDIVIDUAL or iri not in self._terms):
            self._needed.append((iri, role))

    def _expression(self, tree: Tree, role: NamedNode) -> None:
        if on := tree.get(OWL.onProperty):
            _require(role == _CLASS)
            self._restriction(tree, on)
        elif members := tree.get(OWL.oneOf):
            if role == _CLASS:
                self._all(_items(members), _INDIVIDUAL)
            else:
                _require(all(isinstance(one, Literal) for one in _items(members)))
        elif members := tree.get(OWL.unionOf) or tree.get(OWL.intersectionOf):
            self._all(_items(members, 2), role)
        else:
            builders = (OWL.complementOf,) if role == _CLASS else (OWL.datatypeComplementOf, OWL.onDatatype)
            operands = list(filter(None, map(tree.get, builders)))
            _require(operands)
            self._all(operands, role)

    def _restriction(self, tree: Tree, on: Node) -> None:
        counts = any(predicate in _COUNTING for predicate, _ in tree.properties)
        type, value = self._property(on, simple=counts), tree.get(OWL.hasValue)
        fillers = list(filter(None, map(tree.get, _FILLERS)))
        _require(type != ANNOTATION and (counts or fillers or value))
        self._all(fillers, _DATATYPE if type == DATA else _CLASS)
        if isinstance(value, Literal):
            _require(type == DATA)
            self._all([value.datatype], _DATATYPE)
        elif value:
            _require(type == OBJECT)
            self._all([value], _INDIVIDUAL)
