"""One anaphor at a time; one key answers and moves on."""

import re
from datetime import UTC, datetime

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from htmx_flask import make_response
from htmx_flask import request as htmx_request

from annotator import corpus, decisions, jobs, queue
from annotator.analysis import current_prediction
from annotator.mentions import answer_of
from annotator.packing import unpack_anaphor
from annotator.queue import Scope
from annotator.tables import Document, Item, Prediction
from resolver.annotations import Answer, Kind, Mention
from resolver.document import Anaphor, Span
from resolver.pronouns.anaphors import likely_kind
from webapp.access import needs
from webapp.context import forget_reads, load, reading, workspace
from webapp.drawing import passage
from webapp.drawing.passage import Mark

OFFERED = 9  # One for each digit.
MOST_ANTECEDENTS = 20
_DAY_MILLISECONDS = 86_400_000

blueprint = Blueprint("annotate", __name__, url_prefix="/annotate")


@blueprint.get("")
@needs("annotator")
def start() -> ResponseReturnValue:
    item = queue.next_item(reading(), current_user.id, _scope())
    if htmx_request.htmx:  # The page is waiting for the analysis.
        return ("", 204) if _is_analysing() and not item else make_response("", refresh=True)
    if item:
        return redirect(_address(item, _scope()))
    return render_template("annotate.html", **_nothing_left())


@blueprint.get("/document/<int:document_id>")
@needs("annotator")
def document(document_id: int) -> ResponseReturnValue:
    item = queue.first_in_document(reading(), current_user.id, load(Document, document_id).id)
    if item is None:
        abort(404, "This document has no anaphors, or has not been analysed yet.")
    return redirect(_address(item, Scope.DOCUMENT))


@blueprint.get("/<int:item_id>")
@needs("annotator")
def show(item_id: int) -> ResponseReturnValue:
    return render_template("annotate.html", **_question(load(Item, item_id), _scope()))


@blueprint.post("/<int:item_id>")
@needs("annotator")
def answer(item_id: int) -> ResponseReturnValue:
    """The request names its item and the prediction it saw, so it cannot land anywhere else."""
    item, key = load(Item, item_id), _request_key()
    if not decisions.find_request(reading(), current_user.id, key):
        shown = reading().get(Prediction, _whole_number("prediction"))
        if shown is None or shown.item_id != item.id:
            abort(409, "The suggestions have changed since this page was loaded. Reload it.")
        given = _read_answer(item, unpack_anaphor(shown.content))
        taken = min(_whole_number("milliseconds"), _DAY_MILLISECONDS)
        with workspace().writing() as session:
            decisions.record(
                session, item, given, decisions.Circumstances(current_user.id, key, shown, taken)
            )
    forget_reads()
    item, scope = load(Item, item_id), _scope()
    following = queue.next_item(reading(), current_user.id, scope, after=item)
    if following is None and scope is not Scope.OPEN:
        scope = Scope.OPEN
        following = queue.next_item(reading(), current_user.id, scope, after=item)
    return _move_to(following, scope, "Saved")


@blueprint.post("/undo")
@needs("annotator")
def undo() -> ResponseReturnValue:
    with workspace().writing() as session:
        item = decisions.undo(session, current_user.id, _request_key())
    if item is None:
        abort(409, "There is nothing to undo.")
    forget_reads()
    return _move_to(load(Item, item.id), _scope(), "Undone")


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
    siblings = corpus.items_of(reading(), item.document_id)
    return {
        "item": item,
        "scope": scope,
        "text": text,
        "passage": passage.lay_out(text, shown, marks),
        "prediction": prediction,
        "anaphor": anaphor,
        "offered": offered,
        "suggested_kind": likely_kind(anaphor, text),
        "given": given,
        "position": siblings.index(item) + 1,
        "count": len(siblings),
        "today": _answered_today(),
    }


def _nothing_left() -> dict[str, object]:
    return {
        "scope": Scope.OPEN,
        "totals": corpus.totals(reading()),
        "is_analysing": _is_analysing(),
        "skipped": queue.count_skipped(reading(), current_user.id),
        "today": _answered_today(),
    }


def _is_analysing() -> bool:
    return jobs.oldest_open(reading(), "analyse") is not None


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
    """ "c3" is the candidate of Hobbs rank 3, and "t4-7" is the tokens 4 to 7."""
    for candidate in shown.candidates:
        if choice == f"c{candidate.hobbs_rank}":
            return (candidate.span,)
    tokens = passage.tokens_of(item.document.text)
    run = re.fullmatch(r"t(\d{1,9})-(\d{1,9})", choice)
    if not run or not int(run[1]) <= int(run[2]) < len(tokens):
        abort(400, "That is not a phrase of this document.")
    return (Span(tokens[int(run[1])].start, tokens[int(run[2])].end),)


def _address(item: Item, scope: Scope) -> str:
    return url_for(".show", item_id=item.id, scope=None if scope is Scope.OPEN else scope)


def _scope() -> Scope:
    return request.args.get("scope", Scope.OPEN, type=Scope)


def _request_key() -> str:
    key = request.form["request_key"]
    return key if re.fullmatch(r"[\w-]{1,64}", key) else abort(400, "The request key is malformed.")


def _whole_number(field: str) -> int:
    value = request.form[field]
    return (
        int(value) if re.fullmatch(r"\d{1,15}", value) else abort(400, f"{field} is not a number.")
    )


def _answered_today() -> int:
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return decisions.answered_since(
        reading(), current_user.id, midnight.astimezone(UTC).replace(tzinfo=None)
    )
