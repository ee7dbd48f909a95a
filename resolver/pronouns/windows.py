"""The stretches of a text that the encoder reads, so that nearby anaphors share one."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from resolver.document import Document, Span
from resolver.encoders import MAX_PIECES, Vocabulary
from resolver.pronouns.anaphors import stays_near
from resolver.pronouns.candidates import Search

_SHARED_PIECES = 300  # Overlapping windows are read as one, up to this length.


@dataclass
class Window:
    tokens: Sequence[Span]
    pieces: Sequence[list[int]]
    searches: list[Search]

    def __post_init__(self) -> None:
        self._starts = np.array([token.start for token in self.tokens])
        self._ends = np.array([token.end for token in self.tokens])
        self._offsets = np.cumsum([1, *map(len, self.pieces)])  # After the start mark.

    def token_after(self, span: Span) -> Span:
        return self.tokens[min(int(self._starts.searchsorted(span.end)), len(self.tokens) - 1)]

    def mask(self, spans: Sequence[Span]) -> np.ndarray:
        """A row for each span, with ones at its pieces; all zeros if it lies outside."""
        first = self._offsets[self._ends.searchsorted([span.start for span in spans], "right")]
        after = self._offsets[self._starts.searchsorted([span.end for span in spans])]
        places = np.arange(self._offsets[-1] + 1)
        return ((first[:, None] <= places) & (places < after[:, None])).astype(np.float32)


def windows_of(
    document: Document, searches: Sequence[Search], vocabulary: Vocabulary, pieces_ahead: int
) -> list[Window]:
    """Their searches, in order, are those given."""
    text, sentences = document.text, document.sentences
    tokens = [token for sentence in sentences for token in sentence.tokens]
    first_token = list(accumulate((len(s.tokens) for s in sentences), initial=0))
    # The encoder's vocabulary tells a word after a space from one that is not.
    pieces = vocabulary.pieces(
        " " * text[max(t.start - 1, 0)].isspace() + text[t.start : t.end] for t in tokens
    )
    before = list(accumulate(map(len, pieces), initial=0))
    starts = [token.start for token in tokens]

    ranges: list[tuple[int, int, list[Search]]] = []
    for search in searches:
        site = search.site
        here = max(bisect_right(starts, site.trigger.start) - 1, 0)
        furthest = bisect_right(before, before[here + 1] + pieces_ahead) - 1
        end = min(first_token[site.sentence + 1], furthest)
        earlier = site.window[:1] if stays_near(site, text, sentences) else site.window
        start = first_token[min((site.sentence, *earlier))]
        start = max(start, bisect_left(before, before[end] - MAX_PIECES))
        if ranges and start < ranges[-1][1]:
            last_start, last_end, members = ranges[-1]
            start_of_both = min(start, last_start)
            if before[end] - before[start_of_both] <= _SHARED_PIECES or (
                end == last_end and start >= last_start
            ):
                ranges[-1] = (start_of_both, end, members)
                members.append(search)
                continue
        ranges.append((start, end, [search]))
    return [Window(tokens[a:b], pieces[a:b], members) for a, b, members in ranges]
