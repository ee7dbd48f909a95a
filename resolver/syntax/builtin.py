"""The built-in parser: our sentences and tokens, the span network, and CKY."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch

from resolver.document import Node, Sentence, Span
from resolver.encoders import MAX_PIECES, batches_by_length
from resolver.syntax.chart import best_tree
from resolver.syntax.network import SpanNetwork, span_number
from resolver.syntax.sentences import split_sentences


class BuiltinParser:
    def __init__(self, weights: Path) -> None:
        self.weights = weights

    @cached_property
    def key(self) -> str:
        return "builtin-" + hashlib.sha256(self.weights.read_bytes()).hexdigest()[:12]

    @cached_property
    def _network(self) -> SpanNetwork:
        network = SpanNetwork.load(self.weights)
        network.merge_adapters()
        return network

    def split(self, text: str) -> list[Sentence]:
        return split_sentences(text)

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Node]:
        """A sentence too long for the encoder is parsed in parts, which share one root."""
        owners, tokens, words, pieces = [], [], [], []
        for number, (text, sentence) in enumerate(sentences):
            all_words = [token.of(text) for token in sentence.tokens]
            all_pieces = self._network.pieces(all_words)
            for part in _parts(all_pieces):
                owners.append(number)
                tokens.append(sentence.tokens[part])
                words.append(all_words[part])
                pieces.append(all_pieces[part])

        trees: dict[int, Node] = {}
        for batch in batches_by_length([sum(map(len, part)) for part in pieces]):
            with torch.inference_mode():
                tags, labels = self._network(
                    [words[n] for n in batch], [pieces[n] for n in batch], [0] * len(batch)
                )
            for row, n in enumerate(batch):
                trees[n] = self._decode(tokens[n], tags[row], labels[row])

        children: list[tuple[Node, ...]] = [()] * len(sentences)
        for n, owner in enumerate(owners):
            children[owner] += trees[n].children
        return [Node.over("ROOT", nodes) for nodes in children]

    def _decode(self, tokens: Sequence[Span], tags: torch.Tensor, labels: torch.Tensor) -> Node:
        settings = self._network.settings
        best_tags = tags[: len(tokens)].argmax(-1).tolist()
        leaves = [Node(settings.tags[t], token) for t, token in zip(best_tags, tokens, strict=True)]
        return best_tree(leaves, labels[: span_number(0, len(tokens) + 1)].numpy(), settings.labels)


def _parts(pieces: list[list[int]]) -> list[slice]:
    starts, used = [0], 0
    for number, word in enumerate(pieces):
        if used + len(word) > MAX_PIECES:
            starts.append(number)
            used = 0
        used += len(word)
    return [slice(a, b) for a, b in zip(starts, [*starts[1:], len(pieces)], strict=True)]
