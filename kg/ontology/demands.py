"""What a term's shape asks of data, in sentences."""

from collections.abc import Iterator

from pyoxigraph import NamedNode

from kg.model.refs import local_name
from kg.model.terms import SH
from kg.ontology.constraints import Constraints
from kg.ontology.problems import accepted, kind_names


def demands_of(constraints: Constraints, term: NamedNode) -> list[str]:
    """Its property schema speaks for itself, and is not among them."""
    sentences = (*_of_predicate(constraints, term), *_of_kind(constraints, term))
    return list(dict.fromkeys([*sentences, *_imported(constraints, term)]))


def _of_predicate(constraints: Constraints, predicate: NamedNode) -> Iterator[str]:
    vocabulary, ends = constraints.vocabulary, constraints.ends(predicate)
    yield from (f"The subject must be {accepted(vocabulary, choice)}." for choice in ends.subject)
    yield from (f"The object must be {accepted(vocabulary, choice)}." for choice in ends.object)
    if vocabulary.is_single_valued(predicate):
        yield "A subject has one value at a time."


def _of_kind(constraints: Constraints, kind: NamedNode) -> Iterator[str]:
    vocabulary = constraints.vocabulary
    if others := constraints.disjoint.get(kind):
        yield f"It cannot also be of kind {' or '.join(kind_names(vocabulary, others))}."
    for maximum in constraints.maxima.get(kind, ()):
        counted = f" of kind {vocabulary.name(maximum.of_kind)}" if maximum.of_kind else ""
        yield f"It may have at most {maximum.most} {vocabulary.name(maximum.predicate)}{counted}."


def _imported(constraints: Constraints, term: NamedNode) -> Iterator[str]:
    for target in (SH.targetClass, SH.targetSubjectsOf, SH.targetObjectsOf):
        for shape, aim in constraints.vocabulary.axioms.pairs(target):
            if constraints.vocabulary.successor(aim) == term:
                name = f" {local_name(shape)}" if isinstance(shape, NamedNode) else ""
                yield f"An imported SHACL shape{name} applies to it."
