"""Reading and writing decisions."""

import secrets
from dataclasses import replace
from typing import Annotated, Any, Literal

from flask import abort
from msgspec import UNSET, Meta, Struct, UnsetType
from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import decisions, export_lines
from annotator.decisions import Circumstances
from annotator.tables import ANAPHOR, ITEM_KINDS, NOUN, SENSE, Decision, Item, Source
from resolver.annotations import Kind
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats.annotated_json import Place, checked, read_answer
from resolver.lexicon.wordnet import load_wordnet
from webapp.access import check_answering, load_item, viewer
from webapp.answering.anaphors import MOST_ANTECEDENTS
from webapp.answering.forms import MOST_PIECES
from webapp.api.describing import Id, Paging, operation
from webapp.context import forget_reads, load, reading, workspace

Pieces = Annotated[list[Place], Meta(min_length=1, max_length=MOST_PIECES)]


class DecisionQuery(Paging):
    document: Id | UnsetType = UNSET
    item: Id | UnsetType = UNSET


class DecisionRow(Struct):
    id: int
    document: int
    item: int
    source: Source
    kind: Annotated[str | None, Meta(description="Null for an undo, which `retracts` another.")]
    by: str | None
    at: str
    retracts: int | None
    comment: str | None
    is_bulk: bool
    suggestion_visible: bool
    guide_version: int | None
    anaphor: list[Place] | None = None
    antecedents: list[list[Place]] = []
    keys: list[str] = []
    chains: list[list[list[Place]]] = []


class Decisions(Struct):
    items: list[DecisionRow]
    next: int | None


class NewDecision(Struct, forbid_unknown_fields=True):
    item: Id
    kind: Literal[
        "same", "clause", "paper", "related", "nothing", "non-referential",
        "sense", "unsure", "skipped", "not-anaphor",
    ]  # fmt: skip
    antecedents: Annotated[list[Pieces], Meta(max_length=MOST_ANTECEDENTS)] = []
    anaphor: Annotated[Pieces | None, Meta(description="If longer than the item's word.")] = None
    key: Annotated[str | None, Meta(description="For `sense`; null is none of the senses.")] = None
    ruling: bool = False
    request_key: Annotated[
        Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$")] | None,
        Meta(description="Of your choosing. A request that repeats it stores nothing more."),
    ] = None


@operation("GET", "/decisions", "annotator")
def list_decisions(query: DecisionQuery) -> Decisions:
    """A page of decisions, oldest first.

    Reviewers get everyone's; annotators, and anyone in a blind collection, their own.
    """
    open_to_them = viewer().sees_answers if viewer().is_reviewer else ()
    is_shown = (Item.collection_id + 0).in_(open_to_them) | (Decision.user_id == viewer().id)
    found = select(Decision).join(Item).where(Decision.id > query.after, is_shown)
    found = found.where((Item.collection_id + 0).in_(viewer().sees))
    if query.document:
        found = found.where(Item.kind.in_(ITEM_KINDS), Item.document_id == query.document)
    if query.item:
        found = found.where(Decision.item_id == query.item)
    rows = reading().scalars(found.order_by(Decision.id).limit(query.limit + 1)).all()
    page = rows[: query.limit]
    return Decisions(list(map(_row, page)), page[-1].id if len(rows) > len(page) else None)


@operation("POST", "/decisions", "annotator", status=201)
def add_decision(body: NewDecision) -> DecisionRow:
    """Answers an item as the token's owner. It replaces their earlier answer, which is kept."""
    check_answering(load_item(body.item).collection_id, is_ruling=body.ruling)
    source = Source.RULING if body.ruling else Source.ANNOTATOR
    key = "api-" + (body.request_key or secrets.token_hex(16))
    with workspace().writing() as session:
        item = session.get_one(Item, body.item)
        try:
            decision = decisions.find_request(session, viewer().id, key)
            decision = decision or _record(
                session, item, body, Circumstances(viewer().id, key, None, source)
            )
        except InputError as error:
            abort(409, f"For this item, {error}.")
        if decision.item_id != item.id:
            abort(409, "That request key was used for another item.")
    forget_reads()
    return _row(load(Decision, decision.id))


def _record(session: Session, item: Item, new: NewDecision, how: Circumstances) -> Decision:
    if item.kind == NOUN and new.kind in {SENSE, Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR}:
        known = [sense.key for sense in load_wordnet().senses(item.word)]
        if new.kind == SENSE and new.key not in (None, *known):
            raise InputError(f"the key is null or one of {', '.join(known)}")
        keys = (new.key or "") if new.kind == SENSE else new.kind
        return decisions.record_senses(session, [item], keys, how, [None], looked_at=item)
    if item.kind != ANAPHOR or new.kind == SENSE:
        raise InputError(f"{new.kind} is no kind of answer")
    own = new.anaphor or [Place(item.start, item.end)]
    answer = read_answer(own, Kind(new.kind), new.antecedents, item.document.text)
    trigger = Span(item.start, item.end)
    if answer.anaphor[0].start != item.start:
        raise InputError(f"the anaphor starts at {item.start}")
    if answer.antecedents and answer.kind not in {Kind.SAME, Kind.CLAUSE, Kind.RELATED}:
        raise InputError(f"an answer of the kind {new.kind} has no antecedent")
    if any(span.overlaps(trigger) for mention in answer.antecedents for span in mention):
        raise InputError("an antecedent cannot include the anaphor")
    answer = replace(answer, antecedents=tuple(sorted(set(answer.antecedents))))
    return decisions.record(session, item, answer, how)


def _row(decision: Decision) -> DecisionRow:
    item = decision.item
    ids: dict[str, Any] = {"id": decision.id, "item": item.id, "document": item.document_id}
    row = export_lines.decision_json(decision, item.document.text)
    return checked(row | ids | {"retracts": decision.retracts_id}, DecisionRow)
