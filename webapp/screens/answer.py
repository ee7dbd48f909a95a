"""One item at a time; one key answers and moves on. Serves both /annotate and /senses.

Each POST names its item and carries a request key, so it lands where it was meant and counts once.
"""

import threading
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request
from sqlalchemy.orm import Session

from annotator import adjudication, corpus, decisions, gold, queue, remarks, undoing
from annotator.tables import Decision, Document, Gold, Item
from resolver.annotations import Kind
from webapp.access import check_answering, load_document, load_item, needs, viewer
from webapp.answering import forms, nouns, question
from webapp.answering.saying import say
from webapp.answering.way import Way
from webapp.context import forget_reads, load, reading, workspace
from webapp.screens import adjudicate

blueprint = Blueprint("answer", __name__)
blueprint.add_app_template_filter(say)

_NOTICE_WIDTH = 30
# Threads that answer at once hand the GIL to each other at every query, and all finish late.
_ONE_AT_A_TIME = threading.Lock()


@blueprint.get("")
@needs("annotator")
def start() -> ResponseReturnValue:
    """Taking an item writes a lease, which a GET may not: the page asks for one as it loads."""
    way = Way.requested()
    if way.practice is None:
        return _page(way, is_taking=True)
    item = adjudication.next_to_practise(reading(), viewer(), way.kind)
    return redirect(way.at(item)) if item else _page(way)


@blueprint.post("/next")
@needs("annotator")
def take() -> ResponseReturnValue:
    way = Way.requested()
    viewer()
    with workspace().writing() as session:
        item = _take(session, way, None)
    return make_response(_part(way, item), replace_url=way.at(item) if item else way.to("start"))


@blueprint.get("/<int:item_id>")
@needs("annotator")
def show(item_id: int) -> ResponseReturnValue:
    way = Way.requested()
    item = _load(item_id, way, to_answer=False)
    if item.collection_id not in viewer().works_on and not (way.is_ruling or way.practice):
        return redirect(way.but(is_ruling=True).at(item))  # A reviewer from outside can only rule.
    return _page(way, **question.about(item.document, item, way))


@blueprint.get("/document/<int:document_id>")
@needs("annotator")
def document(document_id: int) -> ResponseReturnValue:
    shown, way = load_document(document_id), Way.requested().but(in_document=True, practice=None)
    way = way.but(is_ruling=way.is_ruling or shown.collection_id not in viewer().works_on)
    check_answering(shown.collection_id, is_ruling=way.is_ruling)
    items = reading().scalars(queue.in_document(way.kind, shown.id)).all()
    unanswered = (i for i in items if not decisions.own_answer(reading(), viewer().id, i))
    if items and items[0].priority is not None:
        return redirect(way.at(next(unanswered, items[0])))
    return _page(way, **question.about(shown, None, way))


@blueprint.post("/<int:item_id>")
@needs("annotator")
def answer(item_id: int) -> ResponseReturnValue:
    way = Way.requested()
    if way.practice:
        return _practise(_load(item_id, way, to_answer=False), way)
    with _ONE_AT_A_TIME:
        return _store(item_id, way)


@blueprint.post("/<int:item_id>/<any(flagged, aside, restored):kind>")
@needs("annotator")
def remark(item_id: int, kind: str) -> ResponseReturnValue:
    way = Way.requested()
    _load(item_id, way)
    with workspace().writing() as session:
        item: Item | None = session.get_one(Item, item_id)
        assert item
        decision = decisions.find_request(session, viewer().id, forms.request_key())
        comment = request.form.get("comment", "")
        decision = decision or remarks.remark(session, item, kind, forms.circumstances(), comment)
        if kind == "aside" and not way.in_document:
            item = _take(session, way, item)
    return _move_to(way, item, notice=say(decision).capitalize())


@blueprint.post("/document/<int:document_id>/add")
@needs("annotator")
def add(document_id: int) -> ResponseReturnValue:
    way, shown = Way.requested(), load_document(document_id)
    check_answering(shown.collection_id, is_ruling=way.is_ruling)
    if way.kind not in shown.collection.kinds or shown.is_aside:
        abort(400, "This document is not being annotated for that.")
    span = forms.read_mention(request.form["selected"], shown.text)[0]
    with workspace().writing() as session:
        decision = decisions.find_request(session, viewer().id, forms.request_key())
        own = session.get_one(Document, document_id)
        decision = decision or remarks.add_item(session, own, way.kind, span, forms.circumstances())
        item = decision.item
    return _move_to(way.but(is_page_of_uses=False), item, notice=say(decision).capitalize())


