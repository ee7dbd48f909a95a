"""The documents of a workspace, with how far each has come."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from annotator import queue
from annotator.packing import unpack_acronyms
from annotator.tables import ANAPHOR, Analysis, Document, Gold, Item
from resolver.document import Acronym


@dataclass(frozen=True)
class Totals:
    documents: int
    analysed: int
    anaphors: int
    gold: int


@dataclass(frozen=True)
class Progress:
    document: Document
    is_analysed: bool
    error: str | None
    anaphors: int
    gold: int
    has_nouns: bool  # Within the scope.


def totals(session: Session) -> Totals:
    anaphors = select(func.count()).select_from(Item).where(Item.kind == ANAPHOR)
    documents = (select(func.count()).select_from(table) for table in (Document, Analysis))
    counts = (*documents, anaphors, anaphors.join(Gold))
    return Totals(*(session.scalar(count) or 0 for count in counts))


def list_documents(session: Session, *, offset: int, limit: int) -> list[Progress]:
    items = (
        select(func.count())
        .select_from(Item)
        .where(Item.kind == ANAPHOR, Item.document_id == Document.id)
    )
    query = select(
        Document,
        Analysis.document_id.is_not(None),
        Analysis.error,
        items.scalar_subquery(),
        items.join(Gold).scalar_subquery(),
        queue.nouns(session).where(Item.document_id == Document.id).order_by(None).exists(),
    )
    page = query.outerjoin(Analysis).order_by(Document.id).offset(offset).limit(limit)
    return [Progress(*row) for row in session.execute(page)]


def items_of(session: Session, document_id: int, kind: str = ANAPHOR) -> list[Item]:
    return list(
        session.scalars(
            select(Item).filter_by(kind=kind, document_id=document_id).order_by(Item.start)
        )
    )


def acronyms_of(session: Session, document_id: int) -> tuple[Acronym, ...]:
    return unpack_acronyms(
        session.scalar(select(Analysis.acronyms).filter_by(document_id=document_id)) or []
    )
