"""The trees beside the candidates, for a stored anaphor or for pasted text; and a noun's votes."""

import io
from base64 import b64decode
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from htmx_flask import request as htmx_request

from annotator import caches, corpus, gold, jobs, senses, versions
from annotator.packing import unpack_acronyms, unpack_case, unpack_sentences
from annotator.tables import NOUN, RESOLVER, SENSES, Analysis, CachedCase, Item, Job
from resolver import document as values
from resolver.annotations import Target
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import find_triggers, likely_kind
from resolver.pronouns.cases import FEATURE_SET, Case
from resolver.syntax.treebank import write_tree
from webapp import reviewing
from webapp.access import load_document, load_item, needs, viewer
from webapp.answering.forms import phrase_id
from webapp.context import load, reading, workspace
from webapp.drawing import passage
from webapp.drawing.inspection import Inspection, inspect
from webapp.drawing.passage import Mark
from webapp.uploads import from_textarea

blueprint = Blueprint("inspect", __name__, url_prefix="/inspect")


@blueprint.route("", methods=["GET", "POST"])
@needs("reviewer")
def start() -> ResponseReturnValue:
    """The arguments go on to the result: they say which anaphor and models were being looked at."""
    if request.method != "POST":
        return render_template("inspect_text.html")
    text = from_textarea(request.form["text"])
    _check_not_blind(text)
    try:
        with workspace().writing() as session:
            job = jobs.ask_about_text(session, "inspect", text)
    except InputError as error:
        shown = {"problem": str(error), "text": request.form["text"]}
        return render_template("inspect_text.html", **shown), 400
    kept: dict[str, Any] = {n: request.args.get(n) for n in ("anaphor", "left", "right", "origin")}
    return redirect(url_for(".pasted", job_id=job.id, **kept))


@blueprint.get("/text/<int:job_id>")
@needs("reviewer")
def pasted(job_id: int) -> ResponseReturnValue:
    job = load(Job, job_id)
    if job.kind != "inspect" or job.request is None:
        abort(404)
    if htmx_request.htmx:  # The waiting page asks until there is something to show.
        return ("", 204) if job.state == "open" else make_response("", refresh=True)
    _check_not_blind(text := job.request["text"])
    result = job.result or {}
    if not result.get("cases") or result["feature_set"] != FEATURE_SET:
        lacking = "The text has no it, its, they, them, their, this or these."
        done = "The models have changed: inspect it again." if result.get("cases") else lacking
        problem = {"failed": job.message, "done": done}.get(job.state)
        return render_template("inspect_text.html", text=text, job=job, problem=problem)
    count = len(result["cases"])
    position = min(max(request.args.get("anaphor", 1, type=int), 1), count)
    sentences, acronyms = unpack_sentences(result["sentences"]), unpack_acronyms(result["acronyms"])
    source = values.Document(text, sentences, acronyms=acronyms)
    case = replace(unpack_case(b64decode(result["cases"][position - 1])), source=source)
    kept: dict[str, Any] = {name: request.args.get(name) for name in ("left", "right", "origin")}
    around = [
        url_for(".pasted", job_id=job_id, anaphor=n, **kept) if 0 < n <= count else None
        for n in (position - 1, position + 1)
    ]
    shown = {"heading": "Pasted text", "position": position, "count": count}
    return _page(case, None, **shown, previous=around[0], following=around[1])


@blueprint.get("/document/<int:document_id>")
@needs("reviewer")
def document(document_id: int) -> ResponseReturnValue:
    if not (items := _inspectable(load_document(document_id, with_answers=True).id)):
        abort(404, "This document has no anaphors.")
    return redirect(url_for(".show", item_id=items[0]))


@blueprint.get("/<int:item_id>")
@needs("reviewer")
def show(item_id: int) -> ResponseReturnValue:
    item = load_item(item_id, with_answers=True)
    analysis = reading().get(Analysis, item.document_id)
    if analysis is None or analysis.error or analysis.feature_set != FEATURE_SET:
        abort(404, "This document has not been analysed yet.")
    if item.kind not in reviewing.CAUSES:
        abort(404)
    shown = {"heading": item.document.name} | reviewing.about(item)
    if item.kind == NOUN or not (cached := reading().get(CachedCase, item.id)):
        return _without_trees(item, shown)
    case = replace(unpack_case(cached.content), source=caches.parsed(reading(), item.document_id))
    target = gold.targets_of(reading(), item.document_id).get(item.start)
    siblings = [None, *_inspectable(item.document_id), None]
    position = siblings.index(item.id)
    before, after = (reviewing.inspecting(siblings[position + step]) for step in (-1, 1))
    own = {"previous": before, "following": after, "position": position, "count": len(siblings) - 2}
    return _page(case, target, **own | shown)


def _page(case: Case, target: Target | None, **shown: Any) -> ResponseReturnValue:
    active = versions.active(reading())
    names = [
        request.args.get("left") or (active.name if active else "starter"),
        request.args.get("right") or "ozyurt",
    ]
    models = [versions.load_named(workspace(), reading(), RESOLVER, name) for name in names]
    view = inspect(case, models, target, fold="unfold" not in request.args)
    assert case.source
    if "download" in request.args:
        return _tree_file(view, case.source)
    text = case.source.text
    before = [span for span in find_triggers(text) if view.window.start <= span.start]
    return render_template(
        "inspect.html",
        view=view,
        text=text,
        acronyms=case.source.acronyms,
        target=target,
        names=names,
        phrase_id=phrase_id,
        likely_kind=likely_kind,
        unlinked_kind=likely_kind(replace(view.anaphor, status=values.Status.NO_ANTECEDENT), text),
        choices=versions.names(reading(), RESOLVER),
        out_of_fold=case.document in getattr(models[0], "trained_on", ()),
        place_in_window=sum(span.start <= case.span.start for span in before),
        **shown,
    )


def _tree_file(view: Inspection, source: values.Document) -> ResponseReturnValue:
    number = request.args.get("sentence", type=int)
    shown = next((tree for tree in view.trees if tree.number == number), None) or abort(404)
    if request.args["download"] == "svg":
        name, content = "tree.svg", render_template("tree_file.xml", shown=shown)
    else:
        tree = source.sentences[shown.number].tree or abort(404)
        name, content = "tree.txt", write_tree(tree, source.text) + "\n"
    return send_file(io.BytesIO(content.encode()), as_attachment=True, download_name=name)


def _without_trees(item: Item, shown: dict[str, Any]) -> str:
    """For a noun, or an anaphor that the model does not know."""
    text, marks = item.document.text, [Mark(values.Span(item.start, item.end), "anaphor")]
    shown["passage"] = passage.lay_out(text, passage.around(text, marks[0].span, []), marks, ())
    if item.kind == NOUN and (listed := load_wordnet().senses(item.word)):
        model = versions.load(workspace(), versions.active(reading(), SENSES), SENSES)
        shown |= {"senses": listed, "verdict": senses.judge(reading(), model, [item])[0]}
    return render_template("inspect_word.html", **shown)


def _inspectable(document_id: int) -> list[int]:
    return [i.id for i in corpus.items_of(reading(), document_id) if i.confidence is not None]


def _check_not_blind(text: str) -> None:
    if viewer().is_blind_to_text(reading(), text):
        abort(403, "This text is in a collection that you annotate blind.")
