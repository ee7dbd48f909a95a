"""Keeps the caches of how the active models do on each gold answer, and of the team's counts."""

import logging
from collections.abc import Iterator
from math import log
from typing import Any

from sqlalchemy import bindparam, delete, insert, select
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from annotator import caches, gold, senses, team_counts, versions
from annotator.mentions import answer_of
from annotator.tables import (
    ANAPHOR,
    NOUN,
    SENSES,
    Analysis,
    Document,
    Gold,
    Item,
    Outcome,
    TeamCount,
    Unjudged,
)
from annotator.workspace import Workspace
from resolver.errors import ModelError
from resolver.evaluation.causes import Diagnosis, log_odds, suspicion
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.model import SENSE_STARTER, SenseModel

UNSCORED = "unscored"  # In place of a cause: not analysed yet, or no model is fair to it.
CONFIDENCES = {
    "0.9": "0.9 or more",
    "0.7": "0.7 to 0.9",
    "0.5": "0.5 to 0.7",
    "0.3": "0.3 to 0.5",
    "0.0": "Below 0.3",
}
SUSPECT_FROM = log(5)  # The model finds its own answer this many times likelier.

DOCUMENTS_A_STEP = 20

_ANY_GOLD = (
    select(Gold.item_id)
    .join(Item)
    .where(Item.kind.in_([ANAPHOR, NOUN]), Item.document_id == bindparam("document"))
    .limit(1)
)


def refresh_some(workspace: Workspace, document_id: int | None = None) -> int:
    """How many documents were judged; none when none is left."""
    waiting = select(Unjudged.id, Unjudged.document_id).order_by(Unjudged.id)
    waiting = waiting.filter_by(document_id=document_id) if document_id else waiting
    with workspace.reading() as session:
        marks = {
            row.id: row.document_id for row in session.execute(waiting.limit(DOCUMENTS_A_STEP))
        }
        documents = session.scalars(select(Document).where(Document.id.in_(marks.values()))).all()
        fresh: dict[Any, list[dict[str, Any]]] = {Outcome: [], TeamCount: []}
        for document in documents:
            try:
                fresh[TeamCount] += list(team_counts.rows_of(session, document))
                fresh[Outcome] += list(_judge(workspace, session, document))
            except (ModelError, DatabaseError):
                raise
            except Exception:  # It must not hold up the others.
                logging.getLogger(__name__).exception("%s could not be scored", document.name)
    if not marks:
        return 0
    with workspace.writing() as session:
        # A document that has changed meanwhile has a new mark, and waits for its next turn.
        unchanged = delete(Unjudged).where(Unjudged.id.in_(marks)).returning(Unjudged.document_id)
        done = set(session.scalars(unchanged))
        for table, rows in fresh.items():
            session.execute(delete(table).where(table.document_id.in_(done)))
            if kept := [row for row in rows if row["document_id"] in done]:
                session.connection().execute(insert(table), kept)
    return len(marks)


def _judge(workspace: Workspace, session: Session, document: Document) -> Iterator[dict[str, Any]]:
    number = document.id
    if document.is_aside or not session.scalar(_ANY_GOLD, {"document": number}):
        return
    analysis = session.get(Analysis, number)
    is_analysed = analysis is not None and not analysis.error
    for kind, judge in ((ANAPHOR, _anaphors), (NOUN, _nouns)):
        if not (rows := list(gold.rows_of(session, number, kind))):
            continue
        for row, found in judge(workspace, session, document, rows, is_analysed):
            found = {"distance": "", "predicted": "", "probability": None, "suspicion": 0} | found
            chance = found["probability"]
            is_suspect = found["suspicion"] >= SUSPECT_FROM and row.basis != "ruled"
            yield found | {
                "item_id": row.item_id,
                "document_id": number,
                "kind": kind,
                "collection_id": document.collection_id,
                "held_out": document.held_out,
                "word": row.decision.item.word if kind == ANAPHOR else "",
                "confidence": ""
                if chance is None
                else next(c for c in CONFIDENCES if chance >= float(c)),
                "is_error": found["cause"] not in {"", UNSCORED},
                "is_suspect": is_suspect,
                "suspicion": found["suspicion"] if is_suspect else None,
            }


def _anaphors(
    workspace: Workspace, session: Session, document: Document, rows: list[Gold], is_analysed: bool
) -> Iterator[tuple[Gold, dict[str, Any]]]:
    targets = gold.targets_of(session, document.id)
    wanted = [(row, targets.get(answer_of(row.decision).anaphor[0].start)) for row in rows]
    model = versions.load(workspace, versions.active(session))
    if not is_analysed or versions.has_seen(model, document.fingerprint):
        yield from ((row, {"cause": UNSCORED}) for row, target in wanted if target)
        return
    diagnosis = Diagnosis(caches.parsed(session, document.id))
    predicted = caches.predicted(session, document.id)
    for row, target in wanted:
        if target is None:
            continue
        anaphor = predicted.get(row.item_id)
        found: dict[str, Any] = {
            "cause": diagnosis.cause(anaphor, target),
            "distance": diagnosis.distance(row.decision.item.start, target),
        }
        if anaphor:
            said = (
                anaphor.antecedent.of(document.text)
                if anaphor.antecedent
                else f"({anaphor.status})"
            )
            found |= {"predicted": said, "probability": anaphor.probability}
            found["suspicion"] = suspicion(anaphor, target)
        yield row, found


def _nouns(
    workspace: Workspace, session: Session, document: Document, rows: list[Gold], is_analysed: bool
) -> Iterator[tuple[Gold, dict[str, Any]]]:
    wordnet = load_wordnet()
    labels = [(row, gold.label_for(session, row)) for row in rows]
    usable = [(row, label) for row, label in labels if label and wordnet.senses(label.lemma)]
    if not is_analysed:
        yield from ((row, {"cause": UNSCORED}) for row, _ in usable)
        return
    model = versions.load(workspace, versions.active(session, SENSES), SENSES)
    if versions.has_seen(model, document.fingerprint):  # The combiner keeps no folds.
        model = SenseModel.load(SENSE_STARTER)
    verdicts = senses.judge(session, model, [row.decision.item for row, _ in usable])
    for (row, label), verdict in zip(usable, verdicts, strict=True):
        chosen, sense = verdict.chosen, wordnet.sense(verdict.chosen.key)
        backing = [vote.probability for vote in verdict.votes if vote.key in label.keys]
        found = {
            "predicted": sense.synset.gloss if sense else "",
            "probability": chosen.probability,
        }
        if chosen.key in label.keys:
            yield row, found | {"cause": ""}
        else:
            odds = log_odds(chosen.probability, max(backing, default=1 - chosen.probability))
            yield row, found | {"cause": "combiner" if backing else "unproposed", "suspicion": odds}
