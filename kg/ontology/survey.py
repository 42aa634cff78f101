"""Holds what is stored to the rules, for `validate` and after a change to the vocabulary."""

from collections.abc import Callable, Collection, Iterable, Iterator

from pyoxigraph import NamedNode

from kg.model.terms import PROV, RDF
from kg.ontology.evidence import Node, Statement
from kg.ontology.inspection import Inspector
from kg.ontology.problems import Problem
from kg.ontology.schema_checks import SchemaCheck


class Survey:
    """`check_time` raises when it has taken too long."""

    def __init__(self, inspector: Inspector, check_time: Callable[[], None] = lambda: None) -> None:
        self._inspector, self._check_time = inspector, check_time
        self._rules, self._evidence = inspector.rules, inspector.evidence
        self._schemas = SchemaCheck(self._rules, self._evidence)

    def everything(self) -> Iterator[Problem]:
        constraints = self._rules.constraints
        yield from self.of_predicates(self._rules.vocabulary.predicates.by_iri)
        yield from self.of_kinds({*constraints.disjoint, *constraints.maxima, *self._rules.with_schema})
        yield from self._inspector.broken_shapes(None)

    def of_triples(self, triples: Collection[Statement]) -> Iterator[Problem]:
        subjects = list(dict.fromkeys(subject for subject, _, _ in triples))
        yield from self._inspector.wrong_ends(triples, are_facts=False)
        yield from self._inspector.several_values(triples)
        yield from self._of_nodes(subjects)
        yield from self._inspector.broken_shapes({*subjects, *(end for _, _, end in triples)})

    def of_predicates(self, predicates: Iterable[NamedNode]) -> Iterator[Problem]:
        inspector, evidence, vocabulary = self._inspector, self._evidence, self._rules.vocabulary
        for iri in predicates:
            self._check_time()
            has_ends = bool(self._rules.constraints.ends(iri))
            triples = (
                evidence.imported(None, iri, None) if has_ends or vocabulary.is_single_valued(iri) else []
            )
            yield from inspector.wrong_ends(triples, are_facts=False)
            yield from inspector.several_values(triples)
            yield from inspector.wrong_ends(
                evidence.facts(None, iri, None) if has_ends else (), are_facts=True
            )
            for fact in (
                evidence.view.having(RDF.predicate, iri)
                if vocabulary.predicates.by_iri[iri].property_schema
                else ()
            ):
                if not fact.terms(PROV.wasInvalidatedBy):
                    yield from self._schemas.wrong_attributes(fact)

    def of_kinds(self, kinds: Iterable[NamedNode]) -> Iterator[Problem]:
        below = {one for kind in kinds for one in self._rules.vocabulary.below(kind)}
        return self._of_nodes(sorted(self._evidence.instances(below), key=str))

    def _of_nodes(self, nodes: Collection[Node]) -> Iterator[Problem]:
        evidence = self._evidence
        yield from self._inspector.clashing_kinds(nodes)
        yield from self._inspector.too_many(nodes)
        yield from self._schemas.missing_values(nodes)
        for node in nodes if self._rules.with_schema else ():
            self._check_time()
            said = [*evidence.facts(node, None, None), *evidence.imported(node, None, None)]
            yield from self._schemas.wrong_values(said)
