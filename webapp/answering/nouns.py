"""The question about a noun, or a page of its uses, and the answer that comes back."""

from collections.abc import Sequence
from typing import Any

from flask import abort, request
from sqlalchemy.orm import Session

from annotator import decisions, queue, senses, versions
from annotator.decisions import Suggestion
from annotator.queue import Scope
from annotator.tables import NOUN, SENSES, Decision, Item, Version
from resolver.annotations import Kind
from resolver.document import Span
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.model import SenseModel, Verdict
from webapp.access import viewer
from webapp.answering import forms
from webapp.answering.way import Way
from webapp.context import reading, workspace
from webapp.drawing.passage import Mark
from webapp.drawing.senses import options, suggested

USES_A_PAGE = 15
MOST_AT_ONCE = 200


def ask(
    item: Item, way: Way, _given: Decision | None, _sentence_starts: list[int], *, blind: bool
) -> dict[str, Any]:
    version = versions.active(reading(), SENSES)
    rest = [] if way.is_ruling or way.practice else other_uses(reading(), item, way)
    judged = [] if blind else [item, *rest] if way.is_page_of_uses else [item]
    verdicts = _judge(reading(), version, judged)
    listed, span = options(item.word, verdicts), Span(item.start, item.end)
    later = [] if way.is_page_of_uses else rest
    return {
        "span": span,
        "marks": [Mark(span, "anaphor"), *(Mark(Span(n.start, n.end), "candidate") for n in later)],
        "rest": rest,
        "options": listed,
        "suggestion": suggested(listed, verdicts),
        "left": way.scope.lemma and queue.count(reading(), queue.free_items(viewer(), way.scope)),
        "fields": {"model": None if blind else version.id if version else 0},
    }


def other_uses(session: Session, item: Item, way: Way) -> Sequence[Item]:
    """Those that one key may answer with it. Blind uses never share a page with others."""
    free = queue.free_items(viewer(), Scope(NOUN, item.collection_id, item.word))
    if way.is_page_of_uses:
        return session.scalars(free.where(Item.id != item.id).limit(USES_A_PAGE - 1)).all()
    later = free.where(Item.document_id == item.document_id, Item.start > item.start)
    return session.scalars(later.limit(MOST_AT_ONCE - 1)).all()


def record(session: Session, item: Item, way: Way) -> Decision:
    numbers = list(dict.fromkeys(map(forms.whole_number, request.form.getlist("noun"))))
    if not 0 < len(numbers) <= MOST_AT_ONCE:
        abort(400, f"Tick at least one use, and up to {MOST_AT_ONCE}.")
    items = [session.get(Item, number) or abort(404) for number in numbers]
    alike = NOUN, item.word, item.collection_id
    if any((other.kind, other.word, other.collection_id) != alike for other in items):
        abort(400, "Those are not uses of one noun.")
    key = _read(item)
    for other in (other for other in items if other is not item):
        own = decisions.own_answer(session, viewer().id, other)
        if own and own.content not in {key, Kind.SKIPPED}:
            abort(409, "You have answered one of these uses in another tab. Reload the page.")
    return decisions.record_senses(
        session,
        items,
        key,
        forms.circumstances(way.source),
        _suggestions(session, items),
        looked_at=None if way.is_page_of_uses else item,
    )


def says_the_same(_session: Session, item: Item, other: Decision, *, loosely: bool = False) -> bool:
    """Of the answer in the request. Loosely, it need only be among the other's senses."""
    key = _read(item)
    return key == other.content or (loosely and key in (other.sense_keys or "").split())


def _read(item: Item) -> str:
    key = request.form["sense"]
    known = {sense.key for sense in load_wordnet().senses(item.word)}
    is_known = key in known | {"", Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR}
    return key if is_known else abort(400, "That is not a sense of this noun. Reload the page.")


def _suggestions(session: Session, items: Sequence[Item]) -> Sequence[Suggestion | None]:
    """The form names the model that it showed, where it showed one; 0 is the starter."""
    if not (named := request.form.get("model")):
        return [None] * len(items)
    version = session.get(Version, forms.whole_number(named))
    if named != "0" and (version is None or version.kind != SENSES):
        abort(400, "That is not a sense model.")
    model = versions.key_of(version, SENSES)
    chosen = (verdict.chosen for verdict in _judge(session, version, items))
    return [Suggestion(model, v.key, {"key": v.key, "probability": v.probability}) for v in chosen]


def _judge(session: Session, version: Version | None, items: Sequence[Item]) -> list[Verdict]:
    if not items:
        return []
    model = SenseModel.load(versions.path_of(workspace(), version, SENSES))
    return senses.judge(session, model, items)
