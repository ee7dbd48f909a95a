"""How far the work has come, how fast it goes, and how far people lean on the suggestions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.tables import ANAPHOR, NOUN, Collection, Decision, Gold, Item, Standing, User, now
from resolver.annotations import Kind
from resolver.evaluation.metrics import Share

RECENT_DAYS = 7

_SIZES = ("items", "done", "missing", "to_rule", "gold")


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


def counts_in(session: Session, document_id: int) -> Counter[tuple]:
    """All that the report needs of one document, as counts that add up over documents."""
    found: Counter[tuple] = Counter()
    here = Item.kind.in_([ANAPHOR, NOUN]), Item.document_id == document_id
    items = select(Item.kind, Item.missing, Item.needs_ruling, Gold.item_id).outerjoin(Gold)
    for kind, missing, needs_ruling, has_gold in session.execute(items.where(*here, Item.is_asked)):
        sizes = 1, missing == 0, missing, needs_ruling, has_gold is not None
        found.update(
            {("items", kind, name): size for name, size in zip(_SIZES, sizes, strict=True)}
        )
    answers = (
        select(Item.kind, Standing.user_id, Standing.created_at, Standing.is_upheld)
        .add_columns(Decision.milliseconds, Decision.is_bulk)
        .add_columns(Decision.suggestion_visible, Decision.is_accepted)
        .select_from(Standing)
        .join(Item)
        .join(Decision, Decision.id == Standing.decision_id)
        .where(*here, Standing.kind != Kind.SKIPPED)
    )
    for row in session.execute(answers):
        facts: list[tuple[str, Any]] = [("day", row.created_at.date().toordinal())]
        if not row.is_bulk and row.milliseconds is not None:
            facts.append(("seconds", float(f"{row.milliseconds / 1000:.2g}")))
        if not row.is_bulk and row.suggestion_visible:
            facts.append(("accepted", row.is_accepted))
            facts += [("upheld", row.is_upheld)] if row.is_accepted else []
        found.update(("answers", row.kind, row.user_id, *fact) for fact in facts)
    return +found


def report(
    session: Session, totals: Iterable[tuple[int, tuple, int]]
) -> tuple[list[Progress], list[tuple[User, str, Pace]]]:
    """For each collection and kind of item, and for each person and kind of item."""
    items: dict[tuple, Counter] = defaultdict(Counter)
    by_collection: dict[tuple, Counter] = defaultdict(Counter)
    by_person: dict[tuple, Counter] = defaultdict(Counter)
    for number, (topic, kind, *rest), size in totals:
        if topic == "items":
            items[number, kind][rest[0]] += size
        elif topic == "answers":
            by_collection[number, kind][tuple(rest[1:])] += size
            by_person[rest[0], kind][tuple(rest[1:])] += size
    rows = [
        Progress(
            session.get_one(Collection, number),
            kind,
            **{name: sizes[name] for name in _SIZES},
            pace=_pace(by_collection[number, kind]),
        )
        for (number, kind), sizes in sorted(items.items())
    ]
    people = [(session.get_one(User, n), kind, _pace(own)) for (n, kind), own in by_person.items()]
    return rows, sorted(people, key=lambda row: (row[0].folded_name, row[1]))


def _pace(facts: Counter) -> Pace:
    days, times = (
        {v: n for (name, v), n in facts.items() if name == w} for w in ("day", "seconds")
    )
    today = now().date().toordinal()
    recent = {day: size for day, size in days.items() if day > today - RECENT_DAYS}
    reached = zip(sorted(times), accumulate(times[time] for time in sorted(times)), strict=True)
    accepted, contradicted = facts["accepted", True], facts["upheld", False]
    return Pace(
        sum(days.values()),
        sum(recent.values()),
        sum(recent.values()) / max(today - min(recent, default=today) + 1, 1),
        next((time for time, size in reached if 2 * size >= sum(times.values())), None),
        Share(accepted, accepted + facts["accepted", False]),
        Share(contradicted, contradicted + facts["upheld", True]),
    )
