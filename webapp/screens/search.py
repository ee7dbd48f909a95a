"""Search: lines in context that can become a queue, be moved, or be reopened."""

import secrets
from dataclasses import dataclass

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from annotator import accounts, collections, decisions, guide, queue, remarks, search
from annotator.search import Search
from annotator.tables import ANAPHOR, NOUN, Collection, Decision, Document, Gold, Item
from resolver.errors import InputError
from webapp.access import needs, viewer
from webapp.answering.way import Way, requested_search, search_arguments
from webapp.context import Page, arrange_soon, load, reading, workspace

DOCUMENTS_A_PAGE = 20
LINES_A_DOCUMENT = 6

blueprint = Blueprint("search", __name__, url_prefix="/search")


@dataclass(frozen=True)
class Found:
    document: Document
    snippet: str
    lines: list[tuple[Item, Decision | None, bool]]  # With its answer, and whether that is gold.
    more: int


@blueprint.get("")
@needs("annotator")
def show() -> ResponseReturnValue:
    shown: dict[str, object] = {
        "people": accounts.everyone(reading()) if viewer().is_reviewer else [],
        "guide_version": guide.current_version(reading()),
    }
    try:
        shown |= _results(_requested()) if request.args else {}
    except InputError as error:
        return render_template("search.html", problem=str(error), **shown), 400
    return render_template("search.html", **shown)


@blueprint.post("/move")
def move() -> ResponseReturnValue:
    target = load(Collection, request.form.get("to", 0, type=int))
    if (documents := request.form.get("document", type=int)) is None:
        found = search.document_ids(viewer(), _requested())
    else:
        found = select(Document.id).filter_by(id=load(Document, documents).id)
    address, name = url_for("corpus.home", collection=target.id), target.name
    with workspace().writing() as session:
        moved = collections.move(session, found, target.id)
    arrange_soon()
    flash(f"{moved:,} moved to {name}, with their answers.")
    return redirect(address)


@blueprint.post("/reopen")
def reopen() -> ResponseReturnValue:
    found = search.items(viewer(), _requested())
    with workspace().writing() as session:
        count = remarks.reopen(session, found, viewer().id, "reopen-" + request.form["once"][:64])
    arrange_soon()
    flash(f"{count:,} reopened. Their old answers stay in the history.")
    return redirect(url_for("guide.edit"))


def _requested() -> Search:
    return requested_search(NOUN if request.values.get("kind") == NOUN else ANAPHOR)


def _results(wanted: Search) -> dict[str, object]:
    ids, items = search.document_ids(viewer(), wanted), search.items(viewer(), wanted)
    documents = queue.count(reading(), ids)
    page = Page.requested(documents, DOCUMENTS_A_PAGE)
    numbers = reading().scalars(ids.offset(page.offset).limit(page.size)).all()
    by_document: dict[int, list[Item]] = {number: [] for number in numbers}
    for item in reading().scalars(items.where(Item.document_id.in_(numbers))):
        by_document[item.document_id].append(item)
    scope = queue.Scope(wanted.kind, wanted.collection, search=wanted)
    return {
        "search": wanted,
        "arguments": search_arguments(wanted) | {"kind": wanted.kind},
        "documents": documents,
        "items": queue.count(reading(), items),
        "free": queue.count(reading(), queue.free_items(viewer(), scope)),
        "way": Way(scope),
        "page": page,
        "once": secrets.token_hex(8),
        "results": [
            Found(
                load(Document, number),
                search.snippet(reading(), wanted.q, number) if wanted.q else "",
                [(item, *_answer(item)) for item in own[:LINES_A_DOCUMENT]],
                len(own[LINES_A_DOCUMENT:]),
            )
            for number, own in by_document.items()
        ],
    }


def _answer(item: Item) -> tuple[Decision | None, bool]:
    is_shown = viewer().is_reviewer and item.collection_id in viewer().sees_answers
    if is_shown and (row := reading().get(Gold, item.id)):
        return row.decision, True
    return decisions.own_answer(reading(), viewer().id, item), False
