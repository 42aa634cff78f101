"""Works out what should be inferred in one small place, and how that differs from what is stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pyoxigraph import NamedNode, Quad, Triple

from kg.model.chains import Chains, least
from kg.model.entailment import Node, Rulebook
from kg.model.scopes import ScopeSet
from kg.model.terms import RDF, Term
from kg.storage import graphs
from kg.storage.delta import Delta
from kg.storage.premises import Premises

Spot = tuple[Node, Term | None]
"""Two ends, for the triples between them in either direction; or a node and None, for its classes."""

_Inference = tuple[Triple, ScopeSet]


def spot_of(quad: Quad) -> Spot:
    subject = quad.subject
    assert isinstance(subject, Node)
    return subject, None if quad.predicate == RDF.type else quad.object


def quads_in(premises: Premises, spot: Spot) -> list[Quad]:
    """Of every graph."""
    (start, end), match = spot, premises.store.quads_for_pattern
    if end is None:
        return list(match(start, RDF.type, None))
    quads = list(match(start, None, end))
    if isinstance(end, Node) and end != start:
        quads += match(end, None, start)
    return [quad for quad in quads if quad.predicate != RDF.type]


def revise(premises: Premises, rulebook: Rulebook, chains: Mapping[Node, Chains], spot: Spot) -> Delta:
    """What puts the inferred graphs, and their entries among the overlaps, right in this spot."""
    quads = quads_in(premises, spot)
    ways: defaultdict[Triple, list[ScopeSet]] = defaultdict(list)
    for triple, scopes in (*_from_one(premises, rulebook, quads), *_from_chains(rulebook, chains, spot)):
        ways[triple].append(scopes)
    holders: defaultdict[Triple, set[object]] = defaultdict(set)
    for quad in quads:
        holders[quad.triple].add(quad.graph_name)
    delta = Delta()
    for triple in {*ways, *holders}:
        before = holders[triple]
        after = _holders_wanted(premises, ways[triple], before)
        for edit, changed in ((delta.added, after - before), (delta.removed, before - after)):
            for graph in changed:
                assert isinstance(graph, NamedNode)
                edit[Quad(triple.subject, triple.predicate, triple.object, graph)] = None
    return delta


def _holders_wanted(premises: Premises, ways: list[ScopeSet], holders: set[object]) -> set[object]:
    """A triple is not inferred for readers who see it stated anyway."""
    others = {
        graph
        for graph in holders
        if graph != graphs.OVERLAPS
        and ((scopes := graphs.scopes_under(graphs.INFERRED, graph)) is None or not premises.may_read(scopes))
    }
    stated = [scopes for graph in others if (scopes := premises.scopes_of(graph)) is not None]
    wanted = others.union(map(graphs.inferred_graph, least([*ways, *stated]).difference(stated)))
    return wanted | {graphs.OVERLAPS} if len(wanted) > 1 else wanted


def _from_one(premises: Premises, rulebook: Rulebook, quads: Iterable[Quad]) -> Iterator[_Inference]:
    for quad in quads:
        if (scopes := premises.scopes_of_premise(quad)) is None:
            continue
        subject, end = quad.subject, quad.object
        assert isinstance(subject, Node)
        if quad.predicate != RDF.type:
            yield from _implied(rulebook, subject, quad.predicate, end, scopes)
        elif isinstance(end, Node):
            for role, step in rulebook.within(scopes).classes.above(end).items():
                if step and isinstance(role.term, NamedNode):
                    yield Triple(subject, RDF.type, role.term), scopes


def _from_chains(rulebook: Rulebook, chains: Mapping[Node, Chains], spot: Spot) -> Iterator[_Inference]:
    first, second = spot
    if isinstance(second, Node):
        for predicate, closure in chains.items():
            for start, end in ((first, second), (second, first)):
                for scopes in closure.ways(start, end):
                    yield from _implied(rulebook, start, predicate, end, scopes)


def _implied(
    rulebook: Rulebook, subject: Node, predicate: Node, end: Term, scopes: ScopeSet
) -> Iterator[_Inference]:
    for term, is_flipped in rulebook.within(scopes).properties.above(predicate):
        if not isinstance(term, NamedNode):
            continue
        if not is_flipped:
            yield Triple(subject, term, end), scopes
        elif isinstance(end, Node):
            yield Triple(end, term, subject), scopes
