"""The layers of a BERT or RoBERTa encoder, for one sequence at a time.

Values are rounded to 8 bits by the range of the whole input, so in a batch one text would
change another's result. A sequence is already long enough to keep a core's multipliers busy.
"""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from safetensors import safe_open

from resolver.encoders import encoder_folder
from resolver.graphs import Graph

# A few dimensions of each encoder's states are up to 20 times the size of the rest, whatever the
# text. Dividing them by these before rounding halves the error.
_ROBERTA_OUTLIERS = {77: 4, 453: 2, 588: 4}
_OUTLIERS = {
    "FacebookAI/roberta-base": _ROBERTA_OUTLIERS,
    "distilbert/distilroberta-base": _ROBERTA_OUTLIERS,
    "sentence-transformers/all-MiniLM-L6-v2": {99: 4, 127: 2, 157: 2, 223: 3},
}


class Transformer:
    """`tuned` holds trained layer norms, and low-rank updates named `down` and `up`."""

    def __init__(self, name: str, tuned: Mapping[str, np.ndarray] | None = None) -> None:
        folder = encoder_folder(name)
        self._file = folder / "model.safetensors"
        self._tuned = tuned or {}
        config = json.loads((folder / "config.json").read_text())
        self.layers, self.width = config["num_hidden_layers"], config["hidden_size"]
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        is_roberta = config["model_type"] == "roberta"
        self._prefix = "roberta." * is_roberta
        self._pieces = self._weight("embeddings.word_embeddings.weight").astype(np.float16)
        self._positions = (
            self._weight("embeddings.position_embeddings.weight")[2 * is_roberta :]
            + self._weight("embeddings.token_type_embeddings.weight")[0]
        )
        self._sizes = np.ones(self.width, dtype=np.float32)
        for dimension, size in _OUTLIERS.get(name, {}).items():
            self._sizes[dimension] = size
        self.is_ordinary = self._sizes == 1

    def inputs(self, ids: Sequence[int]) -> dict[str, np.ndarray]:
        return {"embedded": self._pieces[ids] + self._positions[: len(ids)]}

    def add_to(self, graph: Graph, layers: int) -> tuple[list[str], list[str]]:
        """The states (piece, dimension) before each layer and after the last, and the attention
        (head, from, to) of each layer.
        """
        states = [self._norm(graph, "embeddings", graph.input("embedded"))]
        attentions = []
        for number in range(layers):
            layer = f"encoder.layer.{number}"
            attention, gathered = self._attend(graph, f"{layer}.attention", states[-1])
            state = self._norm(
                graph, f"{layer}.attention.output", graph.op("Add", states[-1], gathered)
            )
            inner = graph.linear(state, *self._dense(f"{layer}.intermediate.dense"), self._sizes)
            outer = graph.linear_by_row(
                graph.op("Gelu", inner), *self._dense(f"{layer}.output.dense")
            )
            states.append(self._norm(graph, f"{layer}.output", graph.op("Add", state, outer)))
            attentions.append(attention)
        return states, attentions

    def add_attention(self, graph: Graph, number: int, state: str) -> str:
        """Of a layer whose own states are not needed, for a sixth of the work."""
        name = f"encoder.layer.{number}.attention"
        return self._weigh(graph, *self._by_head(graph, name, state, ("query", "key")))

    def _attend(self, graph: Graph, name: str, state: str) -> tuple[str, str]:
        queries, keys, values = self._by_head(graph, name, state, ("query", "key", "value"))
        attention = self._weigh(graph, queries, keys)
        mixed = graph.op("Transpose", graph.op("MatMul", attention, values), perm=[1, 0, 2])
        joined = graph.reshape(mixed, 0, -1)
        return attention, graph.linear(joined, *self._dense(f"{name}.output.dense"))

    def _by_head(self, graph: Graph, name: str, state: str, parts: Sequence[str]) -> list[str]:
        layers = [self._dense(f"{name}.self.{part}") for part in parts]
        weight, bias = map(np.concatenate, zip(*layers, strict=True))
        joined = graph.linear(state, weight, bias, self._sizes)
        heads = graph.reshape(joined, 0, len(parts) * self._heads, -1)
        return graph.ops("Split", len(parts), graph.op("Transpose", heads, perm=[1, 0, 2]))

    def _weigh(self, graph: Graph, queries: str, keys: str) -> str:
        scale = (self._heads / self.width) ** 0.5
        return graph.op("Softmax", graph.op("FusedMatMul", queries, keys, transB=1, alpha=scale))

    def _norm(self, graph: Graph, name: str, state: str) -> str:
        weight, bias = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return graph.op("LayerNormalization", state, weight, bias, epsilon=self._epsilon)

    def _dense(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        weight = self._weight(f"{name}.weight")
        if f"{name}.up.weight" in self._tuned:
            weight = weight + self._tuned[f"{name}.up.weight"] @ self._tuned[f"{name}.down.weight"]
        return weight, self._weight(f"{name}.bias")

    def _weight(self, name: str) -> np.ndarray:
        if name in self._tuned:
            return self._tuned[name]
        with safe_open(self._file, "numpy") as file:  # Closed at once, so its pages are let go.
            return file.get_tensor(self._prefix + name)
