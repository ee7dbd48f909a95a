"""Which item an annotator sees next."""

from enum import StrEnum

from sqlalchemy import ColumnElement, Select, exists, func, select, tuple_
from sqlalchemy.orm import Session

from annotator.decisions import made_by
from annotator.tables import Decision, Gold, Item, Prediction
from resolver.annotations import Kind


class Scope(StrEnum):
    OPEN = "open"  # What has no gold yet.
    DOCUMENT = "document"  # All of one document, whoever else has answered it.
    SKIPPED = "skipped"


def next_item(
    session: Session, user_id: int, scope: Scope, after: Item | None = None
) -> Item | None:
    """In reading order, going round to the start for what was passed over."""
    waiting = _waiting(user_id, scope)
    if after is None:
        return session.scalar(waiting.limit(1))
    if scope is Scope.DOCUMENT:
        waiting = waiting.where(Item.document_id == after.document_id)
    later = tuple_(Item.document_id, Item.start) > (after.document_id, after.start)
    found = session.scalar(waiting.where(later).limit(1))
    return found if found or scope is Scope.SKIPPED else session.scalar(waiting.limit(1))


def first_in_document(session: Session, user_id: int, document_id: int) -> Item | None:
    """The first that this person has not answered, or else the very first."""
    here = Item.document_id == document_id
    unanswered = session.scalar(_waiting(user_id, Scope.DOCUMENT).where(here).limit(1))
    return unanswered or session.scalar(_ready().where(here).limit(1))


def count_skipped(session: Session, user_id: int) -> int:
    skipped = _waiting(user_id, Scope.SKIPPED).subquery()
    return session.scalar(select(func.count()).select_from(skipped)) or 0


def _ready() -> Select:
    has_suggestion = exists().where(Prediction.item_id == Item.id, Prediction.is_current)
    return select(Item).where(has_suggestion).order_by(Item.document_id, Item.start)


def _waiting(user_id: int, scope: Scope) -> Select:
    def has_decided(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return exists().where(Decision.item_id == Item.id, made_by(user_id), *conditions)

    if scope is Scope.SKIPPED:
        return _ready().where(has_decided(), ~has_decided(Decision.kind != Kind.SKIPPED))
    unanswered = _ready().where(~has_decided())
    return (
        unanswered
        if scope is Scope.DOCUMENT
        else unanswered.where(~exists().where(Gold.item_id == Item.id))
    )
