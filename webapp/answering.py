"""What the anaphor screen and the sense screen share."""

import re
from datetime import UTC, datetime

from flask import abort, request
from flask_login import current_user
from sqlalchemy import Select

from annotator import corpus, decisions, jobs, queue
from annotator.queue import Scope
from annotator.tables import Item, Prediction
from webapp.context import forget_reads, load, reading, workspace

_DAY_MILLISECONDS = 86_400_000


def requested_scope() -> Scope:
    return request.args.get("scope", Scope.OPEN, type=Scope)


def scope_argument(scope: Scope) -> Scope | None:
    """The usual one is left out of addresses."""
    return None if scope is Scope.OPEN else scope


def request_key() -> str:
    key = request.form["request_key"]
    return key if re.fullmatch(r"[\w-]{1,64}", key) else abort(400, "The request key is malformed.")


def is_repeated() -> bool:
    return decisions.find_request(reading(), current_user.id, request_key()) is not None


def whole_number(value: str) -> int:
    return int(value) if re.fullmatch(r"\d{1,15}", value) else abort(400, "A number is malformed.")


def circumstances(shown: Prediction | None = None) -> decisions.Circumstances:
    taken = min(whole_number(request.form["milliseconds"]), _DAY_MILLISECONDS)
    return decisions.Circumstances(current_user.id, request_key(), shown, taken)


def undo(kind: str) -> Item:
    with workspace().writing() as session:
        item = decisions.undo(session, current_user.id, request_key(), kind)
    if item is None:
        abort(409, "There is nothing to undo.")
    forget_reads()
    return load(Item, item.id)


def answered_today() -> int:
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    since = midnight.astimezone(UTC).replace(tzinfo=None)
    return decisions.answered_since(reading(), current_user.id, since)


def is_analysing() -> bool:
    return jobs.oldest_open(reading(), "analyse") is not None


def nothing_left(items: Select) -> dict[str, object]:
    return {
        "totals": corpus.totals(reading()),
        "is_analysing": is_analysing(),
        "skipped": queue.count(reading(), queue.waiting(items, current_user.id, Scope.SKIPPED)),
        "today": answered_today(),
    }
