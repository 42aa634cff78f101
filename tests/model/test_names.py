import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.names import likeness, name_key, near_names, pascal_case, snake_case

words = st.lists(st.text(string.ascii_lowercase, min_size=3, max_size=8), min_size=1, max_size=4)


@pytest.mark.parametrize(
    "spellings",
    [
        ("Site Roadmap", "site-roadmap", "SITE_ROADMAP", " site \t roadmap ", "SiteRoadmap", "site–roadmap"),
        ("Zo\u00eb", "Zoe\u0308", "ZO\u00cb"),
        ("Straße", "STRASSE"),
        ("O’Neil", "o'neil"),
        ("Ａｃｍｅ", "acme"),
        ("route 1-23", "Route 1 23"),
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize(
    "names",
    [("C", "C++", "C#"), ("A", "A-", "A+"), ("1-23", "12-3", "123"), ("5", "-5"), ("1.5", "15"), ("-", "_")],
)
def test_different_names_keep_different_keys(names):
    assert len(set(map(name_key, names))) == len(names)


@given(words)
def test_every_convention_gives_the_same_term(parts):
    camel = parts[0] + "".join(map(str.title, parts[1:]))
    for spelling in (camel, " ".join(parts), "-".join(parts), "_".join(parts).upper()):
        assert snake_case(spelling) == "_".join(parts)
        assert name_key(pascal_case(spelling)) == name_key(spelling) == "".join(parts)


@given(st.text())
def test_only_a_blank_name_has_an_empty_key(name):
    assert bool(name_key(name)) == bool(name.strip())


@given(st.text(min_size=1), st.text(min_size=1))
def test_likeness_is_a_symmetric_share(first, second):
    assert 0 <= likeness(first, second) == likeness(second, first) <= 1
    assert likeness(first, first) == 1


def test_near_names_come_best_first_and_leave_out_the_unlike():
    assert near_names("Persn", ["Place", "Persona", "Person", "Technology"]) == ["Person", "Persona"]
