import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kg.memory.indexing import PASSAGE_CHARACTERS, split_passages
from kg.model.words import index_terms, query_terms
from kg.recall.search import best


@given(st.lists(st.integers(0, 9), max_size=300), st.integers(1, 12))
def test_the_best_come_first_and_of_equals_the_latest(scores, count):
    matches = [id for id, score in enumerate(scores) if score]
    expected = sorted(matches, key=lambda id: (scores[id], id), reverse=True)[:count]
    assert list(best(np.array(scores, np.float32), count)) == expected


@given(st.lists(st.tuples(st.integers(0, 3), st.text("abc", max_size=2)), max_size=300), st.integers(1, 12))
def test_equals_are_ordered_by_their_keys_at_the_cut_too(rows, count):
    scores, keys = np.array([row[0] for row in rows], np.float32), np.array([row[1] for row in rows], "S2")
    expected = sorted(np.flatnonzero(scores), key=lambda id: (*rows[id], id), reverse=True)[:count]
    assert list(best(scores, count, keys)) == expected


def test_irregular_forms_are_one_term():
    assert index_terms("bought children went") == index_terms("buying child goes")


@given(st.text())
def test_any_text_is_found_by_its_own_terms(text):
    terms = index_terms(text)
    assert set(query_terms(text)) <= set(terms)
    assert bool(query_terms(text)) == bool(terms)
    assert all(term.split() == [term] for term in terms)


@given(st.lists(st.tuples(st.text("ab .\n。", max_size=8), st.integers(1, 400)), max_size=6))
def test_passages_are_bounded_and_lose_only_spaces(runs):
    text = "".join(run * times for run, times in runs)
    passages = split_passages(text)
    assert all(0 < len(passage) <= PASSAGE_CHARACTERS for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())
