"""The guide and the list of keys; for the admin, editing the guide."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from htmx_flask import request as htmx_request

from annotator import guide, remarks
from annotator.tables import Guide
from resolver.errors import InputError
from webapp.access import needs
from webapp.context import arrange_soon, load, reading, workspace
from webapp.uploads import from_textarea

blueprint = Blueprint("guide", __name__)


@blueprint.get("/guide")
@needs("annotator")
def show() -> ResponseReturnValue:
    version = request.args.get("version", guide.current_version(reading()), type=int)
    page = "_guide.html" if htmx_request.htmx else "guide.html"
    return render_template(page, guide=load(Guide, version), versions=guide.newest_first(reading()))


@blueprint.get("/keys/<any(anaphor, noun, ruling, chains):screen>")
@needs("annotator")
def keys(screen: str) -> ResponseReturnValue:
    return render_template("_keys.html", screen=screen)


@blueprint.route("/admin/guide", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    problem = None
    if request.method == "POST":
        text, based_on = (
            from_textarea(request.form["text"]),
            request.form.get("version", 0, type=int),
        )
        try:
            with workspace().writing() as session:
                saved = guide.revise(
                    session, text, request.form["note"], current_user.id, based_on=based_on
                )
        except InputError as error:
            problem = str(error)
        else:
            flash(f"Version {saved.version} is the guide now.")
            return redirect(url_for(".edit"))
    return render_template(
        "edit_guide.html",
        versions=guide.newest_first(reading()),
        reopenings=remarks.reopenings(reading()),
        problem=problem,
    ), 400 if problem else 200


@blueprint.post("/admin/guide/reopenings/<batch>/undo")
def undo_reopening(batch: str) -> ResponseReturnValue:
    with workspace().writing() as session:
        remarks.undo_reopening(session, batch, current_user.id)
    arrange_soon()
    flash("The answers from before that reopening count again.")
    return redirect(url_for(".edit"))
