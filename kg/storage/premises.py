"""Which of Oxigraph's quads are axioms, and which are premises."""

import re
from collections.abc import Iterable, Iterator, Mapping

from pyoxigraph import NamedNode, Quad, Store, Triple

from kg.model.entailment import AXIOM_CLASSES, AXIOM_PREDICATES, Axiom, Node, Rulebook
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import KGS, RDF, Term
from kg.storage import graphs

_VOCABULARIES = (graphs.CORE, graphs.VOCABULARY)
_COMMIT = re.compile(r"[/:]commits/\d+>$")


class Premises:
    """The plain triples, entities' kinds and user graphs; with `readable`, of those scopes only."""

    def __init__(
        self, store: Store, user_graphs: Iterable[graphs.UserGraph], readable: ScopeSet | None = None
    ) -> None:
        self.store = store
        self._readable = readable
        self._user_graphs: dict[object, ScopeSet] = {one.stored_as: one.scopes for one in user_graphs}
        self._scopes: dict[object, ScopeSet | None] = {}

    def may_read(self, scopes: ScopeSet) -> bool:
        return self._readable is None or scopes <= self._readable

    def scopes_of(self, graph: object) -> ScopeSet | None:
        """None unless the graph is readable and its triples were stated, not inferred."""
        if graph not in self._scopes:
            found = (
                STORE_WIDE if graph in _VOCABULARIES else self._user_graphs.get(graph),
                graphs.scopes_of_records(graph),
                graphs.scopes_under(graphs.CURRENT, graph),
            )
            self._scopes[graph] = next((one for one in found if one is not None and self.may_read(one)), None)
        return self._scopes[graph]

    def scopes_of_premise(self, quad: Quad) -> ScopeSet | None:
        """None if it is no premise."""
        graph = quad.graph_name
        if (scopes := self.scopes_of(graph)) is None or graph in _VOCABULARIES:
            return None
        return scopes if graphs.scopes_of_records(graph) is None or _states_a_kind(quad) else None

    def scopes_of_input(self, quad: Quad) -> ScopeSet | None:
        """The same for the full closure, which also reads the vocabulary, less kg's own terms."""
        if quad.graph_name in _VOCABULARIES:
            return None if str(quad.subject).startswith(f"<{KGS.iri}") else STORE_WIDE
        return self.scopes_of_premise(quad)

    def match(
        self,
        subject: Node | None,
        predicate: NamedNode | None,
        end: Term | None,
        graph: NamedNode | None = None,
    ) -> Iterator[tuple[Quad, ScopeSet]]:
        for quad in self.store.quads_for_pattern(subject, predicate, end, graph):
            if (scopes := self.scopes_of_premise(quad)) is not None:
                yield quad, scopes

    def read_rulebook(self) -> Rulebook:
        patterns = [(one, None) for one in AXIOM_PREDICATES] + [(RDF.type, one) for one in AXIOM_CLASSES]
        renamed = self.renamed()
        return Rulebook(
            Axiom(quad.triple, scopes, in_todays_terms(quad, renamed))
            for predicate, end in patterns
            for quad in self.store.quads_for_pattern(None, predicate, end)
            if (scopes := self.scopes_of_input(quad)) is not None
        )

    def renamed(self) -> dict[object, NamedNode]:
        """Each former term with its successor. One that has been defined again is a term of its own."""
        found = self.store.quads_for_pattern(None, KGS.formerly, None, graphs.VOCABULARY)
        return {
            old: new
            for new, _, old, _ in found
            if isinstance(new, NamedNode) and isinstance(old, NamedNode) and not self._is_defined(old)
        }

    def _is_defined(self, term: NamedNode) -> bool:
        declaring = {quad.graph_name for quad in self.store.quads_for_pattern(term, RDF.type, None)}
        if next(self.store.quads_for_pattern(term, KGS.mergedIn, None, graphs.VOCABULARY), None):
            return graphs.VOCABULARY in declaring
        return STORE_WIDE in map(self.scopes_of, declaring)

    def graphs_under(self, prefix: str) -> dict[NamedNode, ScopeSet]:
        """The readable graphs of one family that hold anything."""
        return {
            graph: scopes
            for graph in self.store.named_graphs()
            if isinstance(graph, NamedNode)
            and (scopes := graphs.scopes_under(prefix, graph)) is not None
            and self.may_read(scopes)
            and next(self.store.quads_for_pattern(None, None, None, graph), None)
        }


def in_todays_terms(axiom: Quad, renamed: Mapping[object, NamedNode]) -> Triple | None:
    """None if it names no former term."""
    subject, end = axiom.subject, axiom.object
    if subject not in renamed and end not in renamed:
        return None
    return Triple(renamed.get(subject, subject), axiom.predicate, renamed.get(end, end))


def _states_a_kind(quad: Quad) -> bool:
    """The other types in a graph of records are those of facts, notes, sources and commits."""
    return (
        quad.predicate == RDF.type
        and not str(quad.object).startswith(f"<{KGS.iri}")
        and not _COMMIT.search(str(quad.subject))
    )
