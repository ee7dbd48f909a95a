"""What the review pages share: the filter in the address, and stepping through its rows."""

import secrets
from typing import Any

from flask import request, url_for

from annotator import gold, review
from annotator.review import VIEWS, Filter
from annotator.tables import ANAPHOR, NOUN, Gold, Item, Outcome
from resolver.evaluation.causes import ANAPHOR_CAUSES, SENSE_CAUSES
from webapp.access import viewer
from webapp.context import reading

CAUSES = {ANAPHOR: ANAPHOR_CAUSES, NOUN: SENSE_CAUSES}


def requested_filter() -> Filter:
    given = request.args
    number = given.get("collection_id", 0, type=int)
    return Filter(
        view=given["view"] if given.get("view") in VIEWS else VIEWS[0],
        kind=NOUN if given.get("kind") == NOUN else ANAPHOR,
        collection_id=number if 0 < number < 2**63 else None,
        **{
            name: given.get(name, "") for name in ("cause", "word", "distance", "confidence", "tag")
        },
    )


def inspecting(item_id: int | None, view: str = "inspect.show") -> str | None:
    """With the filter and the models of this request."""
    kept = {name: value for name, value in request.args.items() if name in _TRAVELLING}
    return url_for(view, item_id=item_id, **kept) if item_id else None  # type: ignore[arg-type]


def about(item: Item) -> dict[str, Any]:
    """For the panel in which a reviewer acts on an item."""
    row, outcome = reading().get(Gold, item.id), reading().get(Outcome, item.id)
    shown: dict[str, Any] = {
        "item": item,
        "gold": row,
        "right_answers": gold.right_answers(reading(), row) if row else [],
        "cause": CAUSES[item.kind].get(outcome.cause) if outcome else None,
        "notes": review.notes_on(reading(), [item.id])[item.id],
        "tags": review.tags(reading(), viewer().sees_answers),
        "action": inspecting(item.id, "judging.act"),
        "once": secrets.token_hex(8),
    }
    if "view" in request.args:
        wanted = requested_filter()
        before, after = review.neighbours(reading(), wanted, viewer().sees_answers, item.id)
        shown |= {"previous": inspecting(before), "following": inspecting(after)}
        shown |= {"after": after, "listing": url_for("errors.show", **wanted.arguments())}
    return shown


_TRAVELLING = {*Filter.__dataclass_fields__, "left", "right"}
