"""The frames of the Manchester syntax, with the extensions that Protégé writes: rules and general axioms."""

from collections.abc import Callable, Iterator

from pyoxigraph import NamedNode

from kg.formats.owl.manchester_expressions import DATA, OBJECT, Expressions
from kg.formats.owl.structure import GROUP, Construct, Document, Part
from kg.formats.owl.tokens import Tokens

_FRAMES = ("Class:", "ObjectProperty:", "DataProperty:", "AnnotationProperty:", "Datatype:", "Individual:")
_CHARACTERISTICS = (
    *("Functional", "InverseFunctional", "Reflexive", "Irreflexive"),
    *("Symmetric", "Asymmetric", "Transitive"),
)
# By frame and section: the axiom that ties the frame's subject to each item, and what an item is.
_SECTIONS = {
    "Class:": {
        "SubClassOf:": ("SubClassOf", "class"),
        "EquivalentTo:": ("EquivalentClasses", "class"),
        "DisjointWith:": ("DisjointClasses", "class"),
    },
    "ObjectProperty:": {
        "Domain:": ("ObjectPropertyDomain", "class"),
        "Range:": ("ObjectPropertyRange", "class"),
        "SubPropertyOf:": ("SubObjectPropertyOf", "property"),
        "EquivalentTo:": ("EquivalentObjectProperties", "property"),
        "DisjointWith:": ("DisjointObjectProperties", "property"),
        "InverseOf:": ("InverseObjectProperties", "property"),
    },
    "DataProperty:": {
        "Domain:": ("DataPropertyDomain", "class"),
        "Range:": ("DataPropertyRange", "range"),
        "SubPropertyOf:": ("SubDataPropertyOf", "property"),
        "EquivalentTo:": ("EquivalentDataProperties", "property"),
        "DisjointWith:": ("DisjointDataProperties", "property"),
    },
    "AnnotationProperty:": {
        "Domain:": ("AnnotationPropertyDomain", "property"),
        "Range:": ("AnnotationPropertyRange", "property"),
        "SubPropertyOf:": ("SubAnnotationPropertyOf", "property"),
    },
    "Datatype:": {"EquivalentTo:": ("DatatypeDefinition", "range")},
    "Individual:": {
        "SameAs:": ("SameIndividual", "individual"),
        "DifferentFrom:": ("DifferentIndividuals", "individual"),
    },
}
_LISTS = {
    "EquivalentClasses:": "class",
    "DisjointClasses:": "class",
    "EquivalentProperties:": "property",
    "DisjointProperties:": "property",
    "SameIndividual:": "individual",
    "DifferentIndividuals:": "individual",
}


def parse_manchester(text: str, base: str | None) -> Document:
    document = Document(base)
    tokens = Tokens(text, document)
    while tokens.accept("Prefix:"):
        tokens.prefix()
    if tokens.accept("Ontology:"):
        document.iri = tokens.iri() if tokens.peek().kind == "iri" else None
        document.version = tokens.iri() if tokens.peek().kind == "iri" else None
    document.content += _Frames(tokens).content()
    return document


