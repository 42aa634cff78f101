"""Holds triples and nodes to the rules. The write path and `validate` both come here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode

from kg.model.refs import local_name
from kg.model.terms import OWL, RDF, RDFS, XSD, Term
from kg.ontology.constraints import A_RESOURCE, Choice, Maximum
from kg.ontology.datatypes import read_as
from kg.ontology.evidence import Evidence, Node, Statement
from kg.ontology.problems import Problem, Violation, accepted, from_shacl, kind_names, type_name
from kg.ontology.shapes import Rules

if TYPE_CHECKING:
    from kg.ontology.shacl import Root

_NO_TYPES = frozenset[NamedNode]()


class Inspector:
    def __init__(self, rules: Rules, evidence: Evidence) -> None:
        self.rules, self.evidence = rules, evidence
        self._constraints, self._vocabulary = rules.constraints, rules.vocabulary

    def match(self, subject: Node | None, predicate: NamedNode | None, end: Term | None) -> list[Statement]:
        """The data graph as pyshacl sees it, class hierarchy included."""
        evidence, vocabulary = self.evidence, self._vocabulary
        if predicate == RDFS.subClassOf and isinstance(subject, NamedNode):
            return [
                (subject, predicate, up)
                for up in vocabulary.ancestors(subject) - {subject}
                if end in (None, up)
            ]
        if predicate == RDFS.subClassOf and isinstance(end, NamedNode):
            return [(down, predicate, end) for down in vocabulary.below(end) - {end}]
        if predicate == RDF.type and subject is not None:
            return [(subject, predicate, kind) for kind in evidence.types(subject) if end in (None, kind)]
        if predicate == RDF.type and isinstance(end, NamedNode):
            return [(node, predicate, end) for node in evidence.instances([end])]
        if subject is None and predicate is None and end is None:
            return []
        found = [
            *evidence.imported(subject, predicate, end),
            *map(self._typed, evidence.facts(subject, predicate, end)),
        ]
        if subject is not None and predicate is not None and end is None:
            found += evidence.descriptive(subject, predicate)
        return list(dict.fromkeys(found))

    def _typed(self, fact: Statement) -> Statement:
        """An agent cannot say `xsd:int`, so its 7 is shown to a shape as the type that the shape asks for."""
        subject, predicate, value = fact
        if isinstance(value, Literal) and (wanted := self.rules.shape_datatypes.get(predicate)):
            return subject, predicate, read_as(value, wanted) or value
        return fact

    def wrong_ends(self, statements: Iterable[Statement], *, are_facts: bool) -> Iterator[Problem]:
        """Domains and ranges. Free RDF that puts a value on an object property is let be."""
        by_predicate: defaultdict[NamedNode, list[Statement]] = defaultdict(list)
        for statement in statements:
            by_predicate[statement[1]].append(statement)
        for predicate, uses in by_predicate.items():
            ends = self._constraints.ends(predicate)
            for role, place, choices in (("subject", 0, ends.subject), ("object", 2, ends.object)):
                for choice in (one for one in choices if are_facts or one is not A_RESOURCE):
                    if misfits := set(self._misfits(choice, {use[place] for use in uses})):
                        yield from (
                            self._wrong_end(use, role, choice) for use in uses if use[place] in misfits
                        )

    def _misfits(self, choice: Choice, ends: Iterable[Term]) -> Iterator[Term]:
        admits, brought = self.rules.admits, self.evidence.added_types
        # The classes that come with the triples mostly settle it, which spares an import a look-up per node.
        suffice = cache(lambda types: admits(choice, RDF.nil, types))
        for end in ends:
            if isinstance(end, Literal):
                typed = read_as(end, choice.readings)
                if typed is None or (
                    (choice.facets or choice.members) and not admits(choice, typed, _NO_TYPES)
                ):
                    yield end
            elif isinstance(end, Node) and not (end in brought and suffice(brought[end])):
                types = self.evidence.types(end)
                if not admits(choice, end, types) and (choice.datatypes or not self._is_unknown(end, types)):
                    yield end

    def _is_unknown(self, node: Node, types: Collection[NamedNode]) -> bool:
        """In an open world, a resource that is of no kind that the store knows may be of any."""
        return not self.evidence.is_record(node) and not any(map(self._vocabulary.knows_class, types))

    def _wrong_end(self, statement: Statement, role: str, choice: Choice) -> Problem:
        subject, predicate, value = statement
        named, vocabulary = self.evidence.named, self._vocabulary
        culprit, other = (subject, value) if role == "subject" else (value, subject)
        kinds = " and ".join(kind_names(vocabulary, self.evidence.types(culprit) - {OWL.NamedIndividual}))
        found = f"is of kind {kinds}" if kinds else "has no kind"
        if isinstance(culprit, Literal):
            found = "is a value" + (
                f" of type {type_name(culprit.datatype)}"
                if choice.datatypes or culprit.datatype != XSD.string
                else ""
            )
        message = (
            f"The {role} of {vocabulary.name(predicate)} must be {accepted(vocabulary, choice)}, "
            f"but {named(culprit)} {found}. Use another {role} or another predicate "
            f"{'with' if role == 'subject' else 'for'} {named(other)}."
        )
        rule = "domain" if role == "subject" else "range"
        return Problem(subject, rule, predicate.value, predicate.value, value, message)

    def clashing_kinds(self, nodes: Iterable[Node]) -> Iterator[Problem]:
        disjoint, name = self._constraints.disjoint, self._vocabulary.name
        clashes: dict[frozenset[NamedNode], list[tuple[str, str]]] = {}
        for node in nodes if disjoint else ():
            if (types := self.evidence.types(node)) not in clashes:
                above = self.rules.ancestors(types)
                pairs = ((one, other) for one in above for other in disjoint.get(one, _NO_TYPES) & above)
                clashes[types] = sorted((name(one), name(other)) for one, other in pairs)
            for first, second in clashes[types][:1]:
                message = (
                    f"{first} and {second} are disjoint, but {self.evidence.named(node)} is of both kinds. "
                    "Give it only one of them."
                )
                yield Problem(node, "disjoint", f"{first} {second}", None, None, message)

    def too_many(self, nodes: Iterable[Node]) -> Iterator[Problem]:
        """Maximum cardinalities."""
        maxima, bound = self._constraints.maxima, dict[Maximum, list[Term]]()
        for node in nodes if maxima else ():
            for kind in self.rules.ancestors(self.evidence.types(node)):
                for maximum in maxima.get(kind, ()):
                    bound.setdefault(maximum, []).append(node)
        for maximum, holders in bound.items():
            for violation in self.rules.of_maximum(maximum).violations(self.match, holders):
                yield self._excess(violation.focus, maximum)

    def several_values(self, statements: Iterable[Statement]) -> Iterator[Problem]:
        """Triples are undated, so a second value of a single-valued predicate cannot end the first."""
        single = self._vocabulary.single_valued
        for subject, predicate in dict.fromkeys((s, p) for s, p, _ in statements if p in single):
            if len(self.evidence.imported(subject, predicate, None)) > 1:
                yield self._excess(subject, Maximum(OWL.Thing, predicate, 1))

    def _excess(self, node: Term, maximum: Maximum) -> Problem:
        name = self._vocabulary.name
        rule = f"{name(maximum.predicate)} is single-valued"
        if maximum.kind != OWL.Thing:
            of_kind = f" of kind {name(maximum.of_kind)}" if maximum.of_kind else ""
            rule = f"{name(maximum.kind)} allows at most {maximum.most} {name(maximum.predicate)}{of_kind}"
        message = f"{rule}, but {self.evidence.named(node)} has more. Replace or remove one."
        return Problem(node, "cardinality", maximum.kind.value, maximum.predicate.value, None, message)

    def broken_shapes(self, nodes: Collection[Term] | None) -> Iterator[Problem]:
        """Imported SHACL, on those of `nodes` that it targets, or with None on all its targets."""
        if not (imported := self.rules.imported) or nodes == ():
            return
        from kg.ontology.shacl import as_graph

        graph = as_graph(self.match)
        kinds = {node: self.rules.ancestors(self.evidence.types(node)) for node in nodes or ()}
        for root in (root for shapes in imported for root in shapes.roots):
            focus = [node for node, above in kinds.items() if self._is_target(root, node, above)]
            yield from map(self.worded, root.violations(graph, None if nodes is None else focus))

    def _is_target(self, root: "Root", node: Term, kinds: frozenset[NamedNode]) -> bool:
        targets = root.targets
        if node in targets.nodes or not targets.classes.isdisjoint(kinds):
            return True
        if any(self.match(None, one, node) for one in targets.objects_of if isinstance(one, NamedNode)):
            return True
        subjects_of = (one for one in targets.subjects_of if isinstance(one, NamedNode))
        return isinstance(node, Node) and any(self.match(node, one, None) for one in subjects_of)

    def worded(self, violation: Violation) -> Problem:
        path = violation.path
        if path and not path.startswith(("(", "[")):
            iri = NamedNode(path)
            path = self._vocabulary.name(iri) if self._vocabulary.term(iri) else local_name(iri)
        return from_shacl(violation, path, self.evidence.named)
