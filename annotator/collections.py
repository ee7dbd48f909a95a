"""Collections of documents, and the rules by which each is worked on."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, delete, insert, select, update
from sqlalchemy.orm import Session

from annotator import jobs
from annotator.tables import (
    ANAPHOR,
    BIN,
    ITEM_KINDS,
    MAIN_COLLECTION,
    NOUN,
    Collection,
    Document,
    Item,
    Member,
    User,
)
from resolver.errors import InputError
from resolver.pronouns.anaphors import WORDS

LONGEST_NAME = 80
MOST_TRIGGERS = 200
LONGEST_TRIGGER = 60
MOST_ANSWERS_FOR_GOLD = 5


class Order(StrEnum):
    READING = "reading"
    RANDOM = "random"  # Documents at random, each in reading order.
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Rules:
    kinds: list[str] = field(default_factory=lambda: [ANAPHOR, NOUN])
    triggers: list[str] = field(default_factory=lambda: list(WORDS))
    is_for_everyone: bool = True
    overlap: float = 0.0
    answers_for_gold: int = 1
    is_blind: bool = False
    is_test: bool = False
    order: Order = Order.RANDOM


def ensure_main(session: Session) -> None:
    if session.get(Collection, MAIN_COLLECTION) is None:
        save(session, None, "Main", Rules())
        closed = asdict(Rules(kinds=[], is_for_everyone=False))
        session.add(Collection(id=BIN, name="Bin", folded_name=" bin", **closed))


def save(
    session: Session,
    collection_id: int | None,
    name: str,
    rules: Rules,
    member_ids: Sequence[int] = (),
) -> Collection:
    """Who sees what changes at once; the items follow as `arranging` reaches them."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"A collection's name needs 1 to {LONGEST_NAME} printable characters.")
    if (namesake := find(session, name)) and namesake.id != collection_id:
        raise InputError(f"There is already a collection named {namesake.name}.")
    members = session.scalars(select(User.id).where(User.id.in_(member_ids))).all()
    check(rules, members)
    before = rules_of(session.get_one(Collection, collection_id)) if collection_id else rules
    row = Collection(id=collection_id, name=name, folded_name=name.casefold(), **asdict(rules))
    row = session.merge(row)
    session.flush()
    session.execute(delete(Member).filter_by(collection_id=row.id))
    for user_id in members:
        session.execute(insert(Member).values(collection_id=row.id, user_id=user_id))
    if rules != before:
        ask_to_arrange(session, Document.collection_id == row.id)
    return row


def rules_of(collection: Collection) -> Rules:
    return Rules(**{name: getattr(collection, name) for name in Rules.__dataclass_fields__})


def find(session: Session, name: str) -> Collection | None:
    folded = " ".join(name.split()).casefold()
    return session.scalar(select(Collection).filter_by(folded_name=folded))


def named(session: Session, name: str) -> Collection:
    if not (found := find(session, name)):
        names = ", ".join(
            session.scalars(
                select(Collection.name).where(Collection.id != BIN).order_by(Collection.id)
            )
        )
        raise InputError(f"There is no collection named {name}: choose from {names}.")
    return found


def find_or_add(session: Session, name: str) -> Collection:
    return find(session, name) or save(session, None, name, Rules())


def listed(session: Session, ids: Sequence[int]) -> Sequence[Collection]:
    return session.scalars(
        select(Collection).where(Collection.id.in_(ids)).order_by(Collection.id)
    ).all()


def members_of(session: Session, collection_id: int) -> set[int]:
    return set(session.scalars(select(Member.user_id).filter_by(collection_id=collection_id)))


def move(session: Session, documents: Select | Sequence[int], collection_id: int) -> int:
    """Answers go with their documents. Gives how many moved."""
    ids = session.scalars(documents).all() if isinstance(documents, Select) else documents
    moved = 0
    for at in range(0, len(ids), 1000):
        some = ids[at : at + 1000]
        elsewhere = Document.id.in_(some) & (Document.collection_id != collection_id)
        change = update(Document).where(elsewhere).returning(Document.id)
        change = change.values(collection_id=collection_id, is_arranged=False)
        moved += len(session.execute(change).all())
        # At once, since who may see an item depends on it.
        its_items = Item.kind.in_(ITEM_KINDS) & Item.document_id.in_(some)
        session.execute(update(Item).where(its_items).values(collection_id=collection_id))
    jobs.ensure_open(session, "arrange")
    return moved


def remove(session: Session, collection: Collection) -> None:
    if collection.id == MAIN_COLLECTION:
        raise InputError("The first collection takes documents for which no other is named.")
    if session.scalar(select(Document.id).filter_by(collection_id=collection.id).limit(1)):
        raise InputError("Move its documents to another collection first.")
    session.execute(delete(Member).filter_by(collection_id=collection.id))
    session.execute(delete(Collection).filter_by(id=collection.id))


def ask_to_arrange(session: Session, which: ColumnElement[bool]) -> None:
    session.execute(update(Document).where(which).values(is_arranged=False))
    jobs.ensure_open(session, "arrange")


def is_never_trained_on() -> ColumnElement[bool]:
    test_sets = select(Collection.id).where(Collection.is_test)
    return Document.held_out | Document.collection_id.in_(test_sets)


def answers_wanted(document: Document) -> int:
    """The same documents stay doubled when the share grows."""
    collection = document.collection
    is_doubled = lot_of(document) < collection.overlap
    return max(collection.answers_for_gold, 2 if is_doubled else 1)


def lot_of(document: Document, draw: int = 0) -> float:
    """A fixed number from 0 to 1; the two draws are independent."""
    return int(document.fingerprint[8 * draw : 8 * draw + 8], 16) / 16**8


def read_triggers(typed: str) -> list[str]:
    parts = (" ".join(part.lower().split()) for part in re.split(r"[,;\t\r\n]", typed))
    return list(dict.fromkeys(filter(None, parts)))


def check(rules: Rules, members: Sequence[object]) -> None:
    is_biased = rules.order == Order.UNCERTAIN
    problems = {
        "Choose anaphors, senses or both.": not rules.kinds or {*rules.kinds} - {ANAPHOR, NOUN},
        "Give at least one trigger word.": ANAPHOR in rules.kinds and not rules.triggers,
        f"A collection can have up to {MOST_TRIGGERS} triggers.": (
            len(rules.triggers) > MOST_TRIGGERS
        ),
        f"A trigger is words of up to {LONGEST_TRIGGER} characters in all, with no quotes.": any(
            len(t) > LONGEST_TRIGGER or not (t[:1] + t[-1:]).isalnum() for t in rules.triggers
        ),
        "The share annotated twice is from 0 to 100%.": not 0 <= rules.overlap <= 1,
        f"Gold takes 1 to {MOST_ANSWERS_FOR_GOLD} answers.": (
            not 1 <= rules.answers_for_gold <= MOST_ANSWERS_FOR_GOLD
        ),
        "A blind collection names the people who work on it, since they are kept from seeing "
        "the model's and each other's answers.": rules.is_blind and rules.is_for_everyone,
        "Tick the people who work on it.": not rules.is_for_everyone and not members,
        "Least certain first would show blind annotators what the model thinks: choose another "
        "order.": rules.is_blind and is_biased,
        "Least certain first would fill a test set with the hardest cases: choose another "
        "order.": rules.is_test and is_biased,
    }
    if found := [problem for problem, holds in problems.items() if holds]:
        raise InputError(found[0])
