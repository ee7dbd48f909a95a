"""Fills the caches: trees and features for each document, and the active model's answers."""

import logging
from collections.abc import Sequence

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session

from annotator import arranging, caches, corpus, senses, versions
from annotator.encyclopedia import CachedWikipedia
from annotator.packing import (
    pack_acronyms,
    pack_anaphor,
    pack_case,
    pack_chains,
    pack_nouns,
    pack_sentences,
    unpack_anaphor,
    unpack_tree,
)
from annotator.tables import (
    BIN,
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
from resolver import document as values
from resolver import pipeline
from resolver.chains.models import ChainModel
from resolver.document import Node
from resolver.errors import ModelError
from resolver.pronouns.cases import ENCODED, FEATURE_SET, PAPER, PARSED, Case
from resolver.pronouns.models import Model
from resolver.senses.model import SenseModel

# A few seconds of work each, so that someone who is waiting is soon served.
_CHARACTERS_A_STEP = 4_000
_DOCUMENTS_A_STEP = 25

log = logging.getLogger(__name__)


class Analyser:
    """Keeps the parser, the encoder and the active model loaded."""

    def __init__(self, workspace: Workspace, parser: str) -> None:
        self.workspace = workspace
        self.pipeline = pipeline.Pipeline(parser, {ENCODED, PAPER, PARSED})
        self.pipeline.encyclopedia = self._wikipedia = CachedWikipedia(workspace)
        self._sense_key = ""  # Of the latest analysis.

    def active_model(self) -> tuple[str, Model]:
        with self.workspace.reading() as session:
            version = versions.active(session)
        return versions.key_of(version), versions.load(self.workspace, version)

    def chainer(self) -> tuple[str, ChainModel]:
        """Versley's model makes its own chains."""
        key, model = self.active_model()
        if isinstance(model, ChainModel):
            return key, model
        with self.workspace.reading() as session:
            version = versions.active(session, CHAINS)
        return versions.key_of(version, CHAINS), versions.load(self.workspace, version, CHAINS)

    def unanalysed(self, among: Select | None = None) -> Select:
        fresh = select(Analysis.document_id).filter_by(
            parser=self.pipeline.parser.key, feature_set=FEATURE_SET, is_outdated=False
        )
        query = select(Document.id).where(Document.id.not_in(fresh), Document.collection_id != BIN)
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

    def stale(self, session: Session) -> Select:
        """The documents whose predictions came from other models than the active ones."""
        sense_key = versions.key_of(versions.active(session, SENSES), SENSES)
        is_stale = (Analysis.model != self.active_model()[0]) | (Analysis.sense_model != sense_key)
        is_stale |= Analysis.chain_model != self.chainer()[0]
        usable = Analysis.feature_set == FEATURE_SET, Analysis.error.is_(None)
        return select(Analysis.document_id).where(is_stale, *usable).order_by(Analysis.document_id)

    def predict_some(self) -> int:
        """Replaces what other models said of some documents, from cached features."""
        with self.workspace.reading() as session:
            version = versions.active(session, SENSES)
            stale = session.scalars(self.stale(session).limit(_DOCUMENTS_A_STEP)).all()
        sense_model = SenseModel.load(versions.path_of(self.workspace, version, SENSES))
        for number in stale:  # One by one, since annotators wait behind each transaction.
            self._predict(number, versions.key_of(version, SENSES), sense_model)
        return len(stale)

    def _predict(self, number: int, sense_key: str, sense_model: SenseModel) -> None:
        key, model = self.active_model()
        with self.workspace.reading() as session:
            old, parsed = session.get_one(Analysis, number), caches.parsed(session, number)
            cases = caches.cases_of(session, number, parsed)
            nouns = corpus.items_of(session, number, NOUN) if old.sense_model != sense_key else []
            nouns = [noun for noun in nouns if noun.confidence is not None]
            verdicts = senses.judge(session, sense_model, nouns)
        answered = pipeline.answer(pipeline.Analysis(parsed, tuple(cases.values())), model)
        chains = self._chains(answered)
        with self.workspace.writing() as session:
            if old.model != key:
                _replace_predictions(session, _predictions(cases, answered, key, model))
            chances = zip(nouns, verdicts, strict=True)
            _store_confidence(session, {noun.id: v.chosen.probability for noun, v in chances})
            its_row = update(Analysis).filter_by(document_id=number)
            session.execute(its_row.values(model=key, sense_model=sense_key, **chains))
            arranging.reorder(session, session.get_one(Document, number))

    def _chains(self, answered: values.Document) -> dict[str, str]:
        key, chainer = self.chainer()
        found = ([(span,) for span in chain] for chain in chainer.chains(answered))
        return {"chains": pack_chains(found), "chain_model": key}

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
        sentences, answered = analysis.document.sentences, pipeline.answer(analysis, model)
        row = self._row(
            document,
            key,
            error=None,
            sentences=pack_sentences(sentences),
            sentence_starts=[sentence.span.start for sentence in sentences],
            acronyms=pack_acronyms(analysis.document.acronyms),
            nouns=pack_nouns(analysis.nouns),
            **self._chains(answered),
        )
        with self.workspace.reading() as session:
            items = {item.start: item.id for item in corpus.items_of(session, document.id)}
        cases = {items[c.span.start]: c for c in analysis.cases if c.span.start in items}
        cached = [CachedCase(item_id=item, content=pack_case(c)) for item, c in cases.items()]
        predictions = _predictions(cases, answered, key, model)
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


def _predictions(
    cases: dict[int, Case], answered: values.Document, key: str, model: Model
) -> list[Prediction]:
    anaphors = {anaphor.span.start: anaphor for anaphor in answered.anaphors}
    return [
        Prediction(
            item_id=item_id,
            model=key,
            out_of_fold=case.document in getattr(model, "trained_on", ()),
            content=pack_anaphor(anaphors[case.span.start]),
        )
        for item_id, case in cases.items()
    ]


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
