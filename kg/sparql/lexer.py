"""Just enough of SPARQL's tokens to read a query's prologue and dataset. Oxigraph does the parsing."""

import re
from collections.abc import Iterator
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


def tokens(query: str) -> Iterator[Token]:
    depth = 0
    for match in _TOKEN.finditer(query):
        kind, text = "name" if match["local"] else str(match.lastgroup), match[0]
        depth -= text == "}"
        if kind != "comment":
            yield Token(kind, text, match.start(), depth)
        depth += text == "{"


def line_and_column(query: str, offset: int) -> tuple[int, int]:
    return query.count("\n", 0, offset) + 1, offset - query.rfind("\n", 0, offset)
