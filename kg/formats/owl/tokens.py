"""The tokens that the functional and Manchester syntaxes share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode

from kg.formats.owl.structure import Document, literal
from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import KgError, quoted

_TOKEN = re.compile(
    r"""(?:\s+|\#[^\n]*)*+(?:
        (?P<iri><(?!=|[-+]?[\d.]+[\s,\]]|")[^<>"\n]*>)
      | (?P<text>"(?:[^"\\]|\\.)*+")
      | (?P<language>@[A-Za-z][\w-]*)
      | (?P<mark>\^\^|->|<=|>=|[()\[\]{},=<>?])
      | (?P<word>(?:[^\s()\[\]{},=<>?"'@^\\]|\\.)(?:[^\s()\[\]{},=<>"^\\]|\\.)*+)
      | (?P<end>\Z)
      | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(["\\])""")


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    offset: int


def _scan(text: str) -> Iterator[Token]:
    line, counted = 1, 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or "end"
        offset = match.start(kind)
        line, counted = line + text.count("\n", counted, offset), offset
        yield Token(kind, match[kind], line, offset)
        if kind in ("end", "stray"):
            return


class Tokens:
    def __init__(self, text: str, document: Document) -> None:
        self.all = list(_scan(text))
        self.position = 0
        self._text, self._document = text, document
        self._depth = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.all[min(self.position + ahead, len(self.all) - 1)]

    def take(self) -> Token:
        self.position += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> bool:
        if found := self.peek().text in texts:
            self.position += 1
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.expected(quoted(text))

    def expected(self, wanted: str) -> KgError:
        token = self.peek()
        if token.kind == "end" or token.text == '"':
            unfinished = "a text is never closed" if token.text else f"it ends where {wanted} should come"
            return self.refusal(f"{unfinished}, as if the file were cut off", token)
        return self.refusal(f"expected {wanted}, not {quoted(token.text)}", token)

    def refusal(self, cause: object, token: Token) -> KgError:
        return malformed(str(cause), token.line, token.offset - self._text.rfind("\n", 0, token.offset))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise self.refusal(f"expressions nest more than {limits.EXPRESSION_DEPTH} deep", self.peek())
        yield
        self._depth -= 1

    def iri(self) -> NamedNode:
        token = self.peek()
        if token.kind not in ("iri", "word"):
            raise self.expected("a name")
        self.take()
        try:
            if token.kind == "iri":
                return self._document.full_iri(token.text[1:-1])
            return self._document.abbreviated_iri(token.text.replace("\\", ""))
        except ValueError as error:
            raise self.refusal(error, token) from None

    def individual(self) -> NamedNode | BlankNode:
        if self.peek().text.startswith("_:"):
            return self._document.anonymous(self.take().text)
        return self.iri()

    def literal(self) -> Literal:
        if self.peek().kind != "text":
            raise self.expected("a literal")
        token = self.take()
        language = self.take().text[1:] if self.peek().kind == "language" else None
        datatype = self.iri() if not language and self.accept("^^") else None
        try:
            return literal(_ESCAPE.sub(r"\1", token.text[1:-1]), language, datatype)
        except ValueError as error:
            raise self.refusal(f"{quoted(language)} is not a language tag ({error})", token) from None

    def prefix(self, separator: str | None = None) -> None:
        """Reads a prefix's name and IRI into the document."""
        if not self.peek().text.endswith(":"):
            raise self.expected("a prefix that ends in a colon")
        name = self.take().text[:-1]
        if separator:
            self.expect(separator)
        if self.peek().kind != "iri":
            raise self.expected("an IRI in angle brackets")
        self._document.prefixes[name] = self.take().text[1:-1]
