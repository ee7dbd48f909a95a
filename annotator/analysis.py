"""Fills the caches: trees and features for each document, and the active model's answers."""

import logging
from collections.abc import Sequence

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session

from annotator import corpus, gold, senses, versions
from annotator.encyclopedia import CachedWikipedia
from annotator.packing import (
    pack_acronyms,
    pack_anaphor,
    pack_case,
    pack_nouns,
    pack_sentences,
    unpack_case,
    unpack_tree,
)
from annotator.tables import ANAPHOR, Analysis, CachedCase, Document, Item, Prediction
from annotator.workspace import Workspace
from resolver import pipeline
from resolver.document import Node
from resolver.errors import ModelError
from resolver.pronouns.cases import ENCODED, FEATURE_SET, PAPER, Case
from resolver.pronouns.models import Trained, load_trained

# A few seconds of work each, so that someone who is waiting is soon served.
_CHARACTERS_A_STEP = 10_000
_DOCUMENTS_A_STEP = 25

log = logging.getLogger(__name__)


class Analyser:
    """Keeps the parser, the encoder and the active model loaded."""

    def __init__(self, workspace: Workspace, parser: str) -> None:
        self.workspace = workspace
        self.pipeline = pipeline.Pipeline(parser, {ENCODED, PAPER})
        self.pipeline.encyclopedia = self._wikipedia = CachedWikipedia(workspace)
        self._loaded: tuple[str, Trained] | None = None

    def active_model(self) -> tuple[str, Trained]:
        with self.workspace.reading() as session:
            version = versions.active(session)
        key = versions.key_of(version)
        if self._loaded is None or self._loaded[0] != key:
            self._loaded = key, load_trained(versions.path_of(self.workspace, version))
        return self._loaded

    def unanalysed(self, *, only_gold: bool = False) -> Select:
        fresh = select(Analysis.document_id).filter_by(
            parser=self.pipeline.parser.key, feature_set=FEATURE_SET, is_outdated=False
        )
        query = select(Document.id).where(Document.id.not_in(fresh))
        query = query.where(Document.id.in_(gold.document_ids())) if only_gold else query
        return query.order_by(Document.id)

    def count_unanalysed(self, *, only_gold: bool = False) -> int:
        waiting = self.unanalysed(only_gold=only_gold).subquery()
        with self.workspace.reading() as session:
            return session.scalar(select(func.count()).select_from(waiting)) or 0

    def analyse_some(self, *, only_gold: bool = False) -> int:
        """How many documents were analysed; none when none is left."""
        documents: list[Document] = []
        waiting = self.unanalysed(only_gold=only_gold).limit(_DOCUMENTS_A_STEP)
        with self.workspace.reading() as session:
            for number in session.scalars(waiting).all():
                documents.append(session.get_one(Document, number))
                session.refresh(documents[-1], ["text", "imported_trees"])
                if sum(len(document.text) for document in documents) >= _CHARACTERS_A_STEP:
                    break
        if documents:
            self._analyse(documents)
        return len(documents)

    def predict_some(self) -> int:
        """Replaces answers that another model gave, from cached features."""
        key, model = self.active_model()
        with self.workspace.reading() as session:
            stale = session.scalars(answered_by_another(key).limit(_DOCUMENTS_A_STEP)).all()
            cases = {
                item: case for number in stale for item, case in cases_of(session, number).items()
            }
        predictions = [_prediction(item, case, key, model) for item, case in cases.items()]
        if stale:
            with self.workspace.writing() as session:
                _replace_predictions(session, predictions)
                session.execute(
                    update(Analysis).where(Analysis.document_id.in_(stale)).values(model=key)
                )
        return len(stale)

    def analyse_texts(
        self, texts: Sequence[str], trees: Sequence[Sequence[Node]] | None = None
    ) -> list[pipeline.Analysis]:
        self.pipeline.sense_model = versions.locate_senses(self.workspace)
        self._wikipedia.begin()
        return self.pipeline.analyse(texts, trees)

    def _analyse(self, documents: Sequence[Document]) -> None:
        """A document that cannot be analysed is marked, and costs the others nothing."""
        trees = [[unpack_tree(tree) for tree in d.imported_trees or []] for d in documents]
        try:
            analyses = self.analyse_texts([document.text for document in documents], trees)
        except ModelError:
            raise
        except Exception as error:
            if len(documents) > 1:
                for document in documents:
                    self._analyse([document])
                return
            log.exception("Document %s could not be analysed", documents[0].name)
            cause = f"{type(error).__name__}: {error}"
            with self.workspace.writing() as session:
                session.merge(self._row(documents[0], "", sentences=[], error=cause))
            return
        self._store(documents, analyses)

    def _store(self, documents: Sequence[Document], analyses: Sequence[pipeline.Analysis]) -> None:
        key, model = self.active_model()
        rows: list[Analysis | CachedCase] = []
        predictions = []
        nouns = {}
        with self.workspace.reading() as session:
            for document, analysis in zip(documents, analyses, strict=True):
                contents = {
                    "sentences": pack_sentences(analysis.document.sentences),
                    "acronyms": pack_acronyms(analysis.document.acronyms),
                    "nouns": pack_nouns(analysis.nouns),
                }
                rows.append(self._row(document, key, error=None, **contents))
                nouns[document.id] = senses.noun_items(document.id, analysis)
                items = {item.start: item.id for item in corpus.items_of(session, document.id)}
                for case in (case for case in analysis.cases if case.span.start in items):
                    rows.append(CachedCase(item_id=items[case.span.start], content=pack_case(case)))
                    predictions.append(_prediction(items[case.span.start], case, key, model))
        with self.workspace.writing() as session:
            for row in rows:
                session.merge(row)
            for document_id, fresh in nouns.items():
                senses.store_items(session, document_id, fresh)
            _replace_predictions(session, predictions)

    def _row(self, document: Document, model_key: str, **contents: object) -> Analysis:
        return Analysis(
            document_id=document.id,
            parser=self.pipeline.parser.key,
            feature_set=FEATURE_SET,
            model=model_key,
            used_wikipedia=self._wikipedia.is_complete,
            is_outdated=False,
            **contents,
        )


def answered_by_another(model_key: str) -> Select:
    is_stale = (Analysis.model != model_key) & (Analysis.feature_set == FEATURE_SET)
    return select(Analysis.document_id).where(is_stale).order_by(Analysis.document_id)


def cases_of(session: Session, document_id: int) -> dict[int, Case]:
    """By item."""
    query = (
        select(CachedCase)
        .join(Item)
        .filter_by(kind=ANAPHOR, document_id=document_id)
        .order_by(Item.start)
    )
    return {row.item_id: unpack_case(row.content) for row in session.scalars(query)}


def current_prediction(session: Session, item: Item) -> Prediction | None:
    return session.scalar(select(Prediction).filter_by(item_id=item.id, is_current=True))


def _prediction(item_id: int, case: Case, key: str, model: Trained) -> Prediction:
    content = pack_anaphor(model.predict(case))
    return Prediction(
        item_id=item_id, model=key, out_of_fold=case.document in model.trained_on, content=content
    )


def _replace_predictions(session: Session, predictions: Sequence[Prediction]) -> None:
    of_these = Prediction.item_id.in_([prediction.item_id for prediction in predictions])
    session.execute(delete(Prediction).where(of_these, ~Prediction.is_current))
    session.execute(update(Prediction).where(of_these).values(is_current=False))
    session.add_all(predictions)
