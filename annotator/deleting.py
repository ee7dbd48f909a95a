"""The bin. A deleted document keeps all its answers until the bin is emptied."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Row, Select, delete, func, select, update
from sqlalchemy.orm import Session

from annotator import collections, tables
from annotator.tables import BIN, ITEM_KINDS, MAIN_COLLECTION, Collection, Document, Item, now
from annotator.workspace import Workspace

_DOCUMENTS_A_TRANSACTION = 20


def discard(session: Session, ids: Select) -> int:
    numbers, moment = session.scalars(ids).all(), now()
    for at in range(0, len(numbers), 1000):
        some = update(Document).where(Document.id.in_(numbers[at : at + 1000]))
        session.execute(
            some.values(deleted_from=Document.collection_id, deleted_at=moment, is_aside=True)
        )
    return collections.move(session, numbers, BIN)


def deletions(session: Session) -> Sequence[Row]:
    """The time, size and one title of each, newest first."""
    moment = Document.deleted_at
    query = select(moment, func.count().label("size"), func.min(Document.title).label("title"))
    query = query.where(Document.collection_id == BIN).group_by(moment).order_by(moment.desc())
    return session.execute(query).all()


def put_back(session: Session, ids: Select) -> int:
    """To their own collections or, if one has been removed, to the first."""
    binned = ids.where(Document.collection_id == BIN)
    count = 0
    for home in set(session.scalars(binned.with_only_columns(Document.deleted_from))):
        target = home if home and session.get(Collection, home) else MAIN_COLLECTION
        count += collections.move(session, binned.where(Document.deleted_from == home), target)
    return count


def deleted_at(moment: datetime) -> Select:
    return select(Document.id).where(Document.collection_id == BIN, Document.deleted_at == moment)


def purge(workspace: Workspace, ids: Select) -> int:
    """For good. Annotators wait behind each transaction, so each is short."""
    count = 0
    while True:
        with workspace.writing() as session:
            if not (some := session.scalars(ids.limit(_DOCUMENTS_A_TRANSACTION)).all()):
                return count
            items = select(Item.id).where(Item.kind.in_(ITEM_KINDS), Item.document_id.in_(some))
            for table in reversed(tables.Table.metadata.sorted_tables):
                if table.name == Item.__tablename__:
                    session.execute(delete(table).where(table.c.id.in_(items)))
                elif "document_id" in table.c:
                    session.execute(delete(table).where(table.c.document_id.in_(some)))
                elif "item_id" in table.c:
                    session.execute(delete(table).where(table.c.item_id.in_(items)))
            session.execute(delete(Document).where(Document.id.in_(some)))
        count += len(some)
