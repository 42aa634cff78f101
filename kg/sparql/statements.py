"""The triple patterns of a well-formed query, as tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from kg.sparql.lexer import Token

_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}
_BEFORE_A_GROUP = ("OPTIONAL", "MINUS", "GRAPH", "UNION", "LATERAL", "VALUES")
_BEFORE_AN_EXPRESSION = ("FILTER", "BIND")


@dataclass(frozen=True)
class Statement:
    """One subject with its predicates and objects, up to the dot."""

    group: int
    """Where the braces around it open."""
    tokens: Sequence[Token]

    @property
    def clauses(self) -> list[list[Token]]:
        """What stands between the semicolons. The first token is taken to be all of the subject."""
        clauses: list[list[Token]] = [[]]
        nesting = _NESTING.get(self.tokens[0].text, 0)
        for token in self.tokens[1:]:
            nesting += _NESTING.get(token.text, 0)
            if token.text == ";" and not nesting:
                clauses.append([])
            else:
                clauses[-1].append(token)
        return [clause for clause in clauses if clause]


@dataclass
class _Group:
    start: int
    holds_patterns: bool
    """Not so for VALUES, a CONSTRUCT template, and the clauses around a SELECT's own group."""
    statement: list[Token] = field(default_factory=list)
    awaits: str = ""
    """The keyword whose group or expression has yet to end."""
    nesting: int = 0

    def finish(self) -> Iterator[Statement]:
        if self.statement:
            yield Statement(self.start, self.statement)
        self.statement = []

    def take(self, token: Token) -> Iterator[Statement]:
        self.nesting += _NESTING.get(token.text, 0)
        if token.keyword == "SELECT":
            self.holds_patterns = False
        elif not self.awaits and token.keyword in (*_BEFORE_A_GROUP, *_BEFORE_AN_EXPRESSION):
            yield from self.finish()
            self.awaits = token.keyword
        elif self.awaits:
            if self.awaits in _BEFORE_AN_EXPRESSION and token.text == ")" and not self.nesting:
                self.awaits = ""
        elif token.text == ".":
            yield from self.finish()
        elif self.holds_patterns:
            self.statement.append(token)


def statements(found: Iterable[Token]) -> Iterator[Statement]:
    groups, previous = [_Group(0, holds_patterns=False)], ""
    for token in _with_dots_apart(found):
        group = groups[-1]
        if token.text == "{":
            yield from group.finish()
            groups.append(_Group(token.start, group.awaits != "VALUES" and previous != "CONSTRUCT"))
            group.awaits = group.awaits if group.nesting else ""
        elif token.text == "}" and len(groups) > 1:
            yield from groups.pop().finish()
        else:
            yield from group.take(token)
        previous = token.keyword


def _with_dots_apart(found: Iterable[Token]) -> Iterator[Token]:
    """The lexer leaves the dot of `?s a kg:Person.` on the name."""
    for token in found:
        if token.kind in ("name", "word") and token.text.endswith(".") and not token.text.endswith("\\."):
            yield token._replace(text=token.text[:-1])
            yield Token("mark", ".", token.start + len(token.text) - 1, token.depth)
        else:
            yield token
