"""Writing documents with their gold, one annotator's answers, or the model's."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, undefer

from annotator import corpus, export_lines, gold, senses, versions
from annotator.chain_links import links_beside
from annotator.mentions import answer_of, label_of
from annotator.packing import unpack_anaphor, unpack_chains, unpack_tree
from annotator.tables import (
    ANAPHOR,
    CHAINS,
    ITEM_KINDS,
    NOUN,
    SENSE,
    Analysis,
    Decision,
    Document,
    Item,
    Prediction,
    Standing,
    User,
)
from annotator.workspace import Workspace
from resolver.annotations import Annotations, Answer, Kind, SenseLabel
from resolver.document import Span
from resolver.formats.records import Record
from resolver.formats.writers import WRITERS, Written
from resolver.pronouns.anaphors import likely_kind
from resolver.senses.model import SenseModel

GOLD, PREDICTIONS = "gold", "predictions"

Progress = Callable[[str, int, int], None]


def export(
    workspace: Workspace,
    documents: Select,
    form: str,
    path: Path,
    answers: str | int = GOLD,
    progress: Progress = lambda *_: None,
) -> Written:
    """Of the documents with these ids, in one snapshot. `answers` may be an annotator's id."""
    with workspace.reading() as session:
        source = _Source(workspace, session, answers)
        found = each_document(session, documents, progress)
        if form == "jsonl":
            written = Written(write_lines(map(source.line, found), path))
        else:
            written = WRITERS[form].write(filter(None, map(source.record, found)), path)
    written.lost.update(+source.lost)
    written.notes += [f"{count:,} {note}" for note, count in (+source.notes).items()]
    return written


def each_document(session: Session, ids: Select, progress: Progress) -> Iterator[Document]:
    numbers = session.scalars(ids).all()
    for done, number in enumerate(numbers):
        progress("Writing", done, len(numbers))
        yield session.get_one(Document, number, options=[undefer("*")])


def write_lines(lines: Iterable[dict[str, Any]], path: Path) -> int:
    count = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for line in lines:
            print(json.dumps(line), file=file)
            count += 1
    return count


class _Source:
    """Whose answers are written."""

    def __init__(self, workspace: Workspace, session: Session, answers: str | int) -> None:
        self.workspace, self.session, self.answers = workspace, session, answers
        self.lost: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()

    def line(self, document: Document) -> dict[str, Any]:
        if self.answers == GOLD:
            return export_lines.gold_line(self.session, document)
        if self.answers != PREDICTIONS:
            line = export_lines.answers_line(document, self._own(document), "answers")
            return line | {"answered_by": self.session.get_one(User, self.answers).name}
        line = export_lines.answers_line(document, self._predicted(document), PREDICTIONS)
        rows = self._predictions(document)
        for answer, row in zip(line[PREDICTIONS]["anaphors"], rows, strict=True):
            answer |= {"probability": unpack_anaphor(row.content).probability, "model": row.model}
        return line

    def record(self, document: Document) -> Record | None:
        if document.is_aside:
            self.notes["left out, since they were put aside as unusable"] += 1
            return None
        bases = {}
        if self.answers == GOLD:
            annotations = gold.annotations_of(self.session, document.id)
            rows = gold.rows_of(self.session, document.id)
            bases = {row.decision.item.start: row.basis for row in rows}
            self.lost["second answers, where both were ruled right"] += sum(
                len(row.also or ()) for row in rows
            )
        else:
            annotations = (self._predicted if self.answers == PREDICTIONS else self._own)(document)
        trees = tuple(map(unpack_tree, document.imported_trees or ()))
        names = document.name, document.text, document.pmid, document.doi
        return Record(*names, annotations, trees, bases=bases)

    def _own(self, document: Document) -> Annotations:
        query = select(Decision).join(Standing).join(Item, Item.id == Standing.item_id)
        query = query.where(Item.kind.in_(ITEM_KINDS), Item.document_id == document.id)
        own = self.session.scalars(
            query.where(Standing.user_id == self.answers, Standing.kind != Kind.SKIPPED).order_by(
                Item.start
            )
        ).all()
        answers = tuple(answer_of(d) for d in own if d.mention_id)
        chains = [c for d in own if d.kind == CHAINS for c in unpack_chains(d.content or "")]
        labels = tuple(label_of(d) for d in own if d.kind == SENSE)
        return Annotations(answers, tuple(links_beside(answers, chains, document.text)), labels)

    def _predicted(self, document: Document) -> Annotations:
        analysis = self.session.get(Analysis, document.id)
        if analysis is None or analysis.error:
            self.notes["without predictions, since they have not been analysed"] += 1
            return Annotations()
        answers = tuple(
            Answer(
                (a.span,), likely_kind(a, document.text), ((a.antecedent,),) if a.antecedent else ()
            )
            for a in (unpack_anaphor(row.content) for row in self._predictions(document))
        )
        nouns = corpus.items_of(self.session, document.id, NOUN)
        nouns = [noun for noun in nouns if noun.is_asked and noun.confidence is not None]
        model = SenseModel.load(versions.locate_senses(self.workspace))
        labels = tuple(
            SenseLabel(Span(noun.start, noun.end), noun.word, (verdict.chosen.key,))
            for noun, verdict in zip(nouns, senses.judge(self.session, model, nouns), strict=True)
        )
        links = links_beside(answers, unpack_chains(analysis.chains), document.text)
        return Annotations(answers, tuple(links), labels)

    def _predictions(self, document: Document) -> list[Prediction]:
        here = Item.kind == ANAPHOR, Item.document_id == document.id, Prediction.is_current
        query = select(Prediction).join(Item).where(*here).order_by(Item.start)
        analysed = query.where(
            select(Analysis).filter_by(document_id=document.id, error=None).exists()
        )
        return list(self.session.scalars(analysed))
