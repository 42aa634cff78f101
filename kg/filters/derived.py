"""Sources whose values are worked out from those of other sources."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.filters.checks import ANY_LIST_OR_OBJECT, ANYTHING
from kg.filters.sources import NO_LIMIT, Ask, Imported, Pair, Reader, Source, Stored, TooManyError
from kg.model.terms import KGS, PROV, RDF
from kg.model.values import from_literal, to_literal


@dataclass(frozen=True)
class Merged:
    """An entity also has the values of those merged into it."""

    source: Source
    only_theirs: bool = False

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        wider = ask if ask.among is None else replace(ask, among=reader.with_members(ask.among))
        return [
            (keep, value)
            for record, value in self.source.pairs(reader, wider)
            if (keep := reader.survivor(record)) != record or not self.only_theirs
        ]


@dataclass(frozen=True)
class Only:
    """The values of a source that are nodes, or those that are literals."""

    source: Source
    term_type: type

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        return [pair for pair in self.source.pairs(reader, ask) if isinstance(pair[1], self.term_type)]


@dataclass(frozen=True)
class Without:
    """The values of a source but for some, which its query drops before they cost anything to read."""

    source: Source
    values: tuple[NamedNode, ...]

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        return self.source.pairs(reader, replace(ask, check=ask.check.without(self.values)))


@dataclass(frozen=True)
class Defaulted:
    """`default` stands in where the source has no value."""

    source: Source
    default: Literal
    records: Callable[[Reader], Collection[NamedNode]]

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        found = self.source.pairs(reader, ask)
        if not reader.passing(ask.check, [(RDF.nil, self.default)]):
            return found
        if ask.among is None and ask.most < NO_LIMIT:
            if ask.is_sample:
                return found
            raise TooManyError
        stated = {record for record, _ in self.source.pairs(reader, Ask(among=ask.among))}
        records = self.records(reader) if ask.among is None else ask.among
        return found + [(record, self.default) for record in records if record not in stated]


@dataclass(frozen=True)
class Nested:
    """What lies at `keys` inside a JSON value. A list stands for each of its items."""

    source: Source
    keys: tuple[str, ...]

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        wholes = self.source.pairs(reader, replace(ask, check=ANYTHING))
        inner = (
            (record, to_literal(value))
            for record, whole in wholes
            if isinstance(whole, Literal)
            for value in _inside(from_literal(whole), self.keys)
        )
        return reader.passing(ask.check, inner)


@dataclass(frozen=True)
class Contents:
    """What `:` finds in a source's lists and objects: their items, and their keys."""

    source: Source

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        wholes = self.source.pairs(reader, replace(ask, check=ANY_LIST_OR_OBJECT))
        contents = (
            (record, to_literal(one))
            for record, whole in wholes
            if isinstance(whole, Literal)
            for item in _inside(from_literal(whole), ())
            for one in (item if isinstance(item, dict) else [item])
        )
        return reader.passing(ask.check, contents)


def _inside(value: Any, keys: tuple[str, ...]) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _inside(item, keys)
    elif keys and isinstance(value, dict):
        yield from _inside(value.get(keys[0]), keys[1:])
    elif not keys and value is not None:
        yield value


@dataclass(frozen=True)
class ScopeNames:
    """Each scope that a record is described in, by the name that the caller knows."""

    collection: str | None = None

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        found: list[Pair] = []
        for scopes in filter(None, reader.view.scope_sets):
            label = reader.view.caller.label(scopes)
            names = [(KGS.scope, Literal(name)) for name in ([label] if isinstance(label, str) else label)]
            if passed := reader.passing(ask.check, names):
                sources = (
                    Stored((PROV.wasGeneratedBy,), self.collection, scopes),
                    Imported(RDF.type, scopes=scopes),
                )
                described = (
                    pair for one in sources for pair in one.pairs(reader, replace(ask, check=ANYTHING))
                )
                found += [(record, name) for record, _ in described for _, name in passed]
        return found
