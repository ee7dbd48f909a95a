"""The question about an anaphor, and the answer that comes back."""

from typing import Any

from flask import abort, request
from sqlalchemy.orm import Session

from annotator import decisions, offers
from annotator.caches import current_prediction
from annotator.decisions import Suggestion
from annotator.likeness import Heads
from annotator.mentions import answer_of, content_of
from annotator.offers import Offer
from annotator.tables import Decision, Item, Prediction
from resolver.annotations import Answer, Kind
from resolver.document import Span
from resolver.pronouns.anaphors import likely_kind
from webapp.answering import forms
from webapp.answering.way import Way
from webapp.context import reading
from webapp.drawing.passage import Mark

MOST_ANTECEDENTS = 20


def ask(
    item: Item, _way: Way, given: Decision | None, sentence_starts: list[int], *, blind: bool
) -> dict[str, Any]:
    text, prediction = item.document.text, current_prediction(reading(), item)
    offer = offers.offer_for(reading(), item, prediction, blind=blind)
    answer = answer_of(given) if given else None
    span = answer.anaphor[0] if answer else offer.span
    marks = [Mark(span, "anaphor")]
    marks += [
        Mark(candidate.span, "candidate", forms.phrase_id(candidate.span), str(digit))
        for digit, candidate in enumerate(offer.candidates, start=1)
    ]
    suggestion = offer.suggestion
    if answer:
        marks += [Mark(piece, "linked") for mention in answer.antecedents for piece in mention]
    elif suggestion and suggestion.antecedent:
        marks.append(Mark(suggestion.antecedent, "linked"))
    clause = offers.clause_before(text, sentence_starts, span)
    kind = likely_kind(suggestion, text) if suggestion else None
    if clause:
        marks.append(Mark(clause, "linked" if kind is Kind.CLAUSE and not answer else "", "clause"))
    return {
        "span": span,
        "marks": marks,
        "offer": offer,
        "suggested_kind": kind,
        "clause": clause,
        "clause_id": forms.run_id(text, clause) if clause else None,
        "phrase_id": forms.phrase_id,
        "fields": {"prediction": prediction.id if prediction and suggestion else None}
        | {"anaphor": forms.run_id(text, span) if span != offer.span else None},
    }


def record(session: Session, item: Item, way: Way) -> Decision:
    shown, offer = _shown(session, item)
    suggestion = None
    if shown and offer.suggestion:
        kind = likely_kind(offer.suggestion, item.document.text)
        suggestion = Suggestion.for_anaphor(shown.model, offer.suggestion, kind)
    answer = _read(item, offer)
    return decisions.record(session, item, answer, forms.circumstances(way.source), suggestion)


def says_the_same(session: Session, item: Item, other: Decision, *, loosely: bool = False) -> bool:
    """Of the answer in the request. Loosely, antecedents need only the same heads."""
    answer = _read(item, _shown(session, item)[1])
    if loosely and answer.kind == other.kind == Kind.SAME:
        heads = Heads(session, item.document_id)
        return heads.of_all(answer.antecedents) == heads.of_all(answer_of(other).antecedents)
    return content_of(answer) == other.content


def _shown(session: Session, item: Item) -> tuple[Prediction | None, Offer]:
    """If a later model has replaced the page's prediction twice over, the current one stands in."""
    named = request.form.get("prediction")
    shown = current_prediction(session, item)
    if named and shown and shown.id != forms.whole_number(named):
        earlier = session.get(Prediction, int(named))
        shown = earlier if earlier and earlier.item_id == item.id else shown
    return shown, offers.offer_for(session, item, shown, blind=not named)


def _read(item: Item, offer: Offer) -> Answer:
    text = item.document.text
    kind = request.form.get("kind", type=Kind) or abort(400, "That is not a kind of answer.")
    choices = set(request.form.getlist("antecedent"))
    if len(choices) > MOST_ANTECEDENTS:
        abort(400, f"An anaphor can have up to {MOST_ANTECEDENTS} antecedents.")
    antecedents = tuple(sorted({forms.read_mention(c, text, offer.phrases) for c in choices}))
    if kind is Kind.SAME and not antecedents:
        abort(400, "Choose or select the antecedent first.")
    if kind not in {Kind.SAME, Kind.CLAUSE, Kind.RELATED}:
        antecedents = ()
    if any(s.overlaps(Span(item.start, item.end)) for mention in antecedents for s in mention):
        abort(400, "The selection includes the anaphor itself. Select only what it refers to.")
    bounds = request.form.get("anaphor")
    anaphor = forms.read_mention(bounds, text) if bounds else (offer.span,)
    if anaphor[0].start != item.start:
        abort(400, "An anaphor keeps its first word. To start elsewhere, add a new one with a.")
    return Answer(anaphor, kind, antecedents)
