"""The OWL 2 functional-style syntax, which spells the structure out."""

from kg.formats.owl.structure import GROUP, Construct, Document, Part
from kg.formats.owl.tokens import Token, Tokens


def parse_functional(text: str, base: str | None) -> Document:
    document = Document(base)
    tokens = Tokens(text, document)
    while tokens.accept("Prefix"):
        tokens.expect("(")
        tokens.prefix("=")
        tokens.expect(")")
    tokens.expect("Ontology")
    tokens.expect("(")
    document.iri = tokens.iri() if _is_iri(tokens.peek()) else None
    document.version = tokens.iri() if _is_iri(tokens.peek()) else None
    while not tokens.accept(")"):
        if not tokens.peek().text.isalpha():
            raise tokens.expected("an axiom or ')'")
        document.content.append(_construct(tokens))
    if tokens.peek().kind != "end":
        raise tokens.expected("the end of the file")
    return document


def _is_iri(token: Token) -> bool:
    return token.kind == "iri" or (token.kind == "word" and ":" in token.text)


def _construct(tokens: Tokens) -> Construct:
    first = tokens.peek()
    construct = Construct(GROUP if first.text == "(" else tokens.take().text, [], first.line)
    tokens.expect("(")
    with tokens.nested():
        while not tokens.accept(")"):
            construct.parts.append(_part(tokens))
    return construct


def _part(tokens: Tokens) -> Part:
    token = tokens.peek()
    if token.kind == "text":
        return tokens.literal()
    if _is_iri(token):
        return tokens.individual()
    if token.text.isdecimal() and len(token.text) < 20:
        return int(tokens.take().text)
    if token.text == "(" or token.text.isalpha():
        return _construct(tokens)
    raise tokens.expected("a name, a literal, an expression or ')'")
