"""An SVM over structures, fitted within a fixed memory budget and stored as arrays and JSON."""

import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from sklearn.svm import SVC

from resolver.kernel_svm import Platt
from resolver.kernels.base import Kernel, Rows

# The Gram matrix of this many takes 288 MB. Fitting holds two, and libsvm's cache of 200 MB.
MOST_EXAMPLES = 6_000
_ROWS_AT_ONCE = 512
_MOST_PASSES, _TOLERANCE = 50, 0.01
_LEAST_TO_CALIBRATE = 30  # Of each outcome, in the documents set aside.

Example = tuple[Any, ...]  # Nested tuples of strings and numbers.
_Stratum = tuple[bool, int]  # An outcome and a kind.
T = TypeVar("T")


@dataclass(frozen=True)
class Learner:
    kernel: Kernel
    cost: float
    cost_factor: float = 1.0  # How much more a missed positive costs.
    correction_cost: float = 0.1

    def svm(self) -> SVC:
        return SVC(C=self.cost, kernel="precomputed", class_weight={True: self.cost_factor})


@dataclass(frozen=True, eq=False)
class Examples:
    rows: list[Example]
    labels: np.ndarray
    weights: np.ndarray  # What each stands for, where they are a sample; their mean is one.
    documents: np.ndarray  # Numbers.

    def __getitem__(self, chosen: np.ndarray) -> "Examples":
        rows = [self.rows[n] for n in np.arange(len(self.rows))[chosen]]
        return Examples(rows, self.labels[chosen], self.weights[chosen], self.documents[chosen])

    @property
    def has_both(self) -> bool:
        return bool(self.labels.any() and not self.labels.all())


class Sample:
    """An even sample of each outcome from a stream of any length, the same on every run.

    `shares` divides the room among kinds of example, so that easy ones do not crowd out the rest.
    """

    def __init__(self, most: int = MOST_EXAMPLES, shares: Sequence[float] = (1,)) -> None:
        self._rooms = [max(int(most * share / 2), 1) for share in shares]
        self._kept: dict[_Stratum, dict[int, tuple[Example, int]]] = defaultdict(dict)
        self._seen: Counter[_Stratum] = Counter()
        self._documents = 0
        self._random = random.Random(0)

    def add(
        self,
        labelled: Iterable[tuple[T, bool]],
        build: Callable[[list[T]], list[Example]],
        kind: Callable[[T], int] = lambda _: 0,
    ) -> None:
        """One document's. Only those that are kept are built into examples."""
        chosen: dict[tuple[_Stratum, int], T] = {}
        for item, label in labelled:
            stratum = label, kind(item)
            seen, room = self._seen[stratum], self._rooms[stratum[1]]
            self._seen[stratum] += 1
            place = seen if seen < room else self._random.randrange(seen + 1)
            if place < room:
                chosen[stratum, place] = item
        for (stratum, place), row in zip(chosen, build(list(chosen.values())), strict=True):
            self._kept[stratum][place] = row, self._documents
        self._documents += 1

    def examples(self) -> Examples:
        flat = [(row, s, n) for s, kept in self._kept.items() for row, n in kept.values()]
        weights = np.array([self._seen[s] / len(self._kept[s]) for _, s, _ in flat])
        return Examples(
            [row for row, _, _ in flat],
            np.array([label for _, (label, _), _ in flat], dtype=bool),
            weights / weights.mean() if flat else weights,
            np.array([document for _, _, document in flat], dtype=int),
        )


@dataclass(frozen=True, eq=False)
class Machine:
    """With no support vectors, it gives every example its intercept."""

    kernel: Kernel
    vectors: Sequence[Example] = ()
    coefficients: np.ndarray = field(default_factory=lambda: np.zeros(0))
    intercept: float = -1.0
    platt: Platt = Platt(2.0)

    def scores(self, examples: Sequence[Example]) -> np.ndarray:
        """Above zero is yes. Equal examples are scored once."""
        if not examples or not self.vectors:
            return np.full(len(examples), self.intercept)
        distinct, places = _distinct(examples)
        parts = [
            self._against_vectors(distinct[at : at + _ROWS_AT_ONCE]) @ self.coefficients
            for at in range(0, len(distinct), _ROWS_AT_ONCE)
        ]
        return np.concatenate(parts)[places] + self.intercept

    @cached_property
    def _against_vectors(self) -> Rows:
        return self.kernel.against(self.vectors)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        described = {"vectors": self.vectors, "intercept": self.intercept, **asdict(self.platt)}
        packed = zlib.compress(json.dumps(described, separators=(",", ":")).encode(), 9)
        return {name: np.frombuffer(packed, np.uint8), f"{name}.coefficients": self.coefficients}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str, kernel: Kernel) -> "Machine":
        described = json.loads(zlib.decompress(arrays[name].tobytes()))
        return cls(
            kernel,
            _tuples(described["vectors"]),
            arrays[f"{name}.coefficients"],
            described["intercept"],
            Platt(described["slope"], described["offset"]),
        )


