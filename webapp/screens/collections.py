"""Making collections and setting their rules."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator import accounts, collections, corpus, jobs
from annotator.collections import Order, Rules
from annotator.tables import Collection
from resolver.errors import InputError
from webapp.access import viewer
from webapp.answering.forms import whole_number
from webapp.context import arrange_soon, load, reading, workspace

blueprint = Blueprint("collections", __name__, url_prefix="/admin/collections")


@blueprint.get("")
def show() -> ResponseReturnValue:
    rows = [
        (
            row,
            corpus.count_documents(reading(), [row.id]),
            collections.members_of(reading(), row.id),
        )
        for row in collections.listed(reading(), viewer().sees)
    ]
    return render_template(
        "collections.html",
        rows=rows,
        people=accounts.everyone(reading()),
        is_arranging=jobs.oldest_open(reading(), "arrange") is not None,
    )


@blueprint.route("/new", methods=["GET", "POST"])
@blueprint.route("/<int:collection_id>", methods=["GET", "POST"])
def edit(collection_id: int | None = None) -> ResponseReturnValue:
    stored = None if collection_id is None else load(Collection, collection_id)
    name, rules = (stored.name, collections.rules_of(stored)) if stored else ("", Rules())
    members, problem = collections.members_of(reading(), collection_id or 0), None
    if request.method == "POST":
        name, rules = request.form["name"], _read_rules()
        members = set(map(whole_number, request.form.getlist("member")))
        try:
            with workspace().writing() as session:
                saved = collections.save(session, collection_id, name, rules, sorted(members))
        except InputError as error:
            problem = str(error)
        else:
            arrange_soon()
            flash(f"{saved.name} is saved.")
            return redirect(url_for(".show"))
    return render_template(
        "collection.html",
        stored=stored,
        name=name,
        rules=rules,
        members=members,
        people=accounts.everyone(reading()),
        problem=problem,
    ), 400 if problem else 200


@blueprint.post("/<int:collection_id>/remove")
def remove(collection_id: int) -> ResponseReturnValue:
    with workspace().writing() as session:
        collections.remove(session, load(Collection, collection_id))
    return redirect(url_for(".show"))


def _read_rules() -> Rules:
    form = request.form
    return Rules(
        kinds=form.getlist("kind"),
        triggers=collections.read_triggers(form["triggers"]),
        is_for_everyone=form["people"] == "everyone",
        overlap=form.get("overlap", -1.0, type=float) / 100,
        answers_for_gold=form.get("answers_for_gold", 0, type=int),
        is_blind="is_blind" in form,
        is_test="is_test" in form,
        order=form.get("order", type=Order) or abort(400, "That is not an order."),
    )
