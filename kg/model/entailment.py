"""What the axioms of a vocabulary make of one triple. `chains` has the one rule that needs several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar, cast

from pyoxigraph import BlankNode, NamedNode, Triple

from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, RDF, RDFS

Node = NamedNode | BlankNode
T = TypeVar("T")

_RULES = {
    RDFS.subClassOf: "subclass",
    OWL.equivalentClass: "equivalent_class",
    RDFS.subPropertyOf: "subproperty",
    OWL.equivalentProperty: "equivalent_property",
    OWL.inverseOf: "inverse",
}
AXIOM_PREDICATES = frozenset(_RULES)
AXIOM_CLASSES = frozenset({OWL.SymmetricProperty, OWL.TransitiveProperty})
TRANSITIVE = "transitive"


class Axiom(NamedTuple):
    triple: Triple
    scopes: ScopeSet
    renamed: Triple | None = None
    """The same in today's terms, if one that it names has been renamed or merged."""

    @property
    def meaning(self) -> Triple:
        return self.renamed or self.triple


class Role(NamedTuple):
    """A class, or a property read forwards or backwards."""

    term: Node
    is_flipped: bool = False


class Step(NamedTuple):
    """Whatever has `source` has `target`."""

    source: Node
    target: Node
    flips: bool
    rule: str
    axiom: Axiom


class Hierarchy:
    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = list(steps)
        self.terms = {term for step in self.steps for term in (step.source, step.target)}
        self.flips = any(step.flips for step in self.steps)
        self._entering: defaultdict[Node, list[Node]] = defaultdict(list)
        self._leaving: defaultdict[Node, list[Step]] = defaultdict(list)
        for step in self.steps:
            self._leaving[step.source].append(step)
            self._entering[step.target].append(step.source)
        self._above: dict[Node, dict[Role, Step | None]] = {}

    def above(self, term: Node) -> Mapping[Role, Step | None]:
        """The term itself and all that it implies, each with the last step of a shortest proof."""
        if term not in self._leaving:
            return {Role(term): None}
        if term not in self._above:
            waiting = [Role(term)]
            found: dict[Role, Step | None] = dict.fromkeys(waiting)
            for role in waiting:
                for step in self._leaving.get(role.term, ()):
                    if (implied := Role(step.target, role.is_flipped != step.flips)) not in found:
                        found[implied] = step
                        waiting.append(implied)
            self._above[term] = found
        return self._above[term]

    def proof(self, term: Node, role: Role) -> list[Step]:
        above, steps = self.above(term), []
        while step := above[role]:
            steps.append(step)
            role = Role(step.source, role.is_flipped != step.flips)
        return steps[::-1]

    def below(self, terms: Iterable[Node]) -> set[Node]:
        """These terms and all that imply one of them."""
        return spread(terms, self._entering)


class Rules:
    def __init__(self, axioms: Sequence[Axiom]) -> None:
        steps = [step for axiom in axioms for step in _steps(axiom)]
        self.classes = Hierarchy(step for step in steps if step.rule.endswith("class"))
        self.properties = Hierarchy(step for step in steps if not step.rule.endswith("class"))
        self.transitive = {
            cast(Node, axiom.meaning.subject): axiom
            for axiom in axioms
            if _declares(axiom, OWL.TransitiveProperty)
        }

    def chained(self, predicate: NamedNode) -> list[Role]:
        """The transitive properties that a triple of this predicate is a link of."""
        return [role for role in self.properties.above(predicate) if role.term in self.transitive]


class Rulebook:
    """Every axiom of a store. One that belongs to scopes governs only the triples within those scopes."""

    def __init__(self, axioms: Iterable[Axiom]) -> None:
        self._axioms = sorted(filter(_is_usable, set(axioms)), key=str)
        self._owners = {axiom.scopes for axiom in self._axioms}
        self._all = Rules(self._axioms)
        self._by_owners = {frozenset(self._owners): self._all}
        self._by_scopes: dict[ScopeSet, Rules] = {}
        self.classes = self._all.classes.terms
        self.transitive = set(self._all.transitive)
        self.properties = self._all.properties.terms | self.transitive

    def within(self, scopes: ScopeSet) -> Rules:
        if scopes not in self._by_scopes:
            owners = frozenset(owner for owner in self._owners if owner <= scopes)
            if owners not in self._by_owners:
                self._by_owners[owners] = Rules([one for one in self._axioms if one.scopes in owners])
            self._by_scopes[scopes] = self._by_owners[owners]
        return self._by_scopes[scopes]

    def properties_below(self, terms: Iterable[Node]) -> set[Node]:
        return self._all.properties.below(terms)

    def changed_since(self, earlier: "Rulebook") -> tuple[set[Node], set[Node]]:
        """At least the classes, and the properties, of which something else follows now."""
        changed = Rulebook(set(self._axioms).symmetric_difference(earlier._axioms))
        classes, properties = changed._all.classes.steps, changed._all.properties.steps
        return (
            self._all.classes.below(step.source for step in classes),
            self.properties_below(chain(changed.transitive, (step.source for step in properties))),
        )


def spread(starts: Iterable[T], neighbors: Mapping[T, Iterable[T]]) -> set[T]:
    """`starts`, and all that can be reached from them."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in neighbors.get(waiting.pop(), ()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found


def _steps(axiom: Axiom) -> Iterator[Step]:
    subject, predicate, end = axiom.meaning
    assert isinstance(subject, Node) and isinstance(predicate, NamedNode) and isinstance(end, Node)
    if rule := _RULES.get(predicate):
        yield Step(subject, end, predicate == OWL.inverseOf, rule, axiom)
        if not rule.startswith("sub"):
            yield Step(end, subject, predicate == OWL.inverseOf, rule, axiom)
    elif _declares(axiom, OWL.SymmetricProperty):
        yield Step(subject, subject, True, "symmetric", axiom)


def _declares(axiom: Axiom, kind: NamedNode) -> bool:
    return axiom.triple.predicate == RDF.type and axiom.triple.object == kind


def _is_usable(axiom: Axiom) -> bool:
    """No axiom may infer bookkeeping, or redefine the words that classes and axioms are stated in."""
    return all(
        isinstance(term, Node)
        and not term.value.startswith(KGS.iri)
        and term != RDF.type
        and term not in AXIOM_PREDICATES
        for term in (axiom.triple.subject, axiom.triple.object)
    )
