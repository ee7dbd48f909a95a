"""The document view of chains: joining, splitting and correcting them by keys."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request

from annotator import chains, corpus, decisions, undoing
from annotator.chains import Chain, Chains
from annotator.packing import unpack_sentences
from annotator.tables import CHAINS, Analysis, Document, Source
from resolver.annotations import Mention
from resolver.document import Span
from resolver.errors import InputError
from resolver.syntax.heads import noun_phrases
from webapp.access import check_answering, load_document, needs, viewer
from webapp.answering import forms
from webapp.context import forget_reads, reading, workspace
from webapp.drawing import passage
from webapp.drawing.chains import chain_marks
from webapp.drawing.passage import Mark
from webapp.screens import adjudicate

NUMBERED = 9  # One for each digit.

_NOTICES = {
    "join": "Joined",
    "remove": "Taken out of its chain",
    "split": "Split",
    "replace": "Boundaries corrected",
    "complete": "Complete",
}

blueprint = Blueprint("chains", __name__, url_prefix="/chains")


@blueprint.get("/<int:document_id>")
@needs("annotator")
def show(document_id: int) -> ResponseReturnValue:
    if _is_ruling():
        check_answering(load_document(document_id).collection_id, is_ruling=True)
    return _page(document_id, request.args.get("at"))


@blueprint.post("/<int:document_id>")
@needs("annotator")
def edit(document_id: int) -> ResponseReturnValue:
    check_answering(load_document(document_id).collection_id, is_ruling=_is_ruling())
    how = forms.circumstances(Source.RULING if _is_ruling() else Source.ANNOTATOR)
    action, at = request.form["do"], request.form.get("at")
    with workspace().writing() as session:
        document = session.get_one(Document, document_id)
        if decisions.find_request(session, viewer().id, how.request_key):
            messages = {"notice": "Saved"}
        elif _seen(own := chains.seen_by(session, viewer(), document, is_ruling=_is_ruling())):
            edited, current = _apply(own, action, _mention(own, at) if at else None)
            at, messages = _id_of(current) if current else None, {}
            if action in _NOTICES:
                is_complete = action == "complete" or own.is_complete
                chains.record(session, document, edited, how, is_complete=is_complete)
                messages = {"notice": _NOTICES[action]}
        else:
            at, messages = None, {"refusal": "Not saved. The chains were changed in another tab."}
    return _page(document_id, at, **messages)


@blueprint.post("/<int:document_id>/<any(undo, redo):step>")
@needs("annotator")
def retrace(document_id: int, step: str) -> ResponseReturnValue:
    load_document(document_id)
    item, notice = adjudicate.retrace_step(step, undoing.RULINGS if _is_ruling() else CHAINS)
    if item.kind != CHAINS:
        return adjudicate.move_to(item, notice)
    at = request.args.get("at") if item.document_id == document_id else None
    return _page(item.document_id, at, notice=notice)


def _apply(own: Chains, action: str, current: Mention | None) -> tuple[Chains, Mention | None]:
    """The chains after a key, and the mention to stand on."""
    picked = [_mention(own, choice) for choice in request.form.getlist("antecedent")[:100]]
    if action == "complete":
        return own, current
    if action == "focus" or (action == "join" and current is None):
        return own, _only(picked)
    if current is None:
        raise InputError("Select a mention and press a first.")
    if action == "join":
        return own.joined([current, *picked]), current
    if action == "replace":
        return own.rebounded(current, _only(picked)), _only(picked)
    if action in {"remove", "split"}:
        return own.split(current, with_later=action == "split"), current
    return abort(400, "That is not an edit of chains.")


def _only(picked: Sequence[Mention]) -> Mention:
    return picked[0] if len(picked) == 1 else abort(400, "Select the words of one mention first.")


def _seen(own: Chains) -> bool:
    return forms.whole_number(request.form["seen"]) == (own.own.id if own.own else 0)


def _is_ruling() -> bool:
    return "rule" in request.args


def _id_of(mention: Mention) -> str:
    return "+".join(map(forms.phrase_id, mention))


def _mention(own: Chains, choice: str) -> Mention:
    """A mention of a chain by its id; or any words, which need not be in a chain."""
    known = {_id_of(mention): mention for chain in own.all for mention in chain}
    if choice in known:
        return known[choice]
    return own.known_as(forms.read_mention(forms.as_tokens(choice, own.text), own.text))


def _page(document_id: int, at: str | None, **messages: str) -> ResponseReturnValue:
    forget_reads()
    document = load_document(document_id)
    own = chains.seen_by(reading(), viewer(), document, is_ruling=_is_ruling())
    mentions = sorted(mention for chain in own.all for mention in chain)
    current = _mention(own, at) if at else next(iter(mentions), None)

    def here(mention: Mention | None = current, view: str = "show", **more: Any) -> str:
        given = {"at": mention and _id_of(mention), "rule": 1 if _is_ruling() else None, **more}
        return url_for(f"chains.{view}", document_id=document_id, **given)

    place = bisect_left(mentions, current) if current else 0
    later = [mention for mention in mentions[place:][:2] if mention != current]
    shown = _drawn(document, own, current) | messages
    shown |= {
        "document": document,
        "own": own,
        "item": chains.item_of(reading(), document_id),
        "is_ruling": _is_ruling(),
        "current": current,
        "previous": mentions[place - 1] if place else None,
        "following": next(iter(later), None),
        "here": here,
        "id_of": _id_of,
        "fields": {"seen": own.own.id if own.own else 0, "at": current and _id_of(current)},
    }
    if htmx_request.htmx and not htmx_request.htmx.history_restore_request:
        return make_response(render_template("_chains.html", **shown), replace_url=here())
    return render_template("answer.html", part="_chains.html", **shown)


def _drawn(document: Document, own: Chains, current: Mention | None) -> dict[str, Any]:
    text, centre = document.text, current[0] if current else Span(0, 0)
    window = Span(0, len(text)) if "whole" in request.args else passage.around(text, centre, [])

    def distance(chain: Chain) -> int:
        return min(abs(mention[0].start - centre.start) for mention in chain)

    nearest = sorted(own.all, key=distance)
    listed = sorted(nearest[:NUMBERED])
    marks = chain_marks([*listed, *nearest[NUMBERED:]], window, numbered=NUMBERED)
    marks += [
        Mark(s, "linked") for m in (own.of(current) if current else ()) for s in m if m != current
    ]
    marks += [Mark(span, "anaphor") for span in current or ()]
    starts, acronyms = corpus.outline_of(reading(), document.id)
    numbers = [n for n, start in enumerate(starts) if window.start <= start < window.end]
    analysis = reading().get(Analysis, document.id)
    trees = (
        (s.tree for s in unpack_sentences([analysis.sentences[n] for n in numbers]))
        if analysis
        else ()
    )
    phrases = {phrase.span for tree in trees if tree for phrase in noun_phrases(tree)}
    return {
        "text": text,
        "listed": listed,
        "passage": passage.lay_out(
            text, window, [m for m in marks if m.span.overlaps(window)], acronyms
        ),
        "sentence_starts": [starts[n] for n in numbers],
        "phrases": sorted(phrases | {mark.span for mark in marks if mark.span.overlaps(window)}),
    }
