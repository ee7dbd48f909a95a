"""Fits the paper's resolver: the edit weights, the grid search, the SVMs and Platt's sigmoid."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.svm import SVC

from resolver.errors import InputError
from resolver.kernel_svm import KernelSettings, Platt, correct_svm, fit_svm
from resolver.pronouns.cases import PaperValues
from resolver.pronouns.ozyurt.frames import EditWeights, fit_edit_weights
from resolver.pronouns.ozyurt.model import RESOLVING_SET, SELECTIONS, OzyurtModel, encode
from resolver.pronouns.svm import FOLDS, fold_of
from resolver.pronouns.training import Example

# The paper's grid and its choice from it.
COSTS, COST_FACTORS, GAMMAS = (
    (0.01, 0.1, 0.5, 1.0, 10.0),
    (1.0, 5.0, 7.0),
    (0.01, 0.05, 0.1, 0.5, 1.5),
)
PAPERS_SETTINGS = KernelSettings(cost=0.5, gamma=0.1, cost_factor=7.0)

# An SVM's time grows with the square of its pairs. Past these, wrong candidates are sampled.
MOST_PAIRS, MOST_PAIRS_TO_CORRECT, MOST_PAIRS_IN_GRID = 14_000, 5_000, 3_000
_MOST_HELD_IN_GRID = 500
_LEAST_TO_CALIBRATE = 60


@dataclass(frozen=True)
class Pairs:
    values: list[PaperValues]
    labels: np.ndarray
    weights: np.ndarray  # Above one for a sampled pair, which stands for those left out.
    documents: np.ndarray

    @classmethod
    def of(cls, examples: Sequence[Example], most: int) -> "Pairs":
        """From the examples whose antecedent is among the paper's candidates."""
        rows = [
            (values, is_right, example.case.document)
            for example in filter(is_aligned, examples)
            for values, is_right in _one_right(example)
        ]
        right = sum(is_right for _, is_right, _ in rows)
        kept_right = min(1.0, most / 3 / max(right, 1))
        kept_wrong = min(kept_right, (most - kept_right * right) / max(len(rows) - right, 1))
        chance = np.random.default_rng(0)
        rows = [row for row in rows if chance.random() < (kept_right if row[1] else kept_wrong)]
        labels = np.array([is_right for _, is_right, _ in rows], dtype=bool)
        weights = np.where(labels, 1.0, kept_right / kept_wrong)
        return cls([row[0] for row in rows], labels, weights, np.array([row[2] for row in rows]))

    def edit_weights(self) -> EditWeights:
        frames = ((str(v["anaphor frame"]), str(v["frame"])) for v in self.values)
        return fit_edit_weights([(*pair, y) for pair, y in zip(frames, self.labels, strict=True)])

    def has_both(self, chosen: np.ndarray) -> bool:
        return len(set(self.labels[chosen])) == 2


def is_aligned(example: Example) -> bool:
    return bool(example.right[: len(example.case.paper or ())].any())


def _one_right(example: Example) -> list[tuple[PaperValues, bool]]:
    """The paper has one antecedent an anaphor: of a chain, the nearest stays and the rest go."""
    pairs = list(zip(example.case.paper or (), map(bool, example.right), strict=False))
    nearest = min((pair for pair in pairs if pair[1]), key=lambda pair: pair[0]["surface distance"])
    return [pair for pair in pairs if pair is nearest or not pair[1]]


def quarter_of(document: str, salt: int) -> bool:
    """A fixed quarter of the documents; another for each salt."""
    return int(document[salt], 16) % 4 == 0


