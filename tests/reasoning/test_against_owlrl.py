"""On random histories, each reader's inferences equal owlrl's for the same rules."""

import random

import pytest
import rdflib
from owlrl import OWLRL_Semantics
from rdflib import OWL, RDF, RDFS

from kg.model.scopes import STORE_WIDE
from tests.support.inference import EX, rewrite_graph

NODES = [EX[f"n{number}"] for number in range(6)]
CLASSES = [EX[f"C{number}"] for number in range(5)]
PROPERTIES = [EX[f"p{number}"] for number in range(4)]
PLACES = [("a",), ("b",), ("a", "b"), ("c",)]
READERS = [["a"], ["a", "b"], ["a", "b", "c"]]


def random_axiom(dice):
    if dice.random() < 0.35:
        relation = dice.choice([RDFS.subClassOf, RDFS.subClassOf, OWL.equivalentClass])
        return dice.choice(CLASSES), relation, dice.choice(CLASSES)
    if dice.random() < 0.5:
        kinds = [OWL.TransitiveProperty, OWL.TransitiveProperty, OWL.SymmetricProperty]
        return dice.choice(PROPERTIES), RDF.type, dice.choice(kinds)
    relation = dice.choice([RDFS.subPropertyOf, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf])
    return dice.choice(PROPERTIES), relation, dice.choice(PROPERTIES)


def random_datum(dice):
    if dice.random() < 0.25:
        return dice.choice(NODES), RDF.type, dice.choice(CLASSES)
    return dice.choice(NODES), dice.choice(PROPERTIES), dice.choice(NODES)


def change_at_random(dice, memory, stated):
    place = STORE_WIDE if dice.random() < 0.3 else dice.choice(PLACES)
    triples = stated.setdefault(place, set())
    triples.difference_update(dice.sample(sorted(triples), min(len(triples), dice.choice([0, 1, 1, 2]))))
    make = random_axiom if place == STORE_WIDE else random_datum
    triples.update(make(dice) for _ in range(dice.choice([0, 1, 2, 3])))
    rewrite_graph(memory, place, triples)


def by_owlrl(stated, scopes):
    """Only the rules that kg keeps can fire on such graphs, among those that say anything of the nodes."""
    graph = rdflib.Graph()
    for place, triples in stated.items():
        for triple in triples if set(place) <= set(scopes) else ():
            graph.add(triple)
    OWLRL_Semantics(graph, axioms=False, daxioms=False).closure()
    return sorted(
        tuple(map(str, triple))
        for triple in graph
        if triple[0] in NODES and triple[2] != OWL.Thing and triple[1] != OWL.sameAs
    )


def by_kg(memory, scopes, **read):
    query = f"SELECT ?s ?p ?o {{ VALUES ?s {{ {' '.join(node.n3() for node in NODES)} }} ?s ?p ?o }}"
    rows = memory.sparql(query=query, scopes=scopes, limit=10_000, **read)["rows"]

    return sorted(map(tuple, rows))


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 30))]
)
def test_the_kept_inferences_equal_those_of_owlrl_now_and_in_the_past(memory, seed):
    dice, stated, past, inferred = random.Random(seed), {}, [], 0
    for step in range(20):
        for _ in range(dice.randint(1, 4)):
            change_at_random(dice, memory, stated)
        if step == 12:
            memory.restart()
        scopes = dice.choice(READERS)
        expected = by_owlrl(stated, scopes)
        assert by_kg(memory, scopes) == expected
        past.append((memory.last_commit, scopes, expected))
        inferred += len(set(expected) - {tuple(map(str, one)) for graph in stated.values() for one in graph})
    for commit, scopes, expected in dice.sample(past[1:], 3):
        assert by_kg(memory, scopes, as_of=f"commits/{commit}") == expected
    assert inferred, "nothing followed, so nothing was compared"
