"""What an annotator is offered for an anaphor: candidates and, unless blind, a suggestion."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.packing import unpack_anaphor, unpack_sentences
from annotator.tables import Analysis, Item, Prediction
from resolver.document import Anaphor, Candidate, Span
from resolver.pronouns.anaphors import FURTHEST_SENTENCE, WINDOW_SENTENCES, Site, singular
from resolver.pronouns.candidates import CandidateFinder
from resolver.syntax.sentences import is_section_label

OFFERED = 9  # One for each digit.

_PLURALS = frozenset("those both either neither themselves some others".split())
_WORDS_OF_A_CLAUSE = 5


@dataclass(frozen=True)
class Offer:
    span: Span  # Of the anaphor.
    candidates: tuple[Candidate, ...]  # Those that have a digit.
    phrases: tuple[Span, ...]  # Of all the candidates, in the text's order.
    suggestion: Anaphor | None


def offer_for(session: Session, item: Item, prediction: Prediction | None, *, blind: bool) -> Offer:
    """Without a suggestion, plain rules choose the candidates and the text orders them."""
    span = Span(item.start, item.end)
    if prediction is None:
        candidates = _search(session, item)
    else:
        anaphor = unpack_anaphor(prediction.content)
        if not blind:
            return Offer(
                anaphor.span, anaphor.candidates[:OFFERED], _spans(anaphor.candidates), anaphor
            )
        span, candidates = anaphor.span, anaphor.candidates
    text = item.document.text
    noun = singular(span.of(text).split()[-1])
    likeliest = sorted(
        candidates, key=lambda c: (singular(c.head.of(text)) != noun, not c.agrees, c.hobbs_rank)
    )
    in_text_order = sorted(likeliest[:OFFERED], key=lambda candidate: candidate.span)
    return Offer(
        span, tuple(replace(c, probability=0.0) for c in in_text_order), _spans(candidates), None
    )


def clause_before(text: str, sentence_starts: Sequence[int], anaphor: Span) -> Span | None:
    """What a bare "this" most often means: its sentence so far, or else the one before."""
    number = bisect_right(sentence_starts, anaphor.start) - 1
    ends = [*sentence_starts[: number + 1], anaphor.start]
    for at in range(number, -1, -1):
        words = text[ends[at] : ends[at + 1]].rstrip()
        if at == number:
            words = words.removesuffix(" and").removesuffix(" but").rstrip(",; ")
        if len(words.split()) >= (_WORDS_OF_A_CLAUSE if at == number else 1) and words[-1] != ":":
            return Span(ends[at], ends[at] + len(words))
    return None


def _spans(candidates: Sequence[Candidate]) -> tuple[Span, ...]:
    return tuple(sorted({span for c in candidates for span in (c.span, c.phrase)}))


def _search(session: Session, item: Item) -> Sequence[Candidate]:
    """Hobbs' search from a word that the model does not know, as if it were "this" or "these"."""
    query = select(Analysis.sentence_starts, Analysis.sentences)
    starts, packed = session.execute(query.filter_by(document_id=item.document_id)).first() or (
        [],
        [],
    )
    number = bisect_right(starts, item.start) - 1
    if number < 0:
        return []
    text, first = item.document.text, max(number - FURTHEST_SENTENCE, 0)
    sentences = unpack_sentences(packed[first : number + 1])
    *before, own = range(len(sentences))
    prose = [
        n for n in before[::-1] if sentences[n].tree and not is_section_label(sentences[n], text)
    ]
    if sentences[own].tree is None:
        return []
    words = item.word.split()
    is_plural = words[0] in _PLURALS or singular(words[-1]) != words[-1]
    site = Site(
        Span(item.start, item.end),
        "these" if is_plural else "this",
        own,
        tuple(prose[:WINDOW_SENTENCES]),
        tuple(prose[WINDOW_SENTENCES:]),
    )
    offers = CandidateFinder(text, sentences).search(site).offers
    return [offer.candidate for offer in offers if not offer.candidate.span.overlaps(site.trigger)]
