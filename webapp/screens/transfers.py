"""Uploads, PubMed searches and exports. Each is a job of the clerk's, with a page to follow it."""

import secrets
from dataclasses import asdict
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request
from sqlalchemy import select

from annotator import accounts, clerk, jobs, queue, releases, search
from annotator.exporting import GOLD, PREDICTIONS
from annotator.fetching import MOST_PMIDS, USUAL_LIMIT
from annotator.importing import Report
from annotator.search import Search
from annotator.tables import ANAPHOR, NOUN, Document, Job, Release, User
from resolver.errors import InputError
from resolver.formats import COLUMN_ROLES, INPUT_FORMATS, OUTPUT_FORMATS
from resolver.pubmed import MOST_RESULTS, parse_pmids
from webapp.access import check_collection, viewer
from webapp.answering.way import requested_search, search_arguments
from webapp.context import chosen_collection, load, reading, workspace
from webapp.uploads import save_uploads

EXPORT_FORMATS = {"jsonl": "JSON Lines, which loses nothing"} | OUTPUT_FORMATS
NO_COLUMN = "-"

_RECENT = 10

blueprint = Blueprint("transfers", __name__)
blueprint.context_processor(
    lambda: {
        "INPUT_FORMATS": INPUT_FORMATS,
        "EXPORT_FORMATS": EXPORT_FORMATS,
        "COLUMN_ROLES": COLUMN_ROLES,
        "NO_COLUMN": NO_COLUMN,
        "MOST_RESULTS": MOST_RESULTS,
        "USUAL_LIMIT": USUAL_LIMIT,
    }
)


@blueprint.post("/corpus/upload")
def upload() -> ResponseReturnValue:
    uploads = [upload for upload in request.files.getlist("files") if upload.filename]
    if not uploads:
        return render_template("add.html", problem="Choose at least one file."), 400
    asked = {"collection": chosen_collection(), "options": _read_options()}
    refused = save_uploads(uploads, workspace().transfers / (folder := secrets.token_hex(8)))
    return _begin("preview", folder=folder, refused=refused, **asked)


@blueprint.post("/corpus/pubmed")
def pubmed() -> ResponseReturnValue:
    """A query is counted first. PMIDs are fetched at once."""
    try:
        if "pmids" in request.form:
            return _fetch(parse_pmids(request.form["pmids"]), chosen_collection())
        if not (query := " ".join(request.form["query"].split())):
            raise InputError("Type a PubMed query first.")
    except InputError as error:
        return render_template("add.html", problem=str(error)), 400
    return _begin("count", query=query, collection=chosen_collection())


@blueprint.route("/admin/export", methods=["GET", "POST"])
def export() -> ResponseReturnValue:
    """Of a collection, or of whatever a search with these arguments finds."""
    wanted = requested_search(NOUN if request.values.get("kind") == NOUN else ANAPHOR)
    if request.method != "POST":
        return _export_page(wanted)
    if wanted.collection:
        check_collection(wanted.collection, with_answers=True)
    if "name" in request.form:
        try:
            releases.check_name(reading(), name := request.form["name"].strip())
        except InputError as error:
            return _export_page(wanted, problem=str(error)), 400
        with_text = "without_text" not in request.form
        return _begin("release", name=name, with_text=with_text, search=asdict(wanted))
    answers: str | int = request.form["answers"]
    if answers not in {GOLD, PREDICTIONS}:
        answers = load(User, request.form.get("answers", 0, type=int)).id
    if (form := request.form["format"]) not in EXPORT_FORMATS:
        abort(400, "That is not a format.")
    asked = {"format": form, "answers": answers, "search": asdict(wanted)}
    return _begin("export", folder=secrets.token_hex(8), **asked)


@blueprint.get("/transfers/<int:job_id>")
def show(job_id: int) -> ResponseReturnValue:
    job = _own(job_id)
    if htmx_request.htmx and job.state != "open":
        return make_response("", refresh=True)
    report = (job.result or {}).get("report")
    page = "_progress.html" if htmx_request.htmx else "transfer.html"
    return render_template(page, job=job, report=report and Report(**report))