def search_grid(
    examples: Sequence[Example], kernel: str, groups: Sequence[str], *, by_f1: bool
) -> KernelSettings:
    """On a quarter of the documents, by F1 as the paper does or else by best-first accuracy.

    With too few documents to tell, it gives the paper's own choice.
    """
    aligned = list(filter(is_aligned, examples))
    pairs = Pairs.of([e for e in aligned if not quarter_of(e.case.document, 1)], MOST_PAIRS_IN_GRID)
    held = [e for e in aligned if quarter_of(e.case.document, 1)][:_MOST_HELD_IN_GRID]
    if not held or len(set(pairs.labels)) < 2:
        return replace(PAPERS_SETTINGS, kernel=kernel)
    rows = encode(pairs.values, groups, EditWeights())
    held_rows = encode([v for e in held for v in e.case.paper or ()], groups, EditWeights())
    rights = [example.right[: len(example.case.paper or ())] for example in held]
    ends = np.cumsum(list(map(len, rights)))[:-1]

    def merit(scores: np.ndarray) -> float:
        if by_f1:
            return f1_score(np.concatenate(rights), scores > 0)
        return sum(r[s.argmax()] for r, s in zip(rights, np.split(scores, ends), strict=True))

    results = {}
    for gamma in GAMMAS:
        shape = KernelSettings(1, gamma, kernel=kernel)
        matrix, held_matrix = shape.matrix(rows, rows), shape.matrix(held_rows, rows)
        for cost, factor in product(COSTS, COST_FACTORS):
            svm = SVC(C=cost, kernel="precomputed", class_weight={True: factor})
            svm.fit(matrix, pairs.labels, pairs.weights)
            coefficients = np.bincount(svm.support_, svm.dual_coef_[0], minlength=len(matrix))
            scores = held_matrix @ coefficients + svm.intercept_[0]
            results[KernelSettings(cost, gamma, factor, kernel)] = merit(scores)
    return max(results, key=results.__getitem__)


def fit_ozyurt(
    examples: Sequence[Example], *, kernel: str = "rbf", selection: str = SELECTIONS[0]
) -> OzyurtModel:
    pairs = Pairs.of(examples, MOST_PAIRS)
    folds = _folds(pairs)
    if not all(pairs.has_both(folds != fold) for fold in range(FOLDS)):
        raise InputError("There are too few documents with gold links to fit this model.")
    settings, edit_weights = (
        search_grid(examples, kernel, RESOLVING_SET, by_f1=False),
        pairs.edit_weights(),
    )
    rows = encode(pairs.values, RESOLVING_SET, edit_weights)
    svms = tuple(
        fit_svm(rows[kept], pairs.labels[kept], settings, pairs.weights[kept])
        for kept in (folds != fold for fold in range(FOLDS))
    )
    model = OzyurtModel(svms, Platt(), edit_weights, RESOLVING_SET, selection, frozenset())
    return _finished(model, pairs, rows)


def correct_ozyurt(
    examples: Sequence[Example], base: OzyurtModel, progress: Callable[[int, int], None]
) -> OzyurtModel:
    pairs = Pairs.of(examples, MOST_PAIRS_TO_CORRECT)
    if not pairs.values:
        raise InputError("No gold antecedent is within two sentences, which Ozyurt's model needs.")
    rows, folds, svms = encode(pairs.values, base.groups, base.edit_weights), _folds(pairs), []
    for fold, svm in enumerate(base.folds):
        kept = folds != fold
        svms.append(correct_svm(svm, rows[kept], pairs.labels[kept], pairs.weights[kept]))
        progress(fold + 1, FOLDS)
    return _finished(replace(base, folds=tuple(svms)), pairs, rows)


def _folds(pairs: Pairs) -> np.ndarray:
    return np.array([fold_of(document) for document in pairs.documents])


def _finished(model: OzyurtModel, pairs: Pairs, rows: sparse.csr_matrix) -> OzyurtModel:
    """Calibrated on out-of-fold scores, and marked with what it has seen."""
    platt = model.platt
    if pairs.labels.sum() >= _LEAST_TO_CALIBRATE:
        scores, folds = np.zeros(len(pairs.labels)), _folds(pairs)
        for fold, svm in enumerate(model.folds):
            scores[folds == fold] = svm.scores(rows[folds == fold])
        platt = Platt.fit(scores, pairs.labels, pairs.weights)
    return replace(
        model,
        platt=platt,
        trained_on=model.trained_on | set(pairs.documents.tolist()),
        description={"settings": asdict(model.folds[0].settings), "pairs": len(pairs.labels)},
    )
