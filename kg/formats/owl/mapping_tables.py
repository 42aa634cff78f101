"""The tables of the W3C's "OWL 2 Mapping to RDF Graphs", and of SWRL's RDF syntax."""

from enum import StrEnum

from pyoxigraph import NamedNode

from kg.formats.owl.structure import SWRL
from kg.model.terms import OWL, RDF, RDFS, XSD


class Role(StrEnum):
    """What a part of a construct must be."""

    CLASS = "a class"
    OBJECT_PROPERTY = "an object property"
    DATA_PROPERTY = "a data property"
    ANNOTATION_PROPERTY = "an annotation property"
    DATA_RANGE = "a data range"
    INDIVIDUAL = "an individual"
    LITERAL = "a literal"
    NUMBER = "a whole number"
    IRI = "an IRI"
    RESOURCE = "an IRI or an anonymous individual"
    VALUE = "an IRI, an anonymous individual or a literal"
    ATOM = "an atom"
    INDIVIDUAL_ARGUMENT = "an individual or a variable"
    DATA_ARGUMENT = "a literal or a variable"


CLASS, RANGE, INDIVIDUAL, LITERAL = Role.CLASS, Role.DATA_RANGE, Role.INDIVIDUAL, Role.LITERAL
OBJECT, DATA, ANNOTATION = Role.OBJECT_PROPERTY, Role.DATA_PROPERTY, Role.ANNOTATION_PROPERTY
_WHO, _WHAT = Role.INDIVIDUAL_ARGUMENT, Role.DATA_ARGUMENT

Slots = dict[NamedNode, Role | list[Role]]
"""The property that takes each part in turn. A role in a list stands for all the remaining parts."""

RESERVED = (OWL.iri, RDF.iri, RDFS.iri, XSD.iri)
ENTITY_TYPES = {
    "Class": OWL.Class,
    "Datatype": RDFS.Datatype,
    "ObjectProperty": OWL.ObjectProperty,
    "DataProperty": OWL.DatatypeProperty,
    "AnnotationProperty": OWL.AnnotationProperty,
    "NamedIndividual": OWL.NamedIndividual,
}
DECLARED_AS = {
    CLASS: OWL.Class,
    RANGE: RDFS.Datatype,
    OBJECT: OWL.ObjectProperty,
    DATA: OWL.DatatypeProperty,
    ANNOTATION: OWL.AnnotationProperty,
    INDIVIDUAL: OWL.NamedIndividual,
    _WHO: OWL.NamedIndividual,
}

# Each is a blank node: the role that it can play, its type and its slots.
EXPRESSIONS: dict[str, tuple[Role, NamedNode | None, Slots]] = {
    "ObjectInverseOf": (OBJECT, None, {OWL.inverseOf: OBJECT}),
    "ObjectIntersectionOf": (CLASS, OWL.Class, {OWL.intersectionOf: [CLASS]}),
    "ObjectUnionOf": (CLASS, OWL.Class, {OWL.unionOf: [CLASS]}),
    "ObjectComplementOf": (CLASS, OWL.Class, {OWL.complementOf: CLASS}),
    "ObjectOneOf": (CLASS, OWL.Class, {OWL.oneOf: [INDIVIDUAL]}),
    "ObjectSomeValuesFrom": (CLASS, OWL.Restriction, {OWL.onProperty: OBJECT, OWL.someValuesFrom: CLASS}),
    "ObjectAllValuesFrom": (CLASS, OWL.Restriction, {OWL.onProperty: OBJECT, OWL.allValuesFrom: CLASS}),
    "ObjectHasValue": (CLASS, OWL.Restriction, {OWL.onProperty: OBJECT, OWL.hasValue: INDIVIDUAL}),
    "ObjectHasSelf": (CLASS, OWL.Restriction, {OWL.onProperty: OBJECT}),
    "DataSomeValuesFrom": (CLASS, OWL.Restriction, {OWL.onProperty: DATA, OWL.someValuesFrom: RANGE}),
    "DataAllValuesFrom": (CLASS, OWL.Restriction, {OWL.onProperty: DATA, OWL.allValuesFrom: RANGE}),
    "DataHasValue": (CLASS, OWL.Restriction, {OWL.onProperty: DATA, OWL.hasValue: LITERAL}),
    "DataIntersectionOf": (RANGE, RDFS.Datatype, {OWL.intersectionOf: [RANGE]}),
    "DataUnionOf": (RANGE, RDFS.Datatype, {OWL.unionOf: [RANGE]}),
    "DataComplementOf": (RANGE, RDFS.Datatype, {OWL.datatypeComplementOf: RANGE}),
    "DataOneOf": (RANGE, RDFS.Datatype, {OWL.oneOf: [LITERAL]}),
    "ClassAtom": (Role.ATOM, SWRL.ClassAtom, {SWRL.classPredicate: CLASS, SWRL.argument1: _WHO}),
    "DataRangeAtom": (Role.ATOM, SWRL.DataRangeAtom, {SWRL.dataRange: RANGE, SWRL.argument1: _WHAT}),
    "ObjectPropertyAtom": (
        Role.ATOM,
        SWRL.IndividualPropertyAtom,
        {SWRL.propertyPredicate: OBJECT, SWRL.argument1: _WHO, SWRL.argument2: _WHO},
    ),
    "DataPropertyAtom": (
        Role.ATOM,
        SWRL.DatavaluedPropertyAtom,
        {SWRL.propertyPredicate: DATA, SWRL.argument1: _WHO, SWRL.argument2: _WHAT},
    ),
    "BuiltInAtom": (Role.ATOM, SWRL.BuiltinAtom, {SWRL.builtin: Role.IRI, SWRL.arguments: [_WHAT]}),
    **{
        name: (Role.ATOM, getattr(SWRL, name), {SWRL.argument1: _WHO, SWRL.argument2: _WHO})
        for name in ("SameIndividualAtom", "DifferentIndividualsAtom")
    },
}

