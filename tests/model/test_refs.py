from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kg.model.errors import KgError
from kg.model.refs import BARE_ID, Iris, local_name, new_id, parse_iri

moments = st.datetimes(datetime(1971, 1, 1), datetime(3000, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
positions = st.tuples(moments, st.integers(0, 2**22 - 1))
stores = st.sampled_from([Iris(), Iris("https://example.org/memory/")])


@given(st.lists(positions, min_size=2, unique=True))
def test_ids_sort_by_time_and_then_by_sequence(made):
    ids = [new_id(*position) for position in sorted(made)]
    assert ids == sorted(ids)
    assert all(map(BARE_ID.fullmatch, ids))


@given(stores, positions)
def test_a_ref_and_its_iri_lead_to_each_other_in_any_case(iris, position):
    id = new_id(*position)
    iri = iris.record("facts", id)
    assert (iris.ref(iri), iris.collection(iri)) == (f"facts/{id}", "facts")
    assert {iris.from_ref(text) for text in (iri.value, f"facts/{id}".lower(), f" FACTS/{id} ")} == {iri}


@pytest.mark.parametrize("text", ["Ada", "facts/", "facts/x", "https://example.org/facts/1", "commits/1/2"])
def test_other_text_is_no_ref(text):
    assert Iris().from_ref(text) is None


def test_an_outside_iri_is_its_own_ref():
    iri = NamedNode("https://example.org/facts/1")
    assert (Iris().ref(iri), Iris().collection(iri)) == (iri.value, None)


@given(stores, st.text(min_size=1))
def test_any_name_makes_a_valid_iri_that_gives_the_name_back(iris, name):
    assert {local_name(make(name)) for make in (iris.term, iris.field, iris.agent)} == {name}


@pytest.mark.parametrize("text", ["", "thing", "http://example.org/a b", "http://example.org/>"])
def test_a_malformed_iri_is_refused(text):
    with pytest.raises(KgError, match=r"E_VALIDATION.*not an absolute IRI"):
        parse_iri(text)
