"""Which kinds and predicates a change has defined, changed and deleted, by name."""

from collections.abc import Iterable

from pyoxigraph import NamedNode

from kg.model.terms import Term
from kg.ontology.definitions import Definition
from kg.ontology.vocabulary import Vocabulary, vocabulary_of
from kg.storage.change import Change

_NAMES_LISTED = 200


def edited_terms(change: Change) -> tuple[list[str], list[str], list[str]]:
    """A term that was renamed is none of these, and nor is one that only refers to it."""
    before, after = vocabulary_of(change.before), vocabulary_of(change.view)
    old, new = _terms(before), _terms(after)

    def said(term: Definition) -> set[tuple[NamedNode, Term]]:
        properties = term.triples.properties.items()
        return {(predicate, after.successor(end)) for predicate, ends in properties for end in ends}

    def named(vocabulary: Vocabulary, iris: Iterable[NamedNode], outcome: str) -> list[str]:
        names = sorted(map(vocabulary.name, iris))
        if len(names) > _NAMES_LISTED:
            change.warn(f"{len(names):,} terms were {outcome}. The first {_NAMES_LISTED} are listed.")
        return names[:_NAMES_LISTED]

    kept = (iri for iri in old.keys() & new.keys() if old[iri] is not new[iri])
    return (
        named(after, new.keys() - old.keys() - {*after.renamed.values()}, "defined"),
        named(after, (iri for iri in kept if said(old[iri]) != said(new[iri])), "changed"),
        named(before, old.keys() - new.keys() - after.renamed.keys(), "deleted"),
    )


def _terms(vocabulary: Vocabulary) -> dict[NamedNode, Definition]:
    return {**vocabulary.kinds.by_iri, **vocabulary.predicates.by_iri}
