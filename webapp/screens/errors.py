"""Where the model and the gold differ."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from annotator import jobs, review
from webapp.access import needs, viewer
from webapp.context import ROWS_A_PAGE, Page, reading

blueprint = Blueprint("errors", __name__)


@blueprint.get("/errors")
@needs("reviewer")
def show() -> ResponseReturnValue:
    mistakes, scores = review.find_mistakes(reading(), viewer().sees_answers)
    page = Page.requested(len(mistakes))
    return render_template(
        "errors.html",
        mistakes=mistakes[page.offset : page.offset + ROWS_A_PAGE],
        scores=scores,
        page=page,
        is_changing=jobs.oldest_open(reading(), "analyse") is not None,
    )
