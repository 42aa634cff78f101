"""The words of a question, each with the passages that hold it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kg.memory.wording import predicate_words
from kg.model.words import STOP_WORDS, index_terms, query_terms
from kg.ontology.vocabulary import vocabulary_of
from kg.recall import weights
from kg.storage.passages import Ids, Scores
from kg.storage.searchable import Searchable
from kg.storage.view import View

_MOST_TERMS = 64
_MOST_TERMS_LOOKED_UP = 512
_LIGHT_WORDS = """
anything best change come decide discuss everything find get give go good happen information kind know learn
like look make many mean mention need please really recall remember say show something take talk tell thing
think time type use usually want way currently current today previously previous formerly former latest
"""
_LIGHT_TERMS = frozenset(index_terms(_LIGHT_WORDS))
_INNER_WORD = re.compile(r"(?<=[\w,] )[^\W\d_]\w*")
_IDENTIFIER = re.compile(r"\b\w*(?:[^\W\d]\d|\d[^\W\d]|_)\w*")
_AGENT_NOUN = re.compile(r"(\w{3,})[eo]r")


@dataclass(frozen=True)
class Term:
    text: str
    ids: Ids
    scores: Scores
    """Its part of the BM25 score of each of `ids`."""
    is_name: bool
    is_light: bool
    """True for a word such as `tell` or `happen`, or a date, which does not say what a question is about."""


def question_terms(view: View, index: Searchable, question: str, times: set[str]) -> list[Term]:
    """Of an enormous question only the rarest count."""
    names = _names(question)
    texts = list(dict.fromkeys([*query_terms(question), *names]))[:_MOST_TERMS_LOOKED_UP]
    light = _LIGHT_TERMS.difference(names) | times
    terms = [
        Term(text, *_scored(view, index, text), text in names and text not in light, text in light)
        for text in texts
    ]
    return sorted(terms, key=lambda term: len(term.ids) or np.inf)[:_MOST_TERMS]


def summed(index: Searchable, terms: Iterable[Term]) -> Scores:
    scores = index.zeros()
    for term in terms:
        scores[term.ids] += term.scores
    return scores


def _names(question: str) -> list[str]:
    """Identifiers, and words with a capital where a sentence needs none. `Will` and `IT` then count."""
    words = [word for word in _INNER_WORD.findall(question) if word != "I"]
    capitalised = [word for word in words if word[0].isupper()]
    if len(capitalised) == len(words):
        capitalised = [word for word in capitalised if word.lower() not in STOP_WORDS]
    return index_terms(" ".join([*capitalised, *_IDENTIFIER.findall(question)]))


def _scored(view: View, index: Searchable, text: str) -> tuple[Ids, Scores]:
    ids, counts = index.occurrences(text)
    facts = index.of_type("fact")
    for synonym in _synonyms(view, text):
        others = index.holding([synonym])
        if len(others := others[facts[others]]):
            every = index.zeros()
            every[others], every[ids] = weights.SYNONYM, counts
            ids = np.flatnonzero(every > 0)
            counts = every[ids]
    return ids, index.bm25(ids, counts)


def _synonyms(view: View, text: str) -> list[str]:
    """A predicate is one fixed word for what people say in many: `owner` and `manager` must find theirs."""
    agent = _AGENT_NOUN.fullmatch(text)
    return [agent[1] if agent else f"{text}er", *view.from_vocabulary(_predicates_by_term).get(text, ())]


def _predicates_by_term(view: View) -> dict[str, list[str]]:
    """The first term of a predicate's name, by each term that only its description and aliases use."""
    users: defaultdict[str, list[str]] = defaultdict(list)
    for predicate in vocabulary_of(view).predicates.by_iri.values():
        for term in query_terms(" ".join([predicate.description, *predicate.aliases])):
            users[term] += query_terms(predicate_words(view, predicate.iri))[:1]
    return {term: names for term, names in users.items() if len(names) == 1 and term not in _LIGHT_TERMS}
