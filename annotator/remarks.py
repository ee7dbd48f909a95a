"""Acts other than answers: flagging, putting aside, adding and re-bounding items, reopening."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Row, Select, exists, func, insert, literal, select
from sqlalchemy.orm import Session

from annotator import arranging, collections, guide, queue
from annotator.decisions import Circumstances
from annotator.tables import ANAPHOR, NOUN, Decision, Document, Item, Source, Standing, User, now
from resolver.annotations import Kind
from resolver.document import Span
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet

LONGEST_COMMENT = 2000
LONGEST_TAG = 40
SENT_BACK_LASTS = timedelta(days=14)
LONGEST_ADDED = 200  # Characters of an item that a person adds.

_SOURCES = {
    "flagged": Source.FLAG,
    "cleared": Source.FLAG,
    "aside": Source.ASIDE,
    "restored": Source.ASIDE,
    "added": Source.EDIT,
    "bounded": Source.EDIT,
    "noted": Source.NOTE,
    "reopened": Source.REOPEN,
}


def remark(
    session: Session,
    item: Item,
    kind: str,
    circumstances: Circumstances,
    comment: str = "",
    **columns: object,
) -> Decision:
    if len(comment) > LONGEST_COMMENT:
        raise InputError(f"A comment can have up to {LONGEST_COMMENT:,} characters.")
    columns |= {"source": _SOURCES[kind], "comment": comment.strip() or None}
    decision = Decision(item_id=item.id, kind=kind, **circumstances.columns(session) | columns)
    session.add(decision)
    arranging.follow(session, decision)
    return decision


def note(
    session: Session, item: Item, circumstances: Circumstances, tag: str, comment: str
) -> Decision:
    tag = " ".join(tag.lower().split())
    if len(tag) > LONGEST_TAG or not (tag or comment.strip()):
        raise InputError(f"Give a comment, or a tag of up to {LONGEST_TAG} characters.")
    return remark(session, item, "noted", circumstances, comment, details={"tag": tag})


def send_back(session: Session, item: Item, circumstances: Circumstances, comment: str) -> Decision:
    """Those who answered it get it first when they next come; else it goes to anyone."""
    answered = select(User.id).join(Standing).where(Standing.item_id == item.id, User.is_active)
    for user_id in session.scalars(answered.where(Standing.kind != Kind.SKIPPED)).all():
        queue.hold(session, user_id, item, whole_document=False, lasts=SENT_BACK_LASTS)
    return remark(session, item, "reopened", circumstances, comment)


def add_item(
    session: Session, document: Document, kind: str, span: Span, circumstances: Circumstances
) -> Decision:
    """Where a noun starts at the same word, this corrects its boundaries."""
    if span.end - span.start > LONGEST_ADDED:
        raise InputError(f"Select only the {kind} itself: up to {LONGEST_ADDED} characters.")
    new = arranging.new_item(document, kind, span)
    if kind == NOUN:
        new.word = _lemma(span.of(document.text))
    old = session.scalar(
        select(Item).filter_by(kind=kind, document_id=document.id, start=span.start)
    )
    if old is None:
        session.add(new)
        session.flush()
    if old is None or kind == ANAPHOR or (old.end, old.word) == (new.end, new.word):
        return remark(session, old or new, "added", circumstances)
    others = Standing.user_id != circumstances.user_id, Standing.kind != Kind.SKIPPED
    if session.scalar(select(exists().where(Standing.item_id == old.id, *others))):
        raise InputError("Someone else has answered this noun as it stands. Flag it with f.")
    details = {"before": [old.end, old.word], "after": [new.end, new.word]}
    return remark(session, old, "bounded", circumstances, details=details)


def reopen(session: Session, items: Select, user_id: int, batch: str) -> int:
    """Sends the answered ones among them back to the queue. Their answers stay in the history."""
    if session.scalar(select(Decision.id).filter_by(user_id=user_id, batch=batch).limit(1)):
        return 0
    values = {
        "user_id": user_id,
        "source": Source.REOPEN.value,
        "kind": "reopened",
        "batch": batch,
        "guide_version": guide.current_version(session),
        "created_at": now(),
    }
    answered = items.where(exists().where(Decision.item_id == Item.id)).order_by(None)
    rows = answered.with_only_columns(Item.id, *map(literal, values.values()))
    adding = insert(Decision).from_select(["item_id", *values], rows)
    count = len(session.execute(adding.returning(Decision.id)).all())
    _ask_to_arrange(session, batch)
    return count


def reopenings(session: Session) -> Sequence[Row]:
    """The batch, time and size of each that was not undone, newest first."""
    undone = select(Decision.retracts_id).filter_by(source=Source.REOPEN, kind=None)
    query = select(Decision.batch, Decision.created_at, func.count().label("size"))
    query = query.where(
        Decision.source == Source.REOPEN,
        Decision.kind == "reopened",
        Decision.batch.is_not(None),
        Decision.id.not_in(undone),
    )
    return session.execute(
        query.group_by(Decision.batch).order_by(Decision.created_at.desc())
    ).all()


def undo_reopening(session: Session, batch: str, user_id: int) -> None:
    undone = select(Decision.retracts_id).filter_by(source=Source.REOPEN, kind=None)
    rows = select(
        Decision.item_id,
        Decision.id,
        Decision.source,
        Decision.batch,
        literal(user_id),
        literal(now()),
    ).where(Decision.kind == "reopened", Decision.batch == batch, Decision.id.not_in(undone))
    names = ["item_id", "retracts_id", "source", "batch", "user_id", "created_at"]
    session.execute(insert(Decision).from_select(names, rows))
    _ask_to_arrange(session, batch)


def _ask_to_arrange(session: Session, batch: str) -> None:
    touched = select(Item.document_id).join(Decision).where(Decision.batch == batch)
    collections.ask_to_arrange(session, Document.id.in_(touched))


def _lemma(words: str) -> str:
    if not (lemma := load_wordnet().noun_lemma(words)):
        raise InputError(f"WordNet has no noun “{words}”.")
    return lemma
