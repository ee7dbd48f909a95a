"""Recording answers and rulings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from annotator import gold, guide, history
from annotator.mentions import MentionRows, content_of, copy_of, sense_decision
from annotator.packing import pack_span
from annotator.tables import DRAFT, Decision, Item, Source, Standing
from resolver.annotations import Answer, Kind
from resolver.document import Anaphor

_BY_REQUEST = select(Decision).filter_by(user_id=bindparam("user"), request_key=bindparam("key"))
_OWN = (
    select(Decision)
    .join(Standing)
    .where(Standing.item_id == bindparam("item"), Standing.user_id == bindparam("user"))
)
_ANSWERED_SINCE = select(func.count()).where(
    Standing.user_id == bindparam("user"),
    Standing.created_at >= bindparam("since"),
    Standing.kind != Kind.SKIPPED,
    Standing.kind != DRAFT,
)


@dataclass(frozen=True)
class Circumstances:
    user_id: int
    request_key: str  # The caller checks with `find_request` that it is new.
    milliseconds: int | None = None
    source: Source = Source.ANNOTATOR

    def columns(self, session: Session) -> dict[str, Any]:
        return vars(self) | {"guide_version": guide.current_version(session)}


@dataclass(frozen=True)
class Suggestion:
    """One that the person could see."""

    model: str
    content: str  # As in a decision that accepts it.
    details: dict[str, Any]

    @classmethod
    def for_anaphor(cls, model: str, anaphor: Anaphor, kind: Kind) -> "Suggestion":
        span = anaphor.antecedent
        details = {
            "status": anaphor.status.value,
            "antecedent": pack_span(span) if span else None,
            "probability": anaphor.probability,
        }
        accepted = Answer((anaphor.span,), kind, ((span,),) if span else ())
        return cls(model, content_of(accepted), details)


def record(
    session: Session,
    item: Item,
    answer: Answer,
    circumstances: Circumstances,
    suggestion: Suggestion | None = None,
) -> Decision:
    rows = MentionRows(session, item.document_id, [answer.anaphor, *answer.antecedents])
    decision = rows.decision(item, answer, **circumstances.columns(session))
    return _add(session, item, decision, suggestion)


def record_senses(
    session: Session,
    items: Sequence[Item],
    keys: str,
    circumstances: Circumstances,
    suggestions: Sequence[Suggestion | None],
    *,
    looked_at: Item | None,
) -> Decision:
    """One answer for some nouns; all but the one `looked_at` are marked as bulk."""
    first = circumstances.columns(session) | {"batch": circumstances.request_key}
    others = first | {"request_key": None, "milliseconds": None}
    added: list[Decision] = []
    for item, suggestion in zip(items, suggestions, strict=True):
        columns = others if added else first
        decision = sense_decision(item, keys, is_bulk=item is not looked_at, **columns)
        added.append(_add(session, item, decision, suggestion))
    return added[0]


def uphold(
    session: Session, item: Item, answers: Sequence[Decision], circumstances: Circumstances
) -> None:
    """Rules that these answers are right. A link comes first, since exports hold only one."""
    columns = circumstances.columns(session) | {
        "source": Source.RULING,
        "batch": circumstances.request_key,
        "is_bulk": False,
        "is_accepted": False,
    }
    for answer in sorted(answers, key=lambda d: (d.kind != Kind.SAME, d.id is None, d.id)):
        session.add(copy_of(answer, **columns))
        columns |= {"request_key": None, "milliseconds": None}
    gold.refresh(session, item)


def own_answer(session: Session, user_id: int, item: Item) -> Decision | None:
    return session.scalar(_OWN, {"item": item.id, "user": user_id})


def ruling_on(session: Session, item: Item) -> Decision | None:
    return next(iter(history.standing(history.of_item(session, item.id), Source.RULING)), None)


def answered_since(session: Session, user_id: int, moment: datetime) -> int:
    return session.connection().scalar(_ANSWERED_SINCE, {"user": user_id, "since": moment}) or 0


def find_request(session: Session, user_id: int, request_key: str) -> Decision | None:
    return session.scalar(_BY_REQUEST, {"user": user_id, "key": request_key})


def _add(
    session: Session, item: Item, decision: Decision, suggestion: Suggestion | None
) -> Decision:
    if suggestion:
        decision.suggestion, decision.suggested_by = suggestion.details, suggestion.model
        decision.suggestion_visible = True
        decision.is_accepted = decision.content == suggestion.content
    earlier = gold.decisions_on(session, item)
    session.add(decision)
    session.flush()
    gold.refresh(session, item, [*earlier, decision])
    return decision
