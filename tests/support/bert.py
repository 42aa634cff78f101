"""Published BERT weights as an ONNX model folder, for models whose own export cannot be downloaded."""

import json
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from kg.recall.model_files import LENGTH, POOLING, download_files, local_files
from tests.support.needs import need

_INPUTS = ("input_ids", "token_type_ids", "position_ids")


def need_onnx_model(name, folder, weights_of=None):
    """The value for a setting: `name` if the hub gives its network, else `folder`, built from weights."""
    try:
        return (local_files(name) or download_files(name)) and name
    except OSError:
        source = weights_of or name
    try:
        weights = load_file(hf_hub_download(source, "model.safetensors"))
        extras = [] if "classifier.weight" in weights else [POOLING, LENGTH]
        files = {file: hf_hub_download(source, file) for file in ("config.json", "tokenizer.json", *extras)}
    except OSError as error:
        need(False, f"{source} cannot be downloaded: {error}")
    for file, path in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / file)
    _Bert(weights, json.loads(Path(files["config.json"]).read_bytes())).save(folder / "model.onnx")
    return str(folder)


def save_network(path, nodes, constants, inputs, outputs, input_type=TensorProto.INT64):
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info(name, input_type, [1, "tokens"]) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), path)


class _Bert:
    """For one text at a time, so it needs no attention mask."""

    def __init__(self, weights, config):
        self.weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self.config, self.nodes, self.constants, self.numbers = config, [], {}, count()

    def save(self, path):
        tables = zip(("word", "token_type", "position"), _INPUTS, strict=True)
        x, *others = (
            self.op("Gather", self.weights[f"embeddings.{t}_embeddings.weight"], i) for t, i in tables
        )
        x = self.norm("embeddings", x, self.op("Add", *others))
        for number in range(self.config["num_hidden_layers"]):
            x = self.layer(f"encoder.layer.{number}", x)
        if "classifier.weight" in self.weights:
            first = self.op("Gather", x, np.array(0), axis=1)
            x = self.dense("classifier", self.op("Tanh", self.dense("pooler.dense", first)))
        save_network(path, self.nodes, self.constants, _INPUTS, [x])

    def op(self, kind, *inputs, **attributes):
        names = [one if isinstance(one, str) else f"constant{next(self.numbers)}" for one in inputs]
        self.constants |= {name: one for name, one in zip(names, inputs, strict=True) if name is not one}
        output = f"value{next(self.numbers)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def dense(self, name, x):
        product = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        return self.op("Add", product, self.weights[f"{name}.bias"])

    def norm(self, name, x, residual):
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        added = self.op("Add", x, residual)
        return self.op("LayerNormalization", added, scale, bias, epsilon=self.config["layer_norm_eps"])

    def layer(self, name, x):
        size, heads = self.config["hidden_size"], self.config["num_attention_heads"]

        def split(part, order):
            by_head = np.array([1, -1, heads, size // heads])
            values = self.op("Reshape", self.dense(f"{name}.attention.self.{part}", x), by_head)
            return self.op("Transpose", values, perm=order)

        scores = self.op("MatMul", split("query", [0, 2, 1, 3]), split("key", [0, 2, 3, 1]))
        attention = self.op("Softmax", self.op("Mul", scores, np.array((size / heads) ** -0.5, np.float32)))
        mixed = self.op("MatMul", attention, split("value", [0, 2, 1, 3]))
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, -1, size]))
        x = self.norm(f"{name}.attention.output", self.dense(f"{name}.attention.output.dense", joined), x)
        wide = self.op("Gelu", self.dense(f"{name}.intermediate.dense", x))
        return self.norm(f"{name}.output", self.dense(f"{name}.output.dense", wide), x)
