"""The dashboard, and agreement."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from annotator import accounts, agreement, progress, review, team_counts
from annotator.tables import ANAPHOR, NOUN
from webapp.access import needs, viewer
from webapp.context import reading

blueprint = Blueprint("team", __name__, url_prefix="/team")
blueprint.context_processor(lambda: {"is_behind": review.is_behind(reading(), _collections())})


@blueprint.get("")
@needs("reviewer")
def dashboard() -> ResponseReturnValue:
    rows, people = progress.report(reading(), team_counts.totals(reading(), _collections()))
    return render_template("dashboard.html", rows=rows, people=people)


@blueprint.get("/agreement", endpoint="agreement")
@needs("reviewer")
def show_agreement() -> ResponseReturnValue:
    labelled = team_counts.labelled(reading(), _collections())
    measures = {ANAPHOR: agreement.ANAPHOR_MEASURES, NOUN: agreement.SENSE_MEASURE}
    return render_template(
        "agreement.html",
        reports={kind: agreement.report(kind, labelled) for kind in measures},
        measures=measures,
        names={user.id: user.name for user in accounts.everyone(reading())},
    )


def _collections() -> list[int]:
    chosen = request.args.get("collection", type=int)
    return [number for number in viewer().sees_answers if chosen in (None, number)]
