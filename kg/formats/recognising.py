"""Tells the syntax of an RDF or OWL text from its content, since a file's extension often misleads."""

import re

from kg.formats.syntaxes import Syntax

_COMMENTS = r"(?:\s+|#[^\n]*)*+"
_SIGNS = {
    # An element's name is followed by a space, which no IRI holds.
    Syntax.RDF_XML: re.compile(r"\s*<(?:[?!]|[\w.:-]+\s|(?:rdf:RDF|Ontology)/?>)"),
    Syntax.JSON_LD: re.compile(r"""\s*(?:\{\s*(?:"|\}\s*\Z)|\[\s*(?:\{|\]\s*\Z))"""),
    Syntax.FUNCTIONAL: re.compile(rf"{_COMMENTS}(?:Prefix|Ontology)\s*\("),
    Syntax.MANCHESTER: re.compile(rf"{_COMMENTS}(?:Prefix|Ontology):(?:[\s<]|\Z)"),
    Syntax.N_QUADS: re.compile(
        r"""^[ \t]*(?:(?:<[^>\s]*>|_:\S+)[ \t]*){2}"""
        r"""(?:<[^>\s]*>|_:\S+|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]++|\^\^<[^>\s]*>)?)"""
        r"[ \t]*(?:<[^>\s]*>|(?<=\s)_:\S+)[ \t]*\.",
        re.MULTILINE,
    ),
}
_PLAIN_STATEMENT = re.compile(rf"{_COMMENTS}(?:<[^>\s]*>|_:\S+)[ \t]*<")


def recognise(text: str) -> Syntax:
    """XML is told apart later, by its root. TriG stands for Turtle and N-Triples too, which it includes."""
    for syntax, sign in _SIGNS.items():
        if sign.match(text):
            return syntax
    is_quads = _PLAIN_STATEMENT.match(text) and '"""' not in text and _SIGNS[Syntax.N_QUADS].search(text)
    return Syntax.N_QUADS if is_quads else Syntax.TRIG
