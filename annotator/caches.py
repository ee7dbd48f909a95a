"""Reading what analysis has cached."""

from dataclasses import replace

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from annotator.packing import unpack_acronyms, unpack_anaphor, unpack_case, unpack_sentences
from annotator.tables import ANAPHOR, Analysis, CachedCase, Document, Item, Prediction
from resolver import document as values
from resolver.pronouns.cases import Case

_CURRENT = select(Prediction).filter_by(item_id=bindparam("item"), is_current=True)


def parsed(session: Session, document_id: int) -> values.Document:
    """With its trees and acronyms. It must have been analysed."""
    query = select(Document.text, Analysis.sentences, Analysis.acronyms).join(Analysis)
    text, sentences, acronyms = session.execute(query.where(Document.id == document_id)).one()
    return values.Document(text, unpack_sentences(sentences), acronyms=unpack_acronyms(acronyms))


def cases_of(
    session: Session, document_id: int, source: values.Document | None = None
) -> dict[int, Case]:
    """By item. A model that reads the trees itself needs the `source`."""
    query = select(CachedCase).join(Item).filter_by(kind=ANAPHOR, document_id=document_id)
    rows = session.scalars(query.order_by(Item.start))
    return {row.item_id: replace(unpack_case(row.content), source=source) for row in rows}


def current_prediction(session: Session, item: Item) -> Prediction | None:
    return session.scalar(_CURRENT, {"item": item.id})


def predicted(session: Session, document_id: int) -> dict[int, values.Anaphor]:
    """The current predictions, by item, in reading order."""
    here = Item.kind == ANAPHOR, Item.document_id == document_id, Prediction.is_current
    rows = select(Prediction.item_id, Prediction.content).join(Item).where(*here)
    return {n: unpack_anaphor(content) for n, content in session.execute(rows.order_by(Item.start))}