@blueprint.post("/transfers/<int:job_id>/<any(preview, import, fetch, resume):step>")
def go_on(job_id: int, step: str) -> ResponseReturnValue:
    job = _own(job_id)
    changes: dict[str, Any] = {}
    if step == "fetch" and job.kind in {"preview", "import"}:
        return _fetch((job.result or {}).get("pmids", []), (job.request or {})["collection"])
    if step == "fetch" and job.kind == "count":
        limit = request.form.get("limit", 0, type=int)
        if not 0 < limit <= MOST_RESULTS:
            abort(400, f"PubMed gives from 1 to {MOST_RESULTS:,} records of a search.")
        changes = {"limit": limit}
    elif step == "resume" and job.state == "failed":
        step = job.kind
    elif step == "preview" and job.kind == "preview":
        changes = {"options": _read_options()}
    elif not (step == "import" and job.kind == "preview"):
        return redirect(url_for(".show", job_id=job_id))  # It was done from another tab.
    with workspace().writing() as session:
        jobs.start_again(session, job_id, step, **changes)
    return redirect(url_for(".show", job_id=job_id))


@blueprint.get("/transfers/<int:job_id>/file")
def download(job_id: int) -> ResponseReturnValue:
    job = _own(job_id)
    name = (job.result or {}).get("file") or abort(404)
    path = clerk.folder_of(workspace(), job) / name
    return send_file(path, as_attachment=True) if path.exists() else abort(404, "Export it again.")


@blueprint.get("/releases/<int:release_id>")
def release(release_id: int) -> ResponseReturnValue:
    found = load(Release, release_id)
    if {*found.collection_ids} & {*viewer().blind_to}:
        abort(403, "It has answers from a collection that you annotate blind.")
    path = releases.path_of(workspace(), found)
    return send_file(path, as_attachment=True, download_name=f"{found.name}.zip")


@blueprint.app_template_global()
def recent_transfers(*kinds: str) -> list[Job]:
    own = select(Job).where(Job.kind.in_(kinds), Job.user_id == viewer().id)
    return list(reading().scalars(own.order_by(Job.id.desc()).limit(_RECENT)))


def _export_page(wanted: Search, problem: str = "") -> str:
    found = search.document_ids(viewer(), wanted)
    return render_template(
        "export.html",
        problem=problem,
        search=wanted,
        arguments=search_arguments(wanted) | {"kind": wanted.kind},
        documents=queue.count(
            reading(), found.where(Document.collection_id.in_(viewer().sees_answers))
        ),
        people=accounts.everyone(reading()),
        releases=releases.newest_first(reading()),
    )


def _fetch(pmids: list[str], collection: int | None) -> ResponseReturnValue:
    if not 0 < len(pmids) <= MOST_PMIDS:
        raise InputError(f"Give from 1 to {MOST_PMIDS:,} PMIDs at a time.")
    return _begin("fetch", pmids=pmids, collection=collection)


def _begin(kind: str, **asked: Any) -> ResponseReturnValue:
    user_id = viewer().id
    with workspace().writing() as session:
        job = jobs.add(session, kind, user_id, **asked)
    return redirect(url_for(".show", job_id=job.id))


def _own(job_id: int) -> Job:
    job = load(Job, job_id)
    is_transfer = job.kind in clerk.WORK and job.kind not in {"compare", "purge"}
    return job if is_transfer and job.user_id == viewer().id else abort(404)


def _read_options() -> dict[str, Any]:
    chosen = {role: request.form.get(f"column_{role}", "") for role in COLUMN_ROLES}
    return {
        "encoding": request.form.get("encoding", "").strip() or "utf-8",
        "complete": "complete" in request.form,
        "format": request.form.get("format") or None,
        "columns": {role: "" if h == NO_COLUMN else h for role, h in chosen.items() if h},
    }
