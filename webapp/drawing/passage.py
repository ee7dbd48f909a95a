"""A stretch of text as HTML tokens, each knowing the marked phrases that it lies in."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape

from markupsafe import Markup

from annotator.tokens import tokens_in
from resolver.document import Acronym, Span
from resolver.lexicon.acronyms import uses_of

# Any abstract is shown whole; of an article, about this much around the anaphor.
_WHOLE_UP_TO = 4000
_BEFORE, _AFTER = 1500, 500
_PASSAGES_KEPT = 32  # About one for each person at work.


@dataclass(frozen=True)
class Mark:
    span: Span
    style: str
    key: str = ""  # Whatever else on the page has this key lights up with it.
    badge: str = ""
    note: str = ""


@dataclass(frozen=True)
class Passage:
    html: Markup
    is_cut_before: bool
    is_cut_after: bool
    glossary: dict[str, str]


def around(text: str, anaphor: Span, marks: Sequence[Mark]) -> Span:
    if len(text) <= _WHOLE_UP_TO:
        return Span(0, len(text))
    spans = [Span(anaphor.start - _BEFORE, anaphor.end + _AFTER), *(mark.span for mark in marks)]
    return Span(max(min(span.start for span in spans), 0), max(span.end for span in spans))


def lay_out(text: str, shown: Span, marks: Sequence[Mark], acronyms: Sequence[Acronym]) -> Passage:
    """Time is linear in what is shown. A template would take most of a key press over this."""
    edges, plain = _pieces(text, shown)
    if not edges:
        return Passage(Markup(), False, False, {})
    first, last = edges[0], edges[-1]
    over: dict[int, list[Mark]] = defaultdict(list)  # By the number of a piece; innermost first.
    for mark in sorted(marks, key=lambda mark: mark.span.end - mark.span.start):
        opening = max(bisect_right(edges, mark.span.start) - 1, 0)
        for number in range(opening, min(bisect_left(edges, mark.span.end), len(plain))):
            over[number].append(mark)
    uses = uses_of(acronyms, text, text[first:last])
    expansions = {bisect_right(edges, first + s.start) - 1: a.long.of(text) for s, a in uses}

    pieces = list(plain)
    for number in {*over, *expansions}:
        span = Span(edges[number], edges[number + 1])
        pieces[number] = _marked(plain[number], span, over[number], expansions.get(number))
    glossary = {a.short.of(text): a.long.of(text) for _, a in uses}
    is_cut = min(shown.start, first) > 0, max(shown.end, last) < len(text)
    return Passage(Markup("".join(pieces)), *is_cut, glossary)


@lru_cache(maxsize=_PASSAGES_KEPT)
def _pieces(text: str, shown: Span) -> tuple[list[int], list[str]]:
    """The HTML of each token and of each space between two, and the offsets that part them."""
    edges: list[int] = []
    pieces = []
    for token in tokens_in(text, shown):
        if edges and edges[-1] < token.start:
            pieces.append(escape(text[edges[-1] : token.start]))
        if not edges or edges[-1] < token.start:
            edges.append(token.start)
        pieces.append(f'<span data-token="{token.start}">{escape(token.of(text))}</span>')
        edges.append(token.end)
    return edges, pieces


def _marked(plain: str, span: Span, marks: Sequence[Mark], expansion: str | None) -> str:
    attributes = {
        "class": " ".join(dict.fromkeys(mark.style for mark in marks)),
        "title": expansion,
        "data-keys": " ".join(mark.key for mark in marks if mark.key),
    }
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    rest = plain.removeprefix("<span") if plain.startswith("<") else f">{plain}</span>"
    badges = (
        _label("badge", m.badge, m) for m in marks[::-1] if m.badge and m.span.start >= span.start
    )
    notes = (_label("note", m.note, m) for m in marks if m.note and m.span.end <= span.end)
    return "".join([*badges, f"<span{written}{rest}", *notes])


def _label(kind: str, words: str, mark: Mark) -> str:
    """The stylesheet shows its words, so they are no part of a selection."""
    attributes = f'data-{kind}="{escape(words)}" data-keys="{escape(mark.key)}"'
    return f'<span class="{kind}" {attributes}></span>'
