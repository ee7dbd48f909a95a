"""A stretch of text as tokens, each knowing the marked phrases that it lies in."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from annotator.tokens import tokens_in
from resolver.document import Acronym, Span
from resolver.lexicon.acronyms import uses_of

# Any abstract is shown whole; of an article, about this much around the anaphor.
_WHOLE_UP_TO = 4000
_BEFORE, _AFTER = 1500, 500


@dataclass(frozen=True)
class Mark:
    span: Span
    style: str
    key: str = ""  # Whatever else on the page has this key lights up with it.
    badge: str = ""
    note: str = ""


class Piece(NamedTuple):
    text: str
    token: int | None = None  # Its id. None for the space between two tokens.
    styles: str = ""
    keys: str = ""  # Innermost first.
    badges: tuple[Mark, ...] = ()  # That go before it.
    notes: tuple[Mark, ...] = ()  # That go after it.
    expansion: str = ""  # Of the acronym that it is part of.


@dataclass(frozen=True)
class Passage:
    pieces: list[Piece]
    is_cut_before: bool
    is_cut_after: bool
    glossary: dict[str, str]


def around(text: str, anaphor: Span, marks: Sequence[Mark]) -> Span:
    if len(text) <= _WHOLE_UP_TO:
        return Span(0, len(text))
    spans = [Span(anaphor.start - _BEFORE, anaphor.end + _AFTER), *(mark.span for mark in marks)]
    return Span(max(min(span.start for span in spans), 0), max(span.end for span in spans))


def lay_out(text: str, shown: Span, marks: Sequence[Mark], acronyms: Sequence[Acronym]) -> Passage:
    """Time is linear in what is shown, however long the text."""
    tokens = tokens_in(text, shown)
    if not tokens:
        return Passage([], False, False, {})
    first, last = tokens[0].start, tokens[-1].end
    edges = sorted({edge for token in tokens for edge in (token.start, token.end)})
    token_starts = {token.start for token in tokens}
    over: dict[int, list[Mark]] = defaultdict(list)  # By the start of a piece.
    for mark in sorted(marks, key=lambda mark: mark.span.end - mark.span.start):
        opening = max(bisect_right(edges, mark.span.start) - 1, 0)
        for start in edges[opening : bisect_left(edges, mark.span.end)]:
            over[start].append(mark)
    uses = uses_of(acronyms, text, text[first:last])
    expansions = {first + span.start: acronym.long.of(text) for span, acronym in uses}

    pieces = []
    for start, end in pairwise(edges):
        piece = Piece(text[start:end], start if start in token_starts else None)
        if own := over.get(start):
            piece = piece._replace(
                styles=" ".join(dict.fromkeys(mark.style for mark in own)),
                keys=" ".join(mark.key for mark in own if mark.key),
                badges=tuple(m for m in reversed(own) if m.badge and m.span.start >= start),
                notes=tuple(m for m in own if m.note and m.span.end <= end),
            )
        pieces.append(piece._replace(expansion=expansions[start]) if start in expansions else piece)
    glossary = {a.short.of(text): a.long.of(text) for _, a in uses}
    is_cut = shown.start > 0, shown.end < len(text)
    return Passage(pieces, is_cut[0] and first > 0, is_cut[1] and last < len(text), glossary)
