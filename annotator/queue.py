"""Which item an annotator gets next, and keeping it from the others meanwhile."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    tuple_,
)
from sqlalchemy.orm import Session, joinedload

from annotator import search
from annotator.collections import Order
from annotator.search import Search
from annotator.tables import Item, Lease, Standing, now
from annotator.viewer import Viewer
from resolver.annotations import Kind

LEASE = timedelta(minutes=30)  # From the last answer; then the work counts as abandoned.

_ME = bindparam("me", type_=Integer)
_IS_MINE = exists().where(Standing.item_id == Item.id, Standing.user_id == _ME)
_COVERS = (
    (Lease.document_id == Item.document_id)
    & (Lease.kind == Item.kind)
    & (Lease.item_id.is_(None) | (Lease.item_id == Item.id))
)
_HOLDER_IS_DONE = (
    exists()
    .where(Standing.item_id == Item.id, Standing.user_id == Lease.user_id)
    .correlate(Item, Lease)
)
_OTHER_HOLDERS = (
    select(func.count(Lease.user_id.distinct()))
    .where(_COVERS, Lease.user_id != _ME, Lease.expires_at > bindparam("now"), ~_HOLDER_IS_DONE)
    .scalar_subquery()
)
_IS_FREE = Item.is_waiting & ~_IS_MINE & (Item.missing > _OTHER_HOLDERS)
_RELEASE = delete(Lease).where(
    (Lease.expires_at < bindparam("now"))
    | (
        (Lease.user_id == _ME)
        & (Lease.kind == bindparam("its_kind"))
        & (Lease.document_id == bindparam("document"))
    )
)
_HOLD = insert(Lease)


@dataclass(frozen=True)
class Scope:
    """What someone has chosen to work through; with only a kind, all that is waiting."""

    kind: str
    collection_id: int | None = None
    lemma: str | None = None
    skipped: bool = False
    search: Search | None = None


def take(session: Session, viewer: Viewer, scope: Scope, after: Item | None = None) -> Item | None:
    """The next item, leased to this person. Call it in the transaction that stores an answer."""
    if after:
        _release(session, viewer.id, after)
    if scope.lemma or scope.skipped or scope.search:
        item, whole_document = _next_chosen(session, viewer, scope, after), False
    else:
        item = _next_waiting(session, viewer, scope, after)
        whole_document = item is not None and item.document.collection.order != Order.UNCERTAIN
    if item:
        hold(session, viewer.id, item, whole_document=whole_document)
    return item


def hold(
    session: Session, user_id: int, item: Item, *, whole_document: bool, lasts: timedelta = LEASE
) -> None:
    """A whole document goes to one reader, so that two do not read it for half its items each."""
    lease = {
        "user_id": user_id,
        "document_id": item.document_id,
        "kind": item.kind,
        "item_id": None if whole_document else item.id,
        "expires_at": now() + lasts,
    }
    session.connection().execute(_HOLD, lease)


def free_items(viewer: Viewer, scope: Scope) -> Select:
    """Those in the scope that this person could be given now, in reading order."""
    items = search.items(viewer, scope.search) if scope.search else select(Item)
    # "+ 0" keeps SQLite off the queue's index, which is in another order.
    items = items.where(Item.kind == scope.kind, (Item.collection_id + 0).in_(_of(viewer, scope)))
    if scope.lemma:
        items = items.where(Item.word == scope.lemma)
    is_wanted: ColumnElement[bool] = _IS_FREE
    if scope.skipped:
        skipped = select(Standing.item_id).filter_by(user_id=viewer.id, kind=Kind.SKIPPED)
        is_wanted = Item.id.in_(skipped) & Item.is_waiting & (Item.missing > _OTHER_HOLDERS)
    elif scope.search and scope.search.is_about_answers:  # They asked for what has been answered.
        is_wanted = Item.is_asked & Item.priority.is_not(None) & (_OTHER_HOLDERS == 0)
    items = items.where(is_wanted).order_by(None).order_by(Item.document_id, Item.start)
    return items.params(me=viewer.id, now=now())


def in_document(kind: str, document_id: int) -> Select:
    return (
        select(Item)
        .where(Item.kind == kind, Item.document_id == document_id, Item.is_asked)
        .order_by(Item.start)
    )


def count(session: Session, items: Select) -> int:
    return session.scalar(select(func.count()).select_from(items.order_by(None).subquery())) or 0


def is_held_by_others(session: Session, viewer: Viewer, scope: Scope) -> bool:
    held = select(Item.id).join(Lease, _COVERS).where(Item.is_waiting, ~_IS_MINE)
    held = held.where(Lease.kind == scope.kind, (Item.collection_id + 0).in_(_of(viewer, scope)))
    return session.scalar(held.limit(1), {"me": viewer.id}) is not None


def _of(viewer: Viewer, scope: Scope) -> list[int]:
    return [number for number in viewer.works_on if scope.collection_id in (None, number)]


def _next_waiting(
    session: Session, viewer: Viewer, scope: Scope, after: Item | None
) -> Item | None:
    values = {"me": viewer.id, "now": now(), "its_kind": scope.kind}
    allowed = _of(viewer, scope)
    if after is None:  # Someone who comes back carries on with what they hold.
        held = session.scalar(_held(), values | {"allowed": allowed})
        if held:
            _release(session, viewer.id, held)
            return held
    elif after.collection_id in allowed:
        allowed.sort(key=lambda number: number != after.collection_id)
        if after.document.collection.order != Order.UNCERTAIN:
            place = {"document": after.document_id, "after": after.start}
            if item := session.scalar(_same_document(), values | place):
                return item
    found = (session.scalar(_first_in_line(), values | {"collection": n}) for n in allowed)
    return next(filter(None, found), None)


def _next_chosen(session: Session, viewer: Viewer, scope: Scope, after: Item | None) -> Item | None:
    items = free_items(viewer, scope).limit(1)
    if after is None:
        return session.scalar(items)
    later = tuple_(Item.document_id, Item.start) > (after.document_id, after.start)
    found = session.scalar(items.where(later))
    would_circle = scope.skipped or (scope.search and scope.search.is_about_answers)
    return found if found or would_circle else session.scalar(items)


def _release(session: Session, user_id: int, item: Item) -> None:
    values = {"me": user_id, "now": now(), "its_kind": item.kind, "document": item.document_id}
    session.connection().execute(_RELEASE, values)


# Built once: building a statement takes longer than SQLite takes to run it.
def _free() -> Select:
    free = select(Item).where(Item.kind == bindparam("its_kind"), _IS_FREE)
    return free.options(joinedload(Item.document)).limit(1)


@cache
def _first_in_line() -> Select:
    ordered = _free().order_by(Item.priority, Item.document_id, Item.start)
    return ordered.where(Item.collection_id == bindparam("collection"))


@cache
def _same_document() -> Select:
    ordered = _free().order_by(Item.start < bindparam("after"), Item.start)
    return ordered.where(Item.document_id == bindparam("document"))


@cache
def _held() -> Select:
    mine = select(Lease.document_id).where(Lease.user_id == _ME).correlate(None)
    is_held = exists().where(_COVERS, Lease.user_id == _ME, Lease.expires_at > bindparam("now"))
    allowed = (Item.collection_id + 0).in_(bindparam("allowed", expanding=True))
    held = _free().where(Item.document_id.in_(mine), is_held, allowed)
    return held.order_by(Item.document_id, Item.start)
