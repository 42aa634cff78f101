"""Takes a snapshot to its OWL 2 RL closure, and picks out what is worth telling. This runs in a worker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import BlankNode, NamedNode, Quad, QuerySolutions, Store, Triple

from kg.model.entailment import AXIOM_PREDICATES
from kg.model.scopes import ScopeSet
from kg.model.terms import FIXED_PREFIXES, KGS, OWL, RDF, RDFS, XSD
from kg.reasoning.findings import Finding
from kg.storage import graphs, queries
from kg.storage.premises import in_todays_terms
from kg.storage.snapshot import Dataset, Snapshot

_LANGUAGE = tuple(f"<{namespace.iri}" for namespace in (RDF, RDFS, OWL, XSD))
_ABOUT_TERMS = AXIOM_PREDICATES | {RDFS.domain, RDFS.range}


@dataclass(frozen=True)
class Closure:
    premises: int
    scopes: ScopeSet
    """All those that gave a premise."""
    inferred: list[Triple]
    """Less what queries see without them."""
    inconsistencies: list[Finding]
    duplicates: list[Finding]


def close_snapshot(path: Path, dataset: Dataset) -> Closure:
    from kg.reasoning.owl_rl import close

    snapshot = Snapshot(path, dataset, ([], []), keep_graphs=False)
    premises = snapshot.premises(dataset)
    stated: set[Triple] = set()
    scopes: set[str] = set()
    renamed = premises.renamed()
    for graph in snapshot.named_graphs:
        for quad in snapshot.store.quads_for_pattern(None, None, None, graph):
            if (needed := premises.scopes_of_input(quad)) is not None:
                stated.add(in_todays_terms(quad, renamed) or quad.triple)
                scopes |= needed
    closure = set(close(stated))
    seen = set(snapshot.named_graphs).difference(premises.graphs_under(graphs.REASONED))
    inferred = [
        triple
        for triple in closure - stated
        if _is_telling(triple) and seen.isdisjoint(_holders(snapshot.store, triple))
    ]
    found = _distinct(_inconsistencies(closure)), _distinct(_duplicates(inferred))
    return Closure(len(stated), frozenset(scopes), inferred, *found)


def _holders(store: Store, triple: Triple) -> Iterator[object]:
    return (
        quad.graph_name for quad in store.quads_for_pattern(triple.subject, triple.predicate, triple.object)
    )


def _is_telling(triple: Triple) -> bool:
    """Not what holds of anything at all, nor what speaks of a class that has no name, nor bookkeeping."""
    subject, predicate, end = triple.subject, triple.predicate, triple.object
    if str(subject).startswith(_LANGUAGE) or any(str(term).startswith(f"<{KGS.iri}") for term in triple):
        return False
    if predicate in _ABOUT_TERMS and (subject == end or isinstance(subject, BlankNode)):
        return False
    names_a_term = predicate == RDF.type or predicate in _ABOUT_TERMS
    return not (names_a_term and (isinstance(end, BlankNode) or end in (OWL.Thing, RDFS.Resource)))


def _inconsistencies(closure: Iterable[Triple]) -> Iterator[Finding]:
    store = Store()
    store.extend(Quad(one.subject, one.predicate, one.object) for one in closure)
    rows = store.query(queries.load("inconsistencies").text, prefixes=FIXED_PREFIXES)
    assert isinstance(rows, QuerySolutions)
    for row in rows:
        yield Finding(row["rule"].value, _iris(row["first"], row["second"]), _iris(row["term"], row["other"]))


def _duplicates(inferred: Iterable[Triple]) -> Iterator[Finding]:
    for triple in inferred:
        if triple.predicate == OWL.sameAs and len(pair := _iris(triple.subject, triple.object)) == 2:
            yield Finding("same_as", pair, ())


def _iris(*terms: object) -> tuple[str, ...]:
    return tuple(sorted({term.value for term in terms if isinstance(term, NamedNode)}))


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(set(findings))
