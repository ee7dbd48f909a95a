"""One anaphor at a time; one key answers and moves on."""

import re

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from htmx_flask import make_response
from htmx_flask import request as htmx_request

from annotator import corpus, decisions, queue
from annotator.analysis import current_prediction
from annotator.mentions import answer_of
from annotator.packing import unpack_anaphor
from annotator.queue import Scope
from annotator.tables import ANAPHOR, Document, Item, Prediction
from resolver.annotations import Answer, Kind, Mention
from resolver.document import Anaphor, Span
from resolver.pronouns.anaphors import likely_kind
from webapp import answering
from webapp.access import needs
from webapp.answering import requested_scope, scope_argument
from webapp.context import forget_reads, load, reading, workspace
from webapp.drawing import passage
from webapp.drawing.passage import Mark

OFFERED = 9  # One for each digit.
MOST_ANTECEDENTS = 20

blueprint = Blueprint("annotate", __name__, url_prefix="/annotate")


@blueprint.get("")
@needs("annotator")
def start() -> ResponseReturnValue:
    item = queue.next_item(reading(), queue.anaphors(), current_user.id, requested_scope())
    if htmx_request.htmx:  # The page is waiting for the analysis.
        return (
            ("", 204) if answering.is_analysing() and not item else make_response("", refresh=True)
        )
    if item:
        return redirect(_address(item, requested_scope()))
    return render_template("annotate.html", **_nothing_left())


@blueprint.get("/document/<int:document_id>")
@needs("annotator")
def document(document_id: int) -> ResponseReturnValue:
    item = queue.first_in_document(
        reading(), queue.anaphors(), current_user.id, load(Document, document_id).id
    )
    if item is None:
        abort(404, "This document has no anaphors, or has not been analysed yet.")
    return redirect(_address(item, Scope.DOCUMENT))


@blueprint.get("/<int:item_id>")
@needs("annotator")
def show(item_id: int) -> ResponseReturnValue:
    return render_template("annotate.html", **_question(load(Item, item_id), requested_scope()))


@blueprint.post("/<int:item_id>")
@needs("annotator")
def answer(item_id: int) -> ResponseReturnValue:
    """The request names its item and the prediction it saw, so it cannot land anywhere else."""
    item = load(Item, item_id)
    if not answering.is_repeated():
        shown = reading().get(Prediction, answering.whole_number(request.form["prediction"]))
        if shown is None or shown.item_id != item.id:
            abort(409, "The suggestions have changed since this page was loaded. Reload it.")
        given = _read_answer(item, unpack_anaphor(shown.content))
        with workspace().writing() as session:
            decisions.record(session, item, given, answering.circumstances(shown))
    forget_reads()
    following = queue.advance(reading(), queue.anaphors(), current_user.id, requested_scope(), item)
    return _move_to(*following, "Saved")


@blueprint.post("/undo")
@needs("annotator")
def undo() -> ResponseReturnValue:
    return _move_to(answering.undo(ANAPHOR), requested_scope(), "Undone")


def _move_to(item: Item | None, scope: Scope, notice: str) -> ResponseReturnValue:
    page = render_template(
        "_question.html", notice=notice, **(_question(item, scope) if item else _nothing_left())
    )
    return make_response(page, push_url=_address(item, scope) if item else url_for(".start"))


def _question(item: Item, scope: Scope) -> dict[str, object]:
    prediction = current_prediction(reading(), item) or abort(
        404, "This document has not been analysed yet."
    )
    anaphor, text = unpack_anaphor(prediction.content), item.document.text
    offered = anaphor.candidates[:OFFERED]
    own = decisions.own_answer(reading(), current_user.id, item)
    given = answer_of(own) if own else None
    marks = [Mark(anaphor.span, "anaphor")]
    marks += [
        Mark(c.span, "candidate", f"c{c.hobbs_rank}", str(n))
        for n, c in enumerate(offered, start=1)
    ]
    if given and given.antecedents:
        marks += [Mark(span, "linked") for mention in given.antecedents for span in mention]
    elif anaphor.antecedent:
        marks.append(Mark(anaphor.antecedent, "linked"))
    shown = (
        Span(0, len(text)) if "whole" in request.args else passage.around(text, anaphor.span, marks)
    )
    acronyms = corpus.acronyms_of(reading(), item.document_id)
    siblings = corpus.items_of(reading(), item.document_id)
    return {
        "item": item,
        "scope": scope,
        "text": text,
        "passage": passage.lay_out(text, shown, marks, acronyms),
        "acronyms": acronyms,
        "prediction": prediction,
        "anaphor": anaphor,
        "offered": offered,
        "suggested_kind": likely_kind(anaphor, text),
        "given": given,
        "position": siblings.index(item) + 1,
        "count": len(siblings),
        "today": answering.answered_today(),
    }


def _nothing_left() -> dict[str, object]:
    return answering.nothing_left(queue.anaphors()) | {"scope": Scope.OPEN}


def _read_answer(item: Item, shown: Anaphor) -> Answer:
    kind = request.form.get("kind", type=Kind) or abort(400, "That is not a kind of answer.")
    choices = list(dict.fromkeys(request.form.getlist("antecedent")))
    if len(choices) > MOST_ANTECEDENTS:
        abort(400, f"An anaphor can have up to {MOST_ANTECEDENTS} antecedents.")
    antecedents = tuple(sorted({_read_mention(choice, item, shown) for choice in choices}))
    if kind is Kind.SAME and not antecedents:
        abort(400, "Choose or select the antecedent first.")
    if kind not in {Kind.SAME, Kind.CLAUSE, Kind.RELATED}:
        antecedents = ()
    if any(
        span.overlaps(Span(item.start, item.end)) for mention in antecedents for span in mention
    ):
        abort(400, "The selection includes the anaphor itself. Select only what it refers to.")
    return Answer((shown.span,), kind, antecedents)


def _read_mention(choice: str, item: Item, shown: Anaphor) -> Mention:
    """The candidate of Hobbs rank 3 is c3, and the tokens 4 to 7 are t4-7."""
    for candidate in shown.candidates:
        if choice == f"c{candidate.hobbs_rank}":
            return (candidate.span,)
    tokens = passage.tokens_of(item.document.text)
    run = re.fullmatch(r"t(\d{1,9})-(\d{1,9})", choice)
    if not run or not int(run[1]) <= int(run[2]) < len(tokens):
        abort(400, "That is not a phrase of this document.")
    return (Span(tokens[int(run[1])].start, tokens[int(run[2])].end),)


def _address(item: Item, scope: Scope) -> str:
    return url_for(".show", item_id=item.id, scope=scope_argument(scope))
