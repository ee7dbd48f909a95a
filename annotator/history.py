"""What an item's decisions add up to. Each function takes them oldest first."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from annotator.mentions import link_of
from annotator.tables import DRAFT, ITEM_KINDS, Decision, Item, Link, Source
from resolver import annotations
from resolver.annotations import Kind

DOUBTFUL = (Kind.UNSURE, Kind.SKIPPED, DRAFT)


def of_item(session: Session, item_id: int) -> Sequence[Decision]:
    return session.scalars(select(Decision).filter_by(item_id=item_id).order_by(Decision.id)).all()


def of_document(session: Session, document_id: int) -> Sequence[Decision]:
    here = Item.kind.in_(ITEM_KINDS), Item.document_id == document_id
    query = select(Decision).join(Item).where(*here).options(contains_eager(Decision.item))
    return session.scalars(query.order_by(Decision.id)).all()


def imported_links(session: Session, document_id: int) -> tuple[annotations.Link, ...]:
    """Those of a file's chains that are no anaphor's answer."""
    query = select(Link).where(Link.document_id == document_id, Link.decision_id.is_(None))
    return tuple(map(link_of, session.scalars(query.order_by(Link.id))))


def live(decisions: Sequence[Decision]) -> list[Decision]:
    """Those that were not undone."""
    retracted = {decision.retracts_id for decision in decisions}
    return [d for d in decisions if d.kind and d.id not in retracted]


def standing(decisions: Sequence[Decision], source: Source) -> list[Decision]:
    """Each annotator's latest answer, or the last ruling or import. A skip replaces nothing.

    A ruling that several answers are right is several decisions of one batch.
    """
    kept: list[Decision] = []
    for decision in live(decisions):
        if decision.source == Source.REOPEN or decision.kind == "bounded":
            kept = []
        elif decision.source == source:
            replaced = [d for d in kept if _replaces(decision, d)]
            if not (replaced and decision.kind == Kind.SKIPPED):
                kept = [d for d in kept if d not in replaced] + [decision]
    return kept


def open_flags(decisions: Sequence[Decision]) -> list[Decision]:
    """A ruling deals with the flags before it."""
    flags: list[Decision] = []
    for decision in live(decisions):
        if decision.source == Source.RULING or decision.kind == "cleared":
            flags = []
        elif decision.kind == "flagged":
            flags.append(decision)
    return flags


def _replaces(later: Decision, earlier: Decision) -> bool:
    if later.source == Source.ANNOTATOR:
        return later.user_id == earlier.user_id
    return later.batch is None or later.batch != earlier.batch
