"""Checks a change against the shapes before it is committed.

Only what the change itself brings is checked, so data that a later definition made invalid blocks nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pyoxigraph import BlankNode, Literal, NamedNode

from kg.model.errors import invalid, quoted
from kg.model.refs import local_name
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF, RDFS, Term
from kg.model.values import canonical_json, from_literal
from kg.ontology.property_schemas import fits_beyond_shacl
from kg.ontology.shapes import DerivedShapes, record_shapes
from kg.ontology.vocabulary import Definition, Predicate, vocabulary_of
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import Period

if TYPE_CHECKING:
    from kg.ontology.shacl import Statement

_VIOLATIONS_SHOWN = 5


def validate(change: Change, *, strict: bool) -> None:
    _check_records(change.draft.descriptions.values())
    problems = list(dict.fromkeys(_VocabularyCheck(change).problems()))
    if problems and strict:
        more = len(problems) - _VIOLATIONS_SHOWN
        raise invalid(
            " ".join(problems[:_VIOLATIONS_SHOWN])
            + (f" There are {more} more violations." if more > 0 else ""),
            violations=problems[:100],
        )
    for problem in problems[:100]:
        change.warn(problem)


def _check_records(records: Iterable[Description]) -> None:
    """Each scope set is checked by itself, since two of them may describe one entity differently."""
    shapes = record_shapes()
    data: defaultdict[ScopeSet, list[Statement]] = defaultdict(list)
    for record in records:
        for predicate in record.properties.keys() & shapes.terms:
            data[record.scopes] += [(record.iri, predicate, term) for term in record.terms(predicate)]
    for statements in data.values():
        for broken in shapes.violations(statements):
            raise invalid(f"{broken.focus} is not a well-formed record: {broken.message}")


class _VocabularyCheck:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._view = change.view
        self._vocabulary = vocabulary_of(change.view)
        self._shapes = change.view.from_vocabulary(DerivedShapes)
        self._drafted_types: defaultdict[Term, set[NamedNode]] = defaultdict(set)
        self._given_a_kind: dict[NamedNode, bool] = {}
        """Entities that are new or change kind; True for the new ones."""

    def problems(self) -> Iterator[str]:
        statements = self._user_graph_statements() + self._fact_statements()
        by_predicate: defaultdict[NamedNode, list[Statement]] = defaultdict(list)
        for statement in statements:
            by_predicate[statement[1]].append(statement)
        for iri, uses in by_predicate.items():
            predicate = self._vocabulary.predicates.by_iri.get(iri)
            if predicate and (predicate.subject_kinds or predicate.object_kinds):
                yield from self._wrong_ends(predicate, uses)
        yield from self._wrong_properties(statements)
        yield from self._wrong_attributes()

    def _user_graph_statements(self) -> list["Statement"]:
        statements: list[Statement] = []
        defined = self._vocabulary.predicates.by_iri
        for quad in self._change.user_quads:
            subject, predicate = quad.subject, quad.predicate
            assert isinstance(subject, NamedNode | BlankNode)
            if predicate in defined:
                statements.append((subject, predicate, quad.object))
            elif predicate == RDF.type and isinstance(kind := quad.object, NamedNode):
                self._drafted_types[subject].add(kind)
        return statements

    def _fact_statements(self) -> list["Statement"]:
        """Triples that gain a period without having one revised, and all of an entity that changes kind."""
        change, fresh, revised = self._change, [], set()
        for record in change.draft.descriptions.values():
            if record.terms(KGS.believedUntil):
                revised.add((record.node(KGS.subject), record.node(KGS.predicate), *record.terms(KGS.object)))
            elif period := Period.believed(record):
                fresh.append((period.subject, period.predicate, period.object))
        statements: list[Statement] = [triple for triple in fresh if triple not in revised]
        for record in change.draft.descriptions.values():
            if record.terms(KGS.nameKey) and (kind := record.node(RDF.type)):
                before = {one.node(RDF.type) for one in change.before.descriptions(record.iri)} - {None}
                is_new = not change.before.descriptions(record.iri)
                if is_new or (before and kind not in before):
                    self._given_a_kind[record.iri] = is_new
                    statements += () if is_new else self._statements_about(record)
        return statements

    def _statements_about(self, entity: Description) -> Iterator["Statement"]:
        for end in (KGS.subject, KGS.object):
            for description in self._view.having(end, entity.iri, entity.scopes):
                if (period := Period.believed(description)) and period.interval.end > self._view.clocks.now:
                    yield period.subject, period.predicate, period.object

    def _types(self, node: Term) -> set[NamedNode]:
        if not isinstance(node, NamedNode | BlankNode):
            return set()
        return self._view.types(node) | self._drafted_types.get(node, set())

    def _wrong_ends(self, predicate: Predicate, uses: Sequence["Statement"]) -> Iterator[str]:
        ends = {_text(end): end for subject, _, value in uses for end in (subject, value)}
        typing: list[Statement] = [
            (end, RDF.type, kind)
            for end in ends.values()
            if isinstance(end, NamedNode | BlankNode)
            for kind in self._types(end)
        ]
        hierarchy: list[Statement] = [
            (kind, RDFS.subClassOf, ancestor)
            for kind in {kind for _, _, kind in typing if isinstance(kind, NamedNode)}
            for ancestor in self._vocabulary.ancestors(kind) - {kind}
        ]
        for violation in self._shapes.of_ends(predicate).violations([*uses, *typing, *hierarchy]):
            role, kinds = (
                ("object", predicate.object_kinds) if violation.path else ("subject", predicate.subject_kinds)
            )
            culprit = ends[violation.focus if violation.value is None else violation.value]
            actual = " and ".join(sorted(map(local_name, self._types(culprit))))
            found = (
                f"is of kind {actual}"
                if actual
                else "is a value"
                if isinstance(culprit, Literal)
                else "has no kind"
            )
            yield (
                f"The {role} of {predicate.name} must be of kind {' or '.join(map(local_name, kinds))}, "
                f"but {self._named(culprit)} {found}. Use another {role} or another predicate."
            )

    def _wrong_properties(self, statements: Iterable["Statement"]) -> Iterator[str]:
        with_schema = {
            iri: kind for iri, kind in self._vocabulary.kinds.by_iri.items() if kind.property_schema
        }
        if not with_schema:
            return
        values: dict[NamedNode, list[Statement]] = {entity: [] for entity in self._given_a_kind}
        for subject, predicate, value in statements:
            if isinstance(subject, NamedNode) and isinstance(value, Literal):
                values.setdefault(subject, []).append((subject, predicate, value))
        for entity, data in values.items():
            kinds = {
                ancestor for kind in self._types(entity) for ancestor in self._vocabulary.ancestors(kind)
            }
            for iri in kinds & with_schema.keys():
                yield from self._misfits(with_schema[iri], entity, data, whole=entity in self._given_a_kind)

    def _wrong_attributes(self) -> Iterator[str]:
        for fact in self._change.draft.descriptions.values():
            predicate = self._vocabulary.predicates.by_iri.get(fact.node(RDF.predicate) or RDF.nil)
            if predicate is None or not predicate.property_schema:
                continue
            before = self._change.before.describe(fact.iri, fact.scopes)
            if not before or before.terms(KGS.attributes) != fact.terms(KGS.attributes):
                paths = map(self._view.iris.field, fact.value(KGS.attributes) or {})
                data: list[Statement] = [
                    (fact.iri, path, term) for path in paths for term in fact.terms(path)
                ]
                yield from self._misfits(predicate, fact.iri, data, whole=True)

    def _misfits(
        self, term: Definition, focus: NamedNode, data: Sequence["Statement"], *, whole: bool
    ) -> Iterator[str]:
        """Unless `data` is the `whole` of what the focus has, a required property cannot be missed in it."""
        schema = term.property_schema or {}
        noun, owner = (
            ("attribute", "this fact") if isinstance(term, Predicate) else ("property", self._named(focus))
        )

        def sentence(path: NamedNode, rule: str, value: str | None) -> str:
            given = "" if value is None else f" (given: {quoted(value)})"
            culprit = f"the {noun} {local_name(path)} of {owner}"
            return f"By the schema of {term.name}, {culprit} {rule}{given}. Correct it."

        for violation in self._shapes.of_properties(term).violations(data, [focus]):
            if whole or violation.component != "MinCount":
                yield sentence(NamedNode(violation.path or focus.value), violation.message, violation.value)
        names = {self._shapes.path(term, name): name for name in schema.get("properties", {})}
        for _, path, value in data:
            if (
                path in names
                and isinstance(value, Literal)
                and not fits_beyond_shacl(schema, names[path], from_literal(value))
            ):
                yield sentence(
                    path, f"must fit {canonical_json(schema['properties'][names[path]])}", value.value
                )

    def _named(self, term: Term) -> str:
        descriptions = self._view.descriptions(term) if isinstance(term, NamedNode) else []
        return quoted(next((label for one in descriptions if (label := one.text(RDFS.label))), _text(term)))


def _text(term: Term) -> str:
    return term.value if isinstance(term, NamedNode | BlankNode | Literal) else str(term)
