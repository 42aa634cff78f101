"""From text in any syntax to N-Quads."""

import io
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pyoxigraph import RdfFormat, parse, serialize

from kg.formats.json_ld import check_dropped, check_json
from kg.formats.owl.functional import parse_functional
from kg.formats.owl.manchester import parse_manchester
from kg.formats.owl.mapping import to_triples
from kg.formats.owl.owl_xml import parse_owl_xml
from kg.formats.recognising import recognise
from kg.formats.syntaxes import Syntax, malformed
from kg.formats.xml_text import NO_LANGUAGE, PlainXml, plain_xml
from kg.model import limits
from kg.model.errors import invalid, quoted, too_large
from kg.model.terms import OWL, RDF

_OWL_PARSERS = {
    Syntax.OWL_XML: parse_owl_xml,
    Syntax.FUNCTIONAL: parse_functional,
    Syntax.MANCHESTER: parse_manchester,
}
_XML = (Syntax.RDF_XML, Syntax.OWL_XML)
# The other alternatives pass over what may hold a bracket that is only text.
_TURTLE_BRACKET = re.compile(
    r"(?P<opens>[\[(])|(?P<closes>[\])])|<[^>\s]*>|#[^\n]*|\\."
    r"""|(?P<quote>"{3}|'{3}|["'])(?:[^\\]|\\.)*?(?P=quote)""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Parsed:
    quads: bytes
    prefixes: dict[str, str]


def parse_text(text: str, named: Syntax | None, base: str | None, warnings: list[str]) -> Parsed:
    """A name decides only among Turtle and its kin. `.owl` can be anything, so for the rest content wins."""
    syntax = recognise(text)
    if syntax in (Syntax.TRIG, Syntax.N_QUADS) and named and named not in (*_XML, *_OWL_PARSERS):
        syntax = named
    prefixes: dict[str, str] = {}
    if syntax in _XML:
        xml = plain_xml(text)
        text, prefixes, syntax = xml.text, xml.prefixes, _xml_syntax(xml)
    if syntax in _OWL_PARSERS:
        document = _OWL_PARSERS[syntax](text, base)
        return Parsed(serialize(to_triples(document), format=RdfFormat.N_TRIPLES) or b"", document.prefixes)
    if syntax is Syntax.JSON_LD:
        check_json(text)
    parsed = _parse_rdf(text, syntax, base)
    if syntax is Syntax.JSON_LD:
        check_dropped(text, base, warnings)
    elif syntax is Syntax.RDF_XML:
        return Parsed(parsed.quads.replace(f'"@{NO_LANGUAGE} .\n'.encode(), b'" .\n'), prefixes)
    elif b"_:" in parsed.quads:
        _refuse_deep_turtle(text)
    return parsed


def _refuse_deep_turtle(text: str) -> None:
    depth = 0
    for token in _TURTLE_BRACKET.finditer(text):
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth > limits.FILE_DEPTH:
            line = text.count("\n", 0, token.start()) + 1
            raise malformed(f"brackets nest more than {limits.FILE_DEPTH} deep", line, advice="Flatten it")


def _xml_syntax(xml: PlainXml) -> Syntax:
    """RDF/XML may have owl:Ontology as its root too, but then names it with rdf:about."""
    root = xml.root
    if root in (OWL.Ontology.value, "Ontology") and ":about=" not in xml.text[: xml.text.find(">")]:
        return Syntax.OWL_XML
    if RDF.iri not in xml.prefixes.values() or ":" not in root:
        raise invalid(
            f"This XML is neither RDF/XML nor OWL/XML: its root is {quoted(root)}. Check that it is the "
            "right file, and not a web page saved in its place."
        )
    return Syntax.RDF_XML


def _parse_rdf(text: str, syntax: Syntax, base: str | None) -> Parsed:
    format = RdfFormat.from_media_type(syntax.media_type)
    try:
        parser = parse(text, format, base_iri=base)
        quads = serialize(parser, format=RdfFormat.N_QUADS) or b""
    except SyntaxError as error:
        if error.lineno:
            raise malformed(error.msg.partition(": ")[2] or error.msg, error.lineno, error.offset) from None
        raise malformed(error.msg, _failing_line(text, format, base)) from None
    except MemoryError as error:
        raise too_large(f"One term in the file is too long to parse ({error}). Shorten it.") from None
    return Parsed(quads, parser.prefixes)


class _LineByLine(io.BytesIO):
    def read(self, size: Any = -1, /) -> bytes:
        return self.readline(size)


def _failing_line(text: str, format: RdfFormat | None, base: str | None) -> int:
    """Some errors come with no position. Fed a line at a time, the parser stops reading at the fault."""
    lines = _LineByLine(text.encode())
    with suppress(SyntaxError):
        deque(parse(lines, format, base_iri=base), maxlen=0)
    return lines.getvalue().count(b"\n", 0, max(0, lines.tell() - 1)) + 1
