"""Retraining, the versions that it has made, the papers' tables, and the workspace's settings."""

import re

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import request as htmx_request
from sqlalchemy import true

from annotator import (
    collections,
    encyclopedia,
    jobs,
    model_files,
    review,
    settings,
    training,
    versions,
)
from annotator.reports import PAPERS
from annotator.settings import AutoRetrain, NounScope, WikipediaUse
from annotator.tables import ANAPHOR, CHAINS, NOUN, RESOLVER, SENSES, Version
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet
from webapp.access import viewer
from webapp.context import arrange_soon, load, reading, workspace

MOST_LEMMAS = 2000
MOST_BETWEEN_RUNS = 1_000_000

blueprint = Blueprint("admin", __name__, url_prefix="/admin")
blueprint.add_app_template_filter(training.describe)


@blueprint.get("")
def show() -> ResponseReturnValue:
    items = {RESOLVER: ANAPHOR, SENSES: NOUN}
    return render_template(
        "_models.html" if htmx_request.htmx else "admin.html",
        job=jobs.latest(reading(), "train"),
        models={
            kind: {
                "active": versions.active(reading(), kind),
                "versions": versions.newest_first(reading(), kind),
                "gold": review.count_gold(reading(), items[kind]) if kind in items else None,
            }
            for kind in (RESOLVER, SENSES, CHAINS)
        },
        plan=settings.read(reading(), AutoRetrain),
    )


@blueprint.post("/retrain")
def retrain() -> ResponseReturnValue:
    if (family := request.form.get("family", training.FAMILIES[0])) not in training.FAMILIES:
        abort(400, "That is not a kind of resolver.")
    chosen = [n for n in request.form.getlist("collection", type=int) if n in viewer().sees]
    try:
        with workspace().writing() as session:
            training.ask(session, training.Options(family, chosen, "grid_search" in request.form))
    except InputError as error:
        flash(str(error))
    return redirect(url_for(".show"))


@blueprint.post("/cancel/<any(train, tables):kind>")
def cancel(kind: str) -> ResponseReturnValue:
    with workspace().writing() as session:
        if job := jobs.oldest_open(session, kind):
            jobs.change(session, job.id, state="cancelled", message="Cancelled")
    return redirect(url_for(".show" if kind == "train" else ".tables"))


@blueprint.post("/schedule")
def schedule() -> ResponseReturnValue:
    if not 0 <= (every := request.form.get("every", 0, type=int)) <= MOST_BETWEEN_RUNS:
        abort(400, f"Give a number of answers up to {MOST_BETWEEN_RUNS:,}.")
    with workspace().writing() as session:
        settings.write(session, AutoRetrain(every, training.tallied(session)))
    flash(
        f"It retrains after every {every:,} new gold answers."
        if every
        else "It retrains when asked."
    )
    return redirect(url_for(".show"))


@blueprint.post("/activate/<any(resolver, senses, chains):kind>/<int:version_id>")
def activate(kind: str, version_id: int) -> ResponseReturnValue:
    """Version 0 is the starter."""
    if version_id and load(Version, version_id).kind != kind:
        abort(404)
    with workspace().writing() as session:
        versions.activate(session, kind, version_id or None)
    return redirect(url_for(".show"))


@blueprint.get("/versions/<int:version_id>")
def version(version_id: int) -> ResponseReturnValue:
    shown = load(Version, version_id)
    active = versions.active(reading(), shown.kind)
    return render_template(
        "version.html",
        version=shown,
        active=active.name if active else "starter",
        models=versions.names(reading(), shown.kind),
    )


@blueprint.get("/versions/<int:version_id>/file")
def download(version_id: int) -> ResponseReturnValue:
    shown = load(Version, version_id)
    name = f"anaphora-{shown.name}.safetensors"
    return send_file(versions.path_of(workspace(), shown), as_attachment=True, download_name=name)


@blueprint.post("/versions")
def upload() -> ResponseReturnValue:
    file = request.files["file"]
    added = model_files.add(workspace(), file.stream, (file.filename or "The file")[:200])
    return redirect(url_for(".version", version_id=added.id))


@blueprint.route("/tables", methods=["GET", "POST"])
def tables() -> ResponseReturnValue:
    if request.method == "POST":
        if (paper := request.form.get("paper", PAPERS[0])) not in PAPERS:
            abort(400, "That is not one of the papers.")
        with workspace().writing() as session:
            jobs.ensure_open(session, "tables", paper=paper)
        return redirect(url_for(".tables"))
    page = "_tables.html" if htmx_request.htmx else "tables.html"
    return render_template(page, job=jobs.latest(reading(), "tables"))


@blueprint.route("/settings", methods=["GET", "POST"])
def configure() -> ResponseReturnValue:
    scope, wikipedia = settings.read(reading(), NounScope), settings.read(reading(), WikipediaUse)
    if request.method != "POST":
        return render_template("settings.html", scope=scope, wikipedia=wikipedia)
    try:
        if "which" in request.form:
            scope = _read_scope()
            with workspace().writing() as session:
                settings.write(session, scope)
                collections.ask_to_arrange(session, true())
            arrange_soon()
        else:
            with workspace().writing() as session:
                encyclopedia.configure(
                    session, is_on="is_on" in request.form, contact=request.form["contact"]
                )
    except InputError as error:
        return render_template(
            "settings.html", scope=scope, wikipedia=wikipedia, problem=str(error)
        ), 400
    flash("Saved.")
    return redirect(url_for(".configure"))


def _read_scope() -> NounScope:
    which = request.form["which"]
    words = [
        word for part in re.split(r"[,;\t\r\n]", request.form["lemmas"]) if (word := part.strip())
    ]
    if which not in {"heads", "lemmas", "all"} or (which == "lemmas" and not words):
        raise InputError("Choose a scope, and give at least one lemma if it is a list.")
    if len(words) > MOST_LEMMAS:
        raise InputError(f"The list can hold up to {MOST_LEMMAS:,} lemmas.")
    lemmas = {word: load_wordnet().noun_lemma(word) for word in words}
    if unknown := [word for word, lemma in lemmas.items() if not lemma]:
        raise InputError(
            f"WordNet has no such noun: {', '.join(unknown[:10])}. Put commas between lemmas."
        )
    return NounScope(which, sorted(set(filter(None, lemmas.values()))))
