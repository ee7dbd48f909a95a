"""The items that wait for a reviewer, and those on which a newcomer can practise."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Select, select, text, tuple_
from sqlalchemy.orm import Session

from annotator import history
from annotator.tables import Decision, Gold, Item, Source
from annotator.viewer import Viewer


def waiting(viewer: Viewer) -> Select:
    """Disagreements, items that all were unsure of, and flags; in reading order."""
    return (
        select(Item)
        .where(text("needs_ruling = 1"), (Item.collection_id + 0).in_(viewer.sees_answers))
        .order_by(Item.document_id, Item.start)
    )


def next_to_rule(session: Session, viewer: Viewer, after: Item | None = None) -> Item | None:
    first = waiting(viewer).limit(1)
    if after is None:
        return session.scalar(first)
    later = tuple_(Item.document_id, Item.start) > (after.document_id, after.start)
    return session.scalar(first.where(later)) or session.scalar(first)


def sides(decisions: Sequence[Decision]) -> list[list[Decision]]:
    """The different answers that stand, each with all who gave it."""
    by_content = defaultdict(list)
    for source in (Source.ANNOTATOR, Source.IMPORT, Source.RULING):
        for decision in history.standing(decisions, source):
            if decision.kind not in history.DOUBTFUL:
                by_content[decision.content].append(decision)
    return list(by_content.values())


def next_to_practise(session: Session, viewer: Viewer, kind: str, after_id: int = 0) -> Item | None:
    ruled = select(Item).join(Gold).where(Gold.basis == "ruled", Gold.item_id > after_id)
    ruled = ruled.where(Item.kind == kind, Item.is_asked, Item.priority.is_not(None))
    shown = ruled.where((Item.collection_id + 0).in_(viewer.sees_answers))
    return session.scalar(shown.order_by(Gold.item_id).limit(1))
