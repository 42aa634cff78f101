"""The entities, titles and authors that a text names, and the passages that concern them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kg.memory.merges import members
from kg.model.scopes import Caller
from kg.model.words import STOP_WORDS, index_terms, name_phrase, query_terms
from kg.storage.passages import AUTHOR, CALLED, Ids
from kg.storage.searchable import Searchable
from kg.storage.view import View

_MOST_NAMES = 24
_MOST_NAMESAKES = 8
_SOLE_USER = tuple(name_phrase(Caller.owner().user))
"""What the one user of a store without accounts is called. In a text it is an ordinary word."""
_STOP_TERMS = frozenset(index_terms(" ".join(STOP_WORDS)))
_PROPER_NAME = re.compile(r"\b[A-ZÀ-Þ][\w+#]*(?:[ -][A-ZÀ-Þ][\w+#]*)*")
_SENTENCE_START = re.compile(r"[.!?:\n]\W*$")


@dataclass(frozen=True)
class Name:
    phrase: tuple[str, ...]
    entities: Ids
    titled: Ids
    """The passages of notes that have it as their title."""
    authored: Ids
    holders: Ids
    """The passages that have all of its terms."""


def names_in(index: Searchable, text: str, meant: Iterable[str] = ()) -> list[Name]:
    """A name within a longer one does not count, nor does a stop word unless it is among `meant`."""
    phrase, ignored = name_phrase(text), _STOP_TERMS.difference(meant)
    found: dict[tuple[str, ...], Name] = {}
    covered = 0
    for start, end in index.table.names_in(phrase):
        terms = tuple(phrase[start:end])
        if (
            end > covered
            and not ignored.issuperset(terms)
            and (name := found.get(terms) or _name(index, terms))
        ):
            found[terms], covered = name, end
            if len(found) == _MOST_NAMES:
                break
    return list(found.values())


def _name(index: Searchable, terms: tuple[str, ...]) -> Name | None:
    called, authored = (index.keyed(role + " ".join(terms)) for role in (CALLED, AUTHOR))
    if terms == _SOLE_USER or not (len(called) or len(authored)):
        return None
    is_entity = index.of_type("entity")[called]
    return Name(
        terms, called[is_entity][:_MOST_NAMESAKES], called[~is_entity], authored, index.holding(terms)
    )


def concerning(view: View, index: Searchable, entities: Ids) -> Ids:
    """The facts that have one of the entities at an end, and the notes that were remembered with one."""
    if not len(entities):
        return entities
    iris = dict.fromkeys(passage.iri for passage in index.passages(entities))
    notes = [index.keyed(member.value) for iri in iris for member in members(view, iri)]
    return np.concatenate([index.touching(index.table["iri"][entities].tolist()), *notes])


def proper_names(text: str) -> list[tuple[str, ...]]:
    """The terms of each run of capitalised words, whether or not the store knows it as a name.

    A single word that opens a sentence counts only at the start of the text, where its subject stands.
    """
    return list(dict.fromkeys(_proper_names(text)))[:_MOST_NAMES]


def _proper_names(text: str) -> Iterator[tuple[str, ...]]:
    for match in _PROPER_NAME.finditer(text):
        terms = tuple(query_terms(match[0]))
        opens_sentence = _SENTENCE_START.search(text[max(match.start() - 4, 0) : match.start()])
        if not _STOP_TERMS.issuperset(terms) and (len(terms) > 1 or not opens_sentence):
            yield terms
