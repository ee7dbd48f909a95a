"""What an item's decisions add up to. Each function takes them oldest first."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.tables import Decision, Source
from resolver.annotations import Kind

DOUBTFUL = (Kind.UNSURE, Kind.SKIPPED)


def of_item(session: Session, item_id: int) -> Sequence[Decision]:
    return session.scalars(select(Decision).filter_by(item_id=item_id).order_by(Decision.id)).all()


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
