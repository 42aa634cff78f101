"""Whether data uses a term, and what keeps that data meaningful when the vocabulary changes."""

from collections.abc import Collection, Iterator

from pyoxigraph import NamedNode

from kg.model.scopes import EVERYTHING, STORE_WIDE
from kg.model.terms import KGS, RDF
from kg.ontology.definitions import ANY_KIND, IMPORT
from kg.ontology.term_names import D, Definitions
from kg.ontology.vocabulary import Vocabulary, used_predicates, vocabulary_of
from kg.storage.change import Change
from kg.storage.periods import Period
from kg.storage.view import View


def is_used(view: View, term: NamedNode) -> bool:
    """By an entity, by a fact that is not withdrawn, or in a user graph other than an ontology."""
    triples = (view.user_triples(None, term, None), view.user_triples(None, RDF.type, term))
    return (
        any(one.terms(KGS.nameKey) for one in view.having(RDF.type, term))
        or any(map(Period.believed, view.having(KGS.predicate, term)))
        or any(graph.scopes != STORE_WIDE for found in triples for _, graph in found)
    )


def bequeath_entities(change: Change, deleted: Collection[NamedNode]) -> None:
    """To the nearest kind above. Refusing for the sake of hidden entities would tell that there are some."""
    vocabulary = vocabulary_of(change.before)
    for kind in filter(vocabulary.kinds.by_iri.__contains__, deleted):
        above = [
            one for one in vocabulary.ancestors(kind) if one in vocabulary.kinds.by_iri and one not in deleted
        ]
        change.draft.moved_terms[kind] = min(
            above,
            key=lambda one: (-len(vocabulary.ancestors(one)), not vocabulary.is_own(one), one.value),
            default=change.view.iris.term(ANY_KIND),
        )


def keep_names(change: Change) -> None:
    """What agents have been writing keeps its meaning, whether a term comes or goes."""
    if change.draft.vocabulary:
        _list_undefined_predicates(change)
        _hold_contested_names(change)


def _list_undefined_predicates(change: Change) -> None:
    """Facts outlive their predicate's definition."""
    before, after = vocabulary_of(change.before), vocabulary_of(change.view)
    for iri in before.predicates.by_iri.keys() - after.predicates.by_iri.keys():
        if iri not in change.draft.moved_terms:
            change.see_everything()
            periods = filter(Period.believed, change.view.having(KGS.predicate, iri))
            for scopes in {period.scopes for period in periods}:
                change.add(iri, {RDF.type: KGS.UsedPredicate}, scopes)


def _hold_contested_names(change: Change) -> None:
    """Only uses that the curator may read count, since everyone can see which term has the name."""
    change.see([EVERYTHING])
    before, after = vocabulary_of(change.before), vocabulary_of(change.view)
    contested = [
        *_contested(before.kinds, after.kinds),
        *_contested(before.predicates, after.predicates),
        *_shadowed(change.view, before, after),
    ]
    kept = [
        pair
        for pair in contested
        if pair[0] not in change.draft.moved_terms and is_used(change.view, pair[0])
    ]
    for iri, name in kept:
        change.define(iri, {KGS.keepsName: name})
    if kept:
        names = ", ".join(f"{name} ({iri.value})" for iri, name in kept[:20])
        change.warn(
            f"These names are in use and keep their meaning: {names}. "
            "Write their new namesakes with a prefix or as IRIs, or join them with merge_terms."
        )


def _contested(before: Definitions[D], after: Definitions[D]) -> Iterator[tuple[NamedNode, str]]:
    for iri, term in after.by_iri.items():
        if iri in before.by_iri and after.name(iri) != term.name == before.name(iri):
            yield iri, term.name


def _shadowed(view: View, before: Vocabulary, after: Vocabulary) -> Iterator[tuple[NamedNode, str]]:
    for iri in sorted(filter(after.is_own, used_predicates(view)), key=str):
        name = before.name(iri)
        if any(other.origin == IMPORT for other in after.predicates.candidates(name)):
            yield iri, name
