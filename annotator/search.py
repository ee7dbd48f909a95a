"""Finding items by their documents' words, and by what people and the model said of them."""

import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, column, exists, false, func, select, table, text
from sqlalchemy.orm import Session

from annotator.tables import ANAPHOR, NOUN, Decision, Document, Gold, Item, Source, Standing
from annotator.viewer import Viewer
from resolver.annotations import Kind
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet

LONGEST_QUERY = 500
UNANSWERED, DISPUTED, NO_SENSE = "unanswered", "disputed", "none"
HIT_OPENS, HIT_CLOSES = "\ue000", "\ue001"

_WORDS = table("document_words", column("rowid"), column("document_words"))
_TERM = re.compile(r'["“”]([^"“”]*)["“”]?(\*?)|([^\s"“”]+)')


@dataclass(frozen=True)
class Search:
    kind: str = ANAPHOR
    q: str = ""
    word: str = ""  # A pronoun, a phrase that opens with one, or a noun.
    answer: str = ""
    by: int | None = None
    flagged: bool = False
    below: float | None = None  # These two bound the model's confidence.
    above: float | None = None
    before_guide: int | None = None
    collection: int | None = None

    def __post_init__(self) -> None:
        if len(self.q) + len(self.word) > LONGEST_QUERY:
            raise InputError(f"A search can have up to {LONGEST_QUERY} characters.")

    @property
    def is_about_answers(self) -> bool:
        named = self.answer not in {"", UNANSWERED}
        return named or self.flagged or self.by is not None or self.before_guide is not None

    @property
    def is_about_items(self) -> bool:
        has_bounds = self.below is not None or self.above is not None
        return bool(self.word or self.answer) or has_bounds or self.is_about_answers


def items(viewer: Viewer, search: Search) -> Select:
    """In reading order. No filter tells a blind annotator what the model or anyone else said."""
    found = select(Item).where(
        Item.kind == search.kind,
        Item.is_asked,
        (Item.collection_id + 0).in_(_collections(viewer, search)),
        *_conditions(viewer, search),
    )
    if search.q.strip():
        found = found.where(Item.document_id.in_(_matching(search.q)))
    return found.order_by(Item.document_id, Item.start)


def document_ids(viewer: Viewer, search: Search) -> Select:
    """Without a filter on items, documents that have none are found too."""
    found = select(Document.id).where(Document.collection_id.in_(_collections(viewer, search)))
    if search.is_about_items:
        with_items = items(viewer, search).with_only_columns(Item.document_id).order_by(None)
        found = found.where(Document.id.in_(with_items))
    elif search.q.strip():
        found = found.where(Document.id.in_(_matching(search.q)))
    return found.order_by(Document.id)


def snippet(session: Session, query: str, document_id: int) -> str:
    """A line of the document, with each hit between HIT_OPENS and HIT_CLOSES."""
    line = func.snippet(text("document_words"), 0, HIT_OPENS, HIT_CLOSES, "…", 24)
    one = _matching(query).where(_WORDS.c.rowid == document_id)
    return session.scalar(one.with_only_columns(line, maintain_column_froms=True)) or ""


def to_match(query: str) -> str:
    """Words, "phrases", prefixes with *, OR, and NOT or a minus. All else is text."""
    groups: list[list[str]] = []
    excluded: list[str] = []
    operator = ""
    for phrase, star, word in _TERM.findall(query.replace("\0", " ")):
        if word in {"OR", "AND", "NOT", "-"}:
            operator = word
            continue
        if not re.search(r"[^\W_]", phrase or word):
            continue
        term = f'"{phrase or word}"' + ("*" if star or word.endswith("*") else "")
        if operator in {"NOT", "-"} or word.startswith("-"):
            excluded.append(term)
        elif operator == "OR" and groups:
            groups[-1].append(term)
        else:
            groups.append([term])
        operator = ""
    if not groups:
        raise InputError("Give at least one word to look for.")
    wanted = " AND ".join(f"({' OR '.join(group)})" for group in groups)
    return f"({wanted}) NOT ({' OR '.join(excluded)})" if excluded else wanted


def _matching(query: str) -> Select:
    return select(_WORDS.c.rowid).where(_WORDS.c.document_words.op("MATCH")(to_match(query)))


def _collections(viewer: Viewer, search: Search) -> list[int]:
    return [number for number in viewer.sees if search.collection in (None, number)]


def _conditions(viewer: Viewer, search: Search) -> list[ColumnElement[bool]]:
    is_open = (Item.collection_id + 0).in_(viewer.sees_answers)
    is_shown = is_open if viewer.is_reviewer else false()  # What others said.
    found = [_has_word(search)] if search.word.strip() else []
    if search.below is not None:
        found += [is_open, Item.confidence < search.below]
    if search.above is not None:
        found += [is_open, Item.confidence >= search.above]
    if search.flagged:
        own_flag = exists().where(
            Decision.item_id == Item.id, Decision.user_id == viewer.id, Decision.kind == "flagged"
        )
        found += [Item.is_flagged.is_(True), is_shown | own_flag]
    if search.answer == UNANSWERED:
        found.append(Item.missing > 0)
    elif search.answer == DISPUTED:
        found += [is_shown, Item.needs_ruling.is_(True), ~exists().where(Gold.item_id == Item.id)]

    said = _said(search)
    if said or search.by is not None:
        stands = exists().where(
            Standing.item_id == Item.id,
            Standing.decision_id == Decision.id,
            is_shown | (Standing.user_id == viewer.id),
            *said,
        )
        is_gold = exists().where(
            Gold.item_id == Item.id,
            Gold.decision_id == Decision.id,
            Decision.source != Source.ANNOTATOR,
            *said,
        )
        by_one = stands.where(Standing.user_id == search.by)
        found.append(by_one if search.by is not None else stands | (is_shown & is_gold))
    return found


def _said(search: Search) -> list[ColumnElement[bool]]:
    said = []
    if search.answer == NO_SENSE:
        said.append(Decision.sense_keys == "")
    elif search.answer not in {"", UNANSWERED, DISPUTED}:
        said.append(Decision.kind == search.answer)
    if search.before_guide is not None:
        said += [Decision.guide_version < search.before_guide, Decision.kind != Kind.SKIPPED]
    return said


def _has_word(search: Search) -> ColumnElement[bool]:
    phrase = " ".join(search.word.lower().split())
    if search.kind == NOUN:
        return Item.word == (load_wordnet().noun_lemma(phrase) or phrase)
    if " " not in phrase:
        return Item.word == phrase
    there = select(func.lower(func.substr(Document.text, Item.start + 1, len(phrase))))
    there = there.where(Document.id == Item.document_id)
    opens = Item.word.in_([phrase.split()[0], phrase])
    return opens & (there.scalar_subquery() == phrase)
