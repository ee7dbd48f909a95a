"""Reads nouns in their sentences with a small encoder. Only analysis and training load this."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from resolver.document import Document
from resolver.encoders import MAX_PIECES, Vocabulary
from resolver.graphs import Graph
from resolver.lexicon.wordnet import Synset, load_wordnet
from resolver.senses.nouns import Noun
from resolver.senses.vectors import SenseVectors, pack_vector
from resolver.transformer import Transformer

SENSE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NOUN_LAYERS = 3  # The upper three tell a noun's sense no better.

_GLOSS_WORDS = 45
_SHARED = 0.5  # Of a noun's vector, with the other uses of its lemma: a text keeps to one sense.


class Reader:
    def __init__(self, layers: int = NOUN_LAYERS) -> None:
        self._vocabulary = Vocabulary(SENSE_ENCODER, most_pieces=6)
        self._encoder = Transformer(SENSE_ENCODER)
        graph = Graph()
        self._network = graph.compile(self._encoder.add_to(graph, layers)[0][1:])

    def with_vectors(
        self, document: Document, nouns: Sequence[Noun], vectors: SenseVectors
    ) -> list[Noun]:
        """Only nouns with several senses get one."""
        if not (asked := ambiguous(nouns)):
            return list(nouns)
        projection = vectors.projection
        own = self.states(document, asked) @ projection[:-1] + projection[-1]
        uses = defaultdict(list)
        for noun, vector in zip(asked, own, strict=True):
            uses[noun.lemma].append(vector)
        means = {lemma: np.mean(rows, axis=0) for lemma, rows in uses.items()}
        read = {
            noun: replace(noun, vector=pack_vector((1 - _SHARED) * v + _SHARED * means[noun.lemma]))
            for noun, v in zip(asked, own, strict=True)
        }
        return [read.get(noun, noun) for noun in nouns]

    def states(self, document: Document, nouns: Sequence[Noun]) -> np.ndarray:
        """A row for each noun, which must be in order: its state in each layer, its sentence's
        in the last, and that of all these nouns in the first.
        """
        width, starts = self._encoder.width, [noun.span.start for noun in nouns]
        rows = np.zeros((len(nouns), NOUN_LAYERS + 2, width), dtype=np.float32)
        for sentence in document.sentences:
            first, after = (
                bisect_left(starts, at) for at in (sentence.span.start, sentence.span.end)
            )
            if first == after:
                continue
            pieces = self._vocabulary.pieces(token.of(document.text) for token in sentence.tokens)
            layers = self._read(pieces)
            offsets = list(accumulate(map(len, pieces), initial=1))
            ends = [token.end for token in sentence.tokens]
            rows[first:after, -2] = layers[-1].mean(axis=0)
            for number in range(first, after):
                span = nouns[number].span
                last = min(bisect_left(ends, span.end) + 1, len(ends))
                own = layers[:, offsets[bisect_right(ends, span.start)] : offsets[last]]
                rows[number, :-2] = own.sum(axis=1) / max(own.shape[1], 1)
        rows[:, -1] = rows[:, 0].mean(axis=0)
        return rows.reshape(len(nouns), -1)

    def gloss(self, synset: Synset) -> np.ndarray:
        """From its words, its definition and its hypernyms."""
        above = " ".join(parent.words[0] for parent in load_wordnet().hypernyms(synset, 1))
        names = " , ".join(synset.words[:4]).replace("_", " ").split()
        meaning = f": {synset.gloss} ; {above}".replace("_", " ").split()[:_GLOSS_WORDS]
        return self._read(self._vocabulary.pieces(names + meaning))[-1].mean(axis=0)

    def _read(self, pieces: Sequence[Sequence[int]]) -> np.ndarray:
        ids = self._vocabulary.marked(pieces)[: MAX_PIECES + 2]
        return np.stack(self._network.run(self._encoder.inputs(ids)))


def ambiguous(nouns: Sequence[Noun]) -> list[Noun]:
    return [noun for noun in nouns if len(load_wordnet().senses(noun.lemma)) > 1]
