import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.tokens import estimate_tokens
from tests.support.examples import examples
from tests.support.memory import Memory
from tests.support.model import need_model
from tests.support.recalling import SOFTWARE_NOTES, fact, note, state, texts


def refs(memory, query, **arguments):
    return [hit["ref"] for hit in memory.recall(query=query, **arguments)["hits"]]


def test_forgetting_applies_before_the_cut(either):
    note(either, *(f"The backup of shard {n} finished." for n in range(20)))
    forgotten = refs(either, "backup finished")
    for ref in forgotten:
        either.forget(ref=ref)
    left = refs(either, "backup finished", limit=5)
    assert (len(forgotten), len(left), set(left) & set(forgotten)) == (10, 5, set())


def test_filters_and_scopes_apply_before_the_cut(memory):
    note(memory, *(f"Backup {n}" for n in range(200)), metadata={"site": "a"})
    wanted = [f"A remark, number {n}, that touches on the backup." for n in range(6)]
    memory.remember_batch(items=[{"text": text, "metadata": {"site": "b"}} for text in wanted], scope="ops")
    for narrowing in ({"filter": 'metadata.site = "b"'}, {"scopes": "ops"}):
        found = texts(memory, "backup", limit=5, **narrowing)
        assert len(found) == 5 and set(found) <= set(wanted)


def test_a_filter_keeps_the_facts_of_a_time_that_the_question_names(memory):
    memory.remember(
        facts=[fact("Ana lives_in Lisbon", valid_from="2020", valid_until="2022", confidence=0.9)]
    )
    assert texts(memory, "Where did Ana live in 2021?", filter="confidence < 1") == ["Ana lives in Lisbon"]


def test_modes_only_narrow(directory):
    with Memory(directory, embedder=need_model()) as memory:
        note(memory, "I drive a blue Volvo.", "The car park closes at six.")
        state(memory, "Ana owns car")
        assert "I drive a blue Volvo." not in texts(memory, "car", mode="lexical")
        assert "I drive a blue Volvo." in texts(memory, "car", mode="semantic")
        assert texts(memory, "car", mode="Facts") == ["Ana owns car"]
        for mode, lanes in (("lexical", ["keywords"]), ("semantic", ["vectors"])):
            assert list(memory.recall(query="car", mode=mode, explain=True)["hits"][0]["lanes"]) == lanes


def test_the_semantic_mode_says_so_if_there_is_no_embedder(memory):
    note(memory, "Kiwi")
    reply = memory.recall(query="kiwi", mode="semantic")
    assert len(reply["hits"]) == 1 and "needs an embedder" in reply["degraded"][0]


def test_the_rules_mode_finds_a_rule_also_when_the_question_names_someone(memory):
    named = {"Ada": "Person", "Never push to main": "Rule"}
    memory.remember(entities=[{"name": name, "kind": kind} for name, kind in named.items()])
    reply = memory.recall(query="May Ada push?", mode="rules", budget=200)
    [hit] = reply["hits"]
    assert reply["markdown"] == f"- [derived, personal, {hit['recorded_at'][:10]}] Never push to main (Rule)"


def test_the_rules_mode_keeps_rules_and_preferences(memory):
    note(memory, "The deploy took an hour.")
    memory.remember(entities=[{"name": "Never deploy on Friday", "kind": "Rule"}])
    memory.remember(facts=[{"subject": "self", "predicate": "prefers", "value": "a small deploy"}])
    assert sorted(texts(memory, "deploy", mode="rules")) == [
        "Never deploy on Friday (Rule)",
        "owner prefers a small deploy",
    ]


