"""The documents of a workspace, with how far each has come."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session, joinedload, undefer

from annotator import history
from annotator.packing import unpack_acronyms
from annotator.tables import ANAPHOR, NOUN, Analysis, Decision, Document, Item, Source
from resolver.document import Acronym

_OUTLINE = select(Analysis.sentence_starts, Analysis.acronyms).filter_by(
    document_id=bindparam("document")
)
_WITH_TEXT = (
    select(Item)
    .filter_by(id=bindparam("item"))
    .options(
        joinedload(Item.document).options(undefer(Document.text), joinedload(Document.collection))
    )
)


@dataclass(frozen=True)
class Totals:
    documents: int
    analysed: int
    anaphors: int
    answered: int


@dataclass(frozen=True)
class Progress:
    document: Document
    is_analysed: bool
    error: str | None
    anaphors: int
    answered: int


def totals(session: Session, collection_ids: Sequence[int]) -> Totals:
    documents = select(func.count()).where(Document.collection_id.in_(collection_ids))
    anaphors = _counting(ANAPHOR).where(Item.collection_id.in_(collection_ids))
    analysed = documents.select_from(Document).join(Analysis)
    counts = (documents, analysed, anaphors, anaphors.where(Item.missing == 0))
    return Totals(*(session.scalar(count) or 0 for count in counts))


def count_documents(session: Session, collection_ids: Sequence[int]) -> int:
    return (
        session.scalar(select(func.count()).where(Document.collection_id.in_(collection_ids))) or 0
    )


def list_documents(
    session: Session, collection_ids: Sequence[int], *, offset: int, limit: int
) -> list[Progress]:
    anaphors = _counting(ANAPHOR).where(Item.document_id == Document.id)
    ids = ids_in(collection_ids)
    query = select(
        Document,
        Analysis.document_id.is_not(None),
        Analysis.error,
        anaphors.scalar_subquery(),
        anaphors.where(Item.missing == 0).scalar_subquery(),
    )
    page = query.where(Document.id.in_(ids.offset(offset).limit(limit).correlate(None)))
    return [
        Progress(*row) for row in session.execute(page.outerjoin(Analysis).order_by(Document.id))
    ]


def ids_in(collection_ids: Sequence[int]) -> Select:
    return (
        select(Document.id).where(Document.collection_id.in_(collection_ids)).order_by(Document.id)
    )


def why_aside(session: Session, document_id: int) -> Decision | None:
    here = Item.kind.in_([ANAPHOR, NOUN]), Item.document_id == document_id
    acts = select(Decision).join(Item).where(*here, Decision.source == Source.ASIDE)
    return next(reversed(history.live(session.scalars(acts.order_by(Decision.id)).all())), None)


def item_with_text(session: Session, number: int) -> Item | None:
    """With its document and collection, in one query."""
    return session.scalar(_WITH_TEXT, {"item": number})


def items_of(session: Session, document_id: int, kind: str = ANAPHOR) -> list[Item]:
    return list(
        session.scalars(
            select(Item).filter_by(kind=kind, document_id=document_id).order_by(Item.start)
        )
    )


def acronyms_of(session: Session, document_id: int) -> tuple[Acronym, ...]:
    return outline_of(session, document_id)[1]


def outline_of(session: Session, document_id: int) -> tuple[list[int], tuple[Acronym, ...]]:
    """Where its sentences start, and its acronyms."""
    starts, acronyms = session.connection().execute(
        _OUTLINE, {"document": document_id}
    ).first() or ([], [])
    return starts, unpack_acronyms(acronyms)


def _counting(kind: str) -> Select:
    return select(func.count()).select_from(Item).where(Item.kind == kind, Item.is_asked)