def fit_machine(examples: Examples, learner: Learner, base: Machine | None = None) -> Machine:
    """From nothing or, with a base, as a correction to its scores."""
    if not examples.has_both:
        is_always = bool(examples.labels.any())
        return base or Machine(learner.kernel, intercept=1.0 if is_always else -1.0)
    matrix = gram_matrix(learner.kernel, examples.rows)
    labels, weights = examples.labels, examples.weights
    if base:
        costs = learner.correction_cost * weights * np.where(labels, learner.cost_factor, 1)
        added = _correction(matrix, base.scores(examples.rows), labels, costs)
        vectors = [*base.vectors, *(examples.rows[n] for n in np.flatnonzero(added))]
        coefficients = np.concatenate([base.coefficients, added[added != 0]])
        return _merged(learner.kernel, vectors, coefficients, base.intercept, base.platt)
    platt, held = Machine.platt, examples.documents % 5 == 0
    if np.bincount(labels[held], minlength=2).min() >= _LEAST_TO_CALIBRATE:
        scores = held_out_scores(matrix, examples, learner, held)
        platt = Platt.fit(scores, labels[held], weights[held]) if np.ptp(scores) else platt
    svm = learner.svm().fit(matrix, labels, weights)
    vectors = [examples.rows[n] for n in svm.support_]
    return _merged(learner.kernel, vectors, svm.dual_coef_[0], float(svm.intercept_[0]), platt)


def gram_matrix(kernel: Kernel, rows: Sequence[Example]) -> np.ndarray:
    """In strips, so that a sum of kernels does not hold a whole matrix for each of its terms."""
    matrix = np.empty((len(rows), len(rows)))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        matrix[start:end, :end] = strip = kernel(rows[start:end], rows[:end])
        matrix[:end, start:end] = strip.T
    return matrix


def held_out_scores(
    matrix: np.ndarray,
    examples: Examples,
    learner: Learner,
    test: np.ndarray,
    train: np.ndarray | None = None,
) -> np.ndarray:
    """Of the test examples, from an SVM fitted on the `train` ones or, without, on the rest."""
    train = ~test if train is None else train
    known = examples[train]
    if not known.has_both or not test.any():
        return np.full(int(test.sum()), 1.0 if known.labels.any() else -1.0)
    svm = learner.svm().fit(matrix[np.ix_(train, train)], known.labels, known.weights)
    return svm.decision_function(matrix[np.ix_(test, train)])


def _correction(
    matrix: np.ndarray, scores: np.ndarray, labels: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """The coefficients of an SVM whose margins start from `scores`, by dual coordinate descent.

    libsvm cannot be given such a start, and its free intercept would move every score.
    """
    signs, amounts, scores = np.where(labels, 1.0, -1.0), np.zeros(len(labels)), scores.copy()
    movable, order = np.flatnonzero(np.diag(matrix) > 0), np.random.default_rng(0)
    for _ in range(_MOST_PASSES):
        before = scores.copy()
        for n in order.permutation(movable):
            wanted = amounts[n] + (1 - signs[n] * scores[n]) / matrix[n, n]
            if step := min(max(wanted, 0), costs[n]) - amounts[n]:
                amounts[n] += step
                scores += step * signs[n] * matrix[n]
        if np.abs(scores - before).max() < _TOLERANCE:
            break
    return amounts * signs


def _merged(
    kernel: Kernel, vectors: list[Example], coefficients: np.ndarray, intercept: float, platt: Platt
) -> Machine:
    distinct, places = _distinct(vectors)
    return Machine(kernel, distinct, np.bincount(places, coefficients), intercept, platt)


def _distinct(values: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    numbers: dict[Any, int] = {}
    places = [numbers.setdefault(value, len(numbers)) for value in values]
    return list(numbers), np.array(places, dtype=int)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
