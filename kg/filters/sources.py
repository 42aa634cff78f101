"""Where the values of a field come from. Each source answers with pairs of a record and a value."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Protocol

from pyoxigraph import Literal, NamedNode, QuerySolution, Variable

from kg.filters.checks import ANYTHING, Check, Held
from kg.memory.merges import survivor
from kg.model.scopes import ScopeSet
from kg.model.terms import OWL, PROV, Term
from kg.model.values import time_of
from kg.storage import queries
from kg.storage.graphs import records_graph
from kg.storage.queries import Sparql, bind
from kg.storage.view import View

Pair = tuple[NamedNode, Held]
_MOST_ANCHORS = 2_000
_FEW_RECORDS = 300
_SHARED_DESCRIPTIONS = 1_000
NO_LIMIT = 2**31
_LINKS = {
    "fact": "?fact kgs:period ?period",
    **{part: f"?period kgs:{part} ?{part}" for part in ("subject", "predicate", "object")},
}
"""How a period is tied to each of its parts. `period_is_shown` binds the other two, ?from and ?until."""


class TooManyError(Exception):
    """A look-up found more than `Ask.most`."""


@dataclass(frozen=True)
class Ask:
    check: Check = ANYTHING
    among: Collection[NamedNode] | None = None
    """The records of interest. A source may answer for others too."""
    most: int = NO_LIMIT
    is_sample: bool = False
    """If so, `most` cuts the answer short instead of raising `TooManyError`."""

    @property
    def anchors(self) -> Collection[NamedNode] | None:
        """The records to look up one by one, if that is quicker than a scan."""
        return self.among if self.among is not None and len(self.among) <= _MOST_ANCHORS else None


class Reader:
    """Runs the queries of one request. `check_time` raises when that has taken too long."""

    def __init__(self, view: View, check_time: Callable[[], None] = lambda: None) -> None:
        self.view = view
        self.check_time = check_time
        self._revised = cache(view.revised)
        self.describe_shared = lru_cache(_SHARED_DESCRIPTIONS)(view.describe)
        """For what many records point to, such as their commit."""

    def select(self, name: str, ask: Ask, **bindings: queries.Binding) -> list[QuerySolution]:
        self.check_time()
        rows = self.view.select(name, test=ask.check.expression, limit=ask.most + 1, **bindings)
        if len(rows) > ask.most and not ask.is_sample:
            raise TooManyError
        return rows

    def revised(
        self, predicate: NamedNode, among: Collection[NamedNode] | None
    ) -> list[tuple[NamedNode, ScopeSet]]:
        """At least those of `among` that lost a value after `as_of`. A few need no scan of the journal."""
        if among is None or len(among) > _FEW_RECORDS:
            return self._revised(predicate)
        return [
            (record, scopes)
            for scopes in self.view.scope_sets
            for record, existed in self.view.edited_later(among, scopes).items()
            if existed
        ]

    def passing(self, check: Check, pairs: Iterable[tuple[NamedNode, Term]]) -> list[Pair]:
        """Apply a check to values that were not read from today's triples."""
        held = [(record, value) for record, value in pairs if isinstance(value, Held) and check.admits(value)]
        if check is ANYTHING or not held:
            return held
        values = list({value for _, value in held})
        rows = [bind("($index $value)", index=index, value=value) for index, value in enumerate(values)]
        passed = {values[int(row[0].value)] for row in self.select("filter_given", Ask(check), values=rows)}
        return [(record, value) for record, value in held if value in passed]

    @cached_property
    def _merges(self) -> list[Pair]:
        return Stored((OWL.sameAs,)).pairs(self, Ask())

    @cached_property
    def _survivors(self) -> dict[NamedNode, NamedNode | None]:
        return {dropped: None for dropped, _ in self._merges}

    @cached_property
    def _merged_into(self) -> dict[Held, list[NamedNode]]:
        merged = defaultdict(list)
        for dropped, keep in self._merges:
            merged[keep].append(dropped)
        return merged

    def survivor(self, iri: NamedNode) -> NamedNode:
        """As `merges.survivor`, but free for the many that were never merged."""
        if iri not in self._survivors:
            return iri
        self._survivors[iri] = keep = self._survivors[iri] or survivor(self.view, iri)
        return keep

    def with_members(self, iris: Iterable[NamedNode]) -> set[NamedNode]:
        found = set(iris)
        waiting = list(found)
        for iri in waiting:
            new = [dropped for dropped in self._merged_into.get(iri, ()) if dropped not in found]
            found.update(new)
            waiting += new
        return found


class Source(Protocol):
    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]: ...