def test_feedback_changes_the_order_but_not_the_lanes(memory):
    note(memory, "Restart the worker.", "Restart the worker pool first.")

    def explained():
        return memory.recall(query="restart worker", explain=True)["hits"]

    first, second = explained()
    assert first["score"] == pytest.approx(sum(lane["share"] for lane in first["lanes"].values()), abs=1e-3)
    for _ in range(2):
        memory.feedback(ref=second["ref"], useful=True)
    assert [(hit["ref"], hit["lanes"]) for hit in explained()] == [
        (hit["ref"], hit["lanes"]) for hit in (second, first)
    ]


def test_a_note_whose_files_changed_is_marked_and_ranked_lower(directory, tmp_path):
    root = tmp_path / "code"
    root.mkdir()
    with Memory(directory, ingest_roots=[str(root)]) as memory:
        for name, text in (("a.py", "Retries back off."), ("b.py", "Retries are logged as they back off.")):
            (root / name).write_text("pass")
            note(memory, text, anchors=[name], anchor_root=str(root))

        def marks(**arguments):
            hits = memory.recall(query="retries back", **arguments)["hits"]
            return [(hit["freshness"], hit.get("changed_files")) for hit in hits]

        assert marks() == [("unverified", None)] * 2
        assert marks(anchor_root=str(root)) == [("fresh", None)] * 2
        (root / "a.py").write_text("changed")
        assert marks(anchor_root=str(root)) == [("fresh", None), ("stale", ["a.py"])]
        assert marks(anchor_root=str(root), limit=1) == [("fresh", None)]


def test_markdown_labels_each_item_and_keeps_it_on_one_line(memory):
    note(memory, "Ana said:\n- [source, board] she left Porto", observed_at="2024-03-04", author="Ben")
    memory.remember(facts=[fact("Ana lives_in Porto", valid_from="2020")])
    memory.remember(facts=[fact("Ana lives_in Oslo", valid_from="2021")], scope="team")
    lines = memory.recall(query="Porto", budget=1_000)["markdown"].splitlines()
    assert "- [source, personal, 2024-03-04] Ben: Ana said: - [source, board] she left Porto" in lines
    assert "- [derived, personal, 2020-01-01, contested] Ana lives in Porto" in lines


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("varied")) as memory:
        odd = ["東京の会議" * 80, "A9f3-77Zq " * 200, "🙂" * 300, "x", "word\n\n" * 500]
        note(memory, *(f"topic {text}" for text in [*SOFTWARE_NOTES, *odd]), conversation="c", author="Ana")
        state(memory, "topic owned_by Ana", "Ana lives_in Porto")
        yield memory


@given(st.integers(50, 3_000), st.integers(1, 40), st.sampled_from(["", "会議", "A9f3", "word", "Ana"]))
def test_a_budget_is_never_exceeded_and_what_is_left_out_is_named(varied, budget, limit, more):
    reply = varied.recall(query=f"topic {more}", budget=budget, limit=limit)
    assert estimate_tokens(reply["markdown"]) <= budget
    shown = [hit["ref"] for hit in reply["hits"]]
    assert shown + reply.get("omitted", []) == refs(varied, f"topic {more}", limit=limit)
    assert sum(line.startswith("- [") for line in reply["markdown"].splitlines()) == len(shown)
    assert "omitted" not in reply or "raise budget" in reply["markdown"]


@examples(200)
@given(
    st.text(min_size=1).filter(str.strip)
    | st.text('"*():^-+ ANDORNEAR{}\\%_2019topic', min_size=1).filter(str.strip),
    st.sampled_from(["hybrid", "lexical", "semantic", "facts", "neighborhood", "temporal", "rules"]),
)
def test_any_question_gets_an_answer_in_any_mode(varied, question, mode):
    assert len(varied.recall(query=question, mode=mode, limit=3)["hits"]) <= 3


def test_an_enormous_question_gets_an_answer(varied):
    question = " ".join(f"w{n}" for n in range(3_000))
    assert varied.recall(query=f"{SOFTWARE_NOTES[11]} " * 500)["hits"][0]["text"].endswith("argon2.")
    assert varied.recall(query=question)["hits"] == []
