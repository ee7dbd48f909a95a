"""Counting and listing the outcomes that a reviewer has asked for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select, tuple_
from sqlalchemy.orm import Session, aliased

from annotator.outcomes import UNSCORED
from annotator.tables import (
    ANAPHOR,
    Collection,
    Decision,
    Document,
    Outcome,
    Source,
    Tally,
    Unjudged,
)
from resolver.evaluation.metrics import Share

FACETS = ("word", "distance", "collection_id", "confidence")
VIEWS = ("errors", "suspects", "all")

_Later = aliased(Decision)
_IS_NOTE = (
    (Decision.source == Source.NOTE)
    & (Decision.kind == "noted")
    & ~exists().where(_Later.retracts_id == Decision.id)
)
_TAG = Decision.details["tag"].as_string()


@dataclass(frozen=True)
class Filter:
    """An empty field lets everything through."""

    view: str = VIEWS[0]
    kind: str = ANAPHOR
    cause: str = ""
    word: str = ""
    distance: str = ""
    collection_id: int | None = None
    confidence: str = ""
    tag: str = ""

    def arguments(self, **changes: Any) -> dict[str, Any]:
        return {name: value for name, value in (asdict(self) | changes).items() if value}


@dataclass
class Summary:
    """The cause in a filter narrows only its rows, so that the charts keep their totals."""

    accuracy: Share
    causes: dict[str, int]
    facets: dict[str, dict[Any, Share]]
    rows: int = 0
    unscored: int = 0


def summarise(session: Session, wanted: Filter, collection_ids: Sequence[int]) -> Summary:
    """Its time depends on how many kinds of outcome there are, not on how many outcomes."""
    table: Any = Outcome if wanted.tag else Tally
    keys = [getattr(table, name) for name in (*FACETS, "cause", "is_suspect")]
    size = func.count() if wanted.tag else func.sum(Tally.size)
    query = select(*keys, size).where(*_conditions(table, wanted, collection_ids)).group_by(*keys)
    found = Summary(Share(), defaultdict(int), {})
    counts: list[dict[Any, list[int]]] = [defaultdict(lambda: [0, 0]) for _ in FACETS]
    for *values, cause, is_suspect, count in session.connection().execute(query.having(size > 0)):
        if cause == UNSCORED:
            found.unscored += count
            continue
        for by_value, value in zip(counts, values, strict=True):
            by_value[value][bool(cause)] += count
        found.causes[cause] += count
        if wanted.cause in ("", cause):
            found.rows += count * {"errors": bool(cause), "suspects": is_suspect}.get(
                wanted.view, 1
            )
    total = sum(found.causes.values())
    found.accuracy = Share(found.causes.pop("", 0), total)
    found.facets = {
        name: {value: Share(right, right + wrong) for value, (right, wrong) in by_value.items()}
        for name, by_value in zip(FACETS, counts, strict=True)
    }
    return found


def rows(wanted: Filter, collection_ids: Sequence[int]) -> Select:
    """Suspects come most suspicious first, and the others in the order of their items."""
    found = select(Outcome).where(*_conditions(Outcome, wanted, collection_ids))
    found = found.where(
        Outcome.cause == wanted.cause if wanted.cause else Outcome.cause != UNSCORED
    )
    if wanted.view == "suspects":
        order = Outcome.suspicion.desc(), Outcome.item_id.desc()
        return found.where(Outcome.suspicion > 0).order_by(*order)
    found = found.where(Outcome.is_error.is_(True)) if wanted.view == "errors" else found
    return found.order_by(Outcome.item_id)


def neighbours(
    session: Session, wanted: Filter, collection_ids: Sequence[int], item_id: int
) -> tuple[int | None, int | None]:
    """The items of the rows before and after it, even if it is no longer among them."""
    found = rows(wanted, collection_ids).with_only_columns(Outcome.item_id).limit(1)
    if wanted.view != "suspects":
        before = (
            found.where(Outcome.item_id < item_id).order_by(None).order_by(Outcome.item_id.desc())
        )
        return session.scalar(before), session.scalar(found.where(Outcome.item_id > item_id))
    own = session.scalar(select(Outcome.suspicion).filter_by(item_id=item_id))
    if own is None:
        return None, session.scalar(found)
    place = tuple_(Outcome.suspicion, Outcome.item_id)
    before = found.where(place > (own, item_id)).order_by(None).order_by(*place.clauses)
    return session.scalar(before), session.scalar(found.where(place < (own, item_id)))


def notes_on(session: Session, item_ids: Sequence[int]) -> dict[int, list[Decision]]:
    found = defaultdict(list)
    query = select(Decision).where(Decision.item_id.in_(item_ids), _IS_NOTE).order_by(Decision.id)
    for note in session.scalars(query):
        found[note.item_id].append(note)
    return found


def tags(session: Session, collection_ids: Sequence[int]) -> Sequence[str]:
    seen = exists().where(
        Outcome.item_id == Decision.item_id, Outcome.collection_id.in_(collection_ids)
    )
    return session.scalars(
        select(_TAG).where(_IS_NOTE, _TAG != "", seen).distinct().order_by(_TAG)
    ).all()


def count_gold(session: Session, kind: str) -> tuple[int, int]:
    """To train on, and never trained on; as of the last judging."""
    is_kept_out = Tally.held_out | Tally.collection_id.in_(
        select(Collection.id).where(Collection.is_test)
    )
    query = (
        select(is_kept_out, func.sum(Tally.size)).where(Tally.kind == kind).group_by(is_kept_out)
    )
    sizes = {row[0]: row[1] for row in session.execute(query)}
    return sizes.get(False, 0), sizes.get(True, 0)


def is_behind(session: Session, collection_ids: Sequence[int]) -> bool:
    its_own = select(Document.collection_id).where(Document.id == Unjudged.document_id)
    theirs = select(Unjudged.id).where(its_own.scalar_subquery().in_(collection_ids))
    return session.scalar(theirs.limit(1)) is not None


def _conditions(table: Any, wanted: Filter, collection_ids: Sequence[int]) -> list[ColumnElement]:
    found = [table.kind == wanted.kind, table.collection_id.in_(collection_ids)]
    found += [
        getattr(table, name) == getattr(wanted, name) for name in FACETS if getattr(wanted, name)
    ]
    if wanted.tag:
        found.append(
            table.item_id.in_(select(Decision.item_id).where(_IS_NOTE, _TAG.is_(wanted.tag)))
        )
    return found
