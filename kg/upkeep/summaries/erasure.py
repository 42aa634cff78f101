"""A summary may quote anything about its subject, which is too much to cite.

So it is the forgotten record that is asked what it was about, at the time when the summary was written.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pyoxigraph import Literal, NamedNode

from kg.corrections.citations import erase_citing_records, unquotable
from kg.corrections.erasing import QUOTATIONS, Where, anywhere, erase_each, sweep
from kg.memory.entities import read_entity
from kg.memory.merges import survivor
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF, RDFS, SKOS
from kg.model.words import STOP_WORDS, name_phrase
from kg.ontology.vocabulary import vocabulary_of
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import Clocks, View
from kg.upkeep.summaries.digests import digest
from kg.upkeep.summaries.records import Summary, written_summaries

_QUOTABLE = ("entities", "facts", "notes", "revisions", None)
_ABOUT = (RDF.subject, RDF.object, KGS.mentions)
_QUOTED_WORDS = 5
_SHORTEST_QUOTATION = 2
_TELLING_LETTERS = 6
_TELLING_DIGITS = 4
_WORDED = (RDFS.label, SKOS.altLabel, RDFS.comment, RDF.object, KGS.text)


@sweep
def erase_summaries(change: Change, where: Where = anywhere) -> None:
    """They may lie in scopes that the caller cannot see, and others may cite them in turn."""
    if not change.erasure.places and not change.erasure.properties:
        return
    change.see_everything()
    before = change.before
    gone = [
        record
        for graph, iri in unquotable(change)
        if isinstance(iri, NamedNode) and before.iris.collection(iri) in _QUOTABLE
        if (scopes := graphs.scopes_of_records(graph)) and (record := before.describe(iri, scopes))
    ]
    summaries = written_summaries(change.view) if gone else []
    remains = {scopes: _Remains(before, scopes, gone) for scopes in {one.scopes for one in summaries}}
    if doomed := [one.triples for one in summaries if _may_quote(remains[one.scopes], one, gone)]:
        erase_each(change, doomed, where)
        erase_citing_records(change, where)


class _Remains:
    """What the readers of one scope set can see. Nothing else decides the fate of their summaries."""

    def __init__(self, before: View, scopes: ScopeSet, gone: Sequence[Description]) -> None:
        self.view = before.within(one for one in before.scope_sets if one <= scopes)
        self._gone = gone

    def lack_any(self, words: Iterable[str]) -> bool:
        return any(word not in self._text for word in words)

    @cached_property
    def _text(self) -> str:
        """Without summaries and insights, which may have their words from what is being forgotten."""
        gone, collection = {one.iri for one in self._gone}, self.view.iris.collection
        return " ".join(
            value.value
            for predicate in _WORDED
            for iri, value, _ in self.view.every(predicate)
            if isinstance(value, Literal) and iri not in gone and collection(iri) in _QUOTABLE
        ).casefold()


def _may_quote(remains: _Remains, summary: Summary, gone: Iterable[Description]) -> bool:
    today = remains.view
    then = today.with_clocks(Clocks(today.clocks.now, as_of=today.commit(summary.written_in)))
    known = [record for one in gone if (record := then.describe(one.iri, one.scopes))]
    ends = {end for record in known for predicate in _ABOUT for end in record.nodes(predicate)}
    ends.update(record.iri for record in known if record.terms(KGS.nameKey))
    entities = ends | {survivor(then, end) for end in ends}
    if _is_about(then, summary, entities):
        return True
    # A note can be about a subject without being linked to it.
    texts = list(_texts(known))
    shared = _telling_words(summary.text) & _telling_words(" ".join(texts))
    return _repeats_words(summary, texts) or remains.lack_any(shared)


def _is_about(then: View, summary: Summary, entities: set[NamedNode]) -> bool:
    if summary.level == "community":
        return not summary.members.isdisjoint(map(digest, entities))
    subject = summary.subject(then)
    if summary.level == "entity":
        return subject in entities
    found = filter(None, (read_entity(then, iri) for iri in entities))
    kinds = (kind for one in found for kind in (one.kind, *one.classes) if kind)
    return any(subject in vocabulary_of(then).ancestors(kind) for kind in kinds)


def _texts(records: Iterable[Description]) -> Iterator[str]:
    terms = (term for one in records for way in (KGS.text, *QUOTATIONS) for term in one.terms(way))
    return (term.value for term in terms if isinstance(term, Literal))


def _telling_words(text: str) -> set[str]:
    """Those that could be a name or a code. Two texts share a short word by chance."""
    return {
        word
        for word in re.findall(r"\w+", text.casefold())
        if len(word) >= (_TELLING_LETTERS if word.isalpha() else _TELLING_DIGITS) and word not in STOP_WORDS
    }


def _repeats_words(summary: Summary, texts: Iterable[str]) -> bool:
    words = name_phrase(summary.text)
    runs = {run for length in range(_SHORTEST_QUOTATION, _QUOTED_WORDS + 1) for run in _runs(words, length)}
    phrases = filter(None, map(name_phrase, texts))
    return any(not runs.isdisjoint(_runs(one, min(len(one), _QUOTED_WORDS))) for one in phrases)


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return (tuple(words[start : start + length]) for start in range(len(words) - length + 1))
