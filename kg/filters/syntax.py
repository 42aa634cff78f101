"""AIP-160 text as a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from kg.model import limits
from kg.model.errors import KgError, invalid, quoted

if TYPE_CHECKING:
    from lark import Lark, Token

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_STEP = rf"\w[\w-]*|{_STRING}"
_WORD_ENDS = r"(?![\w.-])"
_GRAMMAR = rf"""
?all: any (_AND? any)*
?any: term (_OR term)*
?term: simple | (_NOT | _MINUS) simple -> negation
?simple: _OPEN all _CLOSE | restriction | call
restriction: FIELD COMPARATOR (value | _OPEN value (_OR value)* _CLOSE)
call: FIELD _OPEN value (_COMMA value)* _CLOSE
value: STRING | WORD

_AND.2: /AND{_WORD_ENDS}/
_OR.2: /OR{_WORD_ENDS}/
_NOT.2: /NOT{_WORD_ENDS}/
_MINUS: "-"
_OPEN: "("
_CLOSE: ")"
_COMMA: ","
COMPARATOR: /<=|>=|!=|[<>=:]/
FIELD: /(?!(?:AND|OR|NOT){_WORD_ENDS})(?:{_STEP})(?:\.(?:{_STEP}))*/s
STRING: /{_STRING}/s
WORD: /(?!(?:AND|OR|NOT){_WORD_ENDS})[^\s()"',<>=!:][^\s()"',<>=!]*/
%ignore /\s+/
"""
_EXPECTED = {
    "FIELD": "a condition",
    "COMPARATOR": "one of = != < <= > >= :",
    "WORD": "a value",
    "_AND": "AND",
    "_OR": "OR",
    "_CLOSE": "')'",
}
_PIECE = re.compile(r"\\u[0-9a-fA-F]{4}|\\.|.", re.DOTALL)
_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", **{"\\" + sign: sign for sign in "\\\"'*"}}


@dataclass(frozen=True)
class Value:
    pieces: tuple[str, ...]
    """The text around its wildcards: one piece if it has none."""
    is_quoted: bool
    offset: int

    @property
    def text(self) -> str:
        return "*".join(self.pieces)


@dataclass(frozen=True)
class Restriction:
    path: tuple[str, ...]
    comparator: str
    value: Value
    offset: int


@dataclass(frozen=True)
class Function:
    name: str
    arguments: tuple[Value, ...]
    offset: int


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class And:
    """With no parts it matches everything."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Node", ...]


Condition = Restriction | Function
Node = Condition | Not | And | Or


def parse_filter(text: str) -> Node:
    """`a != b` comes back as `NOT a = b`, which is why it matches an absent field."""
    from lark import UnexpectedCharacters, UnexpectedToken

    if not text.strip():
        return And(())
    parser: Any = _parser().parse_interactive(text)  # Lark has no types for it.
    depth, values, last = 0, 0, None
    try:
        for token in parser.iter_parse():
            depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
            values += token.type in ("STRING", "WORD")
            _check_size(text, token, depth, values)
            last = token
        tree: Node = parser.feed_eof(last)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        is_cut_short = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(text.rstrip()) if is_cut_short else error.pos_in_stream or 0
        raise refusal(text, offset, _explain(text, offset, parser.accepts(), last)) from None
    return tree


def parse_path(text: str) -> tuple[str, ...]:
    """A field named outside a filter, where a name with spaces needs no quotes."""
    is_plain = re.fullmatch(rf"(?:{_STEP})(?:\.(?:{_STEP}))*", text, re.DOTALL)
    return _steps(text) if is_plain else (text,) if ":" in text else tuple(text.split("."))


def conditions_of(node: Node) -> Iterator[Condition]:
    if isinstance(node, Condition):
        yield node
    else:
        for part in (node.part,) if isinstance(node, Not) else node.parts:
            yield from conditions_of(part)


def refusal(text: str, offset: int, reason: str) -> KgError:
    """Positions, lines and columns count characters from 1."""
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return invalid(
        f"The filter is wrong at position {offset + 1} (line {line}, column {column}): {reason}",
        position=offset + 1,
        line=line,
        column=column,
    )


def _check_size(text: str, token: "Token", depth: int, values: int) -> None:
    if depth > limits.FILTER_DEPTH or values > limits.FILTER_VALUES:
        raise refusal(
            text,
            token.start_pos or 0,
            f"A filter holds at most {limits.FILTER_VALUES} values and {limits.FILTER_DEPTH} levels of "
            "parentheses. Split it, or use sparql.",
        )


def _explain(text: str, offset: int, accepted: set[str], last: "Token | None") -> str:
    rest = text[offset:].strip()
    if rest.startswith(('"', "'")) and not re.match(_STRING, rest, re.DOTALL):
        return "This quote is never closed. Close it, and write a quote inside it with a backslash."
    if last is not None and last.type == "FIELD" and last.lower() in ("and", "or", "not"):
        return f"Write {last.upper()} in capitals."
    if last is not None and last + rest[:1] in ("==", "<>"):
        return "Write = for equal, and != for unequal."
    expected = " or ".join(words for name, words in _EXPECTED.items() if name in accepted)
    return (
        f"Expected {expected}, but {f'found {quoted(rest[:20])}' if rest else 'it ends'}. "
        'A filter reads like: kind = Person AND name : "van Dyke"'
    )


def _pieces(quoted_text: str) -> tuple[str, ...]:
    pieces = [""]
    for piece in _PIECE.findall(quoted_text[1:-1]):
        if piece == "*":
            pieces.append("")
        else:
            pieces[-1] += chr(int(piece[2:], 16)) if len(piece) > 2 else _ESCAPES.get(piece, piece)
    # JSON writes an emoji as two escapes, which this joins.
    return tuple(one.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for one in pieces)


def _steps(field: str) -> tuple[str, ...]:
    steps = re.findall(_STEP, field, re.DOTALL)
    return tuple("*".join(_pieces(step)) if step[0] in "\"'" else step for step in steps)


class _Builder:
    """Lark calls the method named after each rule as soon as it has read one."""

    def all(self, parts: list[Node]) -> Node:
        return And(tuple(parts))

    def any(self, parts: list[Node]) -> Node:
        return Or(tuple(parts))

    def negation(self, parts: list[Node]) -> Node:
        return Not(parts[0])

    def value(self, tokens: list["Token"]) -> Value:
        [token] = tokens
        is_quoted = token.type == "STRING"
        return Value(
            _pieces(token) if is_quoted else tuple(token.split("*")), is_quoted, token.start_pos or 0
        )

    def call(self, parts: list[Any]) -> Node:
        name, *arguments = parts
        return Function(str(name), tuple(arguments), name.start_pos)

    def restriction(self, parts: list[Any]) -> Node:
        field, comparator, *values = parts
        sign = "=" if comparator == "!=" else str(comparator)
        choices = tuple(Restriction(_steps(field), sign, value, field.start_pos) for value in values)
        either = choices[0] if len(choices) == 1 else Or(choices)
        return Not(either) if comparator == "!=" else either


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="all", parser="lalr", transformer=_Builder())
