import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.upkeep.review.blocking import candidate_pairs
from kg.upkeep.review.spelling import spellings_of
from kg.upkeep.review.variants import rule_for
from tests.support.examples import examples

WORDS = st.text("bcdfgkmpz", min_size=6, max_size=12)


def spell(name):
    return spellings_of(name)[0]


def rule(first, second, is_person=False):
    """The surest that applies, having checked that blocking lets the two meet."""
    ones, others = (spellings_of(name, is_person=is_person) for name in (first, second))
    found = [(rule, one, other) for one in ones for other in others if (rule := rule_for(one, other))]
    assert all(rule_for(other, one) == rule for rule, one, other in found)
    assert not found or candidate_pairs(found[0][1:]) == {(0, 1)}
    return found[0][0].name if found else None


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Kubernetes", "Kuberentes", "typo"),
        ("Kubernetes", "Kubernets", "typo"),
        ("Postgres", "PostgreSQL", "typo"),
        ("postgres 15", "postgress 15", "typo"),
        ("Ireland", "Iteland", "typo"),
        ("Grafana", "Grafena", "typo"),
        ("Acme", "Amce", "typo"),
        ("Acme Corp", "Acmee Corporation", "typo"),
        ("Acme Corporation", "Acme Corporaton", "typo"),
        ("Москва", "Масква", "typo"),
        ("Zürich", "Zurich", "spelling"),
        ("Łódź", "Lodz", "spelling"),
        ("Node.js", "NodeJS", "spelling"),
        ("U.S.A.", "USA", "spelling"),
        ("Acme", "Acme, Inc.", "spelling"),
        ("Nestlé S.A.", "Nestle", "spelling"),
        ("Procter & Gamble", "The Procter and Gamble Company", "spelling"),
        ("API v2", "API 2", "spelling"),
        ("Slack™", "Slack", "spelling"),
        ("Vue", "VueJS", "spelling"),
        ("React.js", "React", "spelling"),
        ("Mongo", "MongoDB", "spelling"),
        ("St. Louis", "Saint Louis", "spelling"),
        ("search svc", "Search Service", "spelling"),
        ("IBM", "International Business Machines", "acronym"),
    ],
)
def test_variants_of_a_name_are_found(first, second, expected):
    assert rule(first, second) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Jon Smith", "John Smith", "typo"),
        ("Katherine Johnson", "Catherine Jonson", "typo"),
        ("Müller", "Mueller", "typo"),
        ("Sara", "Sarah", "typo"),
        ("Sean O'Brien", "Dr. Seán OBrien", "spelling"),
        ("King, Ada", "Ada King", "word_order"),
        ("A. King", "Ada King", "initials"),
        ("Ada M. King", "Ada King", "initials"),
        ("J.R.R. Tolkien", "John Ronald Reuel Tolkien", "initials"),
        ("Ada M. King", "Ada B. King", None),
        ("Ada", "Ada King", "given_name"),
        ("Ada King", "Alan King", None),
        ("Jane Doe, PhD", "Ms Jane Doe", "spelling"),
        ("Mr Brown", "Mrs Brown", None),
        ("Mark Lee", "Mary Lee", None),
        ("Sam Hill Jr", "Sam Hill Sr", None),
    ],
)
def test_people_are_compared_by_the_habits_of_personal_names(first, second, expected):
    assert rule(first, second, is_person=True) == expected


@pytest.mark.parametrize(
    "pair",
    [
        "postgres 15|postgres 16",
        "postgres|postgres 16",
        "Python 3.1|Python 31",
        "Python 3.10|Python 3.1",
        "GPT-4|GPT-4o",
        "iPhone 6|iPhone 6s",
        "A100|H100",
        "UTC-5|UTC+5",
        "offset -5|offset 5",
        "Henry VII|Henry VIII",
        "Phase thirty|Phase thirsty",
        "Sprint sixty|Sprint sixth",
        "Building A|Building B",
        "Server alpha|Server beta",
        "C|C++",
        "C|C#",
        "C#|C++",
        "C|C--",
        "Objective-C|Objective-C++",
        "F|F♯",
        "Iran|Iraq",
        "Iceland|Ireland",
        "Gambia|Zambia",
        "Docker|Locker",
        "HTTP|HTTPS",
        "encryption|decryption",
        "serializer|deserializer",
        "authorized users|unauthorized users",
        "sync worker|async worker",
        "microservice|macroservice",
        "Billing|Billing DB",
        "Austria|Australia",
        "Internal API|External API",
        "staging-eu|staging-us",
        "第一工場|第二工場",
        "東京工業大学|東京農業大学",
        "かき|かぎ",
        "???|!!!",
    ],
)
def test_names_that_differ_in_a_number_a_sign_a_prefix_or_a_short_word_are_no_variants(pair):
    assert rule(*pair.split("|")) is None


@examples(50)
@given(st.text(max_size=20), st.integers(0, 999), st.integers(1, 999))
def test_no_name_is_a_variant_of_itself_with_another_number(name, number, step):
    assert rule(f"{name} {number}", f"{name} {number + step}") is None


@examples(50)
@given(
    st.lists(WORDS, min_size=1, max_size=30), st.integers(0, 4), st.sampled_from(["drop", "swap", "change"])
)
def test_any_one_slip_meets_its_original_among_other_names(words, at, slip):
    head, (one, other), tail = words[0][:at], words[0][at : at + 2], words[0][at + 2 :]
    variant = head + {"drop": other, "swap": other + one, "change": "q" + other}[slip] + tail
    spellings = [spell(name) for name in (variant, *dict.fromkeys(words))]
    assert (0, 1) in candidate_pairs(spellings)


def test_a_crowd_of_namesakes_gives_few_pairs():
    assert len(candidate_pairs([spell("Untitled")] * 500)) < 10 * 500
