"""Where the premises of an inferred triple are stated."""

from dataclasses import dataclass, field

from pyoxigraph import Literal, NamedNode, Quad, Triple

from kg.graph.triples import Stored, find_triple
from kg.memory.derivations import Deriver, Premise
from kg.memory.facts import Fact
from kg.model.entailment import Axiom
from kg.storage.graphs import inferred_graph
from kg.storage.view import View

FULL_CLOSURE = "owl2_rl"


@dataclass(frozen=True)
class Inference:
    stored: Stored
    rule: str
    premises: list[Fact | Stored] = field(default_factory=list)
    """Facts and triples first, then axioms. owlrl gives none for what `reason` finds."""
    truncated: bool = False


def find_inference(view: View, triple: Triple, limit: int) -> Inference | None:
    deriver, terms = Deriver(view), (triple.subject, triple.predicate, triple.object)
    if derivation := deriver.find(triple):
        proof, scopes = deriver.proof(derivation), derivation.scopes
        shown: list[Premise | Axiom] = [*proof.premises[:limit], *proof.axioms[:limit]]
        return Inference(
            Stored(Quad(*terms, inferred_graph(scopes)), scopes, None),
            proof.rule,
            [_statement(view, one) for one in shown],
            len(shown) < len(proof.premises) + len(proof.axioms),
        )
    for graph in view.premises.reasoned(triple) if view.clocks.are_present else ():
        return Inference(
            Stored(Quad(*terms, graph), view.premises.reasoned_graphs[graph], None), FULL_CLOSURE
        )
    return None


def _statement(view: View, premise: Premise | Axiom) -> Fact | Stored:
    subject, predicate, end = premise.triple.subject, premise.triple.predicate, premise.triple.object
    if isinstance(subject, NamedNode) and isinstance(end, NamedNode | Literal):
        facts, stored = find_triple(view, subject, predicate, end)
        found: list[Fact | Stored] = [*facts, *stored]
        for one in found:
            if one.scopes == premise.scopes:
                return one
    return Stored(Quad(subject, predicate, end), premise.scopes, None)
