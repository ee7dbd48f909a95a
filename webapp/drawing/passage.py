"""A stretch of text as numbered tokens, each knowing the marked phrases that it lies in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from resolver.document import Acronym, Span
from resolver.lexicon.acronyms import uses_of
from resolver.syntax.tokens import tokenize

# Any abstract is shown whole; of an article, about this much around the anaphor.
_WHOLE_UP_TO = 4000
_BEFORE, _AFTER = 1500, 500


@dataclass(frozen=True)
class Mark:
    span: Span
    style: str
    key: str = ""  # Whatever else on the page has this key lights up with it.
    badge: str = ""


@dataclass(frozen=True)
class Piece:
    text: str
    token: int | None  # None for the space between two tokens.
    styles: str
    keys: str  # Innermost first.
    badges: tuple[Mark, ...]
    expansion: str  # Of the acronym that it is part of.


@dataclass(frozen=True)
class Passage:
    pieces: list[Piece]
    is_cut_before: bool
    is_cut_after: bool
    glossary: dict[str, str]


@lru_cache(maxsize=32)
def tokens_of(text: str) -> tuple[Span, ...]:
    """What the browser's token numbers count. They do not depend on the parser."""
    return tuple(tokenize(text))


def around(text: str, anaphor: Span, marks: Sequence[Mark]) -> Span:
    if len(text) <= _WHOLE_UP_TO:
        return Span(0, len(text))
    spans = [Span(anaphor.start - _BEFORE, anaphor.end + _AFTER), *(mark.span for mark in marks)]
    return Span(max(min(span.start for span in spans), 0), max(span.end for span in spans))


def lay_out(text: str, shown: Span, marks: Sequence[Mark], acronyms: Sequence[Acronym]) -> Passage:
    tokens = tokens_of(text)
    first = bisect_right(tokens, shown.start, key=lambda token: token.end)
    last = bisect_left(tokens, shown.end, key=lambda token: token.start)
    marks = sorted(marks, key=lambda mark: mark.span.end - mark.span.start)

    uses = [(span, a) for span, a in uses_of(acronyms, text) if shown.overlaps(span)]
    expansions = {at: a.long.of(text) for span, a in uses for at in range(span.start, span.end)}

    def piece(span: Span, token: int | None) -> Piece:
        over = [mark for mark in marks if mark.span.overlaps(span)]
        return Piece(
            span.of(text),
            token,
            " ".join(dict.fromkeys(mark.style for mark in over)),
            " ".join(mark.key for mark in over if mark.key),
            tuple(mark for mark in reversed(over) if mark.badge and mark.span.start >= span.start),
            expansions.get(span.start, ""),
        )

    pieces = []
    for number in range(first, last):
        if number > first and tokens[number - 1].end < tokens[number].start:
            pieces.append(piece(Span(tokens[number - 1].end, tokens[number].start), None))
        pieces.append(piece(tokens[number], number))
    glossary = {a.short.of(text): a.long.of(text) for _, a in uses}
    return Passage(pieces, first > 0, last < len(tokens), glossary)
