"""Where the model and the gold differ, and why; and what one model fixed that another broke."""

import csv
import io
from typing import Any

from flask import (
    Blueprint,
    abort,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request
from sqlalchemy import select
from sqlalchemy.orm import joinedload, undefer

from annotator import collections, jobs, review, versions
from annotator.outcomes import CONFIDENCES
from annotator.review import Filter
from annotator.tables import ANAPHOR, RESOLVER, SENSES, Document, Gold, Item, Job, Outcome
from resolver.evaluation.causes import DISTANCES
from resolver.formats.pairs import guarded
from webapp.access import needs, viewer
from webapp.answering.saying import say
from webapp.context import ROWS_A_PAGE, Page, load, reading, workspace
from webapp.reviewing import CAUSES, requested_filter

_HEADINGS = "document word start before after model probability gold basis cause tags comments"
_CONTEXT = 80
_WITH_TEXT = joinedload(Outcome.item).joinedload(Item.document).options(undefer(Document.text))

blueprint = Blueprint("errors", __name__, url_prefix="/errors")


@blueprint.get("")
@needs("reviewer")
def show() -> ResponseReturnValue:
    wanted, seen = requested_filter(), viewer().sees_answers
    summary = review.summarise(reading(), wanted, seen)
    page = Page.requested(summary.rows)
    model_kind = RESOLVER if wanted.kind == ANAPHOR else SENSES
    is_behind = review.is_behind(reading(), seen) or jobs.oldest_open(reading(), "analyse")
    return render_template(
        "errors.html",
        wanted=wanted,
        summary=summary,
        rows=_rows(wanted, page.offset, ROWS_A_PAGE),
        page=page,
        causes=CAUSES[wanted.kind],
        labels={
            "cause": CAUSES[wanted.kind],
            "distance": DISTANCES,
            "confidence": CONFIDENCES,
            "collection_id": {c.id: c.name for c in collections.listed(reading(), seen)},
        },
        tags=review.tags(reading(), seen),
        model_kind=model_kind,
        models=versions.names(reading(), model_kind),
        is_behind=bool(seen and is_behind),
    )


@blueprint.get("/rows.csv")
@needs("reviewer")
def download() -> ResponseReturnValue:
    wanted, offset = requested_filter(), 0
    table = csv.writer(content := io.StringIO())
    table.writerow(_HEADINGS.split())
    while rows := _rows(wanted, offset, 1000):
        table.writerows(map(guarded, _cells(*row)) for row in rows)
        offset += len(rows)
    file = io.BytesIO(content.getvalue().encode("utf-8-sig"))  # Excel needs the mark.
    return send_file(file, as_attachment=True, download_name=f"{wanted.view}.csv")


@blueprint.post("/compare")
@needs("reviewer")
def compare() -> ResponseReturnValue:
    """On the held-out documents, on one collection, or on all the gold."""
    kind, on = SENSES if request.form.get("kind") == SENSES else RESOLVER, request.form["on"]
    names = [request.form["left"], request.form["right"]]
    if len({*names} & {*versions.names(reading(), kind)}) < 2:
        abort(400, "Choose two different models.")
    seen = [number for number in viewer().sees_answers if not on.isdecimal() or str(number) == on]
    if not seen:
        abort(403, "You see the answers of no such collection.")
    asked = {"names": names, "collections": seen, "held_out": on == "held-out" or None, "on": on}
    user_id = viewer().id
    with workspace().writing() as session:
        job = jobs.add(session, "compare", user_id, models=kind, **asked)
    return redirect(url_for(".comparison", job_id=job.id))


@blueprint.get("/compare/<int:job_id>")
@needs("reviewer")
def comparison(job_id: int) -> ResponseReturnValue:
    job = load(Job, job_id)
    if job.kind != "compare" or not {*(job.request or {})["collections"]} <= {
        *viewer().sees_answers
    }:
        abort(404)
    if htmx_request.htmx and job.state != "open":
        return make_response("", refresh=True)
    return render_template("_progress.html" if htmx_request.htmx else "comparison.html", job=job)


@blueprint.app_template_global()
def changed_rows(rows: list[list[Any]]) -> list[tuple[Item, str, str]]:
    """Of an assessment, with the two answers in words; but none that the viewer may not see."""
    found = select(Item).where(Item.id.in_([row[0] for row in rows]))
    found = found.options(joinedload(Item.document).options(undefer(Document.text)))
    items = {i.id: i for i in reading().scalars(found) if i.collection_id in viewer().sees_answers}

    def in_words(said: str | list[int], item: Item) -> str:
        return f"({said})" if isinstance(said, str) else item.document.text[slice(*said)]

    kept = ((items[number], a, b) for number, a, b in rows if number in items)
    return [(item, in_words(a, item), in_words(b, item)) for item, a, b in kept]


def _rows(wanted: Filter, offset: int, limit: int) -> list[tuple[Outcome, Gold | None, list]]:
    query = review.rows(wanted, viewer().sees_answers).with_only_columns(Outcome.item_id)
    numbers = reading().scalars(query.offset(offset).limit(limit)).all()
    found = select(Outcome).where(Outcome.item_id.in_(numbers)).options(_WITH_TEXT)
    outcomes = {outcome.item_id: outcome for outcome in reading().scalars(found)}
    golds = {g.item_id: g for g in reading().scalars(select(Gold).where(Gold.item_id.in_(numbers)))}
    notes = review.notes_on(reading(), numbers)
    return [(outcomes[number], golds.get(number), notes[number]) for number in numbers]


def _cells(outcome: Outcome, gold: Gold | None, notes: list) -> list[Any]:
    item, text = outcome.item, outcome.item.document.text
    return [
        *(item.document.name, text[item.start : item.end], item.start),
        *(text[max(item.start - _CONTEXT, 0) : item.start], text[item.end : item.end + _CONTEXT]),
        *(outcome.predicted, outcome.probability and round(outcome.probability, 4)),
        *((say(gold.decision, 500), gold.basis) if gold else ("", "")),
        CAUSES[outcome.kind].get(outcome.cause, ""),
        "; ".join(filter(None, ((note.details or {}).get("tag") for note in notes))),
        "; ".join(filter(None, (note.comment for note in notes))),
    ]
