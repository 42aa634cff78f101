"""Comparing the layers with the journal, and making them anew. Writes wait meanwhile, and reads go on."""

import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from pyoxigraph import NamedNode, Quad

from kg.storage import graphs
from kg.storage.database import faults_in
from kg.storage.gate import Gate
from kg.storage.index_repair import IndexSurvey
from kg.storage.layers import GRAPH, INDEX, Layers
from kg.storage.next_vectors import NextVectors
from kg.storage.replay import Replay

_EXAMPLES = 5
_NOT_JOURNALLED = (graphs.INFERRED, graphs.REASONED, graphs.BOOKKEEPING.value, graphs.OVERLAPS.value)


@dataclass(frozen=True)
class Difference:
    layer: str
    what: str
    count: int = 1
    examples: tuple[str, ...] = ()
    is_fault: bool = True


def differences_in(layer: str, what: str, names: Iterable[str], is_fault: bool = True) -> list[Difference]:
    """One, or none if there are no names."""
    found = sorted(set(names))
    return [Difference(layer, what, len(found), tuple(found[:_EXAMPLES]), is_fault)] if found else []


class Maintenance:
    """Commits are kept out for as long as it is used."""

    def __init__(self, layers: Layers, gate: Gate, replay: Replay, renewed_graph: Callable[[], None]) -> None:
        self._layers, self._gate, self._replay, self._renewed_graph = layers, gate, replay, renewed_graph

    def differences(self) -> list[Difference]:
        return [*self._in_graph(), *self._in_index()]

    def _in_graph(self) -> Iterator[Difference]:
        live, replayed = self._layers.quads, self._replay.quads
        try:
            with self._gate.shared():  # So that the clock does not move it on.
                stored, moment = live.as_on_disk(self._replay.folder / "checked"), live.projected_at
            replayed.advance(moment)
            found = {
                "that lack triples which the journal has": _only_in(replayed, stored),
                "with triples which the journal lacks": _only_in(stored, replayed),
            }
        except (RuntimeError, OSError) as error:
            yield Difference(GRAPH, f"Oxigraph's files cannot be read: {error}")
            return
        for fault, by_family in found.items():
            for family, subjects in by_family.items():
                yield from differences_in(GRAPH, f"Subjects in {family} {fault}", subjects)

    def _in_index(self) -> Iterator[Difference]:
        try:
            survey = self._survey()
            for fault, records in survey.faults.items():
                yield from differences_in(INDEX, fault, (iri for iri, _ in records))
            yield from differences_in(
                INDEX, "Passages under the wrong keywords", survey.with_wrong_keywords()
            )
            if count := survey.stray_vectors():
                yield Difference(INDEX, "Vectors of passages that are gone", count)
            reworded = (iri for iri, _ in survey.reworded)
            yield from differences_in(INDEX, "Passages that would be worded otherwise now", reworded, False)
        except sqlite3.DatabaseError as error:
            yield Difference(INDEX, f"The index cannot be read: {error}")

    def _survey(self) -> IndexSurvey:
        while self._layers.backlog.size:
            self._layers.backlog.work()
        return IndexSurvey(self._layers.text, self._replay.entries)

    def keep_closures(self) -> None:
        """Copy what `reason` found, which is in no commit. A forget has dropped those that it touched."""
        live, inferences = self._layers.quads, self._replay.quads.inferences
        if live.commit != self._replay.quads.commit:
            return
        closures = {}
        with self._gate.shared(), suppress(RuntimeError, OSError):  # The graph may be damaged.
            for graph, scopes in live.inferences.reasoned.standing.items():
                closures[scopes] = [quad.triple for quad in live.match(None, None, None, graph)]
        for scopes, triples in closures.items():
            with inferences.up_to_date():
                inferences.reasoned.keep(inferences.premises, scopes, triples)

    def renew(self) -> None:
        """Each layer changes in one step, so after a crash it is the old one, the new one, or absent."""
        layers = self._layers
        self._replay.quads.flush()
        with self._gate.alone():
            layers.quads.replace_with(self._replay.quads)
            self._renewed_graph()
        if faults_in(layers.text.database.path):
            with self._gate.alone():
                self._start_index_anew()
                self._mend(IndexSurvey(layers.text, self._replay.entries))
        else:
            survey = self._survey()
            with self._gate.alone():
                self._mend(survey)
        layers.vectors.drop_deleted()

    def _start_index_anew(self) -> None:
        text = self._layers.text
        with text.starting_anew():
            self._layers.backlog.open()
            NextVectors(text.database)  # Makes its tables.

    def _mend(self, survey: IndexSurvey) -> None:
        survey.mend()
        self._layers.text.apply((), self._layers.journal.last_commit())


def _only_in(one: Iterable[Quad], other: Container[Quad]) -> dict[str, set[str]]:
    """The subjects of such quads, by the family of their graphs."""
    found: dict[str, set[str]] = {}
    for quad in one:
        if quad not in other and (family := _family(quad)):
            subject = quad.subject
            found.setdefault(family, set()).add(
                subject.value if isinstance(subject, NamedNode) else str(subject)
            )
    return found


def _family(quad: Quad) -> str | None:
    graph = quad.graph_name
    if not isinstance(graph, NamedNode) or graphs.is_user_graph(graph):
        return "user graphs"
    if graph.value.startswith(_NOT_JOURNALLED):
        return None
    if graphs.scopes_of_records(graph) is not None:
        return "the records"
    return (
        "the plain triples" if graph.value.startswith(graphs.CURRENT) else "the vocabulary or the directory"
    )
