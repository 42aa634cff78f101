import json
import os
import socket
import subprocess
import sys
import time

import pytest

from tests.support.memory import Memory
from tests.support.model import need_model, put_model_in

NOTES = [
    "My automobile broke down on the highway.",
    "Invoices are sent monthly.",
    "Tomatoes need plenty of sun.",
]
PARAPHRASE = "car trouble while driving"


def remember_notes(memory):
    memory.remember_batch(items=[{"text": text} for text in NOTES])


def best(memory, query):
    return [hit["text"] for hit in memory.recall(query=query, limit=1)["hits"]]


def cosine(memory, query):
    return memory.recall(query=query, explain=True)["hits"][0]["lanes"]["vectors"]["raw"]


def run_python(code, directory, **environment):
    preamble = "import sys, time, pathlib; from tests.support.memory import Memory; "
    preamble += "memory = Memory(pathlib.Path(sys.argv[1]), embedder='Xenova/all-MiniLM-L6-v2'); "
    command = [sys.executable, "-c", preamble + code, directory]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=60)


def test_a_paraphrase_finds_its_note_straight_after_start_and_write(directory):
    with Memory(directory, embedder=need_model()) as memory:
        remember_notes(memory)
        reply = memory.recall(query=PARAPHRASE, explain=True)
        assert memory.recall(query="What is the capital of Peru?")["hits"] == []
    [hit] = reply["hits"]
    assert (hit["text"], reply["degraded"]) == (NOTES[0], [])
    assert hit["lanes"]["keywords"]["raw"] == 0
    assert sum(lane["share"] for lane in hit["lanes"].values()) == pytest.approx(hit["score"], abs=1e-3)


def test_what_is_remembered_while_the_embedder_fails_is_embedded_after_a_restart(directory, tmp_path):
    folder = tmp_path / "model"
    with Memory(directory, embedder=str(folder)) as memory:
        remember_notes(memory)
        reply, waited = memory.recall(query="highway"), memory.wait_for_idle(timeout=600)
        assert [hit["text"] for hit in reply["hits"]] == NOTES[:1]
        assert str(folder) in reply["degraded"][0]
        assert waited == {"idle": False, "reason": reply["degraded"][0]}
        assert memory.status()["degraded"] == reply["degraded"]
        assert best(memory, PARAPHRASE) == []

        memory.restart(lambda: put_model_in(folder))
        assert memory.wait_for_idle() == {"idle": True}
        status = memory.status()
        assert (status["degraded"], status["queues"]["passages_to_embed"]) == ([], 0)
        assert best(memory, PARAPHRASE) == NOTES[:1]


def test_a_damaged_model_is_tried_again_without_a_restart(directory, tmp_path):
    tokenizer = put_model_in(tmp_path / "model") / "tokenizer.json"
    whole = tokenizer.read_bytes()
    tokenizer.write_bytes(whole[:100])
    with Memory(directory, embedder=str(tokenizer.parent)) as memory:
        remember_notes(memory)
        assert not memory.wait_for_idle()["idle"]
        tokenizer.write_bytes(whole)
        deadline = time.monotonic() + 60
        while not memory.wait_for_idle()["idle"] and time.monotonic() < deadline:
            time.sleep(0.1)
        assert best(memory, PARAPHRASE) == NOTES[:1]


def test_another_embedder_of_the_same_size_never_meets_the_old_vectors(directory, tmp_path):
    other = put_model_in(tmp_path / "other")
    tokenizer = json.loads((other / "tokenizer.json").read_bytes())
    words = tokenizer["model"]["vocab"]
    words["automobile"], words["tomatoes"] = words["tomatoes"], words["automobile"]
    (other / "tokenizer.json").write_text(json.dumps(tokenizer))

    with Memory(directory, embedder=need_model()) as memory:
        remember_notes(memory)
        assert cosine(memory, NOTES[0]) == pytest.approx(1, abs=1e-3)
        former = cosine(memory, "highway car")
    with Memory(directory, embedder=str(other)) as memory:
        assert cosine(memory, NOTES[0]) == pytest.approx(1, abs=1e-3)
        assert cosine(memory, "highway car") < former - 0.05


def test_a_large_backlog_is_embedded_by_a_job_and_kept_over_a_restart(directory):
    with Memory(directory) as memory:
        memory.remember_batch(items=[{"text": f"Invoice {n} was paid."} for n in range(300)])
        remember_notes(memory)
    with Memory(directory, embedder=need_model()) as memory:
        assert memory.wait_for_idle(timeout=0)["idle"] is False
        assert memory.wait_for_idle(timeout=120) == {"idle": True}
        memory.restart()
        assert memory.status()["queues"]["passages_to_embed"] == 0
        assert best(memory, PARAPHRASE) == NOTES[:1]


@pytest.mark.parametrize("ending", ["time.sleep(0.4); memory.close()", "time.sleep(0.6)"])
def test_a_process_that_ends_while_the_model_loads_ends_cleanly(directory, ending):
    need_model()
    ended = run_python(ending, directory)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


def test_a_cached_model_loads_without_asking_the_hub_or_leaving_telemetry(directory, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    need_model()
    (home := tmp_path / "home").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as hub:
        ended = run_python(
            "print(memory.wait_for_idle(timeout=30)); memory.close()",
            directory,
            HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}",
            HF_HUB_CACHE=HF_HUB_CACHE,
            HOME=str(home),
            no_proxy="127.0.0.1",
        )
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert ended.stdout == "{'idle': True}\n"
    assert list(home.iterdir()) == []


def test_a_download_that_hangs_holds_up_neither_recall_nor_closing(directory, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        ended = run_python(
            "memory.remember(text='kiwi'); reply = memory.recall(query='kiwi'); "
            "print(len(reply['hits']), *reply['degraded']); memory.close()",
            directory,
            HF_ENDPOINT=f"http://127.0.0.1:{silent_hub.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path / "empty"),
            HF_HUB_ETAG_TIMEOUT="600",
            HF_HUB_OFFLINE="0",
            no_proxy="127.0.0.1",
        )
    assert ended.returncode == 0
    assert ended.stdout.startswith("1 Recall uses keywords alone")
    assert "downloading" in ended.stdout
