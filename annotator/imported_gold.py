"""Attaching the annotations and trees of a file to a stored document."""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotator import arranging, corpus, history
from annotator.mentions import MentionRows, answer_of, label_of, sense_decision
from annotator.packing import pack_tree
from annotator.tables import ANAPHOR, NOUN, Analysis, Decision, Document, Item, Source
from resolver.annotations import Annotations, SenseLabel
from resolver.document import Node
from resolver.formats.records import Record


def add_gold(session: Session, document: Document, record: Record) -> bool:
    """Adds what the document lacks, and says whether there was any."""
    adds_trees = add_trees(session, document, record.trees)
    if not record.annotations or _imported(session, document):
        return adds_trees
    document.has_all_links = record.has_all_links
    answers, links = record.annotations.answers, record.annotations.links
    mentions = [m for answer in answers for m in (answer.anaphor, *answer.antecedents)]
    rows = MentionRows(
        session, document.id, mentions + [m for k in links for m in (k.later, k.earlier)]
    )
    items = {item.start: item for item in corpus.items_of(session, document.id)}
    for span in (answer.anaphor[0] for answer in answers):
        session.add(items.setdefault(span.start, arranging.new_item(document, ANAPHOR, span)))
    session.flush()
    decisions = [rows.decision(items[a.anaphor[0].start], a, source=Source.IMPORT) for a in answers]
    decisions += _sense_decisions(session, document, record.annotations.senses)
    session.add_all([*decisions, *map(rows.link, links)])
    arranging.arrange(session, document)
    return True


def add_trees(session: Session, document: Document, trees: Sequence[Node]) -> bool:
    if not trees or document.imported_trees is not None:
        return False
    document.imported_trees = [pack_tree(tree) for tree in trees]
    session.execute(delete(Analysis).where(Analysis.document_id == document.id))
    return True


def has_other_gold(session: Session, document: Document, annotations: Annotations) -> bool:
    stored = _imported(session, document)
    return bool(stored) and stored != annotations


def _sense_decisions(
    session: Session, document: Document, labels: Sequence[SenseLabel]
) -> list[Decision]:
    items = {item.start: item for item in corpus.items_of(session, document.id, NOUN)}
    for label in labels:
        start = label.span.start
        item = items.setdefault(start, arranging.new_item(document, NOUN, label.span))
        if item.id is None or not session.scalar(
            select(Decision.id).filter_by(item_id=item.id).limit(1)
        ):
            item.end, item.word = label.span.end, label.lemma
        session.add(item)
    session.flush()
    return [
        sense_decision(items[label.span.start], " ".join(label.keys), source=Source.IMPORT)
        for label in labels
        if items[label.span.start].word == label.lemma
    ]


def _imported(session: Session, document: Document) -> Annotations:
    def decisions(kind: str) -> Iterable[Decision]:
        query = select(Decision).filter_by(source=Source.IMPORT).join(Item).order_by(Item.start)
        return session.scalars(query.where(Item.kind == kind, Item.document_id == document.id))

    answers, senses = map(answer_of, decisions(ANAPHOR)), map(label_of, decisions(NOUN))
    return Annotations(tuple(answers), history.imported_links(session, document.id), tuple(senses))