class _Frames(Expressions):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self._items: dict[str, Callable[[], Part]] = {
            "class": self.expression,
            "range": lambda: self.expression(DATA),
            "property": self.property,
            "individual": self.individual,
        }
        start = tokens.position
        for index in [index for index, token in enumerate(tokens.all) if token.text in _FRAMES[1:-1]]:
            tokens.position = index + 1
            if isinstance(name := self.property(), NamedNode):
                self.declared[tokens.all[index].text[:-1]].add(name)
        tokens.position = start

    def content(self) -> Iterator[Construct]:
        tokens = self.tokens
        while (keyword := tokens.peek().text) or tokens.peek().kind != "end":
            if tokens.accept(*_FRAMES):
                yield from self._frame(keyword)
            elif tokens.accept(*_LISTS):
                yield self._list(keyword)
            elif tokens.accept("Import:"):
                yield self.construct("Import", self.name())
            elif tokens.accept("Rule:"):
                yield self._rule()
            elif keyword == "Annotations:":
                yield from self._annotations()
            else:
                raise tokens.expected("a frame such as 'Class:', or a section that this frame can have")

    def _annotations(self) -> list[Construct]:
        if not self.tokens.accept("Annotations:"):
            return []
        with self.tokens.nested():
            return self._annotated(lambda: self.construct("Annotation", self.name(), self.value()))

    def _annotated(self, item: Callable[[], Construct]) -> list[Construct]:
        return self.several(lambda: self._with_annotations(item))

    def _with_annotations(self, item: Callable[[], Construct]) -> Construct:
        annotations, construct = self._annotations(), item()
        construct.parts[:0] = annotations
        return construct

    def _frame(self, frame: str) -> Iterator[Construct]:
        annotations = self._annotations()
        subject = {"Class:": self.expression, "Individual:": self.individual}.get(frame, self.property)()
        if isinstance(subject, NamedNode):
            entity = self.construct("NamedIndividual" if frame == "Individual:" else frame[:-1], subject)
            yield self.construct("Declaration", *annotations, entity)
        while (axioms := self._section(frame, subject)) is not None:
            yield from axioms

    def _section(self, frame: str, subject: Part) -> list[Construct] | None:
        section, construct = self.tokens.peek().text, self.construct
        if section == "Annotations:":
            return [
                construct("AnnotationAssertion", *one.parts[:-1], subject, one.parts[-1])
                for one in self._annotations()
            ]
        axiom = self._axiom_reader(frame, section, subject)
        if axiom is None:
            return None
        self.tokens.take()
        return self._annotated(axiom)

    def _axiom_reader(self, frame: str, section: str, subject: Part) -> Callable[[], Construct] | None:
        construct = self.construct
        if section in _SECTIONS[frame]:
            name, item = _SECTIONS[frame][section]
            return lambda: construct(name, subject, self._items[item]())
        match frame, section:
            case "Class:", "SuperClassOf:":
                return lambda: construct("SubClassOf", self.expression(), subject)
            case "Class:", "DisjointUnionOf:":
                return lambda: construct("DisjointUnion", subject, *self.several(self.expression))
            case "Class:", "HasKey:":
                return lambda: self._key(subject)
            case "ObjectProperty:" | "DataProperty:", "Characteristics:":
                return lambda: construct(self._characteristic() + frame[:-1], subject)
            case "ObjectProperty:", "SubPropertyChain:":
                return lambda: construct("SubObjectPropertyOf", self._chain(), subject)
            case "Individual:", "Types:":
                return lambda: construct("ClassAssertion", self.expression(), subject)
            case "Individual:", "Facts:":
                return lambda: self._fact(subject)
        return None

    def _characteristic(self) -> str:
        if not self.tokens.accept(*_CHARACTERISTICS):
            raise self.tokens.expected("a characteristic, such as Functional")
        return self.tokens.peek(-1).text

    def _chain(self) -> Construct:
        return self.construct("ObjectPropertyChain", *self.several(self.property, "o"))

    def _is_for_data(self, property: Part) -> bool:
        return isinstance(property, NamedNode) and property in self.declared["DataProperty"]

    def _key(self, subject: Part) -> Construct:
        """The specification puts no commas between the properties, but Protégé does."""
        properties = [self.property()]
        while self.tokens.accept(",") or not self.at_keyword():
            properties.append(self.property())
        groups = (
            self.construct(GROUP, *(one for one in properties if self._is_for_data(one) == is_data))
            for is_data in (False, True)
        )
        return self.construct("HasKey", subject, *groups)

    def _fact(self, subject: Part) -> Construct:
        negative = "Negative" if self.tokens.accept("not") else ""
        property = self.property()
        sort = self.sort_of(property)
        value = self.literal() if sort == DATA else self.individual()
        return self.construct(f"{negative}{sort}PropertyAssertion", property, subject, value)

    def _list(self, keyword: str) -> Construct:
        annotations, members = self._annotations(), self.several(self._items[_LISTS[keyword]])
        sort = DATA if any(map(self._is_for_data, members)) else OBJECT
        return self.construct(keyword[:-1].replace("Properties", f"{sort}Properties"), *annotations, *members)

    def _rule(self) -> Construct:
        annotations = self._annotations()
        body = [] if self.tokens.peek().text == "->" else self.several(self.atom)
        self.tokens.expect("->")
        head = [] if self.at_keyword() else self.several(self.atom)
        return self.construct(
            "DLSafeRule", *annotations, self.construct("Body", *body), self.construct("Head", *head)
        )
