"""What is inferred of one node and from what, worked out on demand and no further than it is asked for."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from pyoxigraph import Literal, NamedNode, Triple

from kg.memory.paging import Pattern, facts_matching
from kg.model import limits
from kg.model.entailment import TRANSITIVE, Axiom, Node, Role
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF, Term
from kg.storage.periods import ASSERTED
from kg.storage.view import View


@dataclass(frozen=True)
class Premise:
    triple: Triple
    scopes: ScopeSet


@dataclass(frozen=True, eq=False)
class _Walk:
    """The last link of a chain. `scopes` are those of the whole chain."""

    link: Premise
    role: Role
    scopes: ScopeSet
    earlier: "_Walk | None" = None


@dataclass(frozen=True)
class Derivation:
    triple: Triple
    scopes: ScopeSet
    role: Role
    source: Node
    """The class or property that implies `role`."""
    basis: Premise | _Walk

    @property
    def only_renames(self) -> bool:
        """It says what one stated triple says, in a broader or an equal word."""
        return isinstance(self.basis, Premise) and not self.role.is_flipped


@dataclass(frozen=True)
class Proof:
    rule: str
    """The last one applied."""
    premises: list[Premise]
    axioms: list[Axiom]


class Deriver:
    def __init__(self, view: View) -> None:
        self._view = view
        self._premises = view.premises
        self._rules = self._premises.rules
        self._all_rules = self._rules(self._premises.scopes)

    @property
    def only_renames(self) -> bool:
        return not (self._all_rules.transitive or self._all_rules.properties.flips)

    def find(self, triple: Triple) -> Derivation | None:
        subject, predicate = triple.subject, triple.predicate
        assert isinstance(subject, NamedNode)
        found = self._classes(subject) if predicate == RDF.type else self.links(subject, predicate)
        return next((one for one in islice(found, limits.PATH_LINKS) if one.triple == triple), None)

    def links(self, node: NamedNode, predicate: NamedNode | None) -> Iterator[Derivation]:
        """With the node at either end. Some may be stated too, and some come twice."""
        hierarchy = self._all_rules.properties
        useful = (
            hierarchy.below([predicate]) if predicate else {*hierarchy.terms, *self._all_rules.transitive}
        )
        walks: dict[tuple[Node, bool], None] = {}
        for premise in chain(self.stated(node, None, None), self.stated(None, None, node)):
            subject, source, end = premise.triple.subject, premise.triple.predicate, premise.triple.object
            if source in useful:
                assert isinstance(subject, Node)
                yield from self._implied(subject, source, end, premise, predicate)
                for term, is_flipped in self._rules(premise.scopes).chained(source):
                    if term in useful:
                        walks[term, (subject == node) != is_flipped] = None
        for term, is_outward in sorted(walks, key=lambda walk: (not walk[1], str(walk[0]))):
            for far, walk in self._walk(node, term, is_outward):
                start, end = (node, far) if is_outward else (far, node)
                yield from self._implied(start, term, end, walk, predicate)

    def _implied(
        self, subject: Node, source: Node, end: Term, basis: Premise | _Walk, wanted: NamedNode | None
    ) -> Iterator[Derivation]:
        for role, step in self._rules(basis.scopes).properties.above(source).items():
            start, finish = (end, subject) if role.is_flipped else (subject, end)
            is_of_use = (step or isinstance(basis, _Walk)) and wanted in (None, role.term)
            if is_of_use and isinstance(start, Node) and isinstance(role.term, NamedNode):
                yield Derivation(Triple(start, role.term, finish), basis.scopes, role, source, basis)

    def _classes(self, node: NamedNode) -> Iterator[Derivation]:
        kinds = [
            Premise(Triple(node, RDF.type, kind), one.scopes)
            for one in self._view.descriptions(node)
            if one.terms(KGS.nameKey)
            for kind in one.nodes(RDF.type)
        ]
        for premise in chain(kinds, self.stated(node, RDF.type, None)):
            if isinstance(kind := premise.triple.object, Node):
                for role, step in self._rules(premise.scopes).classes.above(kind).items():
                    if step:
                        yield Derivation(
                            Triple(node, RDF.type, role.term), premise.scopes, role, kind, premise
                        )

    def _walk(self, origin: Node, term: Node, is_outward: bool) -> Iterator[tuple[Node, _Walk]]:
        """Each node that is two or more links away, by a shortest chain."""
        hierarchy = self._all_rules.properties
        feeders = [
            (predicate, role)
            for predicate in sorted(hierarchy.below([term]), key=str)
            for role in hierarchy.above(predicate)
            if isinstance(predicate, NamedNode) and role.term == term
        ]
        seen: set[Node] = set()
        waiting = deque[tuple[Node, _Walk | None]]([(origin, None)])
        while waiting:
            node, so_far = waiting.popleft()
            for predicate, role in feeders:
                for far, link in self._neighbors(node, predicate, is_outward != role.is_flipped):
                    if far not in seen and role in self._rules(link.scopes).chained(predicate):
                        seen.add(far)
                        walk = _Walk(
                            link, role, link.scopes | so_far.scopes if so_far else link.scopes, so_far
                        )
                        waiting.append((far, walk))
                        if so_far:
                            yield far, walk

    def _neighbors(
        self, node: Node, predicate: NamedNode, is_subject: bool
    ) -> Iterator[tuple[Node, Premise]]:
        for link in self.stated(node, predicate, None) if is_subject else self.stated(None, predicate, node):
            if isinstance(far := link.triple.object if is_subject else link.triple.subject, Node):
                yield far, link

    def stated(
        self, subject: Node | None, predicate: NamedNode | None, end: Term | None
    ) -> Iterator[Premise]:
        """At the view's times. At least one end must be given."""
        view, is_present = self._view, self._view.clocks.are_present
        for quad, scopes in self._premises.match(subject, predicate, end):
            if is_present or view.had_imported(quad):
                yield Premise(quad.triple, scopes)
        if (
            not is_present
            and isinstance(subject, NamedNode | None)
            and isinstance(end, NamedNode | Literal | None)
        ):
            for fact, period in facts_matching(view, Pattern(subject, predicate, end)):
                if period.trust == ASSERTED:
                    yield Premise(Triple(period.subject, period.predicate, period.object), fact.scopes)

    def proof(self, derivation: Derivation) -> Proof:
        rules, basis = self._rules(derivation.scopes), derivation.basis
        hierarchy = rules.classes if derivation.triple.predicate == RDF.type else rules.properties
        steps = hierarchy.proof(derivation.source, derivation.role)
        if isinstance(basis, Premise):
            return Proof(steps[-1].rule, [basis], list(dict.fromkeys(step.axiom for step in steps)))
        walks = [basis]
        while earlier := walks[-1].earlier:
            walks.append(earlier)
        axioms = [
            step.axiom for walk in walks for step in hierarchy.proof(walk.link.triple.predicate, walk.role)
        ]
        axioms += [rules.transitive[derivation.source], *(step.axiom for step in steps)]
        links = list(dict.fromkeys(walk.link for walk in reversed(walks)))
        return Proof(steps[-1].rule if steps else TRANSITIVE, links, list(dict.fromkeys(axioms)))
