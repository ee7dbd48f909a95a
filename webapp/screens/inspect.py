"""The trees beside the candidates, for a stored anaphor or for pasted text."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request

from annotator import corpus, gold, jobs
from annotator.analysis import current_prediction
from annotator.mentions import answer_of
from annotator.packing import unpack_acronyms, unpack_anaphor, unpack_case, unpack_sentences
from annotator.tables import Analysis, CachedCase, Gold, Item, Job
from resolver import document as values
from resolver.errors import InputError
from webapp.access import load_document, load_item, needs, viewer
from webapp.context import load, reading, workspace
from webapp.drawing.inspection import inspect
from webapp.uploads import from_textarea

blueprint = Blueprint("inspect", __name__, url_prefix="/inspect")


@blueprint.route("", methods=["GET", "POST"])
@needs("reviewer")
def start() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("inspect_text.html")
    text = from_textarea(request.form["text"])
    _check_not_blind(text)
    try:
        with workspace().writing() as session:
            job = jobs.ask_about_text(session, "inspect", text)
    except InputError as error:
        return render_template(
            "inspect_text.html", problem=str(error), text=request.form["text"]
        ), 400
    return redirect(url_for(".pasted", job_id=job.id))


@blueprint.get("/text/<int:job_id>")
@needs("reviewer")
def pasted(job_id: int) -> ResponseReturnValue:
    job = load(Job, job_id)
    if job.kind != "inspect" or job.request is None:
        abort(404)
    if htmx_request.htmx:  # The waiting page asks until there is something to show.
        return ("", 204) if job.state == "open" else make_response("", refresh=True)
    _check_not_blind(text := job.request["text"])
    if not job.result or not job.result["anaphors"]:
        problems = {
            "failed": job.message,
            "done": "The text has no it, its, they, them, their, this or these.",
        }
        return render_template(
            "inspect_text.html", text=text, job=job, problem=problems.get(job.state)
        )
    anaphors = [unpack_anaphor(packed) for packed in job.result["anaphors"]]
    position = request.args.get("anaphor", 1, type=int)
    anaphor = anaphors[position - 1] if 0 < position <= len(anaphors) else abort(404)
    document = values.Document(
        text,
        unpack_sentences(job.result["sentences"]),
        acronyms=unpack_acronyms(job.result["acronyms"]),
    )
    return render_template(
        "inspect.html",
        heading="Pasted text",
        text=text,
        acronyms=document.acronyms,
        anaphor=anaphor,
        model=job.result["model"],
        view=inspect(
            document,
            anaphor,
            job.result["paper"][position - 1],
            None,
            fold="unfold" not in request.args,
        ),
        addresses=[url_for(".pasted", job_id=job_id, anaphor=n + 1) for n in range(len(anaphors))],
        position=position,
    )


@blueprint.get("/document/<int:document_id>")
@needs("reviewer")
def document(document_id: int) -> ResponseReturnValue:
    items = _inspectable(load_document(document_id, with_answers=True).id)
    return (
        redirect(url_for(".show", item_id=items[0].id))
        if items
        else abort(404, "This document has no anaphors.")
    )


@blueprint.get("/<int:item_id>")
@needs("reviewer")
def show(item_id: int) -> ResponseReturnValue:
    item = load_item(item_id, with_answers=True)
    prediction, analysis = (
        current_prediction(reading(), item),
        reading().get(Analysis, item.document_id),
    )
    if analysis is None or analysis.error:
        abort(404, "This document has not been analysed yet.")
    if prediction is None:
        abort(404, "The model resolves only it, its, they, them, their, this and these.")
    anaphor, text = unpack_anaphor(prediction.content), item.document.text
    document = values.Document(
        text, unpack_sentences(analysis.sentences), acronyms=unpack_acronyms(analysis.acronyms)
    )
    paper = unpack_case(load(CachedCase, item.id).content).paper or ()
    gold_row = reading().get(Gold, item.id)
    target = gold.targets_of(reading(), item.document_id).get(item.start) if gold_row else None
    siblings = _inspectable(item.document_id)
    return render_template(
        "inspect.html",
        heading=item.document.name,
        item=item,
        text=text,
        acronyms=document.acronyms,
        anaphor=anaphor,
        model=prediction.model,
        out_of_fold=prediction.out_of_fold,
        gold=gold_row,
        gold_answer=answer_of(gold_row.decision) if gold_row else None,
        target=target,
        view=inspect(document, anaphor, paper, target, fold="unfold" not in request.args),
        addresses=[url_for(".show", item_id=sibling.id) for sibling in siblings],
        position=siblings.index(item) + 1,
    )


def _inspectable(document_id: int) -> list[Item]:
    return [item for item in corpus.items_of(reading(), document_id) if item.confidence is not None]


def _check_not_blind(text: str) -> None:
    if viewer().is_blind_to_text(reading(), text):
        abort(403, "This text is in a collection that you annotate blind.")
