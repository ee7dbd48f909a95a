"""Undo and redo, a key press at a time and as far back as there are any.

Each person has one stack for anaphors, one for nouns and one for rulings.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.orm import Session, aliased

from annotator import arranging
from annotator.mentions import copy_of
from annotator.tables import Decision, Item, Source

RULINGS = "rulings"

_Later = aliased(Decision)


def undo(session: Session, user_id: int, stack: str, request_key: str) -> Decision | None:
    """Retracts all that the latest key did, and gives the first of it; None if nothing is left."""
    is_undone = exists().where(_Later.retracts_id == Decision.id)
    done = _acts(user_id, stack).where(Decision.kind.is_not(None), ~is_undone)
    batch = _with_batch(session, done, _latest(session, done))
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
    return _settle(session, batch)


def redo(session: Session, user_id: int, stack: str, request_key: str) -> Decision | None:
    """Repeats what was last undone, unless something new has been done since."""
    acts = _acts(user_id, stack)
    fresh = _latest(session, acts.where(Decision.kind.is_not(None), Decision.repeats_id.is_(None)))
    retraction = _latest(
        session,
        acts.where(
            Decision.id > (fresh.id if fresh else 0),
            Decision.retracts_id.is_not(None),
            ~exists().where(_Later.repeats_id == Decision.retracts_id),
        ),
    )
    if retraction is None:
        return None
    undone = session.get_one(Decision, retraction.retracts_id)
    batch = _with_batch(session, acts, undone)
    for decision in batch:
        session.add(
            copy_of(
                decision,
                repeats_id=decision.id,
                batch=request_key if decision.batch else None,
                request_key=request_key if decision is batch[0] else None,
            )
        )
    return _settle(session, batch)


def _acts(user_id: int, stack: str) -> Select:
    is_ruling: ColumnElement[bool] = Decision.source.in_(
        [Source.RULING, Source.NOTE, Source.REOPEN]
    ) | (
        Decision.batch.is_not(None) & (Decision.source == Source.FLAG)  # A reviewer's clearing.
    )
    # The reopening of a whole search is undone from the guide's page.
    in_bulk = (Decision.source == Source.REOPEN) & Decision.batch.is_not(None)
    mine = select(Decision).where(Decision.user_id == user_id, ~in_bulk)
    if stack == RULINGS:
        return mine.where(is_ruling)
    return mine.where(~is_ruling, exists().where(Item.id == Decision.item_id, Item.kind == stack))


def _latest(session: Session, acts: Select) -> Decision | None:
    return session.scalar(acts.order_by(Decision.id.desc()).limit(1))


def _with_batch(session: Session, acts: Select, decision: Decision | None) -> Sequence[Decision]:
    if decision is None or decision.batch is None:
        return [decision] if decision else []
    return session.scalars(acts.where(Decision.batch == decision.batch).order_by(Decision.id)).all()


def _settle(session: Session, batch: Sequence[Decision]) -> Decision | None:
    for decision in batch:
        arranging.follow(session, decision)
    return batch[0] if batch else None
