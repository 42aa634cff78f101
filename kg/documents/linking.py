"""Keeps the facts that rest on documents in step with their text, and with the names that they link to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from pyoxigraph import NamedNode

from kg.documents.claims import Claim, Claims, claim_of
from kg.documents.forgotten import mark_forgotten, release_forgotten, unforgotten
from kg.documents.markdown import Markdown
from kg.documents.targets import Targets, link_keys, linking_to
from kg.memory.documents import Document, as_document
from kg.memory.ending import end_facts, holding_after
from kg.memory.facts import Fact, as_fact
from kg.memory.predicates import Predicates
from kg.memory.stating import Statement, state
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, PROV, RDF
from kg.model.timeline import Interval
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_NAMING = (KGS.nameKey, KGS.path, KGS.describes, RDF.type, OWL.sameAs)


def facts_of(view: View, document: Document) -> list[Fact]:
    """All that ever rested on it."""
    return list(filter(None, map(as_fact, view.having(PROV.wasDerivedFrom, document.iri, document.scopes))))


class Linker:
    """Works in the scopes being written."""

    def __init__(self, change: Change) -> None:
        self._change, self._view, self._scopes = change, change.view, change.scopes
        self._predicates = Predicates(change)
        self._targets = Targets(change.view, change.scopes)

    def link(self, document: Document, markdown: Markdown) -> None:
        """State what it newly says, and end what it no longer says.

        A fact that was retracted, superseded or forgotten is not stated again while its line stays.
        """
        claims = Claims(self._change, document, self._predicates)
        links = {(link.target, link.is_wikilink, link.predicate): link for link in markdown.links}.values()
        wanted = self._settled(
            [
                *claims.of_type(),
                *(
                    one
                    for link in links
                    for one in claims.of_link(link, self._targets.of(link, document.path))
                ),
                *map(claims.of_observation, markdown.observations),
            ]
        )
        obsolete, stated = [], set()
        for fact in (one for one in facts_of(self._view, document) if not one.triples.terms(KGS.dropped)):
            claim = wanted.get(claim_of(self._view, fact))
            if claim is None or not (fact.trust in (document.trust, ASSERTED) or self._is_retracted(fact)):
                obsolete.append(fact)
            elif claim.attributes == fact.attributes:
                stated.add(claim)
            elif not holding_after(self._view, [fact], self._change.commit.time):
                obsolete.append(fact)
        self._let_go(document, obsolete)
        release_forgotten(self._change, document, wanted)
        self._state(document, [claim for claim in wanted if claim not in stated])

    def follow(self, names: Collection[str], done: Collection[NamedNode] = ()) -> None:
        """Revisit the links with these keys. A page of many links pays only for those that are affected."""
        self._targets = Targets(self._view, self._scopes)
        earlier = Targets(self._change.before, self._scopes)
        for document in linking_to(self._view, names, self._scopes):
            if document.iri in done:
                continue
            markdown, path = Markdown(document.body(self._view)), document.path
            affected = (link for link in markdown.links if any(key in names for key in link_keys(link)))
            leads = ((link, earlier.of(link, path), self._targets.of(link, path)) for link in affected)
            changed = [(link, was, now) for link, was, now in leads if was.identity != now.identity]
            if any(was or link.predicate for link, was, _ in changed):
                self.link(document, markdown)
            else:
                claims = Claims(self._change, document, self._predicates)
                self._state(document, [one for link, _, now in changed for one in claims.of_link(link, now)])

    def _settled(self, claims: list[Claim]) -> dict[Claim, Claim]:
        """Of several values for a single-valued predicate the last counts."""
        is_single = vocabulary_of(self._view).is_single_valued
        last = {(one.subject, one.predicate) if is_single(one.predicate) else one: one for one in claims}
        return {one: one for one in last.values()}

    def _is_retracted(self, fact: Fact) -> bool:
        return fact.is_withdrawn or fact.end(self._view) <= self._change.commit.time

    def _let_go(self, document: Document, facts: list[Fact]) -> None:
        """One that was also stated elsewhere goes on holding, without this source."""
        ending = []
        for fact in facts:
            others = [one for one in fact.triples.nodes(PROV.wasDerivedFrom) if one != document.iri]
            if others or fact.triples.terms(KGS.standsAlone):
                self._change.set(fact.iri, {PROV.wasDerivedFrom: others}, self._scopes)
                continue
            self._change.add(fact.iri, {KGS.dropped: True}, self._scopes)
            if not self._is_retracted(fact):
                ending.append(fact)
        end_facts(self._change, ending, self._change.commit.time)

    def _state(self, document: Document, claims: Iterable[Claim]) -> None:
        for claim in unforgotten(document, claims):
            statement = Statement(
                self._scopes,
                claim.subject,
                claim.predicate,
                claim.object,
                Interval(self._change.commit.time),
                trust=document.trust,
                origin=document.iri,
                attributes=claim.attributes or None,
            )
            state(self._change, statement)


def changed_names(change: Change, chosen: Callable[[Description], bool]) -> dict[ScopeSet, set[str]]:
    """The name keys that may lead elsewhere after the change. An erasure must bring nothing back."""
    names: defaultdict[ScopeSet, set[str]] = defaultdict(set)
    for after in change.draft.descriptions.values():
        if after.terms(KGS.nameKey) and chosen(after):
            before = change.before.describe(after.iri, after.scopes)
            if _naming(before) != _naming(after):
                names[after.scopes].update(before.texts(KGS.nameKey), after.texts(KGS.nameKey))
    return names


def _naming(record: Description) -> list[object]:
    return [bool(record.terms(KGS.contentHash)), *(set(record.terms(one)) for one in _NAMING)]


def follow_entities(change: Change) -> None:
    """Whichever operation names an entity, promotes a document or erases its facts, the links follow."""

    def is_not_rewritten(after: Description) -> bool:
        if not as_document(after):
            return True
        before = change.before.describe(after.iri, after.scopes)
        return all(before.terms(one) == after.terms(one) for one in (KGS.revision, KGS.path))

    mark_forgotten(change)
    written, drafted = change.scopes, list(change.draft.descriptions.values())
    for scopes, names in changed_names(change, is_not_rewritten).items():
        if linking_to(change.view, names, scopes):
            change.write_to(scopes)
            Linker(change).follow(names)
    for document in filter(None, map(as_document, drafted)):
        if document.triples.node(KGS.promotedIn) == change.iri:
            change.write_to(document.scopes)
            Linker(change).link(document, Markdown(document.body(change.view)))
    change.write_to(written)
