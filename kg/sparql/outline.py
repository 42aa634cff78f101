"""What must be known about a query before it may run. This runs in a worker."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product, takewhile

from pyoxigraph import NamedNode, QuerySolutions, Store

from kg.model.errors import KgError, invalid
from kg.model.refs import parse_iri
from kg.sparql.lexer import tokens
from kg.sparql.search_patterns import MAY_SEARCH, Cut, read_searches
from kg.sparql.syntax import explain, undeclared_name

_SERVICE = re.compile("service", re.IGNORECASE | re.ASCII)
_FORM = re.compile("SELECT|ASK|CONSTRUCT|DESCRIBE")


@dataclass(frozen=True)
class GraphChoice:
    """The graphs that FROM and FROM NAMED, or the protocol's parameters, ask for."""

    default: tuple[NamedNode, ...]
    named: tuple[NamedNode, ...]

    @classmethod
    def of(cls, default: Iterable[str], named: Iterable[str]) -> "GraphChoice | None":
        """Forms send a field that was left empty, which chooses nothing."""
        choice = [tuple(dict.fromkeys(map(parse_iri, filter(None, iris)))) for iris in (default, named)]
        return cls(*choice) if any(choice) else None


@dataclass(frozen=True)
class Query:
    text: str
    prefixes: dict[str, str]
    graphs: GraphChoice | None
    base: str | None = None
    searches: tuple[Cut, ...] = ()

    @property
    def tells_graphs_apart(self) -> bool:
        """A false alarm, such as `?paragraph`, only costs time."""
        return self.graphs is not None or "graph" in self.text.lower()


def needs_parsing(text: str) -> bool:
    """If not, `read_query` parses nothing, and is safe outside a worker."""
    return bool(_SERVICE.search(text) or "from" in text.lower() or MAY_SEARCH.search(text))


def read_query(
    text: str, prefixes: dict[str, str], graphs: GraphChoice | None, base: str | None = None
) -> Query:
    """The protocol's choice of graphs wins over the query's own, as the standard says."""
    text = text.removeprefix("\ufeff")
    try:
        if _SERVICE.search(text):
            _parse_without_service(text, prefixes, base)
        graphs = graphs or _chosen_graphs(text, prefixes, base)
        return Query(text, prefixes, graphs, base, _searches(text, prefixes, base))
    except SyntaxError as error:
        raise explain(text, error, prefixes) from None


def check_syntax(query: Query) -> None:
    try:
        _parse(query.text, query.prefixes, query.base)
    except SyntaxError as error:
        raise explain(query.text, error, query.prefixes) from None


def _parse(text: str, prefixes: dict[str, str], base: str | None) -> None:
    """An error in evaluation means that it parsed, and the real run will report that error."""
    with suppress(RuntimeError):
        Store().query(text, prefixes=prefixes, base_iri=base)


def _searches(text: str, prefixes: dict[str, str], base: str | None) -> tuple[Cut, ...]:
    if not MAY_SEARCH.search(text):
        return ()
    _parse(text, prefixes, base)
    return read_searches(text, prefixes)


def _parse_without_service(text: str, prefixes: dict[str, str], base: str | None) -> None:
    """Oxigraph would send a request for SERVICE, and only its own parser knows for sure where one is.

    So each `service` is respelled as a word that the query does not hold, in the same case and length.
    Names, strings and IRIs parse as before; only the keyword breaks.
    """
    taken = set(re.findall(r"(?=se(...)ce)", text.lower()))
    spare = next((word for word in map("".join, product("jkqwxz", repeat=3)) if word not in taken), None)
    if spare is None:
        raise invalid("The query could not be checked for SERVICE. Take the word 'service' out of it.")

    def respelled(match: re.Match[str]) -> str:
        letters = zip(match[0], f"se{spare}ce", strict=True)
        return "".join(new.upper() if old.isupper() else new for old, new in letters)

    names = {_SERVICE.sub(respelled, name): iri for name, iri in prefixes.items()}
    _parse(_SERVICE.sub(respelled, text), names, base)


def _chosen_graphs(text: str, prefixes: Mapping[str, str], base: str | None) -> GraphChoice | None:
    """The graphs handed to Oxigraph replace a query's FROM clauses, so those are read here."""
    if "from" not in text.lower():
        return None
    outer = [token for token in tokens(text) if token.depth == 0]
    default: list[str] = []
    named: list[str] = []
    clause: list[str] | None = None
    for token in outer:
        if token.keyword.endswith(("FROM", "NAMED")):
            clause = named if token.keyword.endswith("NAMED") else default
        elif clause is not None:
            clause.append(token.text)
            clause = None
    # Oxigraph reads `FROMex:g` as a clause, where the standard sees one name.
    if (name := undeclared_name(outer, prefixes)) and "FROM" in name.prefix.upper():
        raise _unreadable_clauses()
    if not default and not named:
        return None
    prologue = " ".join(token.text for token in takewhile(lambda one: not _FORM.match(one.keyword), outer))
    prologue = f"BASE <{base}> {prologue}" if base else prologue
    try:
        return GraphChoice(_resolved(default, prologue, prefixes), _resolved(named, prologue, prefixes))
    except SyntaxError:
        # The whole query's error has the right line and column. It holds no SERVICE, or it would not be here.
        Store().query(text, prefixes=dict(prefixes), base_iri=base)
        raise _unreadable_clauses() from None


def _unreadable_clauses() -> KgError:
    return invalid("The FROM clauses could not be read. Put spaces around their keywords.")


def _resolved(names: list[str], prologue: str, prefixes: Mapping[str, str]) -> tuple[NamedNode, ...]:
    """Oxigraph expands the prefixes, escapes and relative IRIs."""
    rows = Store().query(
        f"{prologue} SELECT ?g {{ VALUES ?g {{ {' '.join(names)} }} }}", prefixes=dict(prefixes)
    )
    assert isinstance(rows, QuerySolutions)
    return tuple(dict.fromkeys(row[0] for row in rows if isinstance(row[0], NamedNode)))
