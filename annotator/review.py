"""Where the active model and the gold differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import corpus, gold
from annotator.packing import unpack_anaphor
from annotator.tables import ANAPHOR, Document, Item, Prediction
from resolver.annotations import Answer
from resolver.document import Acronym, Anaphor
from resolver.evaluation.metrics import Scores


@dataclass(frozen=True)
class Mistake:
    item: Item
    predicted: Anaphor
    answer: Answer
    out_of_fold: bool
    acronyms: tuple[Acronym, ...]


def find_mistakes(session: Session, collection_ids: Sequence[int]) -> tuple[list[Mistake], Scores]:
    """In reading order, with the scores of all predictions that have gold."""
    mistakes = []
    scores = Scores()
    documents = gold.document_ids(ANAPHOR).where(Document.collection_id.in_(collection_ids))
    for document_id in session.scalars(documents).all():
        annotations = gold.annotations_of(session, document_id)
        acronyms = corpus.acronyms_of(session, document_id)
        wanted = gold.targets_of(session, document_id)
        answers = {answer.anaphor[0].start: answer for answer in annotations.answers}
        query = (
            select(Item, Prediction)
            .join(Prediction)
            .where(Item.kind == ANAPHOR, Item.document_id == document_id)
        )
        for item, prediction in session.execute(
            query.where(Prediction.is_current).order_by(Item.start)
        ):
            if target := wanted.get(item.start):
                predicted = unpack_anaphor(prediction.content)
                scores.add(predicted, target)
                if not target.is_met_by(predicted):
                    mistakes.append(
                        Mistake(
                            item, predicted, answers[item.start], prediction.out_of_fold, acronyms
                        )
                    )
    return mistakes, scores
