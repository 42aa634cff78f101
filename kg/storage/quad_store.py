"""Oxigraph, with the number of the last commit that it holds."""

import gc
import heapq
import logging
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QuerySolution, QuerySolutions, Store

from kg.model.errors import conflict
from kg.model.refs import Iris
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import KGS, XSD, Term
from kg.model.values import time_of, to_literal
from kg.storage import graphs
from kg.storage.commits import BEFORE_ANY_COMMIT
from kg.storage.core_vocabulary import load_core_vocabulary
from kg.storage.delta import Delta, Place
from kg.storage.description import Description, Revision
from kg.storage.graph_update import is_free_rdf, write_delta
from kg.storage.graphs import BOOKKEEPING, DIRECTORY, VOCABULARY, UserGraph
from kg.storage.heap import release_freed_memory
from kg.storage.inferences import Inferences
from kg.storage.journal import Journal
from kg.storage.loading import load
from kg.storage.overlaps import track_overlaps
from kg.storage.premises import Premises
from kg.storage.projection import project
from kg.storage.queries import Sparql
from kg.storage.record_cache import KEYS, MOST_HOLDERS, RecordCache

log = logging.getLogger(__name__)

_QUADS_PER_FLUSH = 20_000
_DAMAGE = re.compile("corrupt|no such file|invalid argument", re.IGNORECASE)