@dataclass(frozen=True)
class Stored:
    """What the records say along a path of properties, as of the view's commit."""

    path: tuple[NamedNode, ...]
    collection: str | None = None
    scopes: ScopeSet | None = None

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        view = reader.view
        graphs = [records_graph(one) for one in view.scope_sets if self.scopes in (None, one)]
        prefix = view.iris.record(self.collection, "").value if self.collection else ""
        rows = _along(reader, ask, self.path, graphs, prefix, ask.check.terms)
        if view.clocks.as_of is None:
            return [(record, value) for _, record, value in rows]
        # Today's triples miss what has been removed since, and hold what has been added.
        today = defaultdict[NamedNode, list[Pair]](list)
        for graph, record, value in rows:
            today[graph].append((record, value))
        still = [
            pair for graph, pairs in today.items() for pair in self._held_then(reader, pairs, graph, prefix)
        ]
        former = (
            (record, value)
            for record, scopes in reader.revised(self.path[0], ask.among)
            if record.value.startswith(prefix) and self.scopes in (None, scopes)
            if ask.among is None or record in ask.among
            for value in self._then(reader, record, scopes)
        )
        return still + reader.passing(ask.check, former)

    def _held_then(self, reader: Reader, pairs: list[Pair], graph: NamedNode, prefix: str) -> list[Pair]:
        """Most records are as they were, or were not there yet. Only the rest need their past described."""
        scopes, records = reader.view.scopes_of(graph), {record for record, _ in pairs}
        existed = reader.view.edited_later(records, scopes)
        unedited = records - existed.keys()
        then = {
            (record, value)
            for record in filter(existed.get, existed)
            for value in self._then(reader, record, scopes)
        }
        if len(self.path) == 1:
            return [pair for pair in pairs if pair[0] in unedited or pair in then]
        # What an unedited record points to may have changed.
        for _, record, node in _along(reader, Ask(among=unedited), self.path[:1], [graph], prefix, None):
            if record in unedited:
                then.update((record, value) for value in self._beyond(reader, [node], scopes))
        return [pair for pair in pairs if pair in then]

    def _then(self, reader: Reader, record: NamedNode, scopes: ScopeSet) -> Sequence[Term]:
        return self._beyond(reader, reader.view.describe(record, scopes).terms(self.path[0]), scopes)

    def _beyond(self, reader: Reader, reached: Sequence[Term], scopes: ScopeSet) -> Sequence[Term]:
        """Where the rest of the path leads from what its first step reached."""
        reader.check_time()
        for step in self.path[1:]:
            nodes = (one for one in reached if isinstance(one, NamedNode))
            reached = [term for node in nodes for term in reader.describe_shared(node, scopes).terms(step)]
        return reached


@dataclass(frozen=True)
class Recorded(Stored):
    """The time of the commit that made each record, which itself tells whether `as_of` knew of it."""

    path: tuple[NamedNode, ...] = (PROV.wasGeneratedBy, PROV.endedAtTime)

    def _held_then(self, reader: Reader, pairs: list[Pair], graph: NamedNode, prefix: str) -> list[Pair]:
        as_of = reader.view.clocks.as_of
        assert as_of is not None
        was_known = cache(lambda time: time_of(time) <= as_of.time)
        return [(record, time) for record, time in pairs if was_known(time)]


@dataclass(frozen=True)
class Imported:
    """What user graphs say with one predicate, which is undated."""

    predicate: NamedNode
    is_inverse: bool = False
    scopes: ScopeSet | None = None

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        graphs = [one.stored_as for one in reader.view.user_graphs if self.scopes in (None, one.scopes)]
        terms = ask.check.terms
        if terms and any(isinstance(term, Literal) for term in terms):
            terms = None  # Here a literal can have any language or datatype, so it cannot be looked up.
        step = bind("^$predicate", predicate=self.predicate) if self.is_inverse else self.predicate
        return [(record, value) for _, record, value in _along(reader, ask, [step], graphs, "", terms)]


def _along(
    reader: Reader,
    ask: Ask,
    path: Sequence[NamedNode | Sparql],
    graphs: list[NamedNode],
    prefix: str,
    terms: Collection[Held] | None,
) -> list[tuple[NamedNode, NamedNode, Held]]:
    variable, anchors = ("value", terms) if ask.anchors is None else ("record", ask.anchors)
    if not graphs or (anchors is not None and not anchors):
        return []
    start = [bind("VALUES $of { $anchors }", of=Variable(variable), anchors=anchors)] if anchors else []
    steps = Sparql("/".join(bind("$step", step=step).text for step in path))
    rows = reader.select("filter_stored", ask, graphs=graphs, start=start, path=steps, prefix=prefix)
    return [(graph, record, value) for graph, record, value in rows if ask.check.admits(value)]


def periods_from(part: str, anchors: Iterable[Held]) -> Sparql:
    return queries.load(
        "filter_periods_from", part=Variable(part), anchors=anchors, link=Sparql(_LINKS[part])
    )


@dataclass(frozen=True)
class Periods:
    """Two parts of each period shown: `fact`, `subject`, `predicate`, `object`, `from` or `until`."""

    record: str
    value: str
    predicate: NamedNode | None = None

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        start: list[Sparql] = []
        if ask.anchors is not None:
            start = [periods_from(self.record, ask.anchors)]
        elif ask.check.terms is not None and self.value in _LINKS:
            start = [periods_from(self.value, ask.check.terms)]
        elif self.predicate:
            start = [periods_from("predicate", [self.predicate])]
        wanted = {self.record, self.value} - {"predicate"}  # The query binds that one itself.
        parts = [Sparql(f"{link} .") for part, link in _LINKS.items() if part in wanted]
        if self.record != "fact":  # A proposed fact can be found itself, but says nothing of its ends.
            parts.append(Sparql('FILTER EXISTS { ?period kgs:trust "asserted" }'))
        rows = reader.select(
            "filter_periods",
            ask,
            start=start,
            narrowing=bind("?predicate = $wanted", wanted=self.predicate) if self.predicate else True,
            parts=parts,
            record=Variable(self.record),
            value=Variable(self.value),
        )
        return [
            (row[0], row[1]) for row in rows if isinstance(row[0], NamedNode) and ask.check.admits(row[1])
        ]
