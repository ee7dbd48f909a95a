"""All that the answering screen shows, for either kind of item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from flask import request
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from annotator import adjudication, chains, corpus, decisions, gold, history, jobs, queue
from annotator.mentions import answer_of
from annotator.tables import ANAPHOR, NOUN, Decision, Document, Gold, Item, Source, Standing
from resolver.document import Span
from webapp.access import viewer
from webapp.answering import anaphors, nouns
from webapp.answering.saying import say
from webapp.answering.way import Way
from webapp.context import reading
from webapp.drawing import passage
from webapp.drawing.chains import chain_marks
from webapp.drawing.passage import Mark

TASKS: dict[str, Any] = {ANAPHOR: anaphors, NOUN: nouns}

_NOTE_WIDTH = 28
_SIBLINGS = (
    select(Item.id, Item.start, Item.end)
    .where(Item.kind == bindparam("kind"), Item.document_id == bindparam("document"), Item.is_asked)
    .order_by(Item.start)
)
_SENT_BACK = (
    select(Decision.comment)
    .where(Decision.item_id == bindparam("item"), Decision.source.concat("") == Source.REOPEN)
    .order_by(Decision.id.desc())
    .limit(1)
)


def about(document: Document, item: Item | None, way: Way) -> dict[str, Any]:
    """Without an item, or with one that is not asked about, the document stands alone."""
    siblings = (
        reading().connection().execute(_SIBLINGS, {"kind": way.kind, "document": document.id}).all()
    )
    numbers = [sibling.id for sibling in siblings]
    sentence_starts, acronyms = corpus.outline_of(reading(), document.id)
    shown: dict[str, Any] = {"span": Span(0, 0), "marks": [], "fields": {}}
    if item := (item if item and item.id in numbers else None):
        given = None if way.practice else standing_for(reading(), item, way)
        blind = document.collection.is_blind or way.practice is not None
        shown = TASKS[way.kind].ask(item, way, given, sentence_starts, blind=blind)
        shown["fields"]["seen"] = given.id if given else 0
        shown |= {
            "given": given,
            "flags": _flags(item),
            "sent_back": None if given else _sent_back(item),
            "position": numbers.index(item.id) + 1,
        }
    text, marks = document.text, shown["marks"]
    is_whole = "whole" in request.args
    window = Span(0, len(text)) if is_whole else passage.around(text, shown["span"], marks)
    if way.in_document:
        in_view = [s for s in siblings if window.start <= s.start < window.end]
        marks += _answers(document, in_view, shown["span"], way)
        linked = chains.seen_by(reading(), viewer(), document, is_ruling=way.is_ruling)
        marks += chain_marks(linked.all, window, numbered=0)
    return shown | {
        "document": document,
        "item": item,
        "text": text,
        "acronyms": acronyms,
        "passage": passage.lay_out(text, window, marks, acronyms),
        "sentence_starts": [at for at in sentence_starts if window.start <= at < window.end],
        "siblings": numbers,
        "aside": corpus.why_aside(reading(), document.id) if document.is_aside else None,
    }


def with_verdict(shown: dict[str, Any], way: Way, *, is_right: bool) -> dict[str, Any]:
    """A practice question, once it is answered."""
    item, text = shown["item"], shown["text"]
    right = gold.right_answers(reading(), reading().get_one(Gold, item.id))
    marks = [Mark(shown["span"], "anaphor"), *(m for d in right for m in marks_of(d, "gold"))]
    window = passage.around(text, shown["span"], marks)
    return shown | {
        "passage": passage.lay_out(text, window, marks, shown["acronyms"]),
        "verdict": {"is_right": is_right, "answers": right},
        "following": adjudication.next_to_practise(reading(), viewer(), way.kind, item.id),
    }


def nothing_left(way: Way) -> dict[str, Any]:
    skipped = queue.free_items(viewer(), replace(way.scope, skipped=True))
    return {
        "totals": corpus.totals(reading(), viewer().works_on),
        "is_working": any(jobs.oldest_open(reading(), kind) for kind in ("analyse", "arrange")),
        "is_held": queue.is_held_by_others(reading(), viewer(), way.scope),
        "skipped": queue.count(reading(), skipped),
    }


def standing_for(session: Session, item: Item, way: Way) -> Decision | None:
    """What an answer given this way would replace."""
    if way.is_ruling:
        return decisions.ruling_on(session, item)
    return decisions.own_answer(session, viewer().id, item)


def marks_of(decision: Decision, style: str) -> list[Mark]:
    antecedents = answer_of(decision).antecedents if decision.mention else ()
    return [Mark(span, style) for mention in antecedents for span in mention]


def answered_today() -> int:
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    since = midnight.astimezone(UTC).replace(tzinfo=None)
    return decisions.answered_since(reading(), viewer().id, since)


def _sent_back(item: Item) -> str | None:
    return reading().connection().scalar(_SENT_BACK, {"item": item.id})


def _flags(item: Item) -> list[Decision]:
    flags = history.open_flags(history.of_item(reading(), item.id)) if item.is_flagged else []
    sees_all = viewer().is_reviewer and item.collection_id in viewer().sees_answers
    return [flag for flag in flags if sees_all or flag.user_id == viewer().id]


def _answers(document: Document, siblings: Sequence[Any], asked: Span, way: Way) -> Iterator[Mark]:
    """One's own, else the gold; but not while the item still waits for an independent answer."""
    numbers = [sibling.id for sibling in siblings]
    notes = {}
    if document.collection_id in viewer().sees_answers:
        settled = select(Gold).join(Item).where(Item.id.in_(numbers))
        rows = reading().scalars(settled if way.is_ruling else settled.where(Item.missing == 0))
        notes = {row.item_id: ("★", row.decision) for row in rows}
    if not way.is_ruling:
        own = select(Decision).join(Standing).where(Standing.user_id == viewer().id)
        for decision in reading().scalars(own.where(Standing.item_id.in_(numbers))):
            notes[decision.item_id] = "✓", decision
    for number, start, end in siblings:
        span, note = asked if start == asked.start < asked.end else Span(start, end), "?"
        if number in notes:
            sign, decision = notes[number]
            span = answer_of(decision).anaphor[0] if decision.mention else span
            note = f"{sign} {say(decision, _NOTE_WIDTH)}"
        yield Mark(span, "item", f"i{number}", note=note)
