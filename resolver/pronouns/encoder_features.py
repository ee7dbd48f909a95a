"""What a frozen language model makes of an anaphor: where it attends, and what it resembles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from resolver.document import Document, Span
from resolver.encoders import Vocabulary
from resolver.graphs import Graph
from resolver.pronouns.anaphors import DEMONSTRATIVES
from resolver.pronouns.candidates import Search
from resolver.pronouns.cases import FeatureSet
from resolver.pronouns.windows import Window, windows_of
from resolver.transformer import Transformer

_MOST_PIECES_A_WORD = 10
_LEAST_ATTENTION = 1e-5


class Reading(NamedTuple):
    anaphor_state: np.ndarray
    pair_attention: np.ndarray  # These two have a row for each candidate.
    pair_similarity: np.ndarray


class EncoderFeatures:
    """Each candidate is compared with two probes: the trigger, and the noun of "these patients"
    or the word after a personal pronoun.
    """

    def __init__(self, feature_set: FeatureSet, *, exact: bool = False) -> None:
        self._pieces_ahead = feature_set.pieces_ahead
        self._vocabulary = Vocabulary(feature_set.encoder, most_pieces=_MOST_PIECES_A_WORD)
        self._encoder = Transformer(feature_set.encoder)
        graph, below = Graph(exact=exact), feature_set.layers - 1
        states, attentions = self._encoder.add_to(graph, below)
        attentions.append(self._encoder.add_attention(graph, below, states[-1]))
        # Only the probes' rows and columns leave the network: all of them would be 100 MB.
        sources, targets = graph.input("sources"), graph.input("targets")
        outward = [graph.op("MatMul", sources, attention) for attention in attentions]
        inward = [graph.op("FusedMatMul", targets, a, transB=1) for a in attentions]
        joined = [graph.op("Concat", *layers, axis=0) for layers in (outward, inward)]
        self._network = graph.compile([*joined, *(states[n] for n in feature_set.compared_states)])

    def compute(self, document: Document, searches: Sequence[Search]) -> list[Reading]:
        if not searches:
            return []
        windows = windows_of(document, searches, self._vocabulary, self._pieces_ahead)
        return [reading for window in windows for reading in self._encode(window)]

    def _encode(self, window: Window) -> Iterator[Reading]:
        probes = window.mask(
            [span for search in window.searches for span in _probes(search, window)]
        )
        sources = _averaging(probes)
        inputs = self._encoder.inputs(self._vocabulary.marked(window.pieces))
        outward, inward, *layers = self._network.run(
            inputs | {"sources": sources, "targets": probes}
        )
        states = np.stack(layers) * self._encoder.is_ordinary  # Outliers would swamp a cosine.
        for number, search in enumerate(window.searches):
            own = slice(2 * number, 2 * number + 2)
            yield read(search, window, outward[:, own], inward[:, own], states, sources[own])


def _probes(search: Search, window: Window) -> tuple[Span, Span]:
    trigger, noun = search.site.trigger, search.occurrence.noun
    return trigger, noun.span if noun else window.token_after(trigger)


def read(
    search: Search,
    window: Window,
    outward: np.ndarray,
    inward: np.ndarray,
    states: np.ndarray,
    probes: np.ndarray,
) -> Reading:
    """Attention is (head, probe, piece) and `states` is (layer, piece, dimension).

    A phrase beyond the window gets zeros.
    """
    own_states = probes @ states
    near = [o.candidate for o in search.offers if o.candidate.source != "earlier"]
    heads = window.mask([candidate.head for candidate in near])
    wordings = window.mask([candidate.span for candidate in near])
    phrases = window.mask([candidate.phrase for candidate in near])
    phrases[:, probes[0].argmax() :] = 0  # A phrase that holds the anaphor must not gain by it.

    def shares(attention: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Each candidate's among its rivals; the root ranks better than the logarithm does."""
        sums = attention.reshape(-1, mask.shape[1]) @ mask.T + np.float32(_LEAST_ATTENTION)
        roots = np.sqrt(sums / sums.sum(axis=1, keepdims=True))
        return roots.reshape(*attention.shape[:2], len(near))

    def cosines(mask: np.ndarray) -> np.ndarray:
        found = _unit(own_states) @ _unit(mask @ states).transpose(0, 2, 1)
        return found - found.sum(axis=2, keepdims=True) / max(len(near), 1)

    def rows(*blocks: np.ndarray) -> np.ndarray:
        """From blocks of (column, probe, candidate)."""
        if search.site.word in DEMONSTRATIVES and not search.occurrence.noun:
            for block in blocks:
                block[:, 1:] = 0
        columns = np.vstack([b.reshape(len(b) * b.shape[1], len(near)) for b in blocks])
        padded = np.zeros((len(search.offers), len(columns)), dtype=np.float16)
        padded[: len(near)] = columns.T
        return padded

    attention = rows(
        shares(outward, heads),
        shares(outward, wordings),
        shares(outward[:, :1], phrases),
        shares(inward, _averaging(heads)),
    )
    state = own_states[-1].ravel().astype(np.float16)
    return Reading(state, attention, rows(cosines(heads), cosines(wordings)))


def _averaging(mask: np.ndarray) -> np.ndarray:
    return mask / np.maximum(mask.sum(axis=-1, keepdims=True), 1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-6)[..., None]
