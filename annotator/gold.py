"""Which answers count as true."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Select, bindparam, delete, insert, select
from sqlalchemy.orm import Session, lazyload

from annotator import history
from annotator.chain_links import links_beside
from annotator.collections import answers_wanted
from annotator.mentions import answer_of, label_of
from annotator.packing import unpack_chains
from annotator.tables import (
    ANAPHOR,
    CHAINS,
    DRAFT,
    NOUN,
    Decision,
    Document,
    Gold,
    Item,
    Source,
    Standing,
)
from resolver import annotations
from resolver.annotations import Annotations, Answer, Kind, Link, SenseLabel, Target, extent

_HISTORY = (
    select(Decision)
    .filter_by(item_id=bindparam("item_id"))
    .order_by(Decision.id)
    .options(lazyload(Decision.links), lazyload(Decision.mention))
)
_CLEARING = [delete(table).where(table.item_id == bindparam("item")) for table in (Gold, Standing)]
_ADD_GOLD, _ADD_STANDING = insert(Gold), insert(Standing)


def derive(decisions: Sequence[Decision], answers_for_gold: int = 1) -> Gold | None:
    """For one item: a ruling, else enough annotators' unanimous answer, else the imported one."""
    rulings, answers, imported = (
        [d for d in history.standing(decisions, source) if d.kind not in history.DOUBTFUL]
        for source in (Source.RULING, Source.ANNOTATOR, Source.IMPORT)
    )
    if rulings:
        basis, grounds = "ruled", rulings
    elif len({decision.content for decision in answers}) > 1:
        return None
    elif len(answers) >= answers_for_gold:
        basis, grounds = "agreed" if len(answers) > 1 else "single", answers[::-1]
    elif imported:
        basis, grounds = "imported", imported
    else:
        return None
    return Gold(
        item_id=grounds[0].item_id,
        decision_id=grounds[0].id,
        basis=basis,
        blind=not any(decision.suggestion_visible for decision in grounds),
        also=[decision.id for decision in rulings[1:]] or None,
    )


def refresh(session: Session, item: Item, decisions: Sequence[Decision] | None = None) -> None:
    """Rewrites all that follows from an item's decisions: its gold, standings and state."""
    if decisions is None:
        decisions = decisions_on(session, item)
    gold = derive(decisions, item.document.collection.answers_for_gold)
    own = history.standing(decisions, Source.ANNOTATOR)
    answers = [decision for decision in own if decision.kind not in {Kind.SKIPPED, DRAFT}]
    differ = len({d.content for d in answers if d.kind != Kind.UNSURE}) > 1
    is_settled = gold and (gold.basis == "ruled" or history.standing(decisions, Source.IMPORT))
    item.missing = 0 if is_settled else max(answers_wanted(item.document) - len(answers), 0)
    item.is_flagged = bool(history.open_flags(decisions))
    is_stuck = gold is None and (differ or not item.missing)
    is_open = item.is_asked or (item.kind == CHAINS and not item.document.is_aside)
    item.needs_ruling = is_open and (is_stuck or item.is_flagged)
    item.is_waiting = item.is_asked and item.priority is not None and item.missing > 0
    if decisions:
        _store(session, item, gold, own, decisions)


def decisions_on(session: Session, item: Item) -> Sequence[Decision]:
    """Without their mentions, which gold does not depend on."""
    return session.scalars(_HISTORY, {"item_id": item.id}).all()


def rows_of(session: Session, document_id: int, kind: str = ANAPHOR) -> Sequence[Gold]:
    query = (
        select(Gold)
        .join(Item)
        .where(Item.kind == kind, Item.document_id == document_id)
        .order_by(Item.start)
    )
    return session.scalars(query).all()


def right_answers(session: Session, row: Gold) -> list[Decision]:
    return [row.decision, *(session.get_one(Decision, number) for number in row.also or ())]


def annotations_of(session: Session, document_id: int) -> Annotations:
    """Where several answers were ruled right, an anaphor has the first and a noun has all."""
    answers = tuple(answer_of(gold.decision) for gold in rows_of(session, document_id))
    senses = tuple(label_for(session, gold) for gold in rows_of(session, document_id, NOUN))
    return Annotations(
        answers, links_of(session, document_id, answers), tuple(filter(None, senses))
    )


def targets_of(session: Session, document_id: int) -> dict[int, Target]:
    """By the anaphor's start. One for which two statuses were ruled right has none."""
    rows = rows_of(session, document_id)
    answers = tuple(answer_of(row.decision) for row in rows)
    found = annotations.targets(Annotations(answers, links_of(session, document_id, answers)))
    for row, answer in zip(rows, answers, strict=True):
        others = [answer_of(decision) for decision in right_answers(session, row)[1:]]
        start = answer.anaphor[0].start
        if any(other.kind.status != answer.kind.status for other in others):
            found.pop(start, None)
        elif others and answer.kind is Kind.SAME:
            more = {extent(mention) for other in others for mention in other.antecedents}
            found[start] = replace(
                found[start], mentions=tuple(sorted({*found[start].mentions, *more}))
            )
    return found


def links_of(session: Session, document_id: int, answers: Sequence[Answer]) -> tuple[Link, ...]:
    """Those besides the answers: of the gold chains if there are any, else the imported ones."""
    imported = history.imported_links(session, document_id)
    if not (rows := rows_of(session, document_id, CHAINS)):
        return imported
    others = (link for link in imported if link.relation != "coreference")
    chains, text = (
        unpack_chains(rows[0].decision.content or ""),
        rows[0].decision.item.document.text,
    )
    return (*links_beside(answers, chains, text), *others)


def document_ids(kind: str | None = None) -> Select:
    """Of the documents with some gold, for that kind of item or for any, that are not put aside."""
    query = select(Item.document_id).join(Gold).join(Document).where(~Document.is_aside)
    query = query.distinct().order_by(Item.document_id)
    return query.where(Item.kind == kind) if kind else query


def label_for(session: Session, row: Gold) -> SenseLabel | None:
    labels = [label_of(d) for d in right_answers(session, row) if d.kind != Kind.NOT_ANAPHOR]
    keys = tuple(dict.fromkeys(key for label in labels for key in label.keys))
    return replace(labels[0], keys=keys) if labels else None


def _store(
    session: Session,
    item: Item,
    gold: Gold | None,
    own: Sequence[Decision],
    decisions: Sequence[Decision],
) -> None:
    # Plain statements: this runs for every key that anyone presses.
    connection = session.connection()
    for statement in _CLEARING:
        connection.execute(statement, {"item": item.id})
    right_ids = {gold.decision_id, *(gold.also or ())} if gold else set()
    right = {decision.content for decision in decisions if decision.id in right_ids}
    is_checked = gold is not None and gold.basis != "single"
    if gold:
        connection.execute(_ADD_GOLD, {c.name: getattr(gold, c.name) for c in Gold.__table__.c})
    standings = [
        {
            "item_id": item.id,
            "user_id": d.user_id,
            "decision_id": d.id,
            "kind": d.kind,
            "created_at": d.created_at,
            "is_upheld": d.content in right if is_checked else None,
        }
        for d in own
    ]
    if standings:
        connection.execute(_ADD_STANDING, standings)
