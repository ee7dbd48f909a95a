"""A workspace's nouns: their items, and what the sense model says of them."""

from collections.abc import Sequence

from sqlalchemy import Select, delete, exists, func, select
from sqlalchemy.orm import Session

from annotator import corpus
from annotator.packing import unpack_nouns
from annotator.tables import NOUN, Analysis, Decision, Document, Item
from resolver import pipeline
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.model import SenseModel, Verdict
from resolver.senses.nouns import Contexts


def noun_items(document: Document, analysis: pipeline.Analysis) -> list[Item]:
    """One for each noun that has several senses."""
    heads = {case.span.end for case in analysis.cases}
    heads |= {candidate.head.end for case in analysis.cases for candidate in case.candidates}
    chances = {sense.span: sense.probability for sense in analysis.document.senses}
    return [
        Item(
            document_id=document.id,
            collection_id=document.collection_id,
            confidence=chances[n.span],
            kind=NOUN,
            start=n.span.start,
            end=n.span.end,
            word=n.lemma,
            is_head=n.span.end in heads,
        )
        for n in analysis.nouns
        if len(load_wordnet().senses(n.lemma)) > 1
    ]


def store_items(session: Session, document_id: int, fresh: Sequence[Item]) -> None:
    """An item that has a decision stays as it is, whatever a new parse makes of its words."""
    stored = {item.start: item for item in corpus.items_of(session, document_id, NOUN)}
    same = {
        new.start
        for new in fresh
        if (old := stored.get(new.start)) and (old.end, old.word) == (new.end, new.word)
    }
    gone = [item.id for start, item in stored.items() if start not in same]
    session.execute(
        delete(Item).where(Item.id.in_(gone), ~exists().where(Decision.item_id == Item.id))
    )
    kept = {item.start: item for item in corpus.items_of(session, document_id, NOUN)}
    for item in fresh:
        row = kept.setdefault(item.start, item)
        row.is_head, row.confidence = item.is_head, item.confidence
    session.add_all(kept.values())


def judge(session: Session, model: SenseModel, items: Sequence[Item]) -> list[Verdict]:
    """A few milliseconds a noun, so nothing is cached and a new model shows at once."""
    nouns = select(Analysis.document_id, Analysis.nouns).where(
        Analysis.document_id.in_({i.document_id for i in items})
    )
    contexts = {number: Contexts(unpack_nouns(packed)) for number, packed in session.execute(nouns)}
    return model.judge(
        [contexts.get(i.document_id, Contexts([])).question(i.word, i.start) for i in items]
    )


def commonest_lemmas(session: Session, items: Select, limit: int) -> list[tuple[str, int]]:
    query = items.with_only_columns(Item.word, func.count()).group_by(Item.word).order_by(None)
    return [
        (lemma, uses)
        for lemma, uses in session.execute(
            query.order_by(func.count().desc(), Item.word).limit(limit)
        )
    ]
