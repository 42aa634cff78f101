"""Reads `?s kgs:matches "text"` out of a query, so that its matches can take its place. Runs in a worker."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pyoxigraph import Literal, QuerySolutions, Store

from kg.model import limits
from kg.model.errors import KgError
from kg.model.terms import KGS
from kg.model.values import from_literal
from kg.sparql.lexer import Token, prefixes_in_force, tokens
from kg.sparql.statements import Statement, statements
from kg.sparql.syntax import error_at

_TERMS = ("matches", "score", "passage", "searchBy", "searchLimit")
MAY_SEARCH = re.compile(rf"[:#](?:{'|'.join(_TERMS)})\b")
MODES = {"both": "hybrid", "keyword": "lexical", "vector": "semantic"}
"""The values of kgs:searchBy, each with recall's name for it, which is taken too."""
_PATH_MARKS = {"/", "|", "^", "*", "+", "?", "!"}
_EXAMPLE = '?record kgs:matches "some text" ; kgs:score ?score'


@dataclass
class SearchPattern:
    text: str
    variables: dict[str, str]
    """The variable, if any, for `record`, `score` and `passage`."""
    mode: str = MODES["both"]
    limit: int = limits.SEARCH_MATCHES_BY_DEFAULT


@dataclass(frozen=True)
class Cut:
    """The query from `start` to `end` gives way to the matches of `searches`, and then to `rest`."""

    start: int
    end: int
    searches: Sequence[SearchPattern]
    rest: str


def read_searches(query: str, prefixes: Mapping[str, str]) -> tuple[Cut, ...]:
    """The query must be well formed."""
    reader = _Reader(query, prefixes)
    found = sorted(statements(reader.tokens), key=lambda statement: statement.tokens[0].start)
    cuts = {index: cut for index, statement in enumerate(found) if (cut := reader.cut(statement))}
    for word, following in pairwise(reader.tokens if cuts else ()):
        if (word.keyword, following.keyword) == ("CONSTRUCT", "WHERE"):
            raise error_at(query, word, "CONSTRUCT WHERE cannot search. Give it a template.")
    for index, cut in cuts.items():
        reader.read_options(found[index], cut)
    return tuple(cuts.values())


@dataclass
class _Reader:
    query: str
    prefixes: Mapping[str, str]
    _searches: dict[tuple[int, str], list[SearchPattern]] = field(default_factory=dict)
    _given: set[tuple[int, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.tokens = list(tokens(self.query))
        self.prefixes = prefixes_in_force(self.tokens, self.prefixes)

    def _term(self, token: Token) -> str | None:
        iri = token.iri(self.prefixes) or ""
        return name if iri.startswith(KGS.iri) and (name := iri.removeprefix(KGS.iri)) in _TERMS else None

    def _misuse(self, token: Token, cause: str) -> KgError:
        return error_at(self.query, token, f"{token.text} {cause}. Write it like {_EXAMPLE}.")

    def _source(self, part: Sequence[Token]) -> str:
        return self.query[part[0].start : part[-1].start + len(part[-1].text)]

    def cut(self, statement: Statement) -> Cut | None:
        self._refuse_paths_and_brackets(statement.tokens)
        subject, last = statement.tokens[0], statement.tokens[-1]
        ours = [clause for clause in statement.clauses if self._term(clause[0])]
        if not ours:
            return None
        if subject.kind != "variable":
            raise self._misuse(ours[0][0], "needs a variable as its subject")
        searches = [self._search(subject, clause) for clause in ours if self._term(clause[0]) == "matches"]
        self._searches.setdefault((statement.group, subject.text[1:]), []).extend(searches)
        if searches and sum(map(len, self._searches.values())) > limits.SEARCHES:
            raise error_at(self.query, subject, f"A query can search {limits.SEARCHES} times. Split it.")
        others = " ; ".join(self._source(one) for one in statement.clauses if not self._term(one[0]))
        # An empty group stands in for a statement that had only options, since a dot may follow.
        rest = f"{subject.text} {others}" if others else "" if searches else "{}"
        return Cut(subject.start, last.start + len(last.text), searches, rest)

    def _refuse_paths_and_brackets(self, part: Sequence[Token]) -> None:
        for index, token in enumerate(part[1:], 1):
            if self._term(token):
                before, after = part[index - 1].text, part[index + 1 : index + 2]
                if before in (*_PATH_MARKS, "(") or (after and after[0].text in _PATH_MARKS):
                    raise self._misuse(token, "cannot be part of a path")
                earlier = [one.text for one in part[:index]]
                is_inside = earlier.count("[") > earlier.count("]")
                if before == "]" or (is_inside and before in ("[", ";")):
                    raise self._misuse(token, "needs a variable as its subject")

    def _search(self, subject: Token, clause: Sequence[Token]) -> SearchPattern:
        text = self._constant(clause)
        if not isinstance(text, str) or not text.strip():
            raise self._misuse(clause[0], "takes one string, which is not blank")
        if len(text) > limits.PROSE_CHARACTERS:
            raise self._misuse(clause[0], f"takes at most {limits.PROSE_CHARACTERS} characters")
        return SearchPattern(text, {"record": subject.text[1:]})

    def _constant(self, clause: Sequence[Token]) -> object:
        """None unless the clause's object is one literal. Oxigraph reads its escapes."""
        try:
            rows = Store().query(
                f"SELECT ?v {{ VALUES ?v {{ {self._source(clause[1:])} }} }}", prefixes={**self.prefixes}
            )
        except SyntaxError:
            return None
        assert isinstance(rows, QuerySolutions)
        [value, *more] = [row[0] for row in rows]
        return from_literal(value) if isinstance(value, Literal) and not more else None

    def read_options(self, statement: Statement, cut: Cut) -> None:
        """An option belongs to the search in its statement, or else to its subject's in the same braces."""
        searches = cut.searches or self._searches[statement.group, statement.tokens[0].text[1:]]
        for clause in statement.clauses:
            if (option := self._term(clause[0])) is None or option == "matches":
                continue
            if len(searches) != 1:
                raise self._misuse(clause[0], "needs exactly one kgs:matches on its subject, beside it")
            if (id(searches[0]), option) in self._given:
                raise self._misuse(clause[0], "is given twice")
            self._given.add((id(searches[0]), option))
            self._set(searches[0], option, clause)

    def _set(self, search: SearchPattern, option: str, clause: Sequence[Token]) -> None:
        if option == "searchBy":
            name = str(self._constant(clause)).lower()
            search.mode = MODES.get(name, name)
            if search.mode not in MODES.values():
                raise self._misuse(clause[0], 'takes "keyword", "vector" or "both"')
        elif option == "searchLimit":
            limit = self._constant(clause)
            if type(limit) is not int or not 1 <= limit <= limits.SEARCH_MATCHES:
                raise self._misuse(clause[0], f"takes a whole number from 1 to {limits.SEARCH_MATCHES}")
            search.limit = limit
        elif (
            len(clause) != 2
            or clause[1].kind != "variable"
            or clause[1].text[1:] in search.variables.values()
        ):
            raise self._misuse(clause[0], "takes one new variable")
        else:
            search.variables[option] = clause[1].text[1:]
