"""The built-in parser: our sentences and tokens, the span network, and CKY."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from resolver.document import Node, Sentence, Span
from resolver.encoders import MAX_PIECES
from resolver.syntax.chart import best_tree
from resolver.syntax.sentences import split_sentences

if TYPE_CHECKING:
    from resolver.syntax.compiled import CompiledNetwork


class BuiltinParser:
    def __init__(self, weights: Path) -> None:
        self.weights = weights

    @cached_property
    def key(self) -> str:
        return "builtin-" + hashlib.sha256(self.weights.read_bytes()).hexdigest()[:12]

    @cached_property
    def _network(self) -> "CompiledNetwork":
        from resolver.syntax.compiled import CompiledNetwork

        return CompiledNetwork(self.weights)

    def split(self, text: str) -> list[Sentence]:
        return split_sentences(text)

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Node]:
        return [self._parse(text, sentence.tokens) for text, sentence in sentences]

    def _parse(self, text: str, tokens: Sequence[Span]) -> Node:
        """A sentence too long for the encoder is parsed in parts, which share one root."""
        network = self._network
        words = [token.of(text) for token in tokens]
        pieces = network.vocabulary.pieces(words)
        children: tuple[Node, ...] = ()
        for part in _parts(pieces):
            tags, scores = network.score(words[part], pieces[part])
            best_tags = (network.settings.tags[tag] for tag in tags.argmax(axis=1).tolist())
            leaves = list(map(Node, best_tags, tokens[part]))
            children += best_tree(leaves, scores, network.settings.labels).children
        return Node.over("ROOT", children)


def _parts(pieces: list[list[int]]) -> list[slice]:
    starts, used = [0], 0
    for number, word in enumerate(pieces):
        if used + len(word) > MAX_PIECES:
            starts.append(number)
            used = 0
        used += len(word)
    return [slice(a, b) for a, b in zip(starts, [*starts[1:], len(pieces)], strict=True)]
