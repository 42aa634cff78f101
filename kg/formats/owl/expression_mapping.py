"""Maps the parts of axioms to RDF: names, literals and expressions."""

from collections.abc import Mapping, Sequence

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.formats.owl.mapping_tables import CARDINALITIES, DECLARED_AS, EXPRESSIONS, RESERVED, Role, Slots
from kg.formats.owl.structure import SWRL, Construct, Part
from kg.formats.syntaxes import malformed
from kg.model.errors import KgError, quoted
from kg.model.terms import OWL, RDF, RDFS, XSD

Node = NamedNode | BlankNode | Literal
_MAY_BE: dict[Role, tuple[type, ...]] = {
    Role.INDIVIDUAL: (NamedNode, BlankNode),
    Role.INDIVIDUAL_ARGUMENT: (NamedNode, BlankNode),
    Role.RESOURCE: (NamedNode, BlankNode),
    Role.VALUE: (NamedNode, BlankNode, Literal),
    Role.LITERAL: (Literal,),
    Role.DATA_ARGUMENT: (Literal,),
    Role.NUMBER: (int,),
    Role.ATOM: (),
}


def misshapen(construct: Construct, cause: str) -> KgError:
    return malformed(f"{construct.name or 'the list'} {cause}", construct.line)


class ExpressionMapping:
    def __init__(self) -> None:
        self.triples: dict[Triple, None] = {}

    def add(self, subject: Node, predicate: NamedNode, end: Node) -> None:
        assert not isinstance(subject, Literal)
        self.triples[Triple(subject, predicate, end)] = None

    def blank(self, type: NamedNode | None, properties: Mapping[NamedNode, Node]) -> BlankNode:
        node = BlankNode()
        for predicate, end in ({RDF.type: type, **properties} if type else properties).items():
            self.add(node, predicate, end)
        return node

    def sequence(self, items: Sequence[Node], type: NamedNode | None = None) -> Node:
        rest: Node = RDF.nil
        for item in reversed(items):
            rest = self.blank(type, {RDF.first: item, RDF.rest: rest})
        return rest

    def each(self, construct: Construct, role: Role) -> list[Node]:
        return [self.node(part, role, construct) for part in construct.parts]

    def nodes(self, construct: Construct, *roles: Role | list[Role]) -> list[Node]:
        """One for each role. A last role in a list takes the remaining parts, as an RDF list."""
        parts = construct.parts
        if len(parts) < len(roles) or (len(parts) > len(roles) and not isinstance(roles[-1], list)):
            wanted = (f"one or more of {one[0]}" if isinstance(one, list) else one for one in roles)
            raise misshapen(construct, f"takes {', then '.join(wanted)}")
        return [
            self.sequence([self.node(part, role[0], construct) for part in parts[index:]])
            if isinstance(role, list)
            else self.node(parts[index], role, construct)
            for index, role in enumerate(roles)
        ]

    def filled(self, construct: Construct, type: NamedNode | None, slots: Slots) -> BlankNode:
        return self.blank(type, dict(zip(slots, self.nodes(construct, *slots.values()), strict=True)))

    def node(self, part: Part, role: Role, within: Construct) -> Node:
        if isinstance(part, Construct):
            if expression := self._expression(part, role):
                return expression
            raise misshapen(within, f"has {quoted(part.name or '(')} where it takes {role}")
        if not isinstance(part, _MAY_BE.get(role, NamedNode)):
            raise misshapen(within, f"has {quoted(part)} where it takes {role}")
        if isinstance(part, int):
            return Literal(str(part), datatype=XSD.nonNegativeInteger)
        # In RDF only a declaration tells an axiom about a term from an annotation of it.
        if isinstance(part, NamedNode) and role in DECLARED_AS and not part.value.startswith(RESERVED):
            self.add(part, RDF.type, DECLARED_AS[role])
        return part

    def _expression(self, construct: Construct, role: Role) -> Node | None:
        name = construct.name
        if name in EXPRESSIONS and EXPRESSIONS[name][0] is role:
            node = self.filled(construct, *EXPRESSIONS[name][1:])
            if name == "ObjectHasSelf":
                self.add(node, OWL.hasSelf, Literal(True))
            return node
        if role is Role.CLASS:
            return self._cardinality(construct)
        if (name, role) == ("DatatypeRestriction", Role.DATA_RANGE):
            return self._datatype_restriction(construct)
        if name == "Variable" and role in (Role.INDIVIDUAL_ARGUMENT, Role.DATA_ARGUMENT):
            [variable] = self.nodes(construct, Role.IRI)
            self.add(variable, RDF.type, SWRL.Variable)
            return variable
        return None

    def _cardinality(self, construct: Construct) -> Node | None:
        for sort, property, on, filler in (
            ("Object", Role.OBJECT_PROPERTY, OWL.onClass, Role.CLASS),
            ("Data", Role.DATA_PROPERTY, OWL.onDataRange, Role.DATA_RANGE),
        ):
            if construct.name.startswith(sort) and (bounds := CARDINALITIES.get(construct.name[len(sort) :])):
                is_qualified = len(construct.parts) > 2
                slots: Slots = {bounds[is_qualified]: Role.NUMBER, OWL.onProperty: property}
                return self.filled(
                    construct, OWL.Restriction, {**slots, on: filler} if is_qualified else slots
                )
        return None

    def _datatype_restriction(self, construct: Construct) -> Node:
        pairs = max(1, len(construct.parts) // 2)
        datatype, *rest = self.nodes(construct, Role.DATA_RANGE, *(Role.IRI, Role.LITERAL) * pairs)
        facets = [
            self.blank(None, {facet: value})
            for facet, value in zip(rest[::2], rest[1::2], strict=True)
            if isinstance(facet, NamedNode)
        ]
        return self.blank(
            RDFS.Datatype, {OWL.onDatatype: datatype, OWL.withRestrictions: self.sequence(facets)}
        )
