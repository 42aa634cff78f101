import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kg.memory.indexing import PASSAGE_CHARACTERS, split_passages
from kg.model.words import index_terms, query_terms
from kg.recall.lanes import Lane, Search
from kg.recall.ranking import Ranking


def rank(*columns):
    lanes = [
        Lane(str(index), lambda _, column=column: np.array(column, np.float32), 1, matches_above=0)
        for index, column in enumerate(columns)
    ]
    return Ranking(Search(None, "", None, np.arange(len(columns[0]))), lanes)


@given(st.lists(st.integers(0, 9), max_size=80), st.integers(1, 12))
def test_pages_hold_every_match_once_best_first_and_then_latest_first(scores, page):
    places = [place for places in rank(scores).best_first(page) for place in places]
    matches = [place for place, score in enumerate(scores) if score]
    assert places == sorted(matches, key=lambda place: (scores[place], place), reverse=True)


def test_the_scale_of_a_lane_does_not_matter():
    assert np.allclose(rank([3, 0, 1], [0.2, 0.9, 0]).scores, rank([300, 0, 100], [0.2, 0.9, 0]).scores)


def test_a_passage_without_a_vector_is_ranked_by_its_keywords():
    [places] = rank([1, 9, 0], [0.3, np.nan, 0.3]).best_first(10)
    assert list(places) == [1, 0, 2]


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
