"""Differing answers side by side; one key rules. And any item's history."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request
from sqlalchemy.orm import Session

from annotator import adjudication, corpus, decisions, history, queue, remarks, undoing
from annotator.mentions import answer_of
from annotator.packing import unpack_chains
from annotator.tables import CHAINS, Decision, Gold, Item, Source
from resolver.annotations import Kind
from resolver.document import Span
from webapp.access import check_collection, load_item, needs, viewer
from webapp.answering import forms, question
from webapp.answering.saying import say
from webapp.context import forget_reads, reading, workspace
from webapp.drawing import passage
from webapp.drawing.chains import chain_marks
from webapp.drawing.passage import Mark

_BEFORE, _AFTER = 450, 200  # Characters of text around the item.

blueprint = Blueprint("adjudicate", __name__)


@blueprint.get("/adjudicate")
@needs("reviewer")
def start() -> ResponseReturnValue:
    item = adjudication.next_to_rule(reading(), viewer())
    return redirect(url_for(".show", item_id=item.id)) if item else _page(None)


@blueprint.get("/adjudicate/<int:item_id>")
@needs("reviewer")
def show(item_id: int) -> ResponseReturnValue:
    return _page(load_item(item_id, with_answers=True))


@blueprint.post("/adjudicate/<int:item_id>")
@needs("reviewer")
def rule(item_id: int) -> ResponseReturnValue:
    """Upholds the decisions that the form names or, with none, clears the item's flags."""
    load_item(item_id, with_answers=True)
    circumstances, seen = forms.circumstances(), forms.whole_number(request.form["seen"])
    with workspace().writing() as session:
        item = session.get_one(Item, item_id)
        is_new = not decisions.find_request(session, viewer().id, circumstances.request_key)
        is_outdated = is_new and history.of_item(session, item_id)[-1:] != _named(session, [seen])
        if is_new and not is_outdated:
            upheld = _named(session, list(map(forms.whole_number, request.form.getlist("uphold"))))
            if any(d.item_id != item_id or d.content in (None, *history.DOUBTFUL) for d in upheld):
                abort(400, "That is not an answer for this item.")
            if upheld:
                decisions.uphold(session, item, upheld, circumstances)
            else:
                remarks.remark(
                    session, item, "cleared", circumstances, batch=circumstances.request_key
                )
    if is_outdated:
        refusal = "Not saved. This item has changed since the page was loaded: look again."
        return move_to(item, refusal=refusal)
    return move_on(item, "Ruled" if "uphold" in request.form else "Flag cleared")


@blueprint.post("/adjudicate/<any(undo, redo):step>")
@needs("reviewer")
def retrace(step: str) -> ResponseReturnValue:
    return move_to(*retrace_step(step, undoing.RULINGS))


@blueprint.get("/history/<int:item_id>")
@needs("annotator")
def story(item_id: int) -> ResponseReturnValue:
    """Reviewers see everyone's decisions; annotators, and anyone who works blind, their own."""
    item = load_item(item_id)
    sees_all = viewer().is_reviewer and item.collection_id in viewer().sees_answers
    everything = history.of_item(reading(), item_id)
    return render_template(
        "_history.html" if htmx_request.htmx else "history.html",
        item=item,
        decisions=[
            d
            for d in everything
            if sees_all or d.user_id == viewer().id or d.source == Source.REOPEN
        ],
        undone={decision.retracts_id for decision in everything},
        gold=reading().get(Gold, item_id) if sees_all else None,
        sees_all=sees_all,
    )


def retrace_step(step: str, stack: str) -> tuple[Item, str]:
    """Undoes or redoes, and gives the item with a notice."""
    key, act = forms.request_key(), undoing.undo if step == "undo" else undoing.redo
    viewer()
    with workspace().writing() as session:
        done = decisions.find_request(session, viewer().id, key)
        done = (
            done
            or act(session, viewer().id, stack, key)
            or abort(409, f"There is nothing to {step}.")
        )
        check_collection(done.item.collection_id, with_answers=stack == undoing.RULINGS)
        if stack == undoing.RULINGS and not viewer().is_reviewer:
            abort(403, "Ruling needs the role of reviewer.")
        said = say(session.get_one(Decision, done.retracts_id) if done.retracts_id else done, 30)
        return done.item, f"{step.capitalize()}ne: {said}"


def move_on(item: Item, notice: str) -> ResponseReturnValue:
    forget_reads()
    return move_to(adjudication.next_to_rule(reading(), viewer(), item), notice)


def move_to(item: Item | None, notice: str = "", refusal: str = "") -> ResponseReturnValue:
    forget_reads()
    item = load_item(item.id, with_answers=True) if item else None
    address = url_for("adjudicate.show", item_id=item.id) if item else url_for("adjudicate.start")
    part = render_template("_dispute.html", notice=notice, refusal=refusal, **_dispute(item))
    return make_response(part, push_url=address)


def _named(session: Session, numbers: list[int]) -> list[Decision]:
    return [session.get(Decision, n) or abort(404) for n in dict.fromkeys(numbers) if n]


def _page(item: Item | None) -> ResponseReturnValue:
    if htmx_request.htmx:
        return move_to(item)
    return render_template("answer.html", part="_dispute.html", **_dispute(item))


def _dispute(item: Item | None) -> dict[str, Any]:
    shown = {"item": item, "left": queue.count(reading(), adjudication.waiting(viewer()))}
    if item is None:
        return shown
    everything, text = history.of_item(reading(), item.id), item.document.text
    sides = adjudication.sides(everything)
    span, acronyms = Span(item.start, item.end), corpus.acronyms_of(reading(), item.document_id)
    marks = [
        [
            Mark(answer_of(side[0]).anaphor[0] if side[0].mention else span, "anaphor"),
            *question.marks_of(side[0], "linked"),
        ]
        for side in sides
    ] or [[Mark(span, "anaphor")]]
    spans = [Span(span.start - _BEFORE, span.end + _AFTER), *(m.span for own in marks for m in own)]
    window = Span(max(min(s.start for s in spans), 0), max(s.end for s in spans))
    if item.kind == CHAINS:
        window, marks = Span(0, len(text)), _chain_marks(sides, text) or [[]]
    own = history.standing(everything, Source.ANNOTATOR)
    return shown | {
        "sides": sides,
        "passages": [passage.lay_out(text, window, its_marks, acronyms) for its_marks in marks],
        "unsure": [decision for decision in own if decision.kind == Kind.UNSURE],
        "flags": history.open_flags(everything),
        "gold": reading().get(Gold, item.id),
        "following": adjudication.next_to_rule(reading(), viewer(), item),
        "fields": {"seen": everything[-1].id if everything else 0},
    }


def _chain_marks(sides: list[list[Decision]], text: str) -> list[list[Mark]]:
    """The chains that not all have are numbered."""
    each = [unpack_chains(side[0].content or "") for side in sides]
    shared = {chain for chain in each[0] if all(chain in own for own in each)} if each else set()
    differing = ([chain for chain in own if chain not in shared] for own in each)
    return [chain_marks(own, Span(0, len(text)), numbered=len(own)) for own in differing]
