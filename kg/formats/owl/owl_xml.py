"""OWL/XML, whose elements have the functional syntax's names."""

from dataclasses import dataclass, field
from xml.parsers import expat

from pyoxigraph import NamedNode

from kg.formats.owl.mapping_tables import ENTITY_TYPES
from kg.formats.owl.structure import GROUP, Construct, Document, Part, literal
from kg.formats.syntaxes import malformed
from kg.formats.xml_text import NO_LANGUAGE
from kg.model import limits
from kg.model.errors import quoted


@dataclass(slots=True)
class _Element:
    name: str
    attributes: dict[str, str]
    line: int
    text: str = ""
    children: list["_Element"] = field(default_factory=list)


def parse_owl_xml(text: str, base: str | None) -> Document:
    """`text` is well formed, and has no entities."""
    root = _root(text)
    document = Document(root.attributes.get("xml:base") or root.attributes.get("ontologyIRI") or base)
    try:
        document.iri, document.version = (
            document.full_iri(root.attributes[name]) if name in root.attributes else None
            for name in ("ontologyIRI", "versionIRI")
        )
    except ValueError as error:
        raise malformed(str(error), root.line) from None
    for element in root.children:
        if element.name == "Prefix":
            document.prefixes[element.attributes.get("name", "")] = element.attributes.get("IRI", "")
        elif isinstance(part := _part(element, root, document), Construct):
            document.content.append(part)
        else:
            raise malformed(f"{element.name} is not an axiom", element.line)
    return document


def _root(text: str) -> _Element:
    parser, opened = expat.ParserCreate(), [_Element("", {}, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        opened.append(_Element(name.rpartition(":")[2], attributes, parser.CurrentLineNumber))
        if len(opened) > limits.EXPRESSION_DEPTH:
            raise malformed(f"expressions nest more than {limits.EXPRESSION_DEPTH} deep", opened[-1].line)
        opened[-2].children.append(opened[-1])

    def characters(text: str) -> None:
        if not opened[-1].children:
            opened[-1].text += text

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda _: opened.pop()
    parser.Parse(text, True)
    return opened[0].children[0]


def _part(element: _Element, parent: _Element, document: Document) -> Part:
    try:
        return _term(element, parent, document) or _construct(element, document)
    except KeyError as error:
        raise malformed(f"{element.name} lacks the attribute {error}", element.line) from None
    except ValueError as error:
        raise malformed(str(error), element.line) from None


def _term(element: _Element, parent: _Element, document: Document) -> Part | None:
    attributes = element.attributes
    match element.name:
        case "IRI":
            return document.full_iri(element.text.strip())
        case "AbbreviatedIRI":
            return document.abbreviated_iri(element.text.strip())
        case "AnonymousIndividual":
            return document.anonymous(attributes["nodeID"])
        case "Literal":
            if element.children:
                raise ValueError("a Literal holds elements, whose angle brackets must be escaped")
            datatype = document.full_iri(attributes["datatypeIRI"]) if "datatypeIRI" in attributes else None
            return literal(element.text, attributes.get("xml:lang", "").removesuffix(NO_LANGUAGE), datatype)
        case name if name in ENTITY_TYPES and parent.name != "Declaration":
            return _iri(element, document)
    return None


def _iri(element: _Element, document: Document) -> NamedNode:
    if "abbreviatedIRI" in element.attributes:
        return document.abbreviated_iri(element.attributes["abbreviatedIRI"])
    return document.full_iri(element.attributes["IRI"])


def _construct(element: _Element, document: Document) -> Construct:
    name, attributes = element.name, element.attributes
    parts = [_part(child, element, document) for child in element.children]
    if name == "Import":
        parts = [document.full_iri(element.text.strip())]
    elif name in ENTITY_TYPES or name in ("Variable", "BuiltInAtom"):
        parts.insert(0, _iri(element, document))
    elif name == "FacetRestriction":
        parts.insert(0, document.full_iri(attributes["facet"]))
    elif name.endswith("Cardinality"):
        if not attributes["cardinality"].strip().isdecimal():
            raise ValueError(f"the cardinality {quoted(attributes['cardinality'])} is not a whole number")
        parts.insert(0, int(attributes["cardinality"]))
    elif name == "DatatypeRestriction":
        parts[1:] = [one for part in parts[1:] for one in getattr(part, "parts", [part])]
    elif name == "HasKey":
        parts = _key(element, parts)
    return Construct(name, parts, element.line)


def _key(element: _Element, parts: list[Part]) -> list[Part]:
    """The class, the object properties and the data properties come as one sequence."""
    named = [(child.name, part) for child, part in zip(element.children, parts, strict=True)]
    groups = (("ObjectProperty", "ObjectInverseOf"), ("DataProperty",))
    others = [part for name, part in named if not any(name in group for group in groups)]
    return others + [
        Construct(GROUP, [part for name, part in named if name in group], element.line) for group in groups
    ]
