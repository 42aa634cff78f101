import json

import numpy as np
import pytest
from onnx import TensorProto, helper

from kg.model.embedder import unit_length
from kg.recall.model_files import LENGTH, MODULES, POOLING, PROMPTS, local_files
from kg.recall.onnx_embedder import OnnxEmbedder
from tests.support.bert import need_onnx_model, save_network
from tests.support.memory import Memory
from tests.support.model import put_model_in

TABLE = np.random.default_rng(0).normal(size=(30_522, 8)).astype(np.float32)


@pytest.fixture
def folder(tmp_path):
    """A network that only looks each token up in TABLE, so that its right output is known."""
    folder = put_model_in(tmp_path / "model")
    (folder / "model.onnx").unlink()
    save_lookup(folder)
    return folder


def save_lookup(folder, *more_nodes, inputs=("input_ids",)):
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens"]), *more_nodes]
    outputs = [node.output[0] for node in nodes]
    save_network(folder / "model.onnx", nodes, {"table": TABLE}, inputs, outputs, TensorProto.INT32)


def embedder(folder, configurations=None, *prefixes):
    for name, content in (configurations or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8-sig")
    return OnnxEmbedder(local_files(str(folder)), *prefixes)


def rows(folder, *words):
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    return TABLE[[vocabulary[word] for word in ("[CLS]", *words, "[SEP]")]]


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({}, lambda tokens: tokens.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda tokens: tokens[0]),
        ({"pooling_mode_max_tokens": True}, lambda tokens: tokens.max(0)),
        ({"pooling_mode_lasttoken": True}, lambda tokens: tokens[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda tokens: np.arange(1, 5) @ tokens),
        ({"pooling_mode": "cls"}, lambda tokens: tokens[0]),
    ],
)
def test_a_model_is_pooled_as_its_files_say(folder, pooling, pool):
    [vector] = embedder(folder, {POOLING: pooling}).embed(["red fox"])
    assert vector == pytest.approx(unit_length(pool(rows(folder, "red", "fox"))), abs=1e-5)


def test_a_network_that_pools_by_itself_is_believed(folder):
    pool = helper.make_node("Einsum", ["tokens"], ["sentence_embedding"], equation="btd->bd")
    save_lookup(folder, pool)
    vector = embedder(folder, {POOLING: {"pooling_mode": "cls"}}).embed_question("red fox")
    assert vector == pytest.approx(unit_length(rows(folder, "red", "fox").sum(0)), abs=1e-5)


def test_prompts_and_length_come_from_the_files_unless_the_settings_give_them(folder):
    files = {PROMPTS: {"prompts": {"query": "ask ", "document": "tell "}}, LENGTH: {"max_seq_length": 4}}
    model = embedder(folder, files)
    for vector, words in [
        (model.embed_question("red fox"), ("ask", "red")),
        (model.embed(["red fox"])[0], ("tell", "red")),
        (embedder(folder, files, "", "").embed(["red fox"])[0], ("red", "fox")),
    ]:
        assert vector == pytest.approx(unit_length(rows(folder, *words).mean(0)), abs=1e-5)


def test_whatever_changes_the_vectors_changes_the_identity(folder):
    models = [
        embedder(folder),
        embedder(folder, {}, None, "passage: "),
        embedder(folder, {POOLING: {"pooling_mode": "max"}}),
        embedder(folder, {LENGTH: {"max_seq_length": 16}}),
    ]
    assert len({model.identity for model in models}) == len(models)
    assert embedder(folder, {}, "query: ").identity == models[-1].identity


def test_a_model_that_cannot_be_run_as_it_was_trained_is_refused(folder):
    with pytest.raises(ValueError, match="asks for median"):
        embedder(folder, {POOLING: {"pooling_mode": "median"}})
    with pytest.raises(ValueError, match="dense layer"):
        embedder(folder, {MODULES: [{"type": "sentence_transformers.models.Dense"}]})
    save_lookup(folder, inputs=("input_ids", "pixel_values"))
    with pytest.raises(ValueError, match="asks for pixel_values"):
        embedder(folder)


def test_an_embedder_of_another_size_never_meets_the_old_vectors(directory, folder, tmp_path):
    for model in (folder, put_model_in(tmp_path / "larger"), folder):
        with Memory(directory, embedder=str(model)) as memory:
            memory.remember(text="The red fox sleeps.")
            [hit] = memory.recall(query="The red fox sleeps.", explain=True)["hits"]
            assert hit["lanes"]["vectors"]["raw"] == pytest.approx(1, abs=1e-3)


@pytest.mark.slow
def test_a_multilingual_model_finds_notes_across_languages(directory, tmp_path):
    name = "paraphrase-multilingual-MiniLM-L12-v2"
    model = need_onnx_model(f"Xenova/{name}", tmp_path, weights_of=f"sentence-transformers/{name}")
    notes = {
        "Mein Auto ist auf der Autobahn kaputtgegangen.": "My car broke down on the highway",
        "Las facturas se envían cada mes.": "请问发票多久寄一次",
        "トマトにはたくさんの日光が必要です。": "Les tomates ont-elles besoin de soleil ?",
    }
    with Memory(directory, embedder=model) as memory:
        memory.remember_batch(items=[{"text": text} for text in notes])
        assert memory.wait_for_idle(timeout=300) == {"idle": True}
        for text, question in notes.items():
            assert memory.recall(query=question)["hits"][0]["text"] == text
