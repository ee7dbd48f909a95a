"""The Retrain button, and the versions that it has made."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import request as htmx_request

from annotator import jobs, training, versions
from resolver.errors import InputError
from webapp.context import reading, workspace

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.get("")
def show() -> ResponseReturnValue:
    return render_template(
        "_models.html" if htmx_request.htmx else "admin.html",
        job=jobs.latest(reading(), "train"),
        active=versions.active(reading()),
        versions=versions.newest_first(reading()),
        to_train=training.count_gold(reading(), held_out=False),
        held_out=training.count_gold(reading(), held_out=True),
        describe=training.describe,
    )


@blueprint.post("/retrain")
def retrain() -> ResponseReturnValue:
    try:
        with workspace().writing() as session:
            training.check_gold(session)
            jobs.ensure_open(session, "train")
    except InputError as error:
        flash(str(error))
    return redirect(url_for(".show"))
