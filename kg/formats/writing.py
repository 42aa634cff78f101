"""Writes quads as a file, with every term as it was given."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from xml.sax.saxutils import escape, quoteattr

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, serialize

from kg.formats.syntaxes import Syntax, syntax_named
from kg.model.errors import KgError, invalid, quoted
from kg.model.terms import RDF, XSD, Term

WITH_GRAPHS = (Syntax.N_QUADS, Syntax.TRIG)
_WRITTEN = (Syntax.TURTLE, Syntax.RDF_XML, Syntax.JSON_LD, Syntax.N_TRIPLES, *WITH_GRAPHS)
_PREFIX = re.compile(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?")
_XML_NAME = re.compile(r"[^\W\d][\w.-]*\Z")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_KEYWORDS = {
    RDF.iri + name
    for name in ("RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype", "Description", "li")
}


def writable_syntax(name: str) -> Syntax:
    if (syntax := syntax_named(name)) not in _WRITTEN:
        raise invalid(f"kg reads {syntax} but does not write it. Protégé opens any of {', '.join(_WRITTEN)}.")
    return syntax


def write_rdf(quads: Iterable[Quad], syntax: Syntax, prefixes: Mapping[str, str]) -> str:
    """What is said of one subject stands together, in the order in which the subjects first come."""
    about: defaultdict[tuple[object, Term], list[Quad]] = defaultdict(list)
    for quad in dict.fromkeys(quads):
        about[quad.graph_name, quad.subject].append(quad)
    usable = dict(_usable(prefixes))
    if syntax is Syntax.RDF_XML:
        return _RdfXml(usable).document(about.values())
    format = RdfFormat.from_media_type(syntax.media_type)
    ordered = (quad for group in about.values() for quad in group)
    # Oxigraph would write a JSON-LD context whose empty or scheme-like prefixes change what IRIs mean.
    declared = {} if syntax is Syntax.JSON_LD else usable
    return (serialize(ordered, format=format, prefixes=declared) or b"").decode()


def _usable(prefixes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """One syntax allows prefixes that another does not."""
    for prefix, iri in prefixes.items():
        with suppress(ValueError):
            if _PREFIX.fullmatch(prefix):
                yield prefix, NamedNode(iri).value


def _not_xml(cause: str) -> KgError:
    return invalid(f"RDF/XML cannot hold {cause}. Export it as Turtle, with the format turtle.")


class _RdfXml:
    """Oxigraph's writer gives malformed XML for some classes, predicates, characters and blank nodes."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = {one: iri for one, iri in prefixes.items() if not one.lower().startswith("xml")}
        self._prefixes["rdf"] = RDF.iri
        self._names: dict[NamedNode, str] = {}
        self._blanks: dict[BlankNode, int] = {}

    def document(self, groups: Iterable[list[Quad]]) -> str:
        body = "".join(map(self._description, groups))
        declared = "".join(
            f"\n    xmlns{prefix and ':'}{prefix}={quoteattr(iri)}" for prefix, iri in self._prefixes.items()
        )
        return f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{declared}>\n{body}</rdf:RDF>\n'

    def _description(self, quads: list[Quad]) -> str:
        properties = "".join(f"    {self._property(quad)}\n" for quad in quads)
        return (
            f"  <rdf:Description {self._node('about', quads[0].subject)}>\n{properties}  </rdf:Description>\n"
        )

    def _node(self, attribute: str, node: Term) -> str:
        if isinstance(node, BlankNode):
            return f'rdf:nodeID="b{self._blanks.setdefault(node, len(self._blanks))}"'
        assert isinstance(node, NamedNode)
        return f"rdf:{attribute}={quoteattr(node.value)}"

    def _property(self, quad: Quad) -> str:
        name, end = self._name(quad.predicate), quad.object
        if not isinstance(end, Literal):
            return f"<{name} {self._node('resource', end)}/>"
        if _NOT_IN_XML.search(end.value):
            raise _not_xml(f"the control character in {quoted(end.value)}, a value of {quad.predicate}")
        typed = "" if end.datatype == XSD.string else f" {self._node('datatype', end.datatype)}"
        attribute = f' xml:lang="{end.language}"' if end.language else typed
        text = escape(end.value, {"\r": "&#13;"})
        return f"<{name}{attribute}>{text}</{name}>"

    def _name(self, predicate: NamedNode) -> str:
        if predicate not in self._names:
            local = _XML_NAME.search(predicate.value)
            if local is None or predicate.value in _XML_KEYWORDS:
                raise _not_xml(f"the predicate {predicate}, whose IRI does not end in a name that XML allows")
            prefix = self._prefix(predicate.value[: local.start()])
            self._names[predicate] = f"{prefix}:{local[0]}".removeprefix(":")
        return self._names[predicate]

    def _prefix(self, namespace: str) -> str:
        for prefix, iri in self._prefixes.items():
            if iri == namespace:
                return prefix
        prefix = f"ns{len(self._prefixes)}"
        while prefix in self._prefixes:
            prefix += "_"
        self._prefixes[prefix] = namespace
        return prefix
