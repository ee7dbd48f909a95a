"""The dashboard, and agreement."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from annotator import accounts, agreement, corpus, progress
from annotator.tables import ANAPHOR, NOUN
from webapp.access import needs, viewer
from webapp.context import reading

WORDS_LISTED = 30

blueprint = Blueprint("team", __name__, url_prefix="/team")


@blueprint.get("")
@needs("reviewer")
def dashboard() -> ResponseReturnValue:
    rows, people = progress.report(reading(), _collections())
    return render_template("dashboard.html", rows=rows, people=people)


@blueprint.get("/agreement", endpoint="agreement")
@needs("reviewer")
def show_agreement() -> ResponseReturnValue:
    documents = corpus.ids_in(_collections())
    measures = {ANAPHOR: agreement.ANAPHOR_MEASURES, NOUN: agreement.SENSE_MEASURE}
    return render_template(
        "agreement.html",
        reports={kind: agreement.measure(reading(), kind, documents) for kind in measures},
        measures=measures,
        names={user.id: user.name for user in accounts.everyone(reading())},
        words_listed=WORDS_LISTED,
    )


def _collections() -> list[int]:
    chosen = request.args.get("collection", type=int)
    return [number for number in viewer().sees_answers if chosen in (None, number)]
