"""One condition of a filter as the queries that answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode

from kg.filters import checks
from kg.filters.checks import Check
from kg.filters.derived import Contents
from kg.filters.fields import NAME, Field, Holds, field_at, linked, predicates_called
from kg.filters.population import FilterType
from kg.filters.sources import Ask, Imported, Reader
from kg.filters.syntax import Condition, Function, Restriction, Value
from kg.memory.individuals import classes_called
from kg.memory.predicates import known_names
from kg.memory.resolving import entities_named, locate, unknown
from kg.model.errors import did_you_mean, invalid, quoted
from kg.model.names import name_key, near_names
from kg.model.terms import RDFS, SKOS, XSD
from kg.model.times import parse_time
from kg.model.values import from_literal
from kg.ontology.vocabulary import vocabulary_of

_EQUAL = ("=", ":")
_MAY_NEST = (Holds.JSON, Holds.END)
_BOOLEANS = {"true": True, "false": False}
_DIRECTIONS = {"out": [False], "in": [True], "both": [False, True]}
_IMPORTED_NAME = Field(Holds.NAME, [Imported(RDFS.label), Imported(SKOS.prefLabel), Imported(SKOS.altLabel)])


@dataclass(frozen=True)
class Probe:
    """A record matches if any value of the field passes any of the checks."""

    field: Field
    checks: Sequence[Check]

    @property
    def is_lookup(self) -> bool:
        return all(check.terms is not None for check in self.checks)


class Compiler:
    def __init__(self, reader: Reader, type: FilterType) -> None:
        self._reader, self._view, self._type = reader, reader.view, type
        self.warnings: list[str] = []

    def compile(self, condition: Condition) -> Probe | None:
        """None if records of this type have no such field."""
        if isinstance(condition, Function):
            return self._related(condition)
        if (field := field_at(self._reader, self._type, condition.path)) is None:
            return None
        wanted = self._checks(field, condition)
        if condition.comparator == ":" and field.holds in _MAY_NEST and wanted != [checks.ANYTHING]:
            field = Field(field.holds, [field, Contents(field)])
        return Probe(field, wanted)

    def _related(self, call: Function) -> Probe:
        texts = [argument.text for argument in call.arguments]
        direction = texts[2] if len(texts) == 3 else "out"
        if call.name != "related" or len(texts) not in (2, 3) or direction not in _DIRECTIONS:
            raise invalid(
                "The only function is related(predicate, target), which also takes out, in or both as a "
                "third argument. AND, OR and NOT are written in capitals."
            )
        predicates = [None] if texts[0] == "*" else [*self._predicates(texts[0])]
        ways = [linked(self._view, self._type, predicates, inward=way) for way in _DIRECTIONS[direction]]
        field, target = Field(Holds.END, ways), call.arguments[1]
        if texts[1] == "*":
            return Probe(field, [checks.ANYTHING])
        if records := self._records("=", target):
            return Probe(field, [checks.one_of(self._reader.with_members(records))])
        if texts[0] == "*":
            self._warn_of_unknown("=", target)
            return Probe(field, [])
        return Probe(field, self._checks(field, Restriction((texts[0],), "=", target, call.offset)))

    def _checks(self, field: Field, restriction: Restriction) -> list[Check]:
        comparator, value = restriction.comparator, restriction.value
        if comparator in _EQUAL and value.pieces == ("", "") and not value.is_quoted:
            return [checks.ANYTHING]
        if value.text == "null" and not value.is_quoted:
            raise invalid(
                'null is never stored. Write NOT field:* for an absent field, or "null" for the word.'
            )
        if field.holds == Holds.TIME:
            return [checks.compare_time(_sign(comparator), parse_time(value.text))]
        if field.holds in (Holds.KIND, Holds.PREDICATE):
            if comparator not in _EQUAL:
                raise invalid("Kinds and predicates have no order. Compare them with = or !=.")
            terms = self._kinds(value.text) if field.holds == Holds.KIND else self._predicates(value.text)
            return [checks.one_of(terms)]
        if field.holds in (Holds.TEXT, Holds.NAME):
            if _number(value) is not None:
                self._warn_of_types(restriction, "text", "It was compared as text. Put it in quotes.")
            return [self._name(comparator, value) if field.holds == Holds.NAME else _text(comparator, value)]
        return self._typed(field, restriction)

    def _typed(self, field: Field, restriction: Restriction) -> list[Check]:
        comparator, value = restriction.comparator, restriction.value
        if (number := _number(value)) is not None:
            found = [checks.compare_number(_sign(comparator), number)]
        elif not value.is_quoted and comparator in _EQUAL and value.text.lower() in _BOOLEANS:
            found = [checks.same(_BOOLEANS[value.text.lower()])]
        else:
            found = [_text(comparator, value)]
        if field.holds == Holds.NUMBER:
            if number is None:
                self._warn_of_types(restriction, "numbers", "Write a number, without quotes.")
            return found
        sample = field.sample(self._reader)
        self._check_types(field, restriction, [one for one in sample if isinstance(one, Literal)])
        if field.holds == Holds.END and comparator in _EQUAL:
            records = self._records(comparator, value)
            if not records and sample and all(isinstance(one, NamedNode) for one in sample):
                self._warn_of_unknown(comparator, value)
            found += [checks.one_of(self._reader.with_members(records))] if records else []
        elif sample and all(isinstance(one, NamedNode) for one in sample):
            self._warn_of_types(restriction, "entities", "They have no order. Compare them with = or !=.")
        return found

    def _check_types(self, field: Field, restriction: Restriction, sample: list[Literal]) -> None:
        """An order scans the field anyway, so it looks at all values. A look-up stays a look-up."""
        value, is_order = restriction.value, restriction.comparator not in _EQUAL
        stored = {type(from_literal(one)) for one in sample}
        if stored & {list, dict} and restriction.comparator != ":":
            self._warn_of_types(restriction, "lists or objects", "Write : to look for an item or a key.")

        def holds(check: Check) -> bool:
            return bool(field.pairs(self._reader, Ask(check, most=1, is_sample=True)))

        if _number(value) is not None or (not value.is_quoted and value.text.lower() in _BOOLEANS):
            if str in stored or holds(checks.ANY_TEXT if is_order else checks.compare_text("=", value.text)):
                self._warn_of_types(restriction, "text", "Text never equals it. Quote it to compare text.")
            return
        number = checks.number_in(value.text)
        twin = (
            checks.ANY_NUMBER if is_order else None if number is None else checks.compare_number("=", number)
        )
        if stored & {int, float} or (twin and holds(twin)):
            self._warn_of_types(restriction, "numbers", "A number never equals it. Leave the quotes out.")
        elif value.text.lower() in _BOOLEANS and any(one.datatype == XSD.boolean for one in sample):
            self._warn_of_types(restriction, "booleans", "A boolean never equals it. Leave the quotes out.")

    def _warn_of_types(self, restriction: Restriction, stored: str, advice: str) -> None:
        value = restriction.value
        given = "text" if _number(value) is None else "number"
        given = "boolean" if not value.is_quoted and value.text.lower() in _BOOLEANS else given
        self.warnings.append(
            f"{quoted('.'.join(restriction.path))} holds {stored}, and the filter compares it with the "
            f"{given} {quoted(value.text)}. {advice}"
        )

    def _warn_of_unknown(self, comparator: str, value: Value) -> None:
        if comparator == "=" and len(value.pieces) == 1:
            self.warnings.append(unknown(self._view, value.text, advice="Nothing is linked to it.").message)

    def _name(self, comparator: str, value: Value) -> Check:
        if comparator != "=" or len(value.pieces) > 1:
            return _text(comparator, value, fold=True)
        key = name_key(value.text)
        known = (name for one in entities_named(self._view, value.text) for name in (one.name, *one.aliases))
        return checks.spelled_as(sorted({value.text, *(name for name in known if name_key(name) == key)}))

    def _records(self, comparator: str, value: Value) -> set[NamedNode]:
        """Those that a value means: by ref, name, alias or identifier, or by a part of their name."""
        view, reader = self._view, self._reader
        if located := locate(view, value.text):
            return {reader.survivor(located)}
        is_whole = comparator == "=" and len(value.pieces) == 1
        named = (_IMPORTED_NAME if is_whole else NAME).pairs(reader, Ask(self._name(comparator, value)))
        found = {reader.survivor(record) for record, _ in named}
        return found | {entity.iri for entity in entities_named(view, value.text)}

    def _kinds(self, name: str) -> Iterator[NamedNode]:
        vocabulary = vocabulary_of(self._view)
        return (one for kind in classes_called(self._view, name) for one in vocabulary.below(kind))

    def _predicates(self, name: str) -> list[NamedNode]:
        if not (found := predicates_called(self._view, name)):
            suggestion = did_you_mean(near_names(name[:100], known_names(self._view)))
            self.warnings.append(f"No fact has the predicate {quoted(name)}.{suggestion}")
        return found


def _sign(comparator: str) -> str:
    return "=" if comparator == ":" else comparator


def _number(value: Value) -> int | float | None:
    return None if value.is_quoted else checks.number_in(value.text)


def _text(comparator: str, value: Value, *, fold: bool = False) -> Check:
    if len(value.pieces) > 1 and comparator in _EQUAL:
        is_part = comparator == ":"
        return checks.fits(("", *value.pieces, "") if is_part else value.pieces, fold=fold or is_part)
    return (
        checks.contains(value.text)
        if comparator == ":"
        else checks.compare_text(comparator, value.text, fold=fold)
    )
