"""How far the work has come, how fast it goes, and how far people lean on the suggestions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from sqlalchemy import Integer, cast, func, select
from sqlalchemy.orm import Session

from annotator.tables import CHAINS, DRAFT, Collection, Decision, Gold, Item, Standing, User, now
from resolver.annotations import Kind
from resolver.evaluation.metrics import Share

RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Pace:
    answers: int = 0
    recent: int = 0
    a_day: float = 0.0  # Over the recent days, from the first of them with an answer.
    seconds: float | None = None  # The median for an answer that was looked at.
    accepted: Share = Share()  # Of the suggestions shown.
    contradicted: Share = Share()  # Of those accepted that others have since checked.


@dataclass(frozen=True)
class Progress:
    collection: Collection
    kind: str
    items: int
    done: int
    missing: int  # Answers.
    to_rule: int
    gold: int
    pace: Pace

    @property
    def hours_left(self) -> float | None:
        return None if self.pace.seconds is None else self.missing * self.pace.seconds / 3600

    @property
    def days_left(self) -> float | None:
        return self.missing / self.pace.a_day if self.pace.a_day else None


def report(
    session: Session, collection_ids: Sequence[int]
) -> tuple[list[Progress], list[tuple[User, str, Pace]]]:
    """For each collection and kind of item, and for each person and kind of item."""
    by_collection, by_person = defaultdict(list), defaultdict(list)
    answers = (
        select(Item.collection_id, Item.kind, Standing.user_id, Standing.created_at)
        .add_columns(Standing.is_upheld, Decision.milliseconds, Decision.is_bulk)
        .add_columns(Decision.suggestion_visible, Decision.is_accepted)
        .select_from(Standing)
        .join(Item)
        .join(Decision, Decision.id == Standing.decision_id)
        .where((Item.collection_id + 0).in_(collection_ids), Standing.kind != Kind.SKIPPED)
        .where(Standing.kind.not_in([CHAINS, DRAFT]))
    )
    for row in session.execute(answers):
        by_collection[row.collection_id, row.kind].append(row)
        by_person[row.user_id, row.kind].append(row)
    counts = (
        select(
            Item.collection_id, Item.kind, func.count(), func.sum(cast(Item.missing == 0, Integer))
        )
        .add_columns(func.sum(Item.missing), func.sum(cast(Item.needs_ruling, Integer)))
        .add_columns(func.count(Gold.item_id))
        .outerjoin(Gold)
        .where(Item.is_asked, Item.collection_id.in_(collection_ids))
        .group_by(Item.collection_id, Item.kind)
    )
    rows = [
        Progress(
            session.get_one(Collection, number), kind, *numbers, _pace(by_collection[number, kind])
        )
        for number, kind, *numbers in session.execute(counts)
    ]
    people = [
        (session.get_one(User, number), kind, _pace(own))
        for (number, kind), own in by_person.items()
    ]
    return rows, sorted(people, key=lambda row: (row[0].folded_name, row[1]))


def _pace(answers: Sequence) -> Pace:
    moment = now()
    recent = [a.created_at for a in answers if a.created_at > moment - RECENT]
    days = (moment - min(recent)).days + 1 if recent else 1
    looked_at = [a for a in answers if not a.is_bulk]
    times = [a.milliseconds / 1000 for a in looked_at if a.milliseconds is not None]
    shown = [a for a in looked_at if a.suggestion_visible]
    checked = [a.is_upheld for a in shown if a.is_accepted and a.is_upheld is not None]
    return Pace(
        len(answers),
        len(recent),
        len(recent) / days,
        median(times) if times else None,
        Share(sum(a.is_accepted for a in shown), len(shown)),
        Share(checked.count(False), len(checked)),
    )
