"""Which item an annotator sees next."""

from enum import StrEnum

from sqlalchemy import ColumnElement, Select, exists, func, select, true, tuple_
from sqlalchemy.orm import Session

from annotator import settings
from annotator.decisions import made_by
from annotator.settings import NounScope
from annotator.tables import ANAPHOR, NOUN, Analysis, Decision, Gold, Item, Prediction
from resolver.annotations import Kind


class Scope(StrEnum):
    OPEN = "open"  # What has no gold yet.
    DOCUMENT = "document"  # All of one document, whoever else has answered it.
    SKIPPED = "skipped"


def anaphors() -> Select:
    """Those that are ready to be answered, in reading order."""
    has_suggestion = exists().where(Prediction.item_id == Item.id, Prediction.is_current)
    return (
        select(Item)
        .where(Item.kind == ANAPHOR, has_suggestion)
        .order_by(Item.document_id, Item.start)
    )


def nouns(session: Session, lemma: str | None = None) -> Select:
    """Those within the admin's scope, in reading order."""
    scope = settings.read(session, NounScope)
    wanted = {"heads": Item.is_head, "lemmas": Item.word.in_(scope.lemmas), "all": true()}[
        scope.which
    ]
    is_analysed = exists().where(Analysis.document_id == Item.document_id).correlate(Item)
    query = (
        select(Item)
        .where(Item.kind == NOUN, wanted, is_analysed)
        .order_by(Item.document_id, Item.start)
    )
    return query.where(Item.word == lemma) if lemma else query


def next_item(
    session: Session, items: Select, user_id: int, scope: Scope, after: Item | None = None
) -> Item | None:
    """In reading order, going round to the start for what was passed over."""
    left = waiting(items, user_id, scope)
    if after is None:
        return session.scalar(left.limit(1))
    if scope is Scope.DOCUMENT:
        left = left.where(Item.document_id == after.document_id)
    later = tuple_(Item.document_id, Item.start) > (after.document_id, after.start)
    found = session.scalar(left.where(later).limit(1))
    return found if found or scope is Scope.SKIPPED else session.scalar(left.limit(1))


def advance(
    session: Session, items: Select, user_id: int, scope: Scope, after: Item
) -> tuple[Item | None, Scope]:
    """The end of a document, or of the skipped items, leads on to whatever is open."""
    if found := next_item(session, items, user_id, scope, after):
        return found, scope
    return next_item(session, items, user_id, Scope.OPEN, after), Scope.OPEN


def first_in_document(
    session: Session, items: Select, user_id: int, document_id: int
) -> Item | None:
    """The first that this person has not answered, or else the very first."""
    here = items.where(Item.document_id == document_id)
    return session.scalar(waiting(here, user_id, Scope.DOCUMENT).limit(1)) or session.scalar(
        here.limit(1)
    )


def count(session: Session, items: Select) -> int:
    return session.scalar(select(func.count()).select_from(items.order_by(None).subquery())) or 0


def waiting(items: Select, user_id: int, scope: Scope) -> Select:
    def has_decided(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return exists().where(Decision.item_id == Item.id, made_by(user_id), *conditions)

    if scope is Scope.SKIPPED:
        return items.where(has_decided(), ~has_decided(Decision.kind != Kind.SKIPPED))
    unanswered = items.where(~has_decided())
    return (
        unanswered
        if scope is Scope.DOCUMENT
        else unanswered.where(~exists().where(Gold.item_id == Item.id))
    )
