"""Just enough of SPARQL's tokens to read a query's prologue and dataset. Oxigraph does the parsing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

# A closing quote is optional and no repetition backtracks, so that any input takes linear time.
_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\r\n]*+ )
    | (?P<string>  "{3} (?:[^"\\]|\\.|"(?!""))*+ (?:"{3})? | " (?:[^"\\\r\n]|\\.)*+ "?
                 | '{3} (?:[^'\\]|\\.|'(?!''))*+ (?:'{3})? | ' (?:[^'\\\r\n]|\\.)*+ '? )
    | (?P<iri>      < [^<>"{}|^`\x00-\x20]*+ > )
    | (?P<variable> [?$] (?:\w|[^\x00-\x7f])++ )
    | (?P<name>     (?:\w|[^\x00-\x7f]) (?:[\w.-]|[^\x00-\x7f])*+ (?=:) | (?=:) )
                    (?P<local> (?:[\w:.%-]|[^\x00-\x7f]|\\.)++ )
    | (?P<word>     (?:\w|[^\x00-\x7f]) (?:[\w.-]|[^\x00-\x7f])*+ )
    | (?P<mark>     \S )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """`string`, `iri`, `variable`, `name` (a prefixed one), `word` or `mark`."""
    text: str
    start: int
    depth: int
    """The braces that are open around it."""

    @property
    def keyword(self) -> str:
        return self.text.upper() if self.kind == "word" else ""

    @property
    def prefix(self) -> str:
        return self.text.partition(":")[0]

    def iri(self, prefixes: Mapping[str, str]) -> str | None:
        """What an IRI or a name spells. Escapes stay, and so does a relative IRI."""
        if self.kind == "name" and self.prefix in prefixes:
            return prefixes[self.prefix] + self.text.partition(":")[2]
        return self.text[1:-1] if self.kind == "iri" else None


def tokens(query: str) -> Iterator[Token]:
    depth = 0
    for match in _TOKEN.finditer(query):
        kind, text = "name" if match["local"] else str(match.lastgroup), match[0]
        depth -= text == "}"
        if kind != "comment":
            yield Token(kind, text, match.start(), depth)
        depth += text == "{"


def prefixes_in_force(found: Sequence[Token], given: Mapping[str, str]) -> dict[str, str]:
    """Oxigraph also takes `PREFIXex:` for the start of a declaration."""
    prefixes = dict(given)
    for index, token in enumerate(found[:-1]):
        if token.text == "{":
            break
        if token.kind == "name" and found[index + 1].kind == "iri":
            is_apart = index > 0 and found[index - 1].keyword == "PREFIX"
            if is_apart or token.text.upper().startswith("PREFIX"):
                prefixes[token.prefix if is_apart else token.prefix[len("PREFIX") :]] = found[index + 1].text[
                    1:-1
                ]
    return prefixes


def line_and_column(query: str, offset: int) -> tuple[int, int]:
    return query.count("\n", 0, offset) + 1, offset - query.rfind("\n", 0, offset)
