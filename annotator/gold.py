"""Which answers count as true."""

from collections.abc import Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from annotator.mentions import answer_of, label_of, link_of
from annotator.tables import ANAPHOR, NOUN, Decision, Gold, Item, Link
from resolver import annotations
from resolver.annotations import Annotations, Kind


def derive(decisions: Sequence[Decision]) -> Gold | None:
    """For one item: a ruling, else the annotators' unanimous answer, else the imported one."""
    firm = [d for d in standing(decisions) if d.kind not in {Kind.UNSURE, Kind.SKIPPED}]
    rulings, answers, imported = (
        [d for d in firm if d.source == source] for source in ("ruling", "annotator", "import")
    )
    if rulings:
        basis, grounds = "ruled", rulings[-1:]
    elif answers:
        if len({_content(decision) for decision in answers}) > 1:
            return None
        basis, grounds = "agreed" if len(answers) > 1 else "single", answers
    elif imported:
        basis, grounds = "imported", imported
    else:
        return None
    blind = not any(decision.suggestion_visible for decision in grounds)
    return Gold(item_id=grounds[-1].item_id, decision_id=grounds[-1].id, basis=basis, blind=blind)


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """Each person's latest answer that was not undone, oldest first. A skip replaces nothing."""
    retracted = {decision.retracts_id for decision in decisions}
    latest: dict[tuple[str, int | None], Decision] = {}
    for decision in sorted(decisions, key=lambda decision: decision.id):
        person = (decision.source, decision.user_id)
        is_idle_skip = decision.kind == Kind.SKIPPED and person in latest
        if decision.kind and decision.id not in retracted and not is_idle_skip:
            latest[person] = decision
    return sorted(latest.values(), key=lambda decision: decision.id)


def refresh(session: Session, item_id: int) -> None:
    gold = derive(session.scalars(select(Decision).where(Decision.item_id == item_id)).all())
    session.execute(delete(Gold).where(Gold.item_id == item_id))
    if gold:
        session.add(gold)


def rows_of(session: Session, document_id: int, kind: str = ANAPHOR) -> Sequence[Gold]:
    query = (
        select(Gold)
        .join(Item)
        .where(Item.kind == kind, Item.document_id == document_id)
        .order_by(Item.start)
    )
    return session.scalars(query).all()


def annotations_of(session: Session, document_id: int) -> Annotations:
    answers = tuple(answer_of(gold.decision) for gold in rows_of(session, document_id))
    senses = tuple(label_of(gold.decision) for gold in rows_of(session, document_id, NOUN))
    return Annotations(answers, imported_links(session, document_id), senses)


def imported_links(session: Session, document_id: int) -> tuple[annotations.Link, ...]:
    query = select(Link).where(Link.document_id == document_id, Link.decision_id.is_(None))
    return tuple(map(link_of, session.scalars(query.order_by(Link.id))))


def document_ids(kind: str | None = None) -> Select:
    """Of the documents that have some gold, for that kind of item or for any."""
    query = select(Item.document_id).join(Gold).distinct().order_by(Item.document_id)
    return query.where(Item.kind == kind) if kind else query


def _content(decision: Decision) -> object:
    """Only for the same thing is the antecedent part of the answer; elsewhere it is optional."""
    linked = decision.links if decision.kind == Kind.SAME else []
    return decision.kind, decision.sense_keys, frozenset(link.antecedent_id for link in linked)
