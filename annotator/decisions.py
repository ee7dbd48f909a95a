"""Recording and undoing an annotator's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session, aliased

from annotator import gold
from annotator.mentions import MentionRows
from annotator.packing import pack_span, unpack_anaphor
from annotator.tables import ANAPHOR, SENSE, Decision, Item, Prediction
from resolver.annotations import Answer, Kind

GUIDE_VERSION = 1  # Of the kinds of answer as the annotation screen explains them.


@dataclass(frozen=True)
class Circumstances:
    user_id: int
    request_key: str
    shown: Prediction | None = None
    milliseconds: int | None = None


def record(session: Session, item: Item, answer: Answer, circumstances: Circumstances) -> Decision:
    if repeated := find_request(session, circumstances.user_id, circumstances.request_key):
        return repeated
    shown = circumstances.shown
    decision = MentionRows(
        session, item.document_id, [answer.anaphor, *answer.antecedents]
    ).decision(
        item,
        answer,
        source="annotator",
        user_id=circumstances.user_id,
        request_key=circumstances.request_key,
        milliseconds=circumstances.milliseconds,
        guide_version=GUIDE_VERSION,
        suggestion=_suggestion(shown) if shown else None,
        suggested_by=shown.model if shown else None,
        suggestion_visible=shown is not None,
    )
    session.add(decision)
    gold.refresh(session, item.id)
    return decision


def record_senses(
    session: Session,
    items: Sequence[Item],
    key: str,
    circumstances: Circumstances,
    suggestions: Sequence[dict[str, object]],
    *,
    model: str,
    looked_at: Item | None,
) -> None:
    """One answer for some nouns; all but the one `looked_at` are marked as bulk.

    The key is a sense's, empty for "none of these", or "unsure" or "skipped".
    """
    if find_request(session, circumstances.user_id, circumstances.request_key):
        return
    is_sense = key not in {Kind.UNSURE, Kind.SKIPPED}
    for item, suggestion in zip(items, suggestions, strict=True):
        session.add(
            Decision(
                item_id=item.id,
                source="annotator",
                user_id=circumstances.user_id,
                kind=SENSE if is_sense else key,
                sense_keys=key if is_sense else None,
                request_key=circumstances.request_key if item is items[0] else None,
                batch=circumstances.request_key,
                is_bulk=looked_at is None or item.id != looked_at.id,
                milliseconds=circumstances.milliseconds if item is items[0] else None,
                guide_version=GUIDE_VERSION,
                suggestion=suggestion,
                suggested_by=model,
                suggestion_visible=True,
            )
        )
        gold.refresh(session, item.id)


def undo(session: Session, user_id: int, request_key: str, kind: str = ANAPHOR) -> Item | None:
    """Retracts what this person's latest key answered, and gives its item; None if none is left."""
    if repeated := find_request(session, user_id, request_key):
        return repeated.item
    mine = select(Decision).join(Item).where(made_by(user_id), Item.kind == kind)
    last = session.scalar(mine.order_by(Decision.id.desc()).limit(1))
    if last is None:
        return None
    together = mine.where(Decision.batch == last.batch).order_by(Decision.id)
    batch = session.scalars(together).all() if last.batch else [last]
    for decision in batch:
        session.add(
            Decision(
                item_id=decision.item_id,
                user_id=user_id,
                source=decision.source,
                retracts_id=decision.id,
                request_key=request_key if decision is batch[0] else None,
            )
        )
        gold.refresh(session, decision.item_id)
    return batch[0].item


def made_by(user_id: int) -> ColumnElement[bool]:
    """This person's answers that were not undone."""
    retraction = aliased(Decision)
    is_undone = exists().where(retraction.retracts_id == Decision.id)
    return (Decision.user_id == user_id) & Decision.kind.is_not(None) & ~is_undone


def own_answer(session: Session, user_id: int, item: Item) -> Decision | None:
    mine = select(Decision).where(Decision.item_id == item.id, Decision.user_id == user_id)
    return next(reversed(gold.standing(session.scalars(mine).all())), None)


def answered_since(session: Session, user_id: int, moment: datetime) -> int:
    counted = (made_by(user_id), Decision.created_at >= moment, Decision.kind != Kind.SKIPPED)
    return session.scalar(select(func.count(Decision.item_id.distinct())).where(*counted)) or 0


def find_request(session: Session, user_id: int, request_key: str) -> Decision | None:
    return session.scalar(select(Decision).filter_by(user_id=user_id, request_key=request_key))


def _suggestion(prediction: Prediction) -> dict[str, object]:
    anaphor = unpack_anaphor(prediction.content)
    return {
        "status": anaphor.status.value,
        "antecedent": pack_span(anaphor.antecedent) if anaphor.antecedent else None,
        "probability": anaphor.probability,
    }
