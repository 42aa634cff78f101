import pytest

from kg.model.errors import KgError
from tests.support.recalling import fact, note, state, texts

CHAIN = ["web calls api", "api calls ledger", "ledger calls archive", "archive calls tape"]


def fill_with_look_alikes(memory):
    state(
        memory,
        *(f"Boss{n} manages Team_{n}" for n in range(12)),
        *(f"tool{n} owned_by Team_{n}" for n in range(12)),
        *(f"Hand{n} reports_to Boss{n}" for n in range(12)),
        *(f"billing depends_on tool{n}" for n in range(8)),
    )


@pytest.mark.parametrize(
    "chain",
    [
        ("billing owned_by Team_Atlas", "Maria manages Team_Atlas"),
        ("Team_Atlas owns billing", "Team_Atlas managed_by Maria"),
        ("Ana owns billing", "Ana reports_to Maria"),
    ],
)
def test_a_question_that_needs_two_facts_gets_both_whichever_way_they_point(either, chain):
    state(either, *chain)
    fill_with_look_alikes(either)
    first = texts(either, "Who manages the owner of billing?", limit=5)
    assert {sentence.replace("_", " ") for sentence in chain} <= set(first)


def test_a_fact_that_has_ended_leads_nowhere(memory):
    memory.remember(facts=[fact("billing owned_by Ana", valid_from="2020"), fact("Ana likes Zed")])
    state(memory, "billing owned_by Ben", "Ben likes Yan")
    assert texts(memory, "Who owns billing?", types=["fact"]) == ["billing owned by Ben", "Ben likes Yan"]


def test_a_hub_does_not_flood_the_result(either):
    state(either, "Ada works_at Acme_Ltd", "Acme_Ltd located_in Berlin", "Ada lives_in Porto")
    state(either, *(f"Colleague{n} works_at Acme_Ltd" for n in range(100)))
    found = texts(either, "Where is the company that Ada works at located?")
    assert {"Ada works at Acme Ltd", "Acme Ltd located in Berlin"} <= set(found[:3])
    assert sum("Colleague" in text for text in found) <= 3
    assert len(texts(either, "Who works at Acme Ltd?", limit=50, types=["fact"])) == 50


def test_a_note_leads_to_the_note_whose_title_it_names(memory):
    note(memory, "It was written by Mirela Voss one winter.", title="The Glass Orchard")
    note(memory, "She grew up in Tartu.", title="Mirela Voss (novelist)")
    note(memory, *(f"Author {n} was born in a small town." for n in range(10)))
    assert texts(memory, "Where was the author of The Glass Orchard born?", limit=2) == [
        "It was written by Mirela Voss one winter.",
        "She grew up in Tartu.",
    ]


def test_plain_notes_that_share_a_name_form_a_chain(either):
    chain = ["Priya owns the billing service.", "Marek manages Priya."]
    note(either, *chain, *(f"Boss{n} manages Hand{n}." for n in range(15)))
    assert set(chain) <= set(texts(either, "Who manages the owner of billing?", limit=3))


def test_hops_is_the_longest_chain(memory):
    state(memory, *CHAIN)
    for mode in ("hybrid", "neighborhood"):
        for hops in (1, 2, 3):
            assert texts(memory, "web", hops=hops, mode=mode, types=["fact"]) == CHAIN[:hops]


def test_near_centres_the_search(memory):
    state(memory, "billing has_status frozen", "search has_status live", "Ana owns search")
    assert texts(memory, "status", near="Billing")[0] == "billing has status frozen"
    assert texts(memory, "status", near="Ana")[0] == "search has status live"
    assert "Ana owns search" in texts(memory, "What do we know?", near="Ana")
    with pytest.raises(KgError, match="billing"):
        memory.recall(query="status", near="biling")


def test_an_alias_finds_the_facts_and_notes_of_its_entity(memory):
    memory.remember(
        text="She is away.", entities=[{"name": "Ada", "kind": "Person", "aliases": ["Countess"]}]
    )
    state(memory, "Ben works_at Initech", "Ada works_at Acme")
    found = texts(memory, "Where does the Countess work?")
    assert found[0] == "Ada works at Acme"
    assert "She is away." in found


def test_a_merged_entity_is_found_as_the_one_that_was_kept(memory):
    state(memory, "Bob works_at Acme", "Robert lives_in Oslo")
    memory.merge(keep="Robert", drop="Bob")
    found = texts(memory, "Bob")
    assert found[0] == "Robert (Person), also Bob"
    assert {"Robert works at Acme", "Robert lives in Oslo"} <= set(found)
    assert "Bob (Person)" not in texts(memory, "Bob", include_inactive=True)


def test_asking_for_entities_alone_gives_the_far_end_of_the_answer(memory):
    state(memory, "billing owned_by Ana", "search owned_by Ben")
    assert set(texts(memory, "Who owns billing?", types=["entity"], limit=2)) == {
        "billing (System)",
        "Ana (Person)",
    }


def say(memory, conversation, *turns):
    memory.remember_batch(
        items=[{"author": author, "text": text, "conversation": conversation} for author, text in turns]
    )


def test_an_answer_is_found_by_the_question_before_it_in_its_own_conversation(memory):
    say(memory, "a", ("Ana", "Which venue did you book for the offsite?"))
    say(memory, "b", ("Cy", "The printer is jammed."))
    say(memory, "a", ("Ben", "The old mill by the river."))
    assert texts(memory, "offsite venue") == [
        "Which venue did you book for the offsite?",
        "The old mill by the river.",
    ]


def test_neighbours_do_not_push_out_direct_matches(memory):
    say(memory, "a", ("Ana", "Hello."), ("Ben", "Is the kiln repaired?"), ("Ana", "No idea."), ("Ben", "Oh."))
    for n in range(3):
        say(memory, f"other {n}", ("Cy", f"The kiln in hall {n} was repaired."))
    assert all("kiln" in text for text in texts(memory, "kiln repaired", limit=4))


def test_naming_the_speaker_prefers_what_they_said(memory):
    note(memory, "I would pick the blue logo.", author="Ana Lima")
    note(memory, "I would pick the red logo.", author="Ben")
    assert texts(memory, "Which logo would Ana pick?")[0] == "I would pick the blue logo."


def test_the_first_person_means_the_caller_and_the_word_owner_does_not(memory):
    memory.remember(facts=[fact("Ana lives_in Oslo") | {"subject": "self"}])
    state(memory, "Ben lives_in Porto", "billing owned_by Ben")
    assert texts(memory, "Where do I live?")[0].endswith("lives in Oslo")
    assert texts(memory, "Who is the owner of billing?")[0] == "billing owned by Ben"
