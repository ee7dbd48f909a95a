"""Reading what the browser sends with a key."""

import re
from collections.abc import Collection

from flask import abort, request
from flask_login import current_user

from annotator.decisions import Circumstances
from annotator.tables import Source
from annotator.tokens import token_at, tokens_in
from resolver.annotations import Mention
from resolver.document import Span

MOST_PIECES = 10  # Of one discontinuous mention.

_DAY_MILLISECONDS = 86_400_000


def request_key() -> str:
    """Also checks that the page's owner is still the one who is signed in."""
    if request.form["who"] != current_user.mark:
        abort(401, "Someone else has signed in here.")
    key = request.form["request_key"]
    return key if re.fullmatch(r"[\w-]{1,64}", key) else abort(400, "The request key is malformed.")


def circumstances(source: Source = Source.ANNOTATOR) -> Circumstances:
    taken = min(whole_number(request.form["milliseconds"]), _DAY_MILLISECONDS)
    return Circumstances(current_user.id, request_key(), taken, source)


def whole_number(value: str) -> int:
    is_whole = re.fullmatch(r"[0-9]{1,15}", value)
    return int(value) if is_whole else abort(400, "A number is malformed.")


def phrase_id(span: Span) -> str:
    return f"c{span.start}-{span.end}"


def run_id(text: str, span: Span) -> str | None:
    first, last = (tokens_in(text, Span(at, at + 1)) for at in (span.start, span.end - 1))
    return f"t{first[0].start}-{last[0].start}" if first and last else None


def as_tokens(choice: str, text: str) -> str:
    """For the ids of phrases that are no longer offered: the tokens that they covered."""

    def run(found: re.Match[str]) -> str:
        span = Span(int(found[1]), int(found[2]))
        return (span.start < span.end <= len(text) and run_id(text, span)) or found[0]

    return re.sub(r"c([0-9]{1,9})-([0-9]{1,9})", run, choice)


def read_mention(choice: str, text: str, phrases: Collection[Span] = ()) -> Mention:
    """An offered phrase's id, or t4-17 for the tokens with those ids; + joins pieces."""
    pieces = choice.split("+")
    if len(pieces) > MOST_PIECES:
        abort(400, f"A phrase can have up to {MOST_PIECES} pieces.")
    offered = {phrase_id(span): span for span in phrases}
    spans: list[Span] = []
    for span in sorted(offered.get(piece) or _read_tokens(piece, text) for piece in pieces):
        if spans and not text[spans[-1].end : span.start].strip():  # They touch or overlap.
            span = Span(spans[-1].start, max(spans.pop().end, span.end))
        spans.append(span)
    return tuple(spans)


def _read_tokens(piece: str, text: str) -> Span:
    run = re.fullmatch(r"t([0-9]{1,9})-([0-9]{1,9})", piece)
    first, last = (token_at(text, int(run[n])) if run else None for n in (1, 2))
    if not first or not last or last < first:
        abort(400, "That is not a phrase of this document. Reload the page.")
    return Span(first.start, last.end)
