"""Holds entities' properties and facts' attributes to their JSON Schemas."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pyoxigraph import Literal, NamedNode

from kg.model.errors import quoted
from kg.model.refs import local_name
from kg.model.terms import KGS, RDF, Term
from kg.model.values import canonical_json, from_literal
from kg.ontology.datatypes import as_json_literal
from kg.ontology.definitions import Definition, Predicate
from kg.ontology.evidence import Evidence, Node, Statement
from kg.ontology.problems import Problem
from kg.ontology.property_schemas import fits_beyond_shacl
from kg.ontology.shapes import Rules
from kg.storage.description import Description


class SchemaCheck:
    def __init__(self, rules: Rules, evidence: Evidence) -> None:
        self._rules, self._evidence = rules, evidence
        self._by_types: dict[frozenset[NamedNode], list[Definition]] = {}

    def _kinds(self, node: Node) -> list[Definition]:
        with_schema, types = self._rules.with_schema, self._evidence.types(node)
        if types not in self._by_types:
            above = self._rules.ancestors(types)
            self._by_types[types] = [with_schema[iri] for iri in sorted(above & with_schema.keys(), key=str)]
        return self._by_types[types]

    def wrong_values(self, statements: Iterable[Statement]) -> Iterator[Problem]:
        bound = (one for one in statements if self._kinds(one[0])) if self._rules.with_schema else ()
        for entity, data in _values_by_subject(bound).items():
            for kind in self._kinds(entity):
                yield from (one for one in self._misfits(kind, entity, data) if one.value is not None)

    def missing_values(self, nodes: Iterable[Node], besides: Iterable[Statement] = ()) -> Iterator[Problem]:
        """Of entities only: in an open world, an imported individual may have what is not said of it."""
        evidence = self._evidence
        more = _values_by_subject(besides if self._rules.with_schema else ())
        for entity in nodes if self._rules.with_schema else ():
            for kind in self._kinds(entity) if evidence.is_record(entity) else ():
                if (kind.property_schema or {}).get("required"):
                    held = [*evidence.facts(entity, None, None), *evidence.imported(entity, None, None)]
                    found = self._misfits(kind, entity, [*held, *more.get(entity, ())])
                    yield from (one for one in found if one.value is None)

    def wrong_attributes(self, fact: Description) -> Iterator[Problem]:
        predicate = self._rules.vocabulary.predicates.by_iri.get(fact.node(RDF.predicate) or RDF.nil)
        if predicate is not None and predicate.property_schema:
            paths = map(self._evidence.view.iris.field, fact.value(KGS.attributes) or {})
            data: list[Statement] = [(fact.iri, path, term) for path in paths for term in fact.terms(path)]
            yield from self._misfits(predicate, fact.iri, data)

    def _misfits(self, term: Definition, focus: Node, data: Sequence[Statement]) -> Iterator[Problem]:
        """One without a value is about a required property that `data` lacks."""
        schema = term.property_schema or {}
        for violation in self._rules.of_properties(term).violations(data, [focus]):
            yield self._problem(
                term, focus, NamedNode(violation.path or ""), violation.message, violation.value
            )
        names = {self._rules.path(term, name): name for name in schema.get("properties", {})}
        for _, path, value in data:
            if (
                path in names
                and isinstance(value, Literal)
                and not fits_beyond_shacl(schema, names[path], from_literal(value))
            ):
                rule = f"must fit {canonical_json(schema['properties'][names[path]])}"
                yield self._problem(term, focus, path, rule, value)

    def _problem(
        self, term: Definition, focus: Node, path: NamedNode, rule: str, value: Term | None
    ) -> Problem:
        culprit = f"the attribute {local_name(path)} of this fact"
        if not isinstance(term, Predicate):
            culprit = f"the property {self._rules.vocabulary.name(path)} of {self._evidence.named(focus)}"
        given = f" (given: {quoted(value.value)})" if isinstance(value, Literal | NamedNode) else ""
        message = (
            f"By the schema of {self._rules.vocabulary.name(term.iri)}, {culprit} {rule}{given}. Correct it."
        )
        return Problem(focus, "schema", term.iri.value, path.value, value, message)


def _values_by_subject(statements: Iterable[Statement]) -> Mapping[Node, list[Statement]]:
    values: dict[Node, list[Statement]] = {}
    for subject, predicate, value in statements:
        if isinstance(value, Literal):
            values.setdefault(subject, []).append((subject, predicate, as_json_literal(value)))
    return values
