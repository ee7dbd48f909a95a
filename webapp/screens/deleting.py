"""Deleting documents, and undoing that."""

from datetime import datetime

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Select

from annotator import deleting, jobs, search
from annotator.tables import ANAPHOR, NOUN, Document
from webapp.access import viewer
from webapp.answering.way import requested_search
from webapp.context import arrange_soon, reading, workspace

blueprint = Blueprint("deleting", __name__, url_prefix="/admin/bin")


@blueprint.get("")
def show() -> ResponseReturnValue:
    job = jobs.oldest_open(reading(), "purge")
    return render_template("bin.html", deletions=deleting.deletions(reading()), job=job)


@blueprint.post("")
def discard() -> ResponseReturnValue:
    """One document, or all that a search finds."""
    kind = NOUN if request.form["kind"] == NOUN else ANAPHOR
    ids = search.document_ids(viewer(), requested_search(kind))
    if "document" in request.form:
        ids = ids.where(Document.id == min(request.form.get("document", 0, type=int), 2**62))
    with workspace().writing() as session:
        count = deleting.discard(session, ids)
    arrange_soon()
    flash(f"{count:,} deleted. They stay here, with their answers, until you erase them.")
    return redirect(url_for(".show"))


@blueprint.post("/undo")
def undo() -> ResponseReturnValue:
    with workspace().writing() as session:
        count = deleting.put_back(session, _chosen())
    arrange_soon()
    flash(f"{count:,} put back, with their answers.")
    return redirect(url_for(".show"))


@blueprint.post("/erase")
def erase() -> ResponseReturnValue:
    _chosen()
    if "sure" not in request.form:
        abort(400, "Tick the box first: erasing cannot be undone.")
    user_id = viewer().id
    with workspace().writing() as session:
        jobs.add(session, "purge", user_id, moment=request.form["moment"])
    return redirect(url_for(".show"))


def _chosen() -> Select:
    moment = request.form.get("moment", type=datetime.fromisoformat)
    return deleting.deleted_at(moment or abort(400, "That is not a deletion."))
