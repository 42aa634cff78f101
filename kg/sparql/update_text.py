"""Cuts an update request into operations, each checked by Oxigraph's parser. This runs in a worker.

Oxigraph cannot confine an update to graphs, and does not show what it parsed. So kg reads the few keywords
around the braces itself, and has Oxigraph read what is between them as parts of queries.
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pyoxigraph import NamedNode, QuerySolutions, Store

from kg.model.errors import KgError, quoted
from kg.sparql.lexer import Token, line_and_column, tokens
from kg.sparql.syntax import error_at, malformed

# Oxigraph parses a whole request and then stops at the first operation that fails, which this one does.
_FAILS_FIRST = "DROP GRAPH <urn:kg:none> ;\n"
_QUERY_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")


@dataclass(frozen=True)
class Prologue:
    prefixes: dict[str, str]
    base: str | None

    def iri(self, token: Token) -> NamedNode:
        """Oxigraph expands prefixes, escapes and relative IRIs."""
        if token.kind == "iri" and "\\" not in token.text:
            with suppress(ValueError):
                return NamedNode(token.text[1:-1])
        query = f"SELECT ?iri {{ VALUES ?iri {{ {token.text} }} }}"
        rows = Store().query(query, prefixes=self.prefixes, base_iri=self.base)
        assert isinstance(rows, QuerySolutions)
        [[iri]] = rows
        assert isinstance(iri, NamedNode)
        return iri


class Operation:
    """One operation's tokens, which are taken from the front."""

    def __init__(self, text: str, found: list[Token], prologue: Prologue) -> None:
        self.text = text
        """Of the whole request."""
        self.tokens = deque(found)
        self.prologue = prologue
        self._first = found[0]

    def take(self, *keywords: str) -> str:
        """The next keyword if it is one of these, else nothing."""
        return self.tokens.popleft().keyword if self.tokens and self.tokens[0].keyword in keywords else ""

    def take_iri(self) -> NamedNode:
        if self.tokens and self.tokens[0].kind in ("iri", "name"):
            with suppress(SyntaxError):
                return self.prologue.iri(self.tokens.popleft())
        raise self.unreadable()

    def take_block(self) -> list[Token]:
        """With its braces."""
        if not self.tokens or self.tokens[0].text != "{":
            raise self.unreadable()
        block = [self.tokens.popleft()]
        while self.tokens and (len(block) == 1 or block[-1].depth > 0):
            block.append(self.tokens.popleft())
        return block

    def unreadable(self) -> KgError:
        """Oxigraph takes `DROPALL` for two words, where the standard sees one."""
        return self.error("This operation could not be read. Put spaces around its keywords.")

    def error(self, message: str) -> KgError:
        return error_at(self.text, self._first, message)


def operations(text: str, prologue: Prologue) -> Iterator[Operation]:
    pending: list[Token] = []
    for token in tokens(text):
        if token.text != ";" or token.depth:
            pending.append(token)
            continue
        prologue, body = _after_declarations(text, pending, prologue)
        if not body:
            raise error_at(text, token, "No operation comes before this ';'. Take it out.")
        yield _checked(text, body, prologue)
        pending = []
    prologue, body = _after_declarations(text, pending, prologue)
    if body:
        yield _checked(text, body, prologue)


def _after_declarations(text: str, found: list[Token], prologue: Prologue) -> tuple[Prologue, list[Token]]:
    """Any operation may have its own, though Oxigraph reads only the first one's."""
    at = 0
    while at < len(found) and (keyword := found[at].keyword) in ("PREFIX", "BASE"):
        kinds = ["name", "iri"] if keyword == "PREFIX" else ["iri"]
        parts = found[at + 1 : at + 1 + len(kinds)]
        try:
            if [part.kind for part in parts] != kinds or any(
                one.text != f"{one.prefix}:" for one in parts[:-1]
            ):
                raise SyntaxError
            iri = prologue.iri(parts[-1]).value
        except SyntaxError:
            example = "PREFIX ex:" if keyword == "PREFIX" else "BASE"
            raise error_at(
                text,
                found[at],
                f"This {keyword} is malformed. Write it like {example} <https://example.org/>.",
            ) from None
        if keyword == "PREFIX":
            prologue = Prologue(prologue.prefixes | {parts[0].prefix: iri}, prologue.base)
        else:
            prologue = Prologue(prologue.prefixes, iri)
        at += 1 + len(kinds)
    return prologue, found[at:]


def _checked(text: str, body: list[Token], prologue: Prologue) -> Operation:
    if body[0].keyword in _QUERY_FORMS:
        raise error_at(
            text, body[0], f"{quoted(body[0].text)} begins a query. Send it as query, not as update."
        )
    start, end = body[0].start, body[-1].start + len(body[-1].text)
    try:
        with suppress(RuntimeError):
            Store().update(_FAILS_FIRST + text[start:end], prefixes=prologue.prefixes, base_iri=prologue.base)
    except SyntaxError as error:
        raise malformed(
            text[:end], _placed(error, *line_and_column(text, start)), prologue.prefixes
        ) from None
    return Operation(text, body, prologue)


def _placed(error: SyntaxError, line: int, column: int) -> SyntaxError:
    """The same error, for an operation that starts at this place of the request."""

    def moved(match: re.Match[str]) -> str:
        below = max(int(match[1]) - 2, 0)
        return f"error at {line + below}:{int(match[2]) + (0 if below else column - 1)}"

    return SyntaxError(re.sub(r"^error at (\d+):(\d+)", moved, str(error)))
