"""Which sense a noun has: noun by noun, through one lemma, or a page of its uses at once."""

from collections.abc import Sequence

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from htmx_flask import make_response
from sqlalchemy import Select

from annotator import corpus, decisions, queue, senses, versions
from annotator.queue import Scope
from annotator.tables import NOUN, SENSES, Document, Item, Version
from resolver.annotations import Kind
from resolver.document import Span
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.model import SenseModel, Verdict
from webapp import answering
from webapp.access import needs
from webapp.answering import requested_scope, scope_argument
from webapp.context import forget_reads, load, reading, workspace
from webapp.drawing import passage
from webapp.drawing.passage import Mark
from webapp.drawing.senses import options, suggested

USES_A_PAGE = 15
MOST_AT_ONCE = 200
LEMMAS_LISTED = 300

blueprint = Blueprint("senses", __name__, url_prefix="/senses")


@blueprint.get("")
@needs("annotator")
def start() -> ResponseReturnValue:
    scope = requested_scope()
    if item := queue.next_item(reading(), _nouns(), current_user.id, scope):
        return redirect(_address(item, scope))
    return render_template("senses.html", **_nothing_left())


@blueprint.get("/document/<int:document_id>")
@needs("annotator")
def document(document_id: int) -> ResponseReturnValue:
    item = queue.first_in_document(
        reading(), _nouns(), current_user.id, load(Document, document_id).id
    )
    if item is None:
        abort(404, "None of this document's nouns is in the scope that the admin has set.")
    return redirect(_address(item, Scope.DOCUMENT))


@blueprint.get("/lemmas")
@needs("annotator")
def lemmas() -> ResponseReturnValue:
    if wanted := request.args.get("find", "").strip():
        return redirect(url_for(".start", lemma=load_wordnet().noun_lemma(wanted) or wanted))
    left = queue.waiting(queue.nouns(reading()), current_user.id, Scope.OPEN)
    return render_template(
        "lemmas.html", lemmas=senses.commonest_lemmas(reading(), left, LEMMAS_LISTED)
    )


@blueprint.get("/<int:item_id>")
@needs("annotator")
def show(item_id: int) -> ResponseReturnValue:
    return render_template("senses.html", **_question(_load_noun(item_id), requested_scope()))


@blueprint.post("/<int:item_id>")
@needs("annotator")
def answer(item_id: int) -> ResponseReturnValue:
    """The form lists the nouns that the answer is for, and names the model that it showed."""
    if not answering.is_repeated():
        _record(_load_noun(item_id))
    forget_reads()
    item = _load_noun(item_id)
    following = queue.advance(reading(), _nouns(), current_user.id, requested_scope(), item)
    return _move_to(*following, "Saved")


@blueprint.post("/undo")
@needs("annotator")
def undo() -> ResponseReturnValue:
    return _move_to(answering.undo(NOUN), requested_scope(), "Undone")


def _record(item: Item) -> None:
    numbers = list(dict.fromkeys(map(answering.whole_number, request.form.getlist("noun"))))
    if not 0 < len(numbers) <= MOST_AT_ONCE:
        abort(400, f"Tick at least one use, and up to {MOST_AT_ONCE}.")
    items, key = list(map(_load_noun, numbers)), request.form["sense"]
    known = {
        "",
        Kind.UNSURE,
        Kind.SKIPPED,
        *(sense.key for sense in load_wordnet().senses(item.word)),
    }
    if key not in known or any(other.word != item.word for other in items):
        abort(400, "That is not a sense of this noun.")
    shown_id = answering.whole_number(request.form["model"])
    version = load(Version, shown_id) if shown_id else None
    if version and version.kind != SENSES:
        abort(400, "That is not a sense model.")
    chosen = [verdict.chosen for verdict in _judge(version, items)]
    with workspace().writing() as session:
        decisions.record_senses(
            session,
            items,
            key,
            answering.circumstances(),
            [{"key": vote.key, "probability": vote.probability} for vote in chosen],
            model=versions.key_of(version, SENSES),
            looked_at=None if _is_page_of_uses() else item,
        )


def _question(item: Item, scope: Scope) -> dict[str, object]:
    version = versions.active(reading(), SENSES)
    same_lemma = queue.nouns(reading(), item.word)
    left = queue.waiting(same_lemma, current_user.id, Scope.OPEN)
    others = left.where(Item.id != item.id)
    if not _is_page_of_uses():
        others = others.where(Item.document_id == item.document_id, Item.start > item.start)
    limit = USES_A_PAGE if _is_page_of_uses() else MOST_AT_ONCE
    rest = reading().scalars(others.limit(limit - 1)).all()
    verdicts = _judge(version, [item, *rest] if _is_page_of_uses() else [item])
    listed = options(item.word, verdicts)

    text, span = item.document.text, Span(item.start, item.end)
    marks = [Mark(span, "anaphor"), *(Mark(Span(n.start, n.end), "candidate") for n in rest)]
    acronyms = corpus.acronyms_of(reading(), item.document_id)
    in_document = queue.nouns(reading()).where(Item.document_id == item.document_id)
    return {
        "item": item,
        "rest": rest,
        "is_page": _is_page_of_uses(),
        "arguments": _arguments(item, scope),
        "passage": passage.lay_out(text, passage.around(text, span, []), marks, acronyms),
        "options": listed,
        "suggestion": suggested(listed, verdicts),
        "model": version.id if version else 0,
        "given": decisions.own_answer(reading(), current_user.id, item),
        "left": queue.count(reading(), left),
        "position": queue.count(reading(), in_document.where(Item.start < item.start)) + 1,
        "count": queue.count(reading(), in_document.where(Item.id != item.id)) + 1,
        "today": answering.answered_today(),
    }


def _judge(version: Version | None, items: Sequence[Item]) -> list[Verdict]:
    return senses.judge(
        reading(), SenseModel.load(versions.path_of(workspace(), version, SENSES)), items
    )


def _move_to(item: Item | None, scope: Scope, notice: str) -> ResponseReturnValue:
    page = render_template(
        "_sense_question.html",
        notice=notice,
        **(_question(item, scope) if item else _nothing_left()),
    )
    return make_response(
        page,
        push_url=_address(item, scope) if item else url_for(".start", **_arguments(None, scope)),
    )


def _nothing_left() -> dict[str, object]:
    return answering.nothing_left(_nouns()) | {"arguments": _arguments(None, Scope.OPEN)}


def _load_noun(item_id: int) -> Item:
    item = load(Item, item_id)
    return item if item.kind == NOUN else abort(404)


def _nouns() -> Select:
    return queue.nouns(reading(), request.args.get("lemma"))


def _is_page_of_uses() -> bool:
    return "uses" in request.args


def _arguments(item: Item | None, scope: Scope) -> dict:
    """They carry the way of working from one noun to the next."""
    lemma = request.args.get("lemma")
    return {
        "scope": scope_argument(scope),
        "lemma": item.word if item and lemma else lemma,
        "uses": request.args.get("uses"),
    }


def _address(item: Item, scope: Scope) -> str:
    return url_for(".show", item_id=item.id, **_arguments(item, scope))
