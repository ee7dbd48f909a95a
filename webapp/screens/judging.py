"""What a reviewer does in Inspect: correct the gold, confirm it, note, send back, undo."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session

from annotator import caches, decisions, gold, outcomes, remarks, undoing
from annotator.decisions import Circumstances, Suggestion
from annotator.mentions import MentionRows
from annotator.packing import unpack_anaphor
from annotator.tables import NOUN, Gold, Item, Source
from resolver.annotations import Answer, Kind
from resolver.document import Span
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import likely_kind
from webapp import reviewing
from webapp.access import check_answering, load_item, needs, viewer
from webapp.answering import forms
from webapp.answering.saying import say
from webapp.context import workspace

_ALSO = "also "  # Before an answer that is to be right beside the gold.

blueprint = Blueprint("judging", __name__, url_prefix="/inspect")


@blueprint.post("/<int:item_id>")
@needs("reviewer")
def act(item_id: int) -> ResponseReturnValue:
    """All but a note move on to the next row of the filter, if there is one."""
    check_answering(load_item(item_id).collection_id, is_ruling=True)
    action, key = request.form["do"], "inspect-" + request.form["once"][:32]
    how = Circumstances(viewer().id, key, source=Source.RULING)
    with workspace().writing() as session:
        item = session.get_one(Item, item_id)
        if decisions.find_request(session, how.user_id, key):
            notice = "That was saved already."
        elif action == "undo":
            undone = undoing.undo(session, how.user_id, undoing.RULINGS, key)
            item = undone.item if undone else abort(409, "There is nothing to undo.")
            check_answering(item.collection_id, is_ruling=True)
            notice = f"Undone: {say(undone, 40) if undone else ''}"
        else:
            notice = _act(session, item, action, how)
    outcomes.refresh_some(workspace(), item.document_id)
    flash(notice)
    if item.kind not in reviewing.CAUSES:
        return redirect(url_for("adjudicate.show", item_id=item.id))
    if action in {"note", "undo"} or "view" not in request.args:
        return redirect(reviewing.inspecting(item.id) or "")
    listing = url_for("errors.show", **reviewing.requested_filter().arguments())
    return redirect(reviewing.inspecting(request.form.get("after", type=int)) or listing)


def _act(session: Session, item: Item, action: str, how: Circumstances) -> str:
    comment, row = request.form.get("comment", ""), session.get(Gold, item.id)
    if action == "note":
        remarks.note(session, item, how, request.form.get("tag", ""), comment)
        return "Noted."
    if request.form.get("seen", 0, type=int) != (row.decision_id if row else 0):
        abort(409, "Not saved: the gold has changed since the page was loaded. Go back and reload.")
    if action == "back":
        remarks.send_back(session, item, how, comment)
        return "Sent back."
    if action == "confirm":
        right = gold.right_answers(session, row or abort(400, "There is no gold to confirm."))
        decisions.uphold(session, item, right, how)
        return f"Confirmed: {item.word} → {say(right[0], 40)}"
    if action.startswith(_ALSO) and row and item.kind != NOUN:
        answer = _answer(session, item, action.removeprefix(_ALSO))[0]
        mentions = MentionRows(session, item.document_id, [answer.anaphor, *answer.antecedents])
        other = mentions.decision(item, answer, suggestion_visible=True)
        right = [d for d in gold.right_answers(session, row) if d.content != other.content]
        decisions.uphold(session, item, [*right, other], how)
        return f"Both are right for {item.word}."
    if item.kind == NOUN:
        if action not in {"none", *(sense.key for sense in load_wordnet().senses(item.word))}:
            abort(400, "That is not a sense of this noun.")
        keys, shown = "" if action == "none" else action, Suggestion("inspect", "votes", {})
        ruling = decisions.record_senses(session, [item], keys, how, [shown], looked_at=item)
    else:
        answer, suggestion = _answer(session, item, action)
        ruling = decisions.record(session, item, answer, how, suggestion)
    return f"Corrected: {item.word} → {say(ruling, 40)}"


def _answer(session: Session, item: Item, action: str) -> tuple[Answer, Suggestion | None]:
    """The action is a candidate's id, or a kind of answer that needs no antecedent."""
    span, offered, shown = Span(item.start, item.end), {}, None
    if prediction := caches.current_prediction(session, item):
        anaphor = unpack_anaphor(prediction.content)
        span, offered = anaphor.span, {forms.phrase_id(c.span): c.span for c in anaphor.candidates}
        kind = likely_kind(anaphor, item.document.text)
        shown = Suggestion.for_anaphor(prediction.model, anaphor, kind)
    if action in offered:
        return Answer((span,), Kind.SAME, ((offered[action],),)), shown
    if action not in {*Kind} - {Kind.SAME, Kind.UNSURE, Kind.SKIPPED}:
        abort(400, "That is not an answer for this anaphor. Reload the page.")
    return Answer((span,), Kind(action)), shown
