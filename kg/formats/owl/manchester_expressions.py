"""Class expressions, data ranges and rule atoms in the Manchester syntax."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from pyoxigraph import Literal, NamedNode

from kg.formats.owl.structure import SWRLB, Construct, Part
from kg.formats.owl.tokens import Tokens
from kg.model.terms import OWL, RDF, RDFS, XSD

T = TypeVar("T")
_BARE_LITERALS = {
    XSD.integer: re.compile(r"([-+]?\d+)"),
    XSD.decimal: re.compile(r"([-+]?\d*\.\d+)"),
    XSD.float: re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|NaN|-?INF)[fF]"),
    XSD.double: re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)[eE][-+]?\d+)"),
    XSD.boolean: re.compile(r"(true|false)"),
}
_BARE_DATATYPES = ("integer", "decimal", "float", "string")
_DATATYPES = {RDFS.Literal, RDF.PlainLiteral, RDF.XMLLiteral, RDF.langString, OWL.real, OWL.rational}
_FACETS = {
    ">=": XSD.minInclusive,
    ">": XSD.minExclusive,
    "<=": XSD.maxInclusive,
    "<": XSD.maxExclusive,
    "langRange": RDF.langRange,
    **{
        name: getattr(XSD, name)
        for name in ("length", "minLength", "maxLength", "pattern", "totalDigits", "fractionDigits")
    },
}
_RESTRICTIONS = {
    "some": "SomeValuesFrom",
    "only": "AllValuesFrom",
    "value": "HasValue",
    "Self": "HasSelf",
    "min": "MinCardinality",
    "max": "MaxCardinality",
    "exactly": "ExactCardinality",
}
_VARIABLES = "urn:swrl:var#"
OBJECT, DATA = "Object", "Data"


class Expressions:
    """Only a property's frame, or its value, says whether it is for objects or for data."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.declared: defaultdict[str, set[NamedNode]] = defaultdict(set)

    def construct(self, name: str, *parts: Part) -> Construct:
        return Construct(name, list(parts), self.tokens.peek(-1).line)

    def several(self, item: Callable[[], T], *separators: str) -> list[T]:
        items = [item()]
        while self.tokens.accept(*separators or ","):
            items.append(item())
        return items

    def at_keyword(self) -> bool:
        token = self.tokens.peek()
        return token.kind == "end" or (token.kind == "word" and token.text.endswith(":"))

    def at_literal(self) -> bool:
        token = self.tokens.peek()
        return token.kind == "text" or any(form.fullmatch(token.text) for form in _BARE_LITERALS.values())

    def name(self) -> NamedNode:
        if self.at_keyword():
            raise self.tokens.expected("a name")
        return self.tokens.iri()

    def individual(self) -> Part:
        return self.tokens.individual() if self.tokens.peek().text.startswith("_:") else self.name()

    def literal(self) -> Literal:
        for datatype, form in _BARE_LITERALS.items():
            if match := form.fullmatch(self.tokens.peek().text):
                self.tokens.take()
                return Literal(match[1], datatype=datatype)
        return self.tokens.literal()

    def value(self) -> Part:
        return self.literal() if self.at_literal() else self.individual()

    def property(self) -> Part:
        tokens = self.tokens
        if tokens.peek(1).text in _RESTRICTIONS or not tokens.accept("inverse"):
            return self.name()
        bracketed = tokens.accept("(")
        inverse = self.construct("ObjectInverseOf", self.name())
        if bracketed:
            tokens.expect(")")
        return inverse

    def sort_of(self, property: Part) -> str:
        """For a property that no frame declares, what comes next decides."""
        if isinstance(property, Construct) or property in self.declared["ObjectProperty"]:
            return OBJECT
        return DATA if property in self.declared["DataProperty"] or self._at_data() else OBJECT

    def _at_data(self) -> bool:
        tokens, start = self.tokens, self.tokens.position
        while tokens.accept("(", "{", "not"):
            pass
        is_name = tokens.peek().kind in ("iri", "word") and not self.at_keyword()
        found = self.at_literal() or (is_name and self._is_datatype(self.datatype()))
        tokens.position = start
        return found

    def _is_datatype(self, iri: NamedNode) -> bool:
        return iri in self.declared["Datatype"] or iri in _DATATYPES or iri.value.startswith(XSD.iri)

    def datatype(self) -> NamedNode:
        if self.tokens.accept(*_BARE_DATATYPES):
            return NamedNode(XSD.iri + self.tokens.peek(-1).text)
        return self.name()

    def expression(self, sort: str = OBJECT) -> Part:
        """A class expression, or a data range."""

        def joined(name: str, item: Callable[[], Part], *words: str) -> Part:
            items = self.several(item, *words)
            return self.construct(sort + name, *items) if len(items) > 1 else items[0]

        return joined(
            "UnionOf", lambda: joined("IntersectionOf", lambda: self._primary(sort), "and", "that"), "or"
        )

    def _primary(self, sort: str) -> Part:
        tokens = self.tokens
        # Each level of brackets takes several calls, so two levels are counted for it.
        with tokens.nested(), tokens.nested():
            if tokens.accept("not"):
                return self.construct(f"{sort}ComplementOf", self._primary(sort))
            if tokens.accept("("):
                inner = self.expression(sort)
                tokens.expect(")")
                return inner
            if tokens.accept("{"):
                members = self.several(self.literal if sort == DATA else self.individual)
                tokens.expect("}")
                return self.construct(f"{sort}OneOf", *members)
            if sort == DATA:
                return self._restricted_datatype()
            name = self.property()
            return self._restriction(name) if tokens.peek().text in _RESTRICTIONS else name

    def _restricted_datatype(self) -> Part:
        datatype = self.datatype()
        if not self.tokens.accept("["):
            return datatype
        facets = [part for facet in self.several(self._facet) for part in facet]
        self.tokens.expect("]")
        return self.construct("DatatypeRestriction", datatype, *facets)

    def _facet(self) -> tuple[NamedNode, Literal]:
        if self.tokens.peek().text not in _FACETS:
            raise self.tokens.expected("a facet, such as >= or pattern")
        return _FACETS[self.tokens.take().text], self.literal()

    def _restriction(self, property: Part) -> Construct:
        tokens = self.tokens
        name = _RESTRICTIONS[tokens.take().text]
        if name == "HasSelf":
            return self.construct("ObjectHasSelf", property)
        parts = [property]
        if name.endswith("Cardinality"):
            if not (tokens.peek().text.isdecimal() and len(tokens.peek().text) < 20):
                raise tokens.expected("a whole number")
            parts.insert(0, int(tokens.take().text))
            if self.at_keyword() or tokens.peek().text in (",", ")", "and", "or", "that"):
                is_data = property in self.declared["DataProperty"]
                return self.construct((DATA if is_data else OBJECT) + name, *parts)
        sort = self.sort_of(property)
        if name == "HasValue":
            return self.construct(sort + name, *parts, self.literal() if sort == DATA else self.individual())
        return self.construct(sort + name, *parts, self._primary(sort))

    def atom(self) -> Construct:
        tokens = self.tokens
        if tokens.accept("SameAs", "DifferentFrom"):
            name = "SameIndividualAtom" if tokens.peek(-1).text == "SameAs" else "DifferentIndividualsAtom"
            return self.construct(name, *self._arguments())
        sort = DATA if self._at_data() and not self.at_literal() else OBJECT
        head, arguments = self._primary(sort), self._arguments()
        if isinstance(head, NamedNode) and self._is_built_in(head, len(arguments)):
            return self.construct("BuiltInAtom", head, *arguments)
        if len(arguments) == 1:
            return self.construct("DataRangeAtom" if sort == DATA else "ClassAtom", head, *arguments)
        is_data = isinstance(arguments[1], Literal) or (
            isinstance(head, NamedNode) and head in self.declared["DataProperty"]
        )
        return self.construct("DataPropertyAtom" if is_data else "ObjectPropertyAtom", head, *arguments)

    def _is_built_in(self, iri: NamedNode, arguments: int) -> bool:
        is_known = any(iri in names for names in self.declared.values())
        return (
            iri.value.startswith(SWRLB.iri) or arguments > 2 or (not is_known and "/built-ins/" in iri.value)
        )

    def _arguments(self) -> list[Part]:
        self.tokens.expect("(")
        arguments = self.several(self._argument)
        self.tokens.expect(")")
        return arguments

    def _argument(self) -> Part:
        tokens = self.tokens
        if not tokens.accept("?"):
            return self.value()
        is_bare = tokens.peek().text.isidentifier()
        return self.construct(
            "Variable", NamedNode(_VARIABLES + tokens.take().text) if is_bare else self.name()
        )
