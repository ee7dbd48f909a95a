"""What a frozen language model makes of an anaphor: where it attends, and what it resembles."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch

from resolver.document import Document, Span
from resolver.encoders import MAX_PIECES, batches_by_length, load_encoder, word_pieces
from resolver.pronouns.anaphors import DEMONSTRATIVES
from resolver.pronouns.candidates import Search
from resolver.pronouns.cases import ENCODER

LAYERS = 8  # The upper four add nothing.
_COMPARED_LAYERS = (0, 2, 4, 6, 8)
_MOST_PIECES_A_WORD = 10
_SHARED_WINDOW_PIECES = 220  # Overlapping windows are read as one, up to this length.
_LEAST_ATTENTION = 1e-5


class Reading(NamedTuple):
    anaphor_state: np.ndarray
    pair_attention: np.ndarray  # These two have a row for each candidate.
    pair_similarity: np.ndarray


@dataclass
class _Window:
    tokens: Sequence[Span]
    pieces: Sequence[list[int]]
    searches: list[Search] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.starts = [token.start for token in self.tokens]
        self.ends = [token.end for token in self.tokens]
        self.offsets = list(accumulate(map(len, self.pieces), initial=1))  # After the start mark.

    def token_after(self, span: Span) -> Span:
        return self.tokens[min(bisect_left(self.starts, span.end), len(self.tokens) - 1)]

    def mask(self, spans: Sequence[Span], length: int) -> torch.Tensor:
        """A row for each span, with ones at its pieces; all zeros if it lies outside."""
        mask = np.zeros((len(spans), length), dtype=np.float32)
        for row, span in enumerate(spans):
            first, last = bisect_right(self.ends, span.start), bisect_left(self.starts, span.end)
            mask[row, self.offsets[first] : self.offsets[last]] = 1
        return torch.from_numpy(mask)


class EncoderFeatures:
    def __init__(self) -> None:
        self.tokenizer, self.model = load_encoder(
            ENCODER, num_hidden_layers=LAYERS, attn_implementation="eager"
        )

    def compute(
        self, documents: Sequence[tuple[Document, Sequence[Search]]]
    ) -> list[list[Reading]]:
        """For each search of each document. Windows are batched by length across documents."""
        windows = [w for document, searches in documents for w in self._windows(document, searches)]
        features: dict[int, Reading] = {}
        for batch in batches_by_length([window.offsets[-1] for window in windows]):
            with torch.inference_mode():
                output = self._encode([windows[n] for n in batch])
                for row, n in enumerate(batch):
                    attention = torch.cat([layer[row] for layer in output.attentions])
                    states = torch.stack([output.hidden_states[at][row] for at in _COMPARED_LAYERS])
                    for search in windows[n].searches:
                        features[id(search)] = _read(search, windows[n], attention, states)
        return [[features[id(search)] for search in searches] for _, searches in documents]

    def _encode(self, windows: list[_Window]) -> Any:
        start, end = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        rows = [[start, *(piece for word in w.pieces for piece in word), end] for w in windows]
        inputs = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        return self.model(**inputs, output_attentions=True, output_hidden_states=True)

    def _windows(self, document: Document, searches: Sequence[Search]) -> list[_Window]:
        if not searches:
            return []
        text, sentences = document.text, document.sentences
        tokens = [token for sentence in sentences for token in sentence.tokens]
        first_token = list(accumulate((len(s.tokens) for s in sentences), initial=0))
        # The encoder's vocabulary tells a word after a space from one that is not.
        words = [" " * text[max(t.start - 1, 0)].isspace() + t.of(text) for t in tokens]
        pieces = word_pieces(self.tokenizer, words, most=_MOST_PIECES_A_WORD)
        before = list(accumulate(map(len, pieces), initial=0))
        starts = [token.start for token in tokens]

        ranges: list[tuple[int, int, list[Search]]] = []
        for search in searches:
            site = search.site
            here = max(bisect_right(starts, site.trigger.start) - 1, 0)
            # A window too long for the encoder loses its end first, then its beginning.
            furthest = bisect_right(before, before[here] + MAX_PIECES // 3) - 1
            end = min(first_token[site.sentence + 1], furthest)
            start = first_token[min((site.sentence, *site.window))]
            start = max(start, bisect_left(before, before[end] - MAX_PIECES))
            if ranges and start < ranges[-1][1]:
                last_start, last_end, members = ranges[-1]
                is_short = before[end] - before[last_start] <= _SHARED_WINDOW_PIECES
                if is_short or end == last_end:
                    ranges[-1] = (last_start, end, members)
                    members.append(search)
                    continue
            ranges.append((start, end, [search]))
        return [_Window(tokens[a:b], pieces[a:b], members) for a, b, members in ranges]


def _read(
    search: Search, window: _Window, attention: torch.Tensor, states: torch.Tensor
) -> Reading:
    """`attention` is (head, from, to) and `states` is (layer, piece, dimension).

    Each candidate is compared with two words: the trigger, and the noun of "these patients" or
    the word after a personal pronoun. A phrase beyond the window gets zeros.
    """
    length, trigger, noun = attention.shape[-1], search.site.trigger, search.occurrence.noun
    is_personal = search.site.word not in DEMONSTRATIVES
    second = noun.span if noun else window.token_after(trigger)
    own = _averaging(window.mask([trigger, second], length))
    near = [o.candidate for o in search.offers if o.candidate.source != "earlier"]
    heads = window.mask([candidate.head for candidate in near], length)
    wholes = window.mask([candidate.span for candidate in near], length)

    outward, inward = own @ attention, attention @ own.T.sign()
    weights = (
        torch.cat(
            [
                torch.einsum("hwt,ct->cwh", outward, heads),
                torch.einsum("hwt,ct->cwh", outward, wholes),
                torch.einsum("hfw,cf->cwh", inward, _averaging(heads)),
            ],
            dim=2,
        )
        + _LEAST_ATTENTION
    )
    # Each candidate's share among its rivals; the root ranks better than the logarithm does.
    shares = (weights / weights.sum(0)).sqrt()
    own_states = own @ states
    cosines = torch.cat(
        [
            torch.einsum("lwd,lcd->cwl", _unit(own_states), _unit(_averaging(mask) @ states))
            for mask in (heads, wholes)
        ],
        dim=2,
    )

    def rows(values: torch.Tensor) -> np.ndarray:
        padded = np.zeros((len(search.offers), *values.shape[1:]), dtype=np.float16)
        padded[: len(near)] = values.numpy()
        padded[:, 1] *= bool(noun) or is_personal
        return padded.reshape(len(padded), 2 * values.shape[2])

    state = own_states[-1].flatten().numpy().astype(np.float16)
    return Reading(state, rows(shares), rows(cosines - cosines.mean(0)))


def _averaging(mask: torch.Tensor) -> torch.Tensor:
    return mask / mask.sum(-1, keepdim=True).clamp(min=1)


def _unit(vectors: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize(vectors, dim=-1)
