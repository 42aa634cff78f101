"""The triples that shapes are checked against: facts in force, entities' kinds, and user graphs as given."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from datetime import datetime
from functools import cached_property
from typing import Self, cast

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kg.model.errors import quoted
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS, XSD, Term
from kg.ontology.axioms import best_text, is_built_in
from kg.storage.delta import Delta
from kg.storage.description import Description
from kg.storage.graphs import UserGraph
from kg.storage.periods import Period
from kg.storage.view import View

Node = NamedNode | BlankNode
Statement = tuple[Node, NamedNode, Term]
Edits = dict[UserGraph, Delta]

_OF_AN_ENTITY = (RDFS.label, RDFS.comment, SKOS.altLabel)


def statement_of(quad: Quad) -> Statement:
    return cast(Node, quad.subject), quad.predicate, quad.object


class Evidence:
    """Reads only what it is asked for. `edits` are those to user graphs that the view does not show yet.

    With `within`, values count only where every reader of that scope set sees them: differing values in
    different scopes are contested, not wrong. Kinds always come from the whole view.
    """

    def __init__(self, view: View, edits: Edits | None = None, within: ScopeSet | None = None) -> None:
        self.view, self._edits, self._within = view, edits or {}, within
        self._moment = view.clocks.at
        self._about: dict[Node, list[Statement]] = {}
        self._periods: dict[tuple[NamedNode, Term], list[Period]] = {}
        self._types: dict[Node, frozenset[NamedNode]] = {}

    def at(self, moment: datetime) -> Self:
        other = copy(self)
        other._moment = moment
        return other

    def _counts(self, scopes: ScopeSet) -> bool:
        return self._within is None or scopes <= self._within

    def _is_removed(self, quad: Quad, graph: UserGraph) -> bool:
        return graph in self._edits and quad in self._edits[graph].removed

    @cached_property
    def added_types(self) -> dict[Node, frozenset[NamedNode]]:
        found, typing = defaultdict(set), RDF.type
        for edit in self._edits.values():
            for quad in edit.added:
                if quad.predicate == typing and isinstance(kind := quad.object, NamedNode):
                    found[cast(Node, quad.subject)].add(kind)
        return {node: frozenset(kinds) for node, kinds in found.items()}

    @cached_property
    def _added(self) -> dict[tuple[int, Term], list[Statement]]:
        """By each of their three positions."""
        found = defaultdict(list)
        for graph, edit in self._edits.items():
            for statement in map(statement_of, edit.added) if self._counts(graph.scopes) else ():
                for place in enumerate(statement):
                    found[place].append(statement)
        return dict(found)

    def types(self, node: Term) -> frozenset[NamedNode]:
        if not isinstance(node, Node):
            return frozenset()
        if node not in self._types:
            found = {kind for one in self.records(node) for kind in one.nodes(RDF.type)}
            for quad, graph in self.view.user_triples(node, RDF.type, None):
                if isinstance(quad.object, NamedNode) and not self._is_removed(quad, graph):
                    found.add(quad.object)
            self._types[node] = frozenset(found.union(self.added_types.get(node, ())))
        return self._types[node]

    def records(self, node: Term) -> list[Description]:
        return self.view.descriptions(node) if isinstance(node, NamedNode) else []

    def is_record(self, node: Term) -> bool:
        return isinstance(node, NamedNode) and self.view.iris.collection(node) is not None

    def describes_an_ontology(self, node: Term) -> bool:
        return any(is_built_in(one) for one in self.types(node) - {OWL.NamedIndividual, OWL.Thing})

    def instances(self, classes: Iterable[NamedNode]) -> set[Node]:
        wanted = set(classes)
        found = {node for node, types in self.added_types.items() if not wanted.isdisjoint(types)}
        for kind in wanted:
            found.update(one.iri for one in self.view.having(RDF.type, kind) if one.terms(KGS.nameKey))
            found.update(subject for subject, _, _ in self._stored(None, RDF.type, kind))
        return found

    def imported(
        self, subject: Node | None, predicate: NamedNode | None, end: Term | None
    ) -> list[Statement]:
        """From user graphs. At least one position must be given."""
        if subject is not None:
            found = self._said_about(subject)
        else:
            added = self._added.get((1, cast(NamedNode, predicate)) if end is None else (2, end), [])
            found = [*self._stored(None, predicate, end), *added]
        return _matching(found, subject, predicate, end)

    def _stored(
        self, subject: Node | None, predicate: NamedNode | None, end: Term | None
    ) -> Iterator[Statement]:
        respelled: dict[tuple[UserGraph, Node], None] = {}
        for quad, graph in self.view.user_triples(subject, predicate, end):
            if self._counts(graph.scopes) and _may_be_respelled(quad):
                respelled[graph, cast(Node, quad.subject)] = None
            elif self._counts(graph.scopes) and not self._is_removed(quad, graph):
                yield statement_of(quad)
        for graph, holder in respelled:
            for quad in self.view.log.as_given(graph, holder):
                if _may_be_respelled(quad) and not self._is_removed(quad, graph):
                    yield statement_of(quad)

    def _said_about(self, node: Node) -> list[Statement]:
        if node not in self._about:
            self._about[node] = [*self._stored(node, None, None), *self._added.get((0, node), ())]
        return self._about[node]

    def facts(self, subject: Node | None, predicate: NamedNode | None, end: Term | None) -> list[Statement]:
        """Those that are true at the moment. At least one position must be given."""
        positions = ((KGS.subject, subject), (KGS.object, end), (KGS.predicate, predicate))
        key = next((part, term) for part, term in positions if term is not None)
        if key not in self._periods:
            records = () if isinstance(key[1], BlankNode) else self.view.having(*key)
            self._periods[key] = [
                period for one in records if self._counts(one.scopes) and (period := Period.believed(one))
            ]
        true = (one for one in self._periods[key] if one.is_true_at(self._moment))
        return _matching(((one.subject, one.predicate, one.object) for one in true), subject, predicate, end)

    def descriptive(self, subject: Node, predicate: NamedNode) -> list[Statement]:
        """An entity's name, aliases and description. A closed shape is not told of them."""
        records = self.records(subject) if predicate in _OF_AN_ENTITY else []
        terms = (term for one in records if self._counts(one.scopes) for term in one.terms(predicate))
        return [(subject, predicate, term) for term in terms]

    def label(self, node: Term) -> str | None:
        own = best_text(term for one in self.records(node) for term in one.terms(RDFS.label))
        if own or not isinstance(node, Node):
            return own
        return best_text(end for _, _, end in self.imported(node, RDFS.label, None))

    def named(self, term: Term) -> str:
        """For a message."""
        if isinstance(term, BlankNode):
            return "a blank node"
        label, text = self.label(term), term.value if isinstance(term, NamedNode | Literal) else str(term)
        return quoted(label or text) + (f" ({text})" if label and not self.is_record(term) else "")


def _matching(
    statements: Iterable[Statement], subject: Node | None, predicate: NamedNode | None, end: Term | None
) -> list[Statement]:
    return [
        one
        for one in dict.fromkeys(statements)
        if (subject is None or one[0] == subject)
        and (predicate is None or one[1] == predicate)
        and (end is None or one[2] == end)
    ]


def _may_be_respelled(quad: Quad) -> bool:
    """Oxigraph gives back `"07"^^xsd:int` as `7`, so the journal is asked for these."""
    return isinstance(term := quad.object, Literal) and not term.language and term.datatype != XSD.string


def nodes_in(statements: Collection[Statement]) -> set[Node]:
    return {end for subject, _, value in statements for end in (subject, value) if isinstance(end, Node)}
