"""Retraining, the versions that it has made, the paper's tables, and the workspace's settings."""

import re

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import request as htmx_request
from sqlalchemy import true

from annotator import collections, encyclopedia, jobs, settings, training, versions
from annotator.examples import count_gold
from annotator.settings import NounScope, WikipediaUse
from annotator.tables import ANAPHOR, NOUN, RESOLVER, SENSES, Version
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet
from webapp.context import arrange_soon, load, reading, workspace

MOST_LEMMAS = 2000

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.get("")
def show() -> ResponseReturnValue:
    return render_template(
        "_models.html" if htmx_request.htmx else "admin.html",
        job=jobs.latest(reading(), "train"),
        models={
            kind: {
                "active": versions.active(reading(), kind),
                "versions": versions.newest_first(reading(), kind),
                "to_train": count_gold(reading(), items, held_out=False),
                "held_out": count_gold(reading(), items, held_out=True),
            }
            for kind, items in ((RESOLVER, ANAPHOR), (SENSES, NOUN))
        },
        describe=training.describe,
    )


@blueprint.post("/retrain")
def retrain() -> ResponseReturnValue:
    if (family := request.form.get("family", training.FAMILIES[0])) not in training.FAMILIES:
        abort(400, "That is not a kind of resolver.")
    try:
        with workspace().writing() as session:
            training.check_gold(session)
            jobs.ensure_open(session, "train", family=family)
    except InputError as error:
        flash(str(error))
    return redirect(url_for(".show"))


@blueprint.post("/activate/<any(resolver, senses):kind>/<int:version_id>")
def activate(kind: str, version_id: int) -> ResponseReturnValue:
    """Version 0 is the starter."""
    if version_id and load(Version, version_id).kind != kind:
        abort(404)
    with workspace().writing() as session:
        versions.activate(session, kind, version_id or None)
    return redirect(url_for(".show"))


@blueprint.route("/tables", methods=["GET", "POST"])
def tables() -> ResponseReturnValue:
    if request.method == "POST":
        with workspace().writing() as session:
            jobs.ensure_open(session, "tables")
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
