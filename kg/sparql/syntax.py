"""Turns Oxigraph's syntax errors into ones that say what to correct."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from kg.model.errors import KgError, invalid, quoted
from kg.sparql.lexer import Token, line_and_column, tokens

_ERROR = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
# Among the tokens that it expected, Oxigraph lists the rules that were broken, as sentences.
_BROKEN_RULE = re.compile(r"(?:one of|expected|,) ([A-Z][A-Za-z]*(?: [\w*-]+){3,})")
_ABSOLUTE = re.compile(r"<[A-Za-z][\w+.-]*:")
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_PROLOGUE = {"", "PREFIX", "BASE", "VERSION"}
_CLOSING = {"{": "}", "(": ")", "[": "]"}


def update_refused() -> KgError:
    return invalid(
        "This is a SPARQL update, and only queries are answered here: SELECT, ASK, CONSTRUCT or DESCRIBE. "
        "Send it to sparql_update, or to /sparql as update. Write facts with remember."
    )


def explain(query: str, error: SyntaxError, prefixes: Collection[str]) -> KgError:
    found = list(tokens(query))
    if next((token.keyword for token in found if token.keyword not in _PROLOGUE), "") in _UPDATES:
        return update_refused()
    return service_refused(query, found) or malformed(query, error, prefixes)


def service_refused(query: str, found: Sequence[Token]) -> KgError | None:
    service = next((token for token in found if token.keyword in ("SERVICE", "SERVICESILENT")), None)
    return service and error_at(
        query, service, "SERVICE is refused: kg calls no other endpoint. Import that data instead."
    )


def malformed(query: str, error: SyntaxError, prefixes: Collection[str]) -> KgError:
    found = list(tokens(query))
    if name := undeclared_name(found, prefixes):
        advice = f"Add a PREFIX line for it; {', '.join(prefixes)} need none."
        return error_at(query, name, f"The prefix {quoted(name.prefix + ':')} is not declared. {advice}")
    match = _ERROR.match(str(error))
    if match is None:
        return invalid(f"The SPARQL is malformed: {str(error)[:300]}. Correct it.")
    line, column = int(match[1]), int(match[2])
    return invalid(
        f"The SPARQL is malformed at or just before line {line}, column {column}. {_cause(found, match[3])}",
        line=line,
        column=column,
    )


def error_at(query: str, token: Token, message: str) -> KgError:
    line, column = line_and_column(query, token.start)
    return invalid(f"SPARQL at line {line}, column {column}: {message}", line=line, column=column)


def undeclared_name(found: Sequence[Token], prefixes: Collection[str]) -> Token | None:
    declared = {name.prefix for word, name in pairwise(found) if word.keyword == "PREFIX"} | {"_", *prefixes}
    return next((token for token in found if token.kind == "name" and token.prefix not in declared), None)


def _cause(found: Sequence[Token], expected: str) -> str:
    for token in found:
        if token.kind == "string" and not token.text[1:].endswith(token.text[0]):
            return f"The string {quoted(token.text)} has no closing quote. Add it."
    marks = [token.text for token in found if token.kind == "mark"]
    for opening, closing in _CLOSING.items():
        if (opened := marks.count(opening)) != (closed := marks.count(closing)):
            return f"It has {opened} {opening!r} and {closed} {closing!r}. Balance them."
    if rule := _BROKEN_RULE.search(expected):
        return f"{rule[1]}. Correct that."
    if not any(token.keyword == "BASE" for token in found):
        for token in found:
            if token.kind == "iri" and not _ABSOLUTE.match(token.text):
                return f"If {quoted(token.text)} is an IRI, write it in full or declare a BASE."
    return "Check the words and punctuation there."
