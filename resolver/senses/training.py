"""Fits the sense combiner, and scores it beside its methods."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from resolver.annotations import SenseLabel
from resolver.document import Document, Node, Sentence, fingerprint
from resolver.errors import InputError
from resolver.evaluation.metrics import Share
from resolver.formats.records import Record
from resolver.kernel_svm import KernelSettings, KernelSvm, Platt, correct_svm, fit_svm
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.model import METHODS, SenseModel, cast_votes, vote_rows
from resolver.senses.nouns import Contexts, Noun, Question, find_nouns
from resolver.senses.thesaurus import Thesaurus
from resolver.senses.vectors import OwnUses, load_vectors
from resolver.syntax.sentences import split_sentences


@dataclass(frozen=True)
class SenseSettings:
    svm: KernelSettings = KernelSettings(cost=0.3, gamma=0.1)
    most_nouns: int = 1000  # Eight columns need no more, and each support vector slows every noun.
    most_nouns_to_correct: int = 1000
    least_lead: float = 0.0
    least_to_calibrate: int = 100
    calibration_folds: int = 3


_FOLDS = 5

SENSE_SETTINGS = SenseSettings()
# With the paper's features alone, overruling on a smaller lead loses more than it wins on SemCor.
PAPER_SENSE_SETTINGS = SenseSettings(KernelSettings(cost=3.0, gamma=0.5), least_lead=0.3)
SENSE_MEASURES = {
    "combiner": "Combiner right",
    **{method: f"{method.capitalize()} right" for method in METHODS},
    "overruled": "First sense overruled",
}


@dataclass(frozen=True)
class SenseExample:
    document: str
    question: Question
    keys: tuple[str, ...]  # Any is right; there is none for "none of these".

    @property
    def fold(self) -> int:
        return int(self.document, 16) % _FOLDS

    @property
    def is_ambiguous(self) -> bool:
        return len(load_wordnet().senses(self.question.lemma)) > 1


def sense_examples(
    document: str, labels: Iterable[SenseLabel], nouns: Sequence[Noun]
) -> list[SenseExample]:
    contexts = Contexts(nouns)
    return [
        SenseExample(document, contexts.question(label.lemma, label.span.start), label.keys)
        for label in labels
    ]


def fit_combiner(
    examples: Sequence[SenseExample],
    thesaurus: Thesaurus,
    base: SenseModel | None = None,
    settings: SenseSettings = SENSE_SETTINGS,
    *,
    with_encoder: bool = False,
) -> SenseModel:
    """A binary classifier over (noun, method) pairs: is this method's answer right?

    A correction has its base's methods, and the fourth also learns from the examples.
    """
    usable = [example for example in examples if example.is_ambiguous]
    uses = OwnUses() if with_encoder else None
    uses_by_fold = [uses] * _FOLDS
    if base and base.uses:  # The combiner must see that method as it does on a new text.
        uses = _uses(usable)
        uses_by_fold = [_uses(e for e in usable if e.fold != fold) for fold in range(_FOLDS)]
    most = settings.most_nouns_to_correct if base else settings.most_nouns
    usable = random.Random(0).sample(usable, min(len(usable), most))
    pairs = [
        (e, vote)
        for e in usable
        for vote in cast_votes(e.question, thesaurus, uses_by_fold[e.fold])
    ]
    rows, labels = (
        vote_rows([vote for _, vote in pairs]),
        np.array([v.key in e.keys for e, v in pairs]),
    )
    if not base and len(set(labels)) < 2:
        raise InputError("There are too few gold senses of ambiguous nouns to fit a combiner.")

    def fit(chosen: np.ndarray) -> KernelSvm:
        if base:
            return correct_svm(base.combiner, rows[chosen], labels[chosen])
        return fit_svm(rows[chosen], labels[chosen], settings.svm)

    platt = base.platt if base else Platt()
    documents = [example.document for example, _ in pairs]
    is_enough = min(sum(labels), len(labels) - sum(labels)) >= settings.least_to_calibrate
    if is_enough and len(set(documents)) >= 2 * settings.calibration_folds:
        scores = np.zeros(len(labels))
        from sklearn.model_selection import GroupKFold  # The web process fits nothing.

        for kept, left_out in GroupKFold(settings.calibration_folds).split(rows, groups=documents):
            scores[left_out] = fit(kept).scores(rows[left_out])
        platt = Platt.fit(scores, labels)
    return SenseModel(thesaurus, fit(np.arange(len(labels))), platt, settings.least_lead, uses)


def _uses(examples: Iterable[SenseExample]) -> OwnUses:
    return OwnUses.of((key, e.question.vector) for e in examples for key in e.keys)


def fit_sense_starter(
    labelled: Sequence[Record], parsed: Iterable[tuple[str, list[Node]]]
) -> SenseModel:
    """The thesaurus and the vectors are from other texts, so the combiner sees them as users do."""
    from resolver.senses.reader import Reader

    wordnet, vectors, reader = load_wordnet(), load_vectors(), Reader()
    documents = (Document(text, tuple(map(Sentence.from_tree, trees))) for text, trees in parsed)
    contexts = [
        c for document in documents for c in Contexts(find_nouns(document, wordnet)).all if c
    ]
    examples = []
    for record in labelled:
        if (name := fingerprint(record.text)) not in vectors.trained_on:
            labels = sorted(record.annotations.senses, key=lambda label: label.span)
            document = Document(record.text, tuple(split_sentences(record.text)))
            nouns = [Noun(label.span, label.lemma) for label in labels]
            examples += sense_examples(name, labels, reader.with_vectors(document, nouns, vectors))
    return fit_combiner(examples, Thesaurus([], []).extended(contexts, wordnet), with_encoder=True)


def score_senses(model: SenseModel, examples: Sequence[SenseExample]) -> dict[str, Share]:
    """Each method's accuracy, the combiner's, and how often that overrules the first sense."""
    scores = dict.fromkeys(SENSE_MEASURES, Share())
    for example, verdict in zip(examples, model.judge([e.question for e in examples]), strict=True):
        hits = {vote.method: vote.key in example.keys for vote in verdict.votes}
        hits["combiner"] = verdict.chosen.key in example.keys
        hits["overruled"] = verdict.chosen.key != verdict.votes[0].key
        for name, hit in hits.items():
            scores[name] += Share(int(hit), 1)
    return scores
