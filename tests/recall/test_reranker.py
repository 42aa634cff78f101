import pytest

from tests.support.bert import need_onnx_model
from tests.support.memory import Memory
from tests.support.model import need_model

QUESTION = "How many people live in Berlin?"
ANSWER = "Berlin has a population of 3.5 million people."
NOTES = ["People ask how many people live in tents.", "Many people love live music in Berlin.", ANSWER]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return need_onnx_model("cross-encoder/ms-marco-MiniLM-L6-v2", tmp_path_factory.mktemp("reranker"))


def recalled(directory, **settings):
    with Memory(directory, **settings) as memory:
        for text in NOTES:
            memory.remember(text=text, conversation=text)
        memory.wait_for_idle(timeout=120)
        return memory.recall(query=QUESTION, explain=True) | {"models": memory.status()["models"]}


def test_the_reranker_lifts_the_answer_above_notes_that_only_share_its_words(directory, model):
    plain, reranked = recalled(directory), recalled(directory, reranker=model)
    before, after = ([hit["text"] for hit in reply["hits"]].index(ANSWER) for reply in (plain, reranked))
    assert (before > 0, after, reranked["degraded"]) == (True, 0, [])
    assert max(reranked["hits"], key=lambda hit: hit["lanes"]["reranker"]["raw"])["text"] == ANSWER
    assert (plain["models"].get("reranker"), reranked["models"]["reranker"]) == (None, model)


def test_it_reads_only_as_many_hits_as_the_setting_says(directory, model):
    hits = recalled(directory, reranker=model, reranker_depth=2)["hits"]
    assert ["reranker" in hit["lanes"] for hit in hits] == [True, True, False]


def test_without_its_model_hits_keep_their_order_and_the_cause_is_given(directory, tmp_path):
    plain = [hit["ref"] for hit in recalled(directory)["hits"]]
    for name, cause in [(str(tmp_path / "absent"), "must hold"), (need_model(), "no cross-encoder")]:
        reply = recalled(directory, reranker=name)
        assert [hit["ref"] for hit in reply["hits"]] == plain
        assert reply["degraded"][0].startswith("Hits are not reranked") and cause in reply["degraded"][0]