class QuadStore:
    """Callers keep readers out while `apply` or `advance` runs."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self._path = path
        self._journal = journal
        self._iris = Iris(journal.base)
        self.cache = RecordCache()
        self.vocabulary_version = 0
        self._unflushed = 0
        self._describes_from_journal = False
        self.inferences = Inferences(Premises(Store(), ()))
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        try:
            self._store = Store(self._path)
            if self._follows_journal():
                load_core_vocabulary(self._store, self._iris)
                self._read_bookkeeping()
                return
        except (RuntimeError, OSError) as error:
            if isinstance(error, OSError) and not _DAMAGE.search(str(error)):
                raise
            log.warning("Oxigraph is damaged: %s", error)
        self.start_anew()

    def start_anew(self) -> None:
        """Drop everything, for the journal to be applied again from its first commit."""
        log.warning("Rebuilding %s from the journal", self._path)
        self.close()
        shutil.rmtree(self._path, ignore_errors=True)
        self._store = Store(self._path)
        load_core_vocabulary(self._store, self._iris)
        self._read_bookkeeping()

    def load(self, commit: int, now: datetime, go_on: Callable[[], None]) -> None:
        """Take a new store straight to `commit`. After a failure or a crash it must be thrown away."""
        if commit:
            load(self._store, self._journal.state_at(commit), now, go_on)
            time = self._journal.commit_for(commit).time
            self._write_with_bookkeeping({}, Delta(), _marker_for(commit, time, now))
            self._read_bookkeeping()

    def reopen(self) -> None:
        """If it cannot be opened for writing, it is opened for reading before the error is raised."""
        self.close()
        try:
            self._open()
        except OSError:
            self.close()
            self._store = Store.read_only(str(self._path))
            self.inferences.premises = Premises(self._store, self.user_graphs)
            raise

    def replace_with(self, other: "QuadStore") -> None:
        """Take over its files, and leave ours beside where they were. It is closed."""
        for one in (self, other):
            one.close()
        gc.collect()
        try:
            with suppress(FileNotFoundError):
                self._path.rename(other._path.with_name("replaced"))
            other._path.rename(self._path)
        finally:
            self.reopen()

    def copy_to(self, path: Path) -> "QuadStore":
        self.inferences.finish_if_quick()
        self._store.backup(path)
        copy = QuadStore(path, self._journal)
        copy.vocabulary_version = self.vocabulary_version
        return copy

    def flush(self) -> None:
        self._store.flush()

    def as_on_disk(self, path: Path) -> Store:
        """Its files linked into `path` and opened again, so that no cache hides damage to them."""
        self._store.backup(path)
        return Store.read_only(str(path))

    def __contains__(self, quad: object) -> bool:
        return quad in self._store

    def __iter__(self) -> Iterator[Quad]:
        return self.match(None, None, None, None)

    def close(self) -> None:
        # pyoxigraph closes a store when the last reference to it goes.
        self._store = Store()
        self.inferences.premises = Premises(self._store, ())  # A finished view may still point to these.
        self.inferences = Inferences(Premises(self._store, ()))
        self.cache.clear()

    def _marker(self) -> Description:
        quads = self._store.quads_for_pattern(BOOKKEEPING, None, None, BOOKKEEPING)
        return Description.of(BOOKKEEPING, frozenset(), quads)

    def _follows_journal(self) -> bool:
        """False after the journal was replaced, say by an older copy, while Oxigraph was left."""
        marker = self._marker()
        if not marker.terms(KGS.commit):
            return True
        if self._journal.last_commit() == BEFORE_ANY_COMMIT:
            raise conflict(
                f"The journal is missing or empty, but {self._path} holds data. Put the journal back, "
                "or move that folder away to start an empty store."
            )
        commit = self._journal.commit(marker.value(KGS.commit))
        return commit is not None and commit.time == marker.time(KGS.commitTime)

    def _read_bookkeeping(self) -> None:
        marker = self._marker()
        # Looking these up for each commit would step over all their deleted values, ever more slowly.
        self._marks = {
            predicate: Quad(BOOKKEEPING, predicate, term, BOOKKEEPING)
            for predicate, [term] in marker.properties.items()
        }
        self.vocabulary_version += 1
        self.commit: int = marker.value(KGS.commit) or 0
        self.projected_at = marker.time(KGS.projectedAt) or BEFORE_ANY_COMMIT.time
        self._alarms: list[tuple[datetime, str]] = []
        self._set_alarms(self._store.quads_for_pattern(None, KGS.due, None, BOOKKEEPING))
        self.scope_sets = frozenset(
            scopes
            for graph in self._store.named_graphs()
            if (scopes := graphs.scopes_of_records(graph)) is not None
        )
        self._read_directory()
        self.inferences = Inferences(Premises(self._store, self.user_graphs))

    def _read_directory(self) -> None:
        user_graphs = []
        dropped: dict[UserGraph, int] = {}
        for stored_as in {
            quad.subject for quad in self._store.quads_for_pattern(None, None, None, DIRECTORY)
        }:
            assert isinstance(stored_as, NamedNode)
            quads = self._store.quads_for_pattern(stored_as, None, None, DIRECTORY)
            entry = Description.of(stored_as, frozenset(), quads)
            graph = UserGraph(entry.required_node(KGS.name), frozenset(entry.texts(KGS.scope)), stored_as)
            if number := entry.value(KGS.droppedBy):
                dropped[graph] = number
            else:
                user_graphs.append(graph)
        self.dropped_graphs = dropped
        """Each with its last commit. The journal has its past, so no other scope may be stored there."""
        # Not by `stored_as`, which depends on what other scopes hold.
        self.user_graphs = tuple(sorted(user_graphs, key=lambda one: (one.name.value, sorted(one.scopes))))
        self.ontologies = [graph.stored_as for graph in self.user_graphs if graph.scopes == STORE_WIDE]
        """The user graphs that are part of the vocabulary."""

    def describe(self, iri: NamedNode, scopes: ScopeSet) -> Description:
        if (description := self.cache.description(iri, scopes)) is not None:
            return description
        graph = graphs.records_graph(scopes)
        if self._describes_from_journal:
            quads = self._journal.said_about(Place(graph, iri))
        else:
            quads = self._store.quads_for_pattern(iri, None, None, graph)
        description = Description.of(iri, scopes, quads)
        self.cache.keep(description)
        return description

    @contextmanager
    def describing_from_journal(self) -> Iterator[None]:
        """For reading every record: the journal has one in a row or two, where Oxigraph looks up each term.

        The caller keeps commits out.
        """
        self._describes_from_journal = self.commit == self._journal.last_commit().number
        try:
            yield
        finally:
            self._describes_from_journal = False

    def match(
        self,
        subject: NamedNode | BlankNode | None,
        predicate: NamedNode | None,
        end: Term | None,
        graph: NamedNode | None,
    ) -> Iterator[Quad]:
        return self._store.quads_for_pattern(subject, predicate, end, graph)

    def pointing_at(self, predicate: NamedNode, term: Term, graph: NamedNode | None) -> Iterable[Quad]:
        """Like `match`, but keys are cached."""
        if predicate not in KEYS:
            return self.match(None, predicate, term, graph)
        if (quads := self.cache.holders(predicate, term)) is None:
            quads = tuple(islice(self.match(None, predicate, term, None), MOST_HOLDERS + 1))
            if len(quads) > MOST_HOLDERS:
                return self.match(None, predicate, term, graph)
            self.cache.keep_holders(predicate, term, quads)
        return quads if graph is None else [quad for quad in quads if quad.graph_name == graph]

    def select(self, query: Sparql, visible: Iterable[NamedNode]) -> list[QuerySolution]:
        # With only one of the two graph arguments, Oxigraph lets the query read other graphs.
        solutions = self._store.query(
            query.text, prefixes=self._iris.prefixes, default_graph=[], named_graphs=list(visible)
        )
        assert isinstance(solutions, QuerySolutions)
        return list(solutions)

    def checkpoint(self, path: Path) -> None:
        with self.inferences.up_to_date():
            self._store.backup(path)

    def is_due(self, now: datetime) -> bool:
        alarms = self._alarms[:1]
        return bool(alarms) and alarms[0][0] <= now

    def advance(self, now: datetime) -> None:
        """Bring the plain triples up to `now`, for periods that started or ended by the clock alone."""
        if not self.is_due(now):
            return
        due = {NamedNode(period) for moment, period in self._alarms if moment <= now}
        periods = [
            self.describe(period, scopes)
            for period in due
            for quad in self._store.quads_for_pattern(period, KGS.believedFrom, None)
            if (scopes := graphs.scopes_of_records(quad.graph_name)) is not None
        ]
        derived = project(((period, period) for period in periods), self.projected_at, now)
        self._write_with_bookkeeping({}, derived, {KGS.projectedAt: now})
        self.projected_at = now
        while self.is_due(now):
            heapq.heappop(self._alarms)

    def apply(
        self, edits: Mapping[Place, Delta], commit: int, commit_time: datetime, now: datetime
    ) -> list[Revision]:
        self.advance(now)
        revisions = [
            (before := self.describe(subject, scopes), before.after(edit))
            for (graph, subject), edit in edits.items()
            if (scopes := graphs.scopes_of_records(graph)) is not None and isinstance(subject, NamedNode)
        ]
        self._write_with_bookkeeping(
            edits, project(revisions, now, now), _marker_for(commit, commit_time, now)
        )
        self.commit, self.projected_at = commit, now
        self.cache.follow(revisions)
        self.scope_sets |= {after.scopes for _, after in revisions}
        edited_graphs = {place.graph for place in edits}
        ontologies = set(self.ontologies)
        if DIRECTORY in edited_graphs:
            self._read_directory()
            self.inferences.premises = Premises(self._store, self.user_graphs)
        edited_graphs |= {
            subject for graph, subject in edits if graph == DIRECTORY and isinstance(subject, NamedNode)
        }
        if not edited_graphs.isdisjoint([VOCABULARY, *ontologies, *self.ontologies]):
            self.vocabulary_version += 1
        if self._unflushed > _QUADS_PER_FLUSH:
            # RocksDB would otherwise hold hundreds of megabytes of recent writes in memory.
            self._unflushed = 0
            self._store.flush()
            release_freed_memory()
        return revisions

    def _write_with_bookkeeping(
        self, edits: Mapping[Place, Delta], derived: Delta, marker: Mapping[NamedNode, object]
    ) -> None:
        delta = track_overlaps(self._store, {**edits, **derived.by_place()})
        for edit in (*edits.values(), derived):
            delta.follow_with(edit)
        delta.add(self._other_spellings(edits))
        marks = {key: Quad(BOOKKEEPING, key, to_literal(value), BOOKKEEPING) for key, value in marker.items()}
        delta.remove(self._marks[key] for key in marks if key in self._marks)
        delta.add(marks.values())
        with self.inferences.changing(delta):
            self._unflushed += write_delta(self._store, delta)
        self._marks |= marks
        self._set_alarms(quad for quad in derived.added if quad.predicate == KGS.due)

    def _other_spellings(self, edits: Mapping[Place, Delta]) -> Iterator[Quad]:
        """Oxigraph holds `01` and `1` as one term, so removing one from a user graph would take the other."""
        for place, edit in edits.items():
            if typed := {quad.predicate for quad in edit.removed if is_free_rdf(quad) and _is_typed(quad)}:
                yield from (quad for quad in self._journal.said_about(place) if quad.predicate in typed)

    def _set_alarms(self, alarms: Iterable[Quad]) -> None:
        for quad in alarms:
            assert isinstance(quad.subject, NamedNode) and isinstance(quad.object, Literal)
            heapq.heappush(self._alarms, (time_of(quad.object), quad.subject.value))


def _marker_for(commit: int, commit_time: datetime, now: datetime) -> dict[NamedNode, object]:
    return {KGS.commit: commit, KGS.commitTime: commit_time, KGS.projectedAt: now}


def is_corruption(error: Exception) -> bool:
    """RocksDB checks a block only when it reads it, so damage can come to light in any request."""
    return isinstance(error, RuntimeError) and str(error).startswith("Corruption")


def _is_typed(quad: Quad) -> bool:
    return isinstance(term := quad.object, Literal) and not term.language and term.datatype != XSD.string
