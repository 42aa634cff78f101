"""The records that match a filter.

Each condition is a flat query of its own, and AND, OR and NOT combine their answers. So no filter can nest
a query deeply enough to crash Oxigraph, and a rare condition narrows what the others must look at.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pyoxigraph import NamedNode

from kg.filters.compiling import Compiler, Probe
from kg.filters.fields import unknown_field
from kg.filters.population import COLLECTIONS, FilterType, in_order, latest_first, shown
from kg.filters.sources import Ask, Reader, TooManyError
from kg.filters.syntax import And, Condition, Node, Not, Or, Restriction, conditions_of, parse_filter, refusal
from kg.model.errors import KgError
from kg.storage.view import View

_RARE = 1_000
"""A condition with more matches than this is met sooner by walking the records in order."""
_LARGEST_STEP = 2_000
Records = Collection[NamedNode]


@dataclass(frozen=True)
class Matches:
    iris: set[NamedNode]
    warnings: list[str]


def matching(
    view: View, filter_text: str, types: Iterable[str] | None = None, among: Records | None = None
) -> Matches:
    """The records that the view shows and that match. `among` spares looking at others.

    A field that one of the types lacks is absent on it, so `author = "Ben"` leaves only notes.
    """
    asked = {"entity", "note", "fact"} if types is None else set(types)
    compiled = Filter(Reader(view), filter_text, [type for type in COLLECTIONS if type in asked])
    return Matches({iri for one in compiled.matchers.values() for iri in one.all(among)}, compiled.warnings)


class Filter:
    """Compiled for each of `types`. `also` is a condition that an argument adds to the text."""

    def __init__(
        self, reader: Reader, text: str, types: Sequence[FilterType], also: Restriction | None = None
    ) -> None:
        tree = And((parse_filter(text), also)) if also else parse_filter(text)
        compilers = {type: Compiler(reader, type) for type in types}
        probes: dict[FilterType, dict[Condition, Probe | None]] = {type: {} for type in types}
        warnings = []
        for condition in conditions_of(tree):
            try:
                for type, compiler in compilers.items():
                    probes[type][condition] = compiler.compile(condition)
            except KgError as error:
                if error.code != "E_VALIDATION":
                    raise
                offset = condition.value.offset if isinstance(condition, Restriction) else condition.offset
                raise refusal(text, offset, error.message) from None
            if (
                isinstance(condition, Restriction)
                and types
                and not any(probes[one][condition] for one in types)
            ):
                warnings.append(unknown_field(reader, types, condition.path))
        warnings += [warning for compiler in compilers.values() for warning in compiler.warnings]
        self.warnings = list(dict.fromkeys(warnings))
        self.matchers = {type: Matcher(reader, type, tree, probes[type]) for type in types}


class Matcher:
    def __init__(
        self, reader: Reader, type: FilterType, tree: Node, probes: dict[Condition, Probe | None]
    ) -> None:
        self._reader, self._type, self._tree, self._probes = reader, type, tree, probes
        self._looked_up: dict[Node, set[NamedNode]] = {}

    def all(self, among: Records | None = None) -> set[NamedNode]:
        if among is None:
            among = self._candidates(self._tree)
        if among is None and not self._finds_by_itself(self._tree):
            return self._evaluate(self._tree, shown(self._reader, self._type))
        return shown(self._reader, self._type, self._evaluate(self._tree, among))

    def first(self, count: int, after: str, *, backwards: bool = False) -> list[NamedNode]:
        """In the order of their IRIs, at a cost that follows `count` rather than the size of the store.

        Only notes and facts can be read backwards.
        """

        def in_turn(iris: Iterable[NamedNode]) -> list[NamedNode]:
            left = (
                iri for iri in iris if not after or (iri.value < after if backwards else iri.value > after)
            )
            return sorted(left, key=_text, reverse=backwards)

        remaining: Iterator[NamedNode]
        if (candidates := self._candidates(self._tree)) is not None:
            remaining = iter(in_turn(candidates))
        elif backwards:
            remaining = latest_first(self._reader, self._type, after)
        else:
            remaining = in_order(self._reader, self._type, after)
        found: list[NamedNode] = []
        step = count + count // 4
        while len(found) < count and (some := set(islice(remaining, step))):
            found += in_turn(self.all(some))
            if len(found) < count and step >= _LARGEST_STEP:  # Matches are sparse: one scan beats the walk.
                return in_turn(self.all())[:count]
            step = min(4 * step, _LARGEST_STEP)
        return found[:count]

    def _candidates(self, node: Node) -> set[NamedNode] | None:
        """A few records that include every match, if look-ups alone can tell."""
        if isinstance(node, And):
            parts = sorted(node.parts, key=self._is_by_kind)
            return next((found for part in parts if (found := self._candidates(part)) is not None), None)
        if isinstance(node, Or):
            either: set[NamedNode] = set()
            for part in node.parts:
                if (found := self._candidates(part)) is None:
                    return None
                either |= found
            return either
        if isinstance(node, Not) or ((probe := self._probes[node]) and not probe.is_lookup):
            return None
        try:
            if node not in self._looked_up:
                self._looked_up[node] = self._ask(node, Ask(most=_RARE))
        except TooManyError:
            return None
        return self._looked_up[node]

    @staticmethod
    def _is_by_kind(node: Node) -> bool:
        """A kind is the least likely to be rare."""
        return isinstance(node, Restriction) and node.path == ("kind",)

    def _finds_by_itself(self, node: Node) -> bool:
        """False if it can only strike records from a list of all of them."""
        if isinstance(node, And | Or):
            return (any if isinstance(node, And) else all)(map(self._finds_by_itself, node.parts))
        return not isinstance(node, Not)

    def _evaluate(self, node: Node, among: Records | None) -> set[NamedNode]:
        """`among` may be None only if the node finds by itself."""
        if among is not None and not among:
            return set()
        if isinstance(node, Or):
            return {iri for part in node.parts for iri in self._evaluate(part, among)}
        if isinstance(node, And):
            for part in sorted(
                node.parts, key=lambda one: (not self._finds_by_itself(one), self._is_by_kind(one))
            ):
                among = self._evaluate(part, among)
            return set(among or ())
        if isinstance(node, Not):
            return set(among or ()) - self._evaluate(node.part, among)
        found = self._looked_up[node] if node in self._looked_up else self._ask(node, Ask(among=among))
        return found if among is None else found.intersection(among)

    def _ask(self, condition: Condition, ask: Ask) -> set[NamedNode]:
        if (probe := self._probes[condition]) is None:
            return set()
        asks = (replace(ask, check=check) for check in probe.checks)
        return {record for one in asks for record, _ in probe.field.pairs(self._reader, one)}


def _text(iri: NamedNode) -> str:
    return iri.value
