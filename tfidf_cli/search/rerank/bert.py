"""A BERT-like classifier from its weights alone, as a graph for ONNX Runtime.

Most of a multilingual model is its table of words. That stays in the mapped file, and only the
rows that a text needs are read. The layers' matrices become small integers, for twice the speed.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from tfidf_cli.arrays import Array, Ints


class _Architecture(NamedTuple):
    prefix: str
    pooler: str
    output: str
    skips_padding: bool  # its positions start after the padding token's id


_ROBERTA = _Architecture("roberta", "classifier.dense", "classifier.out_proj", True)
ARCHITECTURES = {
    "bert": _Architecture("bert", "bert.pooler.dense", "classifier", False),
    **dict.fromkeys(["roberta", "xlm-roberta", "camembert"], _ROBERTA),
}

# Without VNNI, x86 adds two products in 16 bits, which weights of the full 8 bits would overflow.
_LARGEST_WEIGHT = 63
_OF_RUNTIME = "com.microsoft"


class Bert:
    def __init__(self, config: Mapping[str, Any], weights: Path) -> None:
        self._config = config
        self._file = cast(Any, safe_open(weights, "numpy"))
        self._architecture = ARCHITECTURES[config["model_type"]]
        prefix, skips_padding = self._architecture.prefix, self._architecture.skips_padding
        self._words = self._file.get_slice(f"{prefix}.embeddings.word_embeddings.weight")
        first_position = config.get("pad_token_id", 1) + 1 if skips_padding else 0
        positions = self._tensor(f"{prefix}.embeddings.position_embeddings.weight")
        self._positions = positions[first_position:]
        self._types = self._tensor(f"{prefix}.embeddings.token_type_embeddings.weight")

    def inputs(self, ids: Ints, types: Ints) -> dict[str, Array]:
        distinct, places = np.unique(ids, return_inverse=True)
        words = np.concatenate([self._words[row : row + 1] for row in distinct.tolist()])
        summed = words.astype(np.float32)[places] + self._positions[: len(ids)]
        summed += self._types.take(types, axis=0, mode="clip")
        return {"embeddings": summed[np.newaxis]}

    def graph(self) -> bytes:
        names = self._architecture
        graph, count = _Graph(), self._config["num_hidden_layers"]
        states = self._normalized(graph, "embeddings", f"{names.prefix}.embeddings")
        for number in range(count):
            layer = f"{names.prefix}.encoder.layer.{number}"
            states = self._layer(graph, states, layer, is_last=number == count - 1)
        pooled = graph.add("Tanh", graph.linear(states, *self._parameters(names.pooler)))
        return graph.serialised("embeddings", graph.linear(pooled, *self._parameters(names.output)))

    def _layer(self, graph: _Graph, states: str, name: str, is_last: bool) -> str:
        def dense(values: str, part: str) -> str:
            return graph.quantised_linear(values, *self._parameters(f"{name}.{part}"))

        # The score is read from the first token, so the last layer works out no other.
        asking = graph.add("Slice", states, [0], [1], [1]) if is_last else states
        attended = graph.add(
            "MultiHeadAttention",
            dense(asking, "attention.self.query"),
            dense(states, "attention.self.key"),
            dense(states, "attention.self.value"),
            num_heads=self._config["num_attention_heads"],
            domain=_OF_RUNTIME,
        )
        summed = graph.add("Add", asking, dense(attended, "attention.output.dense"))
        states = self._normalized(graph, summed, f"{name}.attention.output")
        hidden = graph.add("Gelu", dense(states, "intermediate.dense"), domain=_OF_RUNTIME)
        summed = graph.add("Add", states, dense(hidden, "output.dense"))
        return self._normalized(graph, summed, f"{name}.output")

    def _normalized(self, graph: _Graph, values: str, name: str) -> str:
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return graph.add(
            "LayerNormalization", values, *self._parameters(f"{name}.LayerNorm"), epsilon=epsilon
        )

    def _parameters(self, name: str) -> tuple[Array, Array]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(name), np.float32)


class _Graph:
    """An ONNX graph being built. Methods add nodes, and return the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._scaled: dict[str, tuple[str, str]] = {}

    def add(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        names = []
        for operand in inputs:
            if not isinstance(operand, str):
                self._constants.append(
                    numpy_helper.from_array(np.asarray(operand), f"c{len(self._constants)}")
                )
            names.append(operand if isinstance(operand, str) else self._constants[-1].name)
        result = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def linear(self, values: str, weights: Array, bias: Array) -> str:
        return self.add("Add", self.add("MatMul", values, weights.T), bias)

    def quantised_linear(self, values: str, weights: Array, bias: Array) -> str:
        """Add an integer layer. Tokens are scaled apart, or huge ones would round others to 0."""
        if values not in self._scaled:
            largest = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
            largest = self.add("Add", largest, np.array(1e-12, np.float32))
            self._scaled[values] = self.add("Div", values, largest), largest
        scaled, largest = self._scaled[values]
        steps = np.maximum(abs(weights).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        integers = (weights.T / steps).round().astype(np.int8)
        product = self.add("DynamicQuantizeMatMul", scaled, integers, steps, domain=_OF_RUNTIME)
        return self.add("Add", self.add("Mul", product, largest), bias)

    def serialised(self, source: str, result: str) -> bytes:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)]
            for name in (source, result)
        )
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_OF_RUNTIME, 1)]
        return bytes(
            helper.make_model(graph, ir_version=8, opset_imports=versions).SerializeToString()
        )
