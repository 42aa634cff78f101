"""Keeps a forgotten fact from returning with a revision that still has its line.

The document holds a digest of the claim for as long as it makes it, which tells no more than its body does.
"""

from collections.abc import Iterable

from pyoxigraph import Literal, NamedNode

from kg.documents.claims import Claim, claim_of
from kg.memory import keys
from kg.memory.documents import Document, as_document
from kg.memory.facts import as_fact
from kg.model.terms import KGS, PROV
from kg.storage.change import Change


def mark_forgotten(change: Change) -> None:
    if not change.erasure:
        return
    view, before = change.view, change.before
    for erased in [one for one in change.draft.descriptions.values() if not one]:
        fact = as_fact(before.describe(erased.iri, erased.scopes))
        if fact is None or fact.triples.terms(KGS.dropped):
            continue
        claim = claim_of(before, fact)
        ends = (end for end in (claim.subject, claim.object) if isinstance(end, NamedNode))
        if any(before.describe(end, fact.scopes) and not view.describe(end, fact.scopes) for end in ends):
            continue  # No line can lead to a forgotten entity again.
        for origin in fact.triples.nodes(PROV.wasDerivedFrom):
            if as_document(view.describe(origin, fact.scopes)):
                change.add(origin, {KGS.forgottenClaim: _digest(claim)}, fact.scopes)


def unforgotten(document: Document, claims: Iterable[Claim]) -> Iterable[Claim]:
    forgotten = set(document.triples.terms(KGS.forgottenClaim))
    return (one for one in claims if _digest(one) not in forgotten) if forgotten else claims


def release_forgotten(change: Change, document: Document, claims: Iterable[Claim]) -> None:
    """`claims` are all that it makes now. A line that is removed and written again is stated anew."""
    if forgotten := set(document.triples.terms(KGS.forgottenClaim)):
        kept = [digest for digest in map(_digest, claims) if digest in forgotten]
        change.set(document.iri, {KGS.forgottenClaim: kept}, document.scopes)


def _digest(claim: Claim) -> Literal:
    return keys.triple(claim.subject, claim.predicate, claim.object)
