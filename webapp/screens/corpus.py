"""The list of documents, and adding to it."""

from collections.abc import Iterable

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import request as htmx_request

from annotator import corpus, jobs, settings
from annotator.importing import DEMO_ABSTRACTS, import_files
from resolver.errors import InputError
from resolver.formats.files import Contents, ReadOptions, read_paths
from webapp.access import needs, viewer
from webapp.context import (
    ROWS_A_PAGE,
    Page,
    chosen_collection,
    forget_reads,
    reading,
    workspace,
)
from webapp.uploads import read_pasted

blueprint = Blueprint("corpus", __name__)


@blueprint.get("/")
@needs("annotator")
def home() -> ResponseReturnValue:
    return render_template("_documents.html" if htmx_request.htmx else "corpus.html", **_listing())


@blueprint.get("/corpus/add")
def add() -> ResponseReturnValue:
    return render_template("add.html")


@blueprint.post("/corpus/paste")
def paste() -> ResponseReturnValue:
    try:
        return _store([read_pasted(request.form["text"])])
    except InputError as error:
        return render_template("add.html", problem=str(error)), 400


@blueprint.post("/corpus/demo")
def demo() -> ResponseReturnValue:
    return _store(read_paths([DEMO_ABSTRACTS], ReadOptions()))


@blueprint.post("/corpus/analyse")
def analyse() -> ResponseReturnValue:
    with workspace().writing() as session:
        jobs.ensure_open(session, "analyse")
    return redirect(url_for(".home"))


def _store(files: Iterable[Contents]) -> ResponseReturnValue:
    collection_id = chosen_collection()
    forget_reads()
    for line in import_files(workspace(), files, collection_id).lines():
        flash(line)
    return redirect(url_for(".home"))


def _listing() -> dict[str, object]:
    chosen = request.args.get("collection", type=int)
    shown = [number for number in viewer().sees if chosen in (None, number)]
    totals = corpus.totals(reading(), shown)
    page = Page.requested(totals.documents)
    return {
        "chosen": chosen,
        "totals": totals,
        "page": page,
        "rows": corpus.list_documents(reading(), shown, offset=page.offset, limit=ROWS_A_PAGE),
        "wikipedia": settings.read(reading(), settings.WikipediaUse),
        "job": jobs.latest(reading(), "analyse"),
    }
