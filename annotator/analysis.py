"""Fills the caches: trees and features for each document, and the active model's answers."""

import logging
from collections.abc import Sequence

from sqlalchemy import Select, bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from annotator import arranging, corpus, senses, versions
from annotator.encyclopedia import CachedWikipedia
from annotator.packing import (
    pack_acronyms,
    pack_anaphor,
    pack_case,
    pack_nouns,
    pack_sentences,
    unpack_anaphor,
    unpack_case,
    unpack_tree,
)
from annotator.tables import (
    ANAPHOR,
    CHAINS,
    NOUN,
    SENSES,
    Analysis,
    CachedCase,
    Document,
    Item,
    Prediction,
)
from annotator.workspace import Workspace
from resolver import pipeline
from resolver.chains.models import ChainModel, load_chain_model
from resolver.document import Node
from resolver.errors import ModelError
from resolver.pronouns.cases import ENCODED, FEATURE_SET, PAPER, Case
from resolver.pronouns.models import Trained, load_trained
from resolver.senses.model import SenseModel

# A few seconds of work each, so that someone who is waiting is soon served.
_CHARACTERS_A_STEP = 4_000
_DOCUMENTS_A_STEP = 25

_CURRENT = select(Prediction).filter_by(item_id=bindparam("item"), is_current=True)

log = logging.getLogger(__name__)


class Analyser:
    """Keeps the parser, the encoder and the active model loaded."""

    def __init__(self, workspace: Workspace, parser: str) -> None:
        self.workspace = workspace
        self.pipeline = pipeline.Pipeline(parser, {ENCODED, PAPER})
        self.pipeline.encyclopedia = self._wikipedia = CachedWikipedia(workspace)
        self._loaded: tuple[str, Trained] | None = None
        self._chainer: tuple[str, ChainModel] | None = None
        self._sense_key = ""  # Of the latest analysis.

    def active_model(self) -> tuple[str, Trained]:
        with self.workspace.reading() as session:
            version = versions.active(session)
        key = versions.key_of(version)
        if self._loaded is None or self._loaded[0] != key:
            self._loaded = key, load_trained(versions.path_of(self.workspace, version))
        return self._loaded

    def chainer(self) -> tuple[str, ChainModel]:
        with self.workspace.reading() as session:
            version = versions.active(session, CHAINS)
        key = versions.key_of(version, CHAINS)
        if self._chainer is None or self._chainer[0] != key:
            self._chainer = key, load_chain_model(versions.path_of(self.workspace, version, CHAINS))
        return self._chainer

    def unanalysed(self, among: Select | None = None) -> Select:
        fresh = select(Analysis.document_id).filter_by(
            parser=self.pipeline.parser.key, feature_set=FEATURE_SET, is_outdated=False
        )
        query = select(Document.id).where(Document.id.not_in(fresh))
        query = query if among is None else query.where(Document.id.in_(among.correlate(None)))
        return query.order_by(Document.id)

    def count_unanalysed(self, among: Select | None = None) -> int:
        waiting = self.unanalysed(among).subquery()
        with self.workspace.reading() as session:
            return session.scalar(select(func.count()).select_from(waiting)) or 0

    def analyse_some(self, among: Select | None = None) -> int:
        """How many documents were analysed; none when none is left."""
        documents: list[Document] = []
        waiting = self.unanalysed(among).limit(_DOCUMENTS_A_STEP)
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
        """Replaces what other models said of some documents, from cached features."""
        key, model = self.active_model()
        with self.workspace.reading() as session:
            version = versions.active(session, SENSES)
            sense_key = versions.key_of(version, SENSES)
            waiting = answered_by_another(key, sense_key).limit(_DOCUMENTS_A_STEP)
            stale = session.scalars(waiting).all()
        sense_model = SenseModel.load(versions.path_of(self.workspace, version, SENSES))
        for number in stale:  # One by one, since annotators wait behind each transaction.
            with self.workspace.reading() as session:
                old = session.get_one(Analysis, number)
                cases = cases_of(session, number) if old.model != key else {}
                nouns = (
                    corpus.items_of(session, number, NOUN) if old.sense_model != sense_key else []
                )
                nouns = [noun for noun in nouns if noun.confidence is not None]
                verdicts = senses.judge(session, sense_model, nouns)
            predictions = [_prediction(item, case, key, model) for item, case in cases.items()]
            with self.workspace.writing() as session:
                _replace_predictions(session, predictions)
                chances = zip(nouns, verdicts, strict=True)
                _store_confidence(session, {noun.id: v.chosen.probability for noun, v in chances})
                its_row = update(Analysis).filter_by(document_id=number)
                session.execute(its_row.values(model=key, sense_model=sense_key))
                arranging.reorder(session, session.get_one(Document, number))
        return len(stale)

    def analyse_texts(
        self, texts: Sequence[str], trees: Sequence[Sequence[Node]] | None = None
    ) -> list[pipeline.Analysis]:
        with self.workspace.reading() as session:
            version = versions.active(session, SENSES)
        self._sense_key = versions.key_of(version, SENSES)
        self.pipeline.sense_model = versions.path_of(self.workspace, version, SENSES)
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
        for document, analysis in zip(documents, analyses, strict=True):
            self._store(document, analysis)

    def _store(self, document: Document, analysis: pipeline.Analysis) -> None:
        key, model = self.active_model()
        sentences = analysis.document.sentences
        row = self._row(
            document,
            key,
            error=None,
            sentences=pack_sentences(sentences),
            sentence_starts=[sentence.span.start for sentence in sentences],
            acronyms=pack_acronyms(analysis.document.acronyms),
            nouns=pack_nouns(analysis.nouns),
        )
        with self.workspace.reading() as session:
            items = {item.start: item.id for item in corpus.items_of(session, document.id)}
        cases = {items[c.span.start]: c for c in analysis.cases if c.span.start in items}
        cached = [CachedCase(item_id=item, content=pack_case(c)) for item, c in cases.items()]
        predictions = [_prediction(item, case, key, model) for item, case in cases.items()]
        with self.workspace.writing() as session:
            document = session.get_one(Document, document.id)  # It may have moved meanwhile.
            for cache in (row, *cached):
                session.merge(cache)
            senses.store_items(session, document.id, senses.noun_items(document, analysis))
            _replace_predictions(session, predictions)
            arranging.arrange(session, document)

    def _row(self, document: Document, model_key: str, **contents: object) -> Analysis:
        return Analysis(
            document_id=document.id,
            parser=self.pipeline.parser.key,
            feature_set=FEATURE_SET,
            model=model_key,
            sense_model=self._sense_key,
            used_wikipedia=self._wikipedia.is_complete,
            is_outdated=False,
            **contents,
        )


def answered_by_another(model_key: str, sense_key: str) -> Select:
    is_stale = (Analysis.model != model_key) | (Analysis.sense_model != sense_key)
    is_stale &= Analysis.feature_set == FEATURE_SET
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
    return session.scalar(_CURRENT, {"item": item.id})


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
    _store_confidence(
        session, {p.item_id: unpack_anaphor(p.content).probability for p in predictions}
    )


def _store_confidence(session: Session, by_item: dict[int, float]) -> None:
    if by_item:
        session.execute(update(Item), [{"id": n, "confidence": p} for n, p in by_item.items()])
