"""What a view shows, as the rows of the SQL tables."""

import re
from collections.abc import Collection
from functools import cache, cached_property
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.filters.checks import Held
from kg.filters.fields import FIELDS
from kg.filters.population import shown
from kg.filters.sources import Ask, Reader, Stored
from kg.graph.selecting import plain, record_name
from kg.memory.entities import kind_name, read_entity
from kg.memory.lineage import recorded_at
from kg.memory.surroundings import properties_of
from kg.model.scopes import ScopeSet
from kg.model.sql_columns import SQL_COLUMNS
from kg.model.terms import KGS, RDF
from kg.model.times import format_time
from kg.model.values import canonical_json, from_literal, time_of
from kg.ontology.vocabulary import vocabulary_of

Row = dict[str, Any]
_IN_TABLE = re.compile(r"\bin\b(?!\s*\()")  # `IN v_facts` is short for a SELECT of all its columns.
_LARGEST_INTEGER = 2**63 - 1


class SqlRows:
    """SQL cannot read a table or a column without spelling its name or a `*`, so the rest stay empty."""

    def __init__(self, reader: Reader, query: str) -> None:
        self._reader, self._view = reader, reader.view
        self._query = query.lower().replace("count(*)", "")

    def tables(self) -> dict[str, list[tuple[Any, ...]]]:
        return {name: self._rows(name) for name in SQL_COLUMNS if name in self._query}

    def _may_read(self, column: str) -> bool:
        return any(word in self._query for word in (column, "*", "natural")) or bool(
            _IN_TABLE.search(self._query)
        )

    def _rows(self, table: str) -> list[tuple[Any, ...]]:
        rows = self._entities() if table == "v_entities" else self._facts
        if table == "v_relations":
            rows = [row for row in rows if row["object_ref"] is not None]
        return [tuple(row[column] for column in SQL_COLUMNS[table]) for row in rows]

    def _entities(self) -> list[Row]:
        reader, wanted = self._reader, self._may_read("properties")
        replacing = {fact for fact, _ in Stored((KGS.replaces,)).pairs(reader, Ask())}
        subjects = Stored((RDF.subject,)).pairs(reader, Ask(among=replacing))
        with_properties = {
            reader.survivor(end) for fact, end in subjects if fact in replacing and isinstance(end, NamedNode)
        }
        return [
            self._entity(iri, wanted and iri in with_properties)
            for iri in sorted(shown(reader, "entity"), key=str)
        ]

    def _entity(self, iri: NamedNode, has_properties: bool) -> Row:
        self._reader.check_time()
        view, entity = self._view, read_entity(self._view, iri)
        assert entity is not None
        own, imported = entity.descriptions, view.imported(iri)
        return {
            "ref": view.iris.ref(iri),
            "name": entity.name,
            "kind": kind_name(view, entity),
            "description": entity.description,
            "aliases": canonical_json(entity.aliases),
            "properties": canonical_json(properties_of(view, entity) if has_properties or imported else {}),
            "confidence": entity.confidence,
            "scope": self._scope((own or imported)[0].scopes),
            "recorded_at": format_time(recorded_at(view, own[0])) if own else None,
        }

    @cached_property
    def _facts(self) -> list[Row]:
        view = self._view
        periods = sorted(
            view.select("periods_shown"), key=lambda row: (row["fact"].value, time_of(row["from"]))
        )
        facts = {row["fact"] for row in periods}
        stated = {name: self._column(name, facts) for name in ("recorded_at", "confidence", "attributes")}
        end, name, scope = cache(self._end), cache(vocabulary_of(view).name), cache(self._scope)
        rows = []
        for period in periods:
            self._reader.check_time()
            subject, other = end(period["subject"]), end(period["object"])
            rows.append(
                {
                    "ref": view.iris.ref(period["fact"]),
                    "subject_ref": subject[0],
                    "subject": subject[1],
                    "predicate": name(period["predicate"]),
                    "object_ref": other[0],
                    "object": other[1],
                    "value": other[2],
                    "valid_from": format_time(time_of(period["from"])),
                    "valid_until": period["until"] and format_time(time_of(period["until"])),
                    "trust": period["trust"].value,
                    "scope": scope(view.scopes_of(period["graph"])),
                    **{column: values.get(period["fact"]) for column, values in stated.items()},
                }
            )
        return rows

    def _column(self, name: str, facts: Collection[NamedNode]) -> dict[NamedNode, Any]:
        if not self._may_read(name):
            return {}
        field = FIELDS["fact"][name]
        cell = cache(lambda value: _cell(plain(self._view, field, value)))
        return {fact: cell(values[0]) for fact, values in field.values(self._reader, facts).items()}

    def _end(self, end: Held) -> tuple[str | None, str | None, Any]:
        """Its ref, its name and its value."""
        if isinstance(end, Literal):
            return None, None, _cell(from_literal(end))
        keep = self._reader.survivor(end)
        return self._view.iris.ref(keep), record_name(self._view, keep), None

    def _scope(self, scopes: ScopeSet) -> str:
        label = self._view.caller.label(scopes)
        return label if isinstance(label, str) else ",".join(label)


def _cell(value: object) -> object:
    """Lists and objects become JSON text, as does an integer too large for SQLite."""
    is_huge = isinstance(value, int) and abs(value) > _LARGEST_INTEGER
    return canonical_json(value) if is_huge or isinstance(value, list | dict) else value
