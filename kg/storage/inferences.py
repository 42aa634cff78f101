"""Keeps the inferred graphs equal to what follows from the premises.

A write only notes where it touched a premise. The work is done before the next checkpoint, since queries
alone read these graphs, and only in those spots. Revising a spot twice does no harm, so long work can be
done in slices with commits between them. Inferences are derived, so they are never journalled.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import cast

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.chains import NO_WAY, Chains, Pair, Ways, least
from kg.model.entailment import AXIOM_CLASSES, AXIOM_PREDICATES, Node, Rulebook
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF
from kg.storage import graphs
from kg.storage.consequences import Spot, quads_in, revise, spot_of
from kg.storage.delta import Delta
from kg.storage.premises import Premises
from kg.storage.reasoned import Reasoned

# Another core vocabulary clears what the bookkeeping says of CORE, and so has everything inferred anew.
_UP_TO_DATE = Quad(graphs.CORE, KGS.inferencesUpToDate, Literal(True), graphs.BOOKKEEPING)
_WORK_PER_SLICE = 500
_MOST_NOTED = 500_000
_CLOSING_SECONDS = 1.0


def chains_left_out(premises: Premises) -> dict[object, ScopeSet]:
    """The transitive properties whose closures are not stored, each with the scopes of all its links."""
    marks = premises.store.quads_for_pattern(None, KGS.chainsLeftOut, None, graphs.BOOKKEEPING)
    return {mark.subject: graphs.scopes_from_key(cast(Literal, mark.object).value) for mark in marks}


class Inferences:
    """Callers keep commits out while any method runs."""

    def __init__(self, premises: Premises) -> None:
        self.premises = premises
        self.reasoned = Reasoned()
        self._lock = threading.RLock()
        self._latest: Rulebook | None = None
        self._lose_track()
        self._is_up_to_date = _UP_TO_DATE in premises.store
        if self._is_up_to_date:
            self._adopt()

    def _lose_track(self) -> None:
        self._applied: Rulebook | None = None
        """The axioms that the stored inferences follow from. None if those must all be checked."""
        self._chains: defaultdict[Node, Chains] = defaultdict(Chains)
        self._touched: set[Spot] = set()
        self._waiting: set[Spot] = set()

    def _adopt(self) -> None:
        self._applied = rulebook = self.rulebook
        self._relink(rulebook, self._spots_of((), rulebook.properties_below(rulebook.transitive)))
        self.reasoned.adopt(self.premises)

    @property
    def rulebook(self) -> Rulebook:
        if (rulebook := self._latest) is None:
            rulebook = self._latest = self.premises.read_rulebook()
        return rulebook

    @property
    def too_large(self) -> list[Node]:
        """The transitive properties whose chains are not followed."""
        return [term for term, chains in self._chains.items() if chains.is_too_large]

    @contextmanager
    def changing(self, delta: Delta) -> Iterator[None]:
        """Wraps the write of `delta`. The mark goes first, so that a crash cannot leave a false one."""
        with self._lock:
            self.reasoned.note_removal(self.premises, delta.removed)
            changes_axioms = self.note([*delta.removed, *delta.added])
            try:
                yield
            finally:
                if changes_axioms:
                    self._latest = None

    def note(self, quads: Iterable[Quad]) -> bool:
        """These quads come or go. True if an axiom is among them."""
        changes_axioms, applied, has_type = False, self._applied, RDF.type
        classes, properties = (applied.classes, applied.properties) if applied else ((), ())
        for quad in quads:
            if (predicate := quad.predicate) == has_type:
                changes_axioms |= (kind := quad.object) in AXIOM_CLASSES
                if kind in classes:
                    self._touched.add(spot_of(quad))
            elif predicate in AXIOM_PREDICATES or predicate == KGS.formerly:
                changes_axioms = True
            elif predicate in properties:
                self._touched.add(spot_of(quad))
        if self._is_up_to_date and (changes_axioms or self._touched or self.reasoned.is_outdated):
            self.premises.store.remove(_UP_TO_DATE)
            self._is_up_to_date = False
        if len(self._touched) > _MOST_NOTED:
            self._lose_track()
        return changes_axioms

    def links(self) -> set[Quad]:
        """The premises whose predicates the stored inferences depend on."""
        properties = self._applied.properties if self._applied else ()
        return {quad for quad, _ in self._premises_of((), properties)}

    def recheck_chains(self, terms: Collection[object]) -> None:
        for term, chains in self._chains.items():
            if term in terms:
                self._waiting.update(chains.pairs())
                self._is_up_to_date = False

    @contextmanager
    def up_to_date(self) -> Iterator[None]:
        """They stay so, and nothing is written, until the block ends."""
        with self._lock:
            while not self.work():
                pass
            yield

    def finish_if_quick(self) -> None:
        """What was noted is lost when the store closes, and the next query must then check everything."""
        until = time.monotonic() + _CLOSING_SECONDS
        while self._applied and not self.work() and time.monotonic() < until:
            pass

    def work(self) -> bool:
        """Do one slice. True once nothing is left."""
        with self._lock:
            if self._is_up_to_date:
                return True
            try:
                self._plan()
                self._write_slice()
                if not self._waiting:
                    self._mark_up_to_date()
            except BaseException:
                self._lose_track()
                raise
            return self._is_up_to_date

    def _plan(self) -> None:
        rulebook = self.rulebook
        if self._applied is None:
            self.reasoned.outdate_all(self.premises)
            for graph in self.premises.graphs_under(graphs.INFERRED):
                self._waiting.update(
                    map(spot_of, self.premises.store.quads_for_pattern(None, None, None, graph))
                )
        if self._applied is not rulebook:
            classes, properties = rulebook.changed_since(self._applied or Rulebook(()))
            self._touched |= self._spots_of(classes, properties)
            self.recheck_chains(properties)
            self._applied = rulebook
        self.reasoned.drop_outdated(self.premises)
        self._waiting.update(self._touched, self._relink(rulebook, self._touched))
        self._touched = set()

    def _premises_of(
        self, classes: Iterable[Node], properties: Iterable[Node]
    ) -> Iterator[tuple[Quad, ScopeSet]]:
        for kind in classes:
            yield from self.premises.match(None, RDF.type, kind)
        for predicate in properties:
            if isinstance(predicate, NamedNode):
                yield from self.premises.match(None, predicate, None)

    def _spots_of(self, classes: Iterable[Node], properties: Iterable[Node]) -> set[Spot]:
        return {spot_of(quad) for quad, _ in self._premises_of(classes, properties)}

    def _relink(self, rulebook: Rulebook, spots: Iterable[Spot]) -> Iterator[Pair]:
        """Bring the links of the chains in these spots up to date. Returns the pairs that this changes."""
        links: defaultdict[Node, dict[Pair, Ways]] = defaultdict(dict)
        for first, second in spots if rulebook.transitive or self._chains else ():
            if not isinstance(second, Node):
                continue
            for term, chains in self._chains.items():
                for pair in ((first, second), (second, first)):
                    if chains.links(*pair):
                        links[term].setdefault(pair, NO_WAY)
            for quad in quads_in(self.premises, (first, second)):
                if (scopes := self.premises.scopes_of_premise(quad)) is not None:
                    for term, is_flipped in rulebook.within(scopes).chained(quad.predicate):
                        pair = (first, second) if (quad.subject == first) != is_flipped else (second, first)
                        links[term][pair] = least([*links[term].get(pair, ()), scopes])
        return chain.from_iterable([self._chains[term].update(changed) for term, changed in links.items()])

    def _write_slice(self) -> None:
        delta, spots, rulebook = Delta(), 0, self.rulebook
        while self._waiting and max(spots, len(delta)) < _WORK_PER_SLICE:
            delta.follow_with(revise(self.premises, rulebook, self._chains, self._waiting.pop()))
            spots += 1
        self._write(delta)

    def _mark_up_to_date(self) -> None:
        marks = [
            Quad(
                term,
                KGS.chainsLeftOut,
                Literal(graphs.scopes_key(self._chains[term].scopes)),
                graphs.BOOKKEEPING,
            )
            for term in self.too_large
        ]
        delta = Delta()
        delta.remove(self.premises.store.quads_for_pattern(None, KGS.chainsLeftOut, None, graphs.BOOKKEEPING))
        delta.add([*marks, _UP_TO_DATE])
        self._write(delta)
        self._waiting, self._is_up_to_date = set(), True

    def _write(self, delta: Delta) -> None:
        for quad in delta.removed:
            self.premises.store.remove(quad)
        self.premises.store.extend(delta.added)
