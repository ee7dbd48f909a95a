"""The nouns that have uses left, as a way into the sense screen."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator import queue, senses
from annotator.tables import NOUN
from resolver.lexicon.wordnet import load_wordnet
from webapp.access import needs, viewer
from webapp.context import reading

LEMMAS_LISTED = 300

blueprint = Blueprint("lemmas", __name__)


@blueprint.get("/senses/lemmas")
@needs("annotator")
def show() -> ResponseReturnValue:
    if wanted := request.args.get("find", "").strip():
        return redirect(url_for("senses.start", lemma=load_wordnet().noun_lemma(wanted) or wanted))
    left = queue.free_items(viewer(), queue.Scope(NOUN))
    lemmas = senses.commonest_lemmas(reading(), left, LEMMAS_LISTED)
    return render_template("lemmas.html", lemmas=lemmas)