@blueprint.post("/<any(undo, redo):step>")
@needs("annotator")
def retrace(step: str) -> ResponseReturnValue:
    way = Way.requested()
    stack = undoing.RULINGS if way.is_ruling else way.kind
    item, notice = adjudicate.retrace_step(step, stack)
    if way.is_ruling and (item.kind != way.kind or not way.in_document):
        return adjudicate.move_to(item, notice)
    return _move_to(way, item, notice=notice)


def _store(item_id: int, way: Way) -> ResponseReturnValue:
    task, key = question.TASKS[way.kind], forms.request_key()
    seen = forms.whole_number(request.form["seen"])
    viewer()
    with workspace().writing() as session:
        item = _checked(corpus.item_with_text(session, min(item_id, 2**62)) or abort(404), way)
        if not (decision := decisions.find_request(session, viewer().id, key)):
            other = question.standing_for(session, item, way)
            if other is None or other.id == seen or other.kind == Kind.SKIPPED:
                decision = task.record(session, item, way)
            elif task.says_the_same(session, item, other):
                decision = other
        if decision:
            notice, following = _noticed("Saved", decision), _following(session, way, item)
    if decision is None:
        who = "Someone has ruled on this" if way.is_ruling else "You answered this in another tab"
        refusal = f"Not saved. {who} since the page was loaded. Answer again to replace that."
        return _move_to(way, item, refusal=refusal)
    if way.is_ruling and not way.in_document:
        return adjudicate.move_on(item, notice)
    return _move_to(way, following, notice=notice)


def _practise(item: Item, way: Way) -> ResponseReturnValue:
    """Nothing is stored."""
    assert way.practice
    task, right = question.TASKS[way.kind], gold.right_answers(reading(), load(Gold, item.id))
    is_right = any(task.says_the_same(reading(), item, ruled, loosely=True) for ruled in right)
    way = way.but(practice=(way.practice[0] + is_right, way.practice[1] + 1))
    shown = question.with_verdict(question.about(item.document, item, way), way, is_right=is_right)
    return _render("_question.html", way, **shown)


def _following(session: Session, way: Way, item: Item) -> Item | None:
    if not way.in_document:
        return None if way.is_ruling else _take(session, way, item)
    if not way.is_ruling:
        queue.hold(session, viewer().id, item, whole_document=True)
    later = queue.in_document(way.kind, item.document_id).where(Item.start > item.start)
    return session.scalar(later.limit(1)) or item


def _take(session: Session, way: Way, after: Item | None) -> Item | None:
    item = queue.take(session, viewer(), way.scope, after)
    for use in nouns.other_uses(session, item, way) if item and way.is_page_of_uses else ():
        queue.hold(session, viewer().id, use, whole_document=False)
    return item


def _load(item_id: int, way: Way, *, to_answer: bool = True) -> Item:
    item = load_item(item_id, with_answers=way.practice is not None)
    if way.practice and (not item.is_asked or load(Gold, item_id).basis != "ruled"):
        abort(404, "Only items that a reviewer has ruled on are for practice.")
    return _checked(item, way, to_answer=to_answer)


def _checked(item: Item, way: Way, *, to_answer: bool = True) -> Item:
    if to_answer or way.is_ruling:
        check_answering(item.collection_id, is_ruling=way.is_ruling)
    return item if item.kind == way.kind else abort(404)


def _noticed(verb: str, decision: Decision) -> str:
    return f"{verb}: {decision.item.word.replace('_', ' ')} → {say(decision, _NOTICE_WIDTH)}"


def _move_to(way: Way, item: Item | None, **messages: str) -> ResponseReturnValue:
    address = way.at(item) if item else way.to("start")
    is_there = (htmx_request.htmx.current_url or "").endswith(address)
    return make_response(_part(way, item, **messages), push_url=False if is_there else address)


def _part(way: Way, item: Item | None, **messages: str) -> str:
    forget_reads()
    item = load_item(item.id) if item else None
    shown = question.about(item.document, item, way) if item else question.nothing_left(way)
    return _render("_question.html", way, **shown | messages)


def _page(way: Way, **shown: Any) -> ResponseReturnValue:
    if htmx_request.htmx and not htmx_request.htmx.history_restore_request:
        address = request.script_root + request.full_path.rstrip("?")
        return make_response(_render("_question.html", way, **shown), push_url=address)
    return _render("answer.html", way, part="_question.html", **shown)


def _render(template: str, way: Way, **shown: Any) -> str:
    return render_template(template, way=way, today=question.answered_today(), **shown)