# The property for the number without a class or range, and with one.
CARDINALITIES = {
    "MinCardinality": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "MaxCardinality": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "ExactCardinality": (OWL.cardinality, OWL.qualifiedCardinality),
}

# Each is one triple, from its first part to its second.
PAIRS: dict[str, tuple[Role, NamedNode, Role | list[Role]]] = {
    "SubClassOf": (CLASS, RDFS.subClassOf, CLASS),
    "DisjointUnion": (CLASS, OWL.disjointUnionOf, [CLASS]),
    "SubObjectPropertyOf": (OBJECT, RDFS.subPropertyOf, OBJECT),
    "InverseObjectProperties": (OBJECT, OWL.inverseOf, OBJECT),
    "ObjectPropertyDomain": (OBJECT, RDFS.domain, CLASS),
    "ObjectPropertyRange": (OBJECT, RDFS.range, CLASS),
    "SubDataPropertyOf": (DATA, RDFS.subPropertyOf, DATA),
    "DataPropertyDomain": (DATA, RDFS.domain, CLASS),
    "DataPropertyRange": (DATA, RDFS.range, RANGE),
    "DatatypeDefinition": (RANGE, OWL.equivalentClass, RANGE),
    "SubAnnotationPropertyOf": (ANNOTATION, RDFS.subPropertyOf, ANNOTATION),
    "AnnotationPropertyDomain": (ANNOTATION, RDFS.domain, Role.IRI),
    "AnnotationPropertyRange": (ANNOTATION, RDFS.range, Role.IRI),
}
CHARACTERISTICS = {
    "FunctionalDataProperty": (DATA, OWL.FunctionalProperty),
    **{
        f"{name}ObjectProperty": (OBJECT, getattr(OWL, f"{name}Property"))
        for name in (
            *("Functional", "InverseFunctional", "Reflexive", "Irreflexive"),
            *("Symmetric", "Asymmetric", "Transitive"),
        )
    },
}
EQUIVALENCES = {
    "EquivalentClasses": (CLASS, OWL.equivalentClass),
    "EquivalentObjectProperties": (OBJECT, OWL.equivalentProperty),
    "EquivalentDataProperties": (DATA, OWL.equivalentProperty),
    "SameIndividual": (INDIVIDUAL, OWL.sameAs),
}
# The property for two members, and the type of the node that lists more.
DISJOINTNESS = {
    "DisjointClasses": (CLASS, OWL.disjointWith, OWL.AllDisjointClasses),
    "DisjointObjectProperties": (OBJECT, OWL.propertyDisjointWith, OWL.AllDisjointProperties),
    "DisjointDataProperties": (DATA, OWL.propertyDisjointWith, OWL.AllDisjointProperties),
    "DifferentIndividuals": (INDIVIDUAL, OWL.differentFrom, OWL.AllDifferent),
}
# The roles of the property, the subject and the object.
ASSERTIONS = {
    "ObjectPropertyAssertion": (OBJECT, INDIVIDUAL, INDIVIDUAL),
    "DataPropertyAssertion": (DATA, INDIVIDUAL, LITERAL),
    "AnnotationAssertion": (ANNOTATION, Role.RESOURCE, Role.VALUE),
}
NEGATIVE_ASSERTIONS: dict[str, Slots] = {
    "NegativeObjectPropertyAssertion": {
        OWL.assertionProperty: OBJECT,
        OWL.sourceIndividual: INDIVIDUAL,
        OWL.targetIndividual: INDIVIDUAL,
    },
    "NegativeDataPropertyAssertion": {
        OWL.assertionProperty: DATA,
        OWL.sourceIndividual: INDIVIDUAL,
        OWL.targetValue: LITERAL,
    },
}
