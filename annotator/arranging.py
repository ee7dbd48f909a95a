"""Brings a document's items into line with its collection: which are asked, and in what order."""

import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, lazyload

from annotator import gold, history, jobs, settings
from annotator.collections import Order, answers_wanted, lot_of
from annotator.settings import NounScope
from annotator.tables import ANAPHOR, BIN, ITEM_KINDS, Analysis, Decision, Document, Item, Source
from annotator.tokens import find_phrases
from annotator.workspace import Workspace
from resolver.annotations import Kind
from resolver.document import Span
from resolver.pronouns.anaphors import WORDS

_SECONDS_A_TRANSACTION = 0.05  # Annotators wait behind it.
_PAUSE_SECONDS = 0.03  # Long enough for a writer in another process to wake and get in.


def first_items(document: Document) -> list[dict[str, object]]:
    """As rows. The model's seven words always have items, for imported gold."""
    collection, text = document.collection, document.text
    asked = {span.start: span for span in _triggers(document)}
    spans = asked
    if ANAPHOR not in collection.kinds or collection.triggers != list(WORDS):
        spans = asked | {span.start: span for span in find_phrases(text, WORDS)}
    missing = answers_wanted(document)
    return [
        _row(document, ANAPHOR, span) | {"is_asked": start in asked, "missing": missing}
        for start, span in sorted(spans.items())
    ]


def new_item(document: Document, kind: str, span: Span, **columns: object) -> Item:
    """A noun's lemma is given as `word`."""
    return Item(document_id=document.id, **_row(document, kind, span) | columns)


def arrange(session: Session, document: Document) -> None:
    here = Item.kind.in_(ITEM_KINDS) & (Item.document_id == document.id)
    items = list(session.scalars(select(Item).where(here)))
    triggers = {span.start: span for span in _triggers(document)}
    lacking = triggers.keys() - {item.start for item in items if item.kind == ANAPHOR}
    items += [new_item(document, ANAPHOR, triggers[start]) for start in sorted(lacking)]
    session.add_all(items)

    decisions = defaultdict(list)
    query = select(Decision).join(Item).where(here).order_by(Decision.id)
    everything = session.scalars(query.options(lazyload("*"))).all()
    for decision in everything:
        decisions[decision.item_id].append(decision)
    asides = [d for d in history.live(everything) if d.source == Source.ASIDE]
    document.is_aside = document.collection_id == BIN or (
        bool(asides) and asides[-1].kind == "aside"
    )
    scope = settings.read(session, NounScope)
    analysed = select(Analysis.document_id).filter_by(document_id=document.id, error=None)
    is_analysed = session.scalar(analysed) is not None
    for item in items:
        _apply_bounds(item, decisions[item.id])
        is_found = item.start in triggers if item.kind == ANAPHOR else scope.covers(item)
        is_wanted = item.kind in document.collection.kinds and not document.is_aside
        item.is_asked = is_wanted and (is_found or _is_touched(decisions[item.id]))
        item.priority = _priority(document, item) if is_analysed else None
        gold.refresh(session, item, decisions[item.id])
    document.is_arranged = True


def reorder(session: Session, document: Document) -> None:
    """After the items' confidence has changed."""
    if document.collection.order == Order.UNCERTAIN:
        here = Item.kind.in_(ITEM_KINDS), Item.document_id == document.id
        ready = update(Item).where(*here, Item.priority.is_not(None))
        session.execute(ready.values(priority=func.coalesce(Item.confidence, 0.0)))


def follow(session: Session, decision: Decision) -> None:
    """After a decision of any sort was made, undone or repeated."""
    item = session.get_one(Item, decision.item_id)
    if decision.source in {Source.ASIDE, Source.EDIT}:
        arrange(session, item.document)
    else:
        gold.refresh(session, item)


def arrange_for(workspace: Workspace, seconds: float) -> bool:
    """Works on the documents that are marked for it, and says whether all are done."""
    deadline = time.monotonic() + seconds
    waiting = select(Document).filter_by(is_arranged=False).order_by(Document.id).limit(1)
    while True:
        with workspace.writing() as session:
            stop = time.monotonic() + _SECONDS_A_TRANSACTION
            while time.monotonic() < stop:
                if (document := session.scalar(waiting)) is None:
                    if job := jobs.oldest_open(session, "arrange"):
                        jobs.change(session, job.id, state="done")
                    return True
                arrange(session, document)
        if time.monotonic() > deadline:
            return False
        time.sleep(_PAUSE_SECONDS)


def _row(document: Document, kind: str, span: Span) -> dict[str, object]:
    word = " ".join(span.of(document.text).lower().split())
    place = {"collection_id": document.collection_id, "start": span.start, "end": span.end}
    return {"kind": kind, "word": word, **place}


def _triggers(document: Document) -> list[Span]:
    collection = document.collection
    return find_phrases(document.text, collection.triggers) if ANAPHOR in collection.kinds else []


def _is_touched(decisions: Sequence[Decision]) -> bool:
    """What people added or began on stays, whatever becomes of the triggers and the scope."""
    return any(
        d.source == Source.EDIT or (d.content is not None and d.kind != Kind.SKIPPED)
        for d in history.live(decisions)
    )


def _apply_bounds(item: Item, decisions: Sequence[Decision]) -> None:
    live = history.live(decisions)
    bounds = [d.details["before"] for d in decisions if d.kind == "bounded" and d.details][:1]
    bounds += [d.details["after"] for d in live if d.kind == "bounded" and d.details]
    if bounds:
        item.end, item.word = bounds[-1]


def _priority(document: Document, item: Item) -> float:
    """What the model has no suggestion for is the least certain of all."""
    if document.collection.order == Order.UNCERTAIN:
        return item.confidence or 0.0
    return lot_of(document, 1) if document.collection.order == Order.RANDOM else 0.0
