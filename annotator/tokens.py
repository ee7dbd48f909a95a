"""Tokens and trigger words, found without reading more of a text than is needed."""

import re
from collections.abc import Iterable

import regex

from resolver.document import Span
from resolver.syntax.tokens import tokenize

_LAST_SPACE = regex.compile(r"(?r)[ \n]")
_TWO_WORDS = regex.compile(r"[^ \n]*+[ \n]*+[^ \n]*+")  # The tokenizer looks this far ahead.


def tokens_in(text: str, span: Span) -> list[Span]:
    """Those of the whole text's tokens that overlap the span. No token holds a space."""
    space = _LAST_SPACE.search(text, 0, span.start)
    start = space.start() if space else 0
    ahead = _TWO_WORDS.match(text, span.end)
    found = tokenize(text[start : ahead.end() if ahead else len(text)])
    moved = (Span(token.start + start, token.end + start) for token in found)
    return [token for token in moved if token.overlaps(span)]


def token_at(text: str, start: int) -> Span | None:
    """A token's id in the browser is its start, which no parser changes."""
    found = tokens_in(text, Span(start, start + 1)) if 0 <= start < len(text) else []
    return found[0] if found and found[0].start == start else None


def find_phrases(text: str, phrases: Iterable[str]) -> list[Span]:
    """Whole tokens in any letter case; of two phrases that start together, the longer."""
    patterns = (r"\s+".join(map(re.escape, p.split())) for p in sorted(phrases, key=len)[::-1])
    if not (either := "|".join(patterns)):
        return []
    found = (Span(*m.span(1)) for m in re.finditer(rf"(?i)\b(?=({either})(?:\b|n['’]t))", text))
    return [span for span in found if _is_whole(text, span)]


def _is_whole(text: str, span: Span) -> bool:
    if text[span.start - 1 : span.start] == " " == text[span.end : span.end + 1]:
        return True
    tokens = tokens_in(text, span)
    return bool(tokens) and (tokens[0].start, tokens[-1].end) == (span.start, span.end)
