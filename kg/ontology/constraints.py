"""What the OWL axioms ask of data, read under a closed world: domains, ranges, disjointness and counts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from pyoxigraph import Literal, NamedNode

from kg.model.refs import local_name
from kg.model.terms import KGS, OWL, RDFS, XSD, Term
from kg.ontology.definitions import CORE
from kg.ontology.vocabulary import Vocabulary, vocabulary_of
from kg.storage.view import View

_ANYTHING = (OWL.Thing, RDFS.Resource)
_FACETS = {
    getattr(XSD, name): name
    for name in ("minInclusive", "maxInclusive", "minExclusive", "maxExclusive", "minLength", "maxLength")
}
_MAXIMA = (OWL.maxCardinality, OWL.cardinality, OWL.maxQualifiedCardinality, OWL.qualifiedCardinality)


@dataclass(frozen=True)
class Choice:
    """One requirement on an end of a triple: it is of one of the kinds or datatypes, or among the members."""

    kinds: tuple[NamedNode, ...] = ()
    datatypes: tuple[NamedNode, ...] = ()
    members: tuple[NamedNode | Literal, ...] = ()
    facets: tuple[tuple[str, Literal], ...] = ()
    """Bounds on a value, under the names that XSD and SHACL share."""

    @cached_property
    def readings(self) -> list[NamedNode]:
        """The datatypes that a value may be read as."""
        return [*self.datatypes, *(one.datatype for one in self.members if isinstance(one, Literal))]


A_RESOURCE, A_VALUE = Choice(kinds=(OWL.Thing,)), Choice(datatypes=(RDFS.Literal,))


@dataclass(frozen=True)
class Ends:
    subject: tuple[Choice, ...] = ()
    object: tuple[Choice, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.subject or self.object)


@dataclass(frozen=True)
class Maximum:
    kind: NamedNode
    predicate: NamedNode
    most: int
    of_kind: NamedNode | None = None


class Constraints:
    def __init__(self, view: View) -> None:
        self.vocabulary: Vocabulary = vocabulary_of(view)
        self._axioms = self.vocabulary.axioms
        self._ends: dict[NamedNode, Ends] = {}
        self._stated: dict[NamedNode, Ends] = {}

    def ends(self, predicate: NamedNode) -> Ends:
        """With what follows from the predicates above it and from their inverses."""
        term = self.vocabulary.predicates.by_iri.get(predicate)
        if term is None:
            return Ends()
        if predicate not in self._ends:
            above = [] if term.origin == CORE else sorted(self.vocabulary.ancestors(predicate), key=str)
            stated = list(map(self.stated_ends, dict.fromkeys([predicate, *above])))
            inverses = [self.stated_ends(other) for one in above for other in self._inverses.get(one, ())]
            stated += [Ends(_of_kinds(one.object), one.subject) for one in inverses]
            objects = [choice for one in stated for choice in one.object]
            is_link, is_value = term.has_type(OWL.ObjectProperty), term.has_type(OWL.DatatypeProperty)
            if not objects and is_link != is_value:
                objects = [A_RESOURCE if is_link else A_VALUE]
            subjects = (choice for one in stated for choice in one.subject)
            self._ends[predicate] = Ends(tuple(dict.fromkeys(subjects)), tuple(dict.fromkeys(objects)))
        return self._ends[predicate]

    def stated_ends(self, predicate: NamedNode) -> Ends:
        if predicate not in self._stated:
            self._stated[predicate] = Ends(
                self._choices(predicate, RDFS.domain, KGS.subjectKind),
                self._choices(predicate, RDFS.range, KGS.objectKind),
            )
        return self._stated[predicate]

    def _choices(self, predicate: NamedNode, each_of: NamedNode, one_of: NamedNode) -> tuple[Choice, ...]:
        axioms = self._axioms
        parts = (part for whole in axioms.objects(predicate, each_of) for part in axioms.conjuncts(whole))
        choices = [self.choice(part) for part in parts]
        if kinds := [kind for kind in axioms.objects(predicate, one_of) if isinstance(kind, NamedNode)]:
            choices.append(Choice(tuple(sorted(kinds, key=str))))
        return tuple(sorted((choice for choice in choices if choice and choice != Choice()), key=repr))

    def choice(self, expression: Term) -> Choice | None:
        """Empty if it allows anything; None if it cannot be checked, as a restriction cannot."""
        axioms, options = self._axioms, self._axioms.disjuncts(self._defined_datatype(expression))
        kinds, datatypes, members = [], [], []
        for option in options:
            base = axioms.object(option, OWL.onDatatype)
            if option in _ANYTHING:
                return Choice()
            if isinstance(option, NamedNode) and not axioms.is_datatype(option):
                kinds.append(option)
            elif isinstance(datatype := base or option, NamedNode):
                datatypes.append(datatype)
            elif listed := axioms.items(axioms.object(option, OWL.oneOf)):
                members += [one for one in listed if isinstance(one, NamedNode | Literal)]
            else:
                return None
        facets = tuple(self._facets(options[0])) if len(options) == 1 else ()
        return Choice(tuple(sorted(kinds, key=str)), tuple(datatypes), tuple(members), facets)

    def _defined_datatype(self, term: Term) -> Term:
        definition = self._axioms.object(term, OWL.equivalentClass)
        return definition if definition is not None and self._axioms.is_datatype(term) else term

    def _facets(self, datatype: Term) -> Iterator[tuple[str, Literal]]:
        for restriction in self._axioms.items(self._axioms.object(datatype, OWL.withRestrictions)):
            for facet, [bound, *_] in self._axioms.about.get(restriction, {}).items():
                if isinstance(bound, Literal) and facet in _FACETS:
                    is_length = local_name(facet).endswith("Length")
                    if not is_length or bound.value.isdecimal():
                        yield _FACETS[facet], Literal(int(bound.value)) if is_length else bound

    @cached_property
    def _inverses(self) -> dict[NamedNode, list[NamedNode]]:
        found = defaultdict(list)
        for first, second in self._axioms.named_pairs(OWL.inverseOf):
            found[first].append(second)
            found[second].append(first)
        return dict(found)

    @cached_property
    def disjoint(self) -> dict[NamedNode, set[NamedNode]]:
        axioms = self._axioms
        groups: list[list[Term]] = [list(pair) for pair in axioms.pairs(OWL.disjointWith)]
        groups += [axioms.items(head) for _, head in axioms.pairs(OWL.disjointUnionOf)]
        groups += [
            axioms.items(axioms.object(one, OWL.members)) for one in axioms.of_type(OWL.AllDisjointClasses)
        ]
        groups += [
            [kind, other]
            for kind, above in axioms.superclasses()
            if (other := axioms.object(above, OWL.complementOf)) is not None
        ]
        found = defaultdict(set)
        for group in groups:
            for first, second in permutations((one for one in group if isinstance(one, NamedNode)), 2):
                found[first].add(second)
        return dict(found)

    @cached_property
    def maxima(self) -> dict[NamedNode, list[Maximum]]:
        """By kind."""
        found = defaultdict(list)
        for kind, restriction in self._axioms.superclasses():
            if maximum := self._maximum(kind, restriction):
                found[kind].append(maximum)
        return dict(found)

    def _maximum(self, kind: NamedNode, restriction: Term) -> Maximum | None:
        axioms = self._axioms
        predicate, of_kind = (
            axioms.object(restriction, OWL.onProperty),
            axioms.object(restriction, OWL.onClass),
        )
        most = next((count for one in _MAXIMA for count in axioms.objects(restriction, one)), None)
        if not (isinstance(predicate, NamedNode) and isinstance(most, Literal) and most.value.isdecimal()):
            return None
        if of_kind is None or of_kind in _ANYTHING:
            return Maximum(kind, predicate, int(most.value))
        return Maximum(kind, predicate, int(most.value), of_kind) if isinstance(of_kind, NamedNode) else None

    @cached_property
    def counted(self) -> frozenset[NamedNode]:
        return frozenset(one.predicate for maxima in self.maxima.values() for one in maxima)


def _of_kinds(choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
    return tuple(choice for choice in choices if not choice.datatypes)


def constraints_of(view: View) -> Constraints:
    return view.from_vocabulary(Constraints)
