"""The parser's network as it is run: what `SpanNetwork` computes, without PyTorch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from resolver.arrays import load_arrays
from resolver.encoders import Vocabulary
from resolver.graphs import Graph, quantize
from resolver.syntax.layout import MAX_PIECES_A_WORD, WIDTHS, NetworkSettings, word_shape
from resolver.transformer import Transformer

_GATES = [0, 3, 1, 2]  # PyTorch's, in the order that ONNX wants.

_shape = lru_cache(20_000)(word_shape)


class CompiledNetwork:
    def __init__(self, path: Path, *, exact: bool = False) -> None:
        arrays, description = load_arrays(path, "parser")
        self.settings = NetworkSettings(**description["network"])
        self.vocabulary = Vocabulary(self.settings.encoder, most_pieces=MAX_PIECES_A_WORD)
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        tuned = {name.removeprefix("encoder."): weight for name, weight in weights.items()}
        self._encoder = Transformer(self.settings.encoder, tuned)
        graph = Graph(exact=exact)
        states, _ = self._encoder.add_to(graph, self._encoder.layers)
        self._network = graph.compile(_add_head(graph, states[-1], weights, self.settings))

    def score(self, words: Sequence[str], pieces: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """Of tags (word, tag) and of labels (span, label), with spans ordered by their end."""
        counts = np.array([1, *map(len, pieces), 1])
        after = counts.cumsum()
        inputs = {
            **self._encoder.inputs(self.vocabulary.marked(pieces)),
            "ends of words": np.column_stack([after - counts, after - 1]),
            "shapes": np.array([0, *map(_shape, words), 0]),
            **_spans(len(words)),
        }
        return self._network.run(inputs)


@lru_cache(100)
def _spans(words: int) -> dict[str, np.ndarray]:
    ends, starts = np.tril_indices(words + 1, -1)
    return {"starts": starts, "ends": ends, "widths": np.minimum(ends - starts, WIDTHS - 1)}


def _add_head(
    graph: Graph, encoded: str, weights: dict[str, np.ndarray], settings: NetworkSettings
) -> list[str]:
    def dense(name: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def look_up(table: str | np.ndarray, name: str) -> str:
        return graph.op("Gather", table, rows[name])

    names = ("ends of words", "shapes", "starts", "ends", "widths")
    rows = {name: graph.input(name, np.int64) for name in names}
    words = graph.op(
        "Add",
        graph.linear(graph.reshape(look_up(encoded, "ends of words"), 0, -1), *dense("word")),
        look_up(weights["shape.weight"] + weights["treebank.weight"][0], "shapes"),
    )
    states = words
    for layer in range(settings.lstm_layers):
        states = _add_lstm(graph, states, weights, layer, settings.lstm_size)
    tags = graph.exact_linear(graph.op("Concat", states, words, axis=1), *dense("tag"))

    ahead, back = graph.ops("Split", 2, states, axis=1)
    parts = [(ahead, 0, -1), (back, 1), (words, 0, -1), (words, 1)]
    posts = graph.op("Concat", *(graph.rows(*part) for part in parts), axis=1)  # type: ignore[arg-type]
    weight, bias = map(np.concatenate, zip(dense("left"), dense("right"), strict=True))
    sizes = np.array([settings.span_size, settings.product_size] * 2)
    left, left_factor, right, right_factor = graph.ops(
        "Split", 4, graph.linear(posts, weight, bias), sizes, axis=1
    )
    summed = graph.op("Add", look_up(left, "starts"), look_up(right, "ends"))
    hidden = graph.op("Relu", graph.op("Add", summed, look_up(weights["width.weight"], "widths")))
    product = graph.op("Mul", look_up(left_factor, "starts"), look_up(right_factor, "ends"))
    labels = graph.op(
        "Add",
        graph.linear(hidden, *dense("label")),
        graph.op("MatMul", product, weights["product.weight"].T),
    )
    return [graph.rows(tags, 1, -1), labels]


def _add_lstm(
    graph: Graph, words: str, weights: dict[str, np.ndarray], layer: int, size: int
) -> str:
    def both_ways(name: str) -> np.ndarray:
        pair = np.stack([weights[f"lstm.{name}_l{layer}{way}"] for way in ("", "_reverse")])
        return pair.reshape(2, 4, size, -1)[:, _GATES].reshape(pair.shape)

    steps = graph.reshape(words, 0, 1, -1)
    across, along = both_ways("weight_ih"), both_ways("weight_hh")
    bias = np.hstack([both_ways("bias_ih"), both_ways("bias_hh")])
    options = {"direction": "bidirectional", "hidden_size": size}
    if graph.exact:
        return graph.reshape(graph.op("LSTM", steps, across, along, bias, **options), 0, -1)
    (across, across_steps), (along, along_steps) = quantize(across), quantize(along)
    zeros = np.zeros(across_steps.shape, dtype=np.int8)
    matrices = (across.transpose(0, 2, 1), along.transpose(0, 2, 1), bias)
    scales = (across_steps, zeros, along_steps, zeros)
    states = graph.op("DynamicQuantizeLSTM", steps, *matrices, "", "", "", "", *scales, **options)
    return graph.reshape(states, 0, -1)
