"""Storing records, and accounting for every one of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotator import arranging, corpus, gold, jobs
from annotator.mentions import MentionRows, answer_of, label_of, sense_decision
from annotator.packing import pack_tree
from annotator.tables import (
    ANAPHOR,
    MAIN_COLLECTION,
    NOUN,
    Analysis,
    Decision,
    Document,
    Item,
    Source,
)
from annotator.workspace import Workspace
from resolver.annotations import Annotations, SenseLabel
from resolver.document import fingerprint
from resolver.formats.files import Contents
from resolver.formats.records import Record
from resolver.pipeline import batch_by_size

DEMO_ABSTRACTS = Path(__file__).with_name("demo_abstracts.csv")
HELD_OUT_ONE_IN = 5

_TITLE_LENGTH = 300
_PLACES_NAMED = 3


@dataclass
class Report:
    added: int = 0
    already_there: int = 0
    given_gold: int = 0  # Of those already there.
    skipped: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)

    def skip(self, place: str, reason: str) -> None:
        self.skipped[reason] += 1
        if self.skipped[reason] <= _PLACES_NAMED:
            self.places.setdefault(reason, []).append(place)

    def lines(self) -> list[str]:
        found = f"{self.added} added, {self.already_there} already there"
        lines = [f"{found}, {self.skipped.total()} skipped"]
        if self.already_there:
            lines.append(f"{self.already_there} already there: they repeat a PMID, DOI or text")
        if self.given_gold:
            lines.append(f"{self.given_gold} of those gained annotations or trees")
        for reason, count in self.skipped.items():
            more = ", ..." if count > _PLACES_NAMED else ""
            lines.append(f"{count} skipped: {reason} ({', '.join(self.places[reason])}{more})")
        return lines


def import_files(
    workspace: Workspace, files: Iterable[Contents], collection_id: int = MAIN_COLLECTION
) -> Report:
    """Transactions are short, so annotators keep working; a rerun adds only what is missing."""
    report = Report()
    for contents in files:
        if contents.error:
            report.refused.append(contents.error)
        name = Path(contents.name).name
        for skipped in contents.skipped:
            report.skip(f"{name} {skipped.where}", skipped.reason)
        for batch in batch_by_size(contents.records, lambda record: len(record.text)):
            with workspace.writing() as session:
                for record in batch:
                    _store(session, record, collection_id, report)
                jobs.ensure_open(session, "analyse")
    return report


def is_held_out(identity: str) -> bool:
    return int(fingerprint(identity), 16) % HELD_OUT_ONE_IN == 0


def _store(session: Session, record: Record, collection_id: int, report: Report) -> None:
    document = _find(session, record)
    if document is None:
        _add_gold(session, _add_document(session, record, collection_id), record)
        report.added += 1
    elif document.fingerprint != fingerprint(record.text):
        report.skip(record.id, "its id is already there with another text, which is kept")
    elif record.annotations and _has_other_annotations(session, document, record.annotations):
        report.skip(record.id, "already there with other imported annotations, which are kept")
    else:
        report.already_there += 1
        report.given_gold += _add_gold(session, document, record)


def _find(session: Session, record: Record) -> Document | None:
    if found := session.scalar(select(Document).where(Document.identity == record.identity)):
        return found
    alike = Document.fingerprint == fingerprint(record.text)
    others = select(Document).where(alike | (Document.doi == record.doi) if record.doi else alike)
    # Two PMIDs are two documents, even if a journal printed one abstract twice.
    return session.scalar(
        (others.where(Document.pmid.is_(None)) if record.pmid else others).limit(1)
    )


def _add_document(session: Session, record: Record, collection_id: int) -> Document:
    document = Document(
        collection_id=collection_id,
        identity=record.identity,
        name=record.id,
        pmid=record.pmid,
        doi=record.doi,
        title=record.text.strip().partition("\n")[0].strip()[:_TITLE_LENGTH],
        text=record.text,
        fingerprint=fingerprint(record.text),
        held_out=is_held_out(record.identity),
    )
    session.add(document)
    session.flush()
    session.add_all(arranging.first_items(document))
    return document


def _add_gold(session: Session, document: Document, record: Record) -> bool:
    """Adds what the document lacks, and says whether there was any."""
    adds_trees = bool(record.trees) and document.imported_trees is None
    if adds_trees:
        document.imported_trees = [pack_tree(tree) for tree in record.trees]
        session.execute(delete(Analysis).where(Analysis.document_id == document.id))
    if not record.annotations or _imported(session, document):
        return adds_trees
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


def _has_other_annotations(session: Session, document: Document, annotations: Annotations) -> bool:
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
    return Annotations(tuple(answers), gold.imported_links(session, document.id), tuple(senses))
