from itertools import islice, product

import pytest

from tests.support.memory import Memory
from tests.support.model import need_model
from tests.support.recalling import SOFTWARE_NOTES, note, state, texts

UNRELATED = [
    "What is the capital of Peru?",
    "How do I bake sourdough bread?",
    "Who won the 1998 football world cup?",
    "Who painted the Mona Lisa?",
    "Which wine goes with salmon?",
    "How do I change a flat tyre?",
    "What is the best way to train a parrot?",
    "zxqv blorf",
]


def test_an_unrelated_question_gets_no_hits(either):
    note(either, *SOFTWARE_NOTES)
    state(either, "billing owned_by Ana", "Ana lives_in Porto")
    assert {question: texts(either, question) for question in UNRELATED} == {one: [] for one in UNRELATED}
    assert texts(either, "Which database does billing use?")


def test_a_paraphrase_without_a_shared_word_is_related(directory):
    with Memory(directory, embedder=need_model()) as memory:
        note(memory, *SOFTWARE_NOTES)
        assert texts(memory, "How are credentials protected?")[0] in (SOFTWARE_NOTES[11], SOFTWARE_NOTES[19])
        assert texts(memory, "Which message broker did we pick?")[0] == SOFTWARE_NOTES[14]


@pytest.mark.slow
def test_an_unrelated_question_gets_no_hits_among_a_hundred_thousand_notes(either):
    many = (f"Ticket {n}: {text}" for n, text in product(range(5_000), SOFTWARE_NOTES))
    while batch := list(islice(many, 1_000)):
        note(either, *batch)
    assert either.wait_for_idle(timeout=3_600)["idle"]
    assert {question: texts(either, question) for question in UNRELATED} == {one: [] for one in UNRELATED}
    assert "argon2" in texts(either, "How are passwords stored?")[0]
