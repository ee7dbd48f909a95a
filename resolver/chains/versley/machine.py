"""An SVM over structures, fitted within a fixed memory budget and stored as arrays and JSON."""

import json
import random
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from sklearn.svm import SVC

from resolver.kernel_svm import Platt, fit_correction
from resolver.kernels.base import Kernel, Rows

# The Gram matrix of this many takes 288 MB. Fitting holds two, and libsvm's cache of 200 MB.
MOST_EXAMPLES = 6_000
_ROWS_AT_ONCE = 512
_LEAST_TO_CALIBRATE = 30  # Of each outcome, in the documents set aside.

Example = tuple[Any, ...]  # Nested tuples of strings and numbers.
T = TypeVar("T")


@dataclass(frozen=True)
class Learner:
    kernel: Kernel
    cost: float
    cost_factor: float = 1.0  # How much more a missed positive costs.
    correction_cost: float = 0.1

    def svm(self, cost: float) -> SVC:
        return SVC(C=cost, kernel="precomputed", class_weight={True: self.cost_factor})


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
    """An even sample of each outcome from a stream of any length, the same on every run."""

    def __init__(self, most: int = MOST_EXAMPLES) -> None:
        self._room = most // 2
        self._kept: dict[bool, dict[int, tuple[Example, int]]] = {False: {}, True: {}}
        self._seen = {False: 0, True: 0}
        self._documents = 0
        self._random = random.Random(0)

    def add(
        self, labelled: Iterable[tuple[T, bool]], build: Callable[[list[T]], list[Example]]
    ) -> None:
        """One document's. Only those that are kept are built into examples."""
        chosen: dict[tuple[bool, int], T] = {}
        for item, label in labelled:
            seen = self._seen[label]
            self._seen[label] += 1
            place = seen if seen < self._room else self._random.randrange(seen + 1)
            if place < self._room:
                chosen[label, place] = item
        for (label, place), row in zip(chosen, build(list(chosen.values())), strict=True):
            self._kept[label][place] = row, self._documents
        self._documents += 1

    def examples(self) -> Examples:
        flat = [(row, label, n) for label, kept in self._kept.items() for row, n in kept.values()]
        weights = np.array([self._seen[label] / len(self._kept[label]) for _, label, _ in flat])
        return Examples(
            [row for row, _, _ in flat],
            np.array([label for _, label, _ in flat], dtype=bool),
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
        svm = learner.svm(learner.correction_cost)
        support, added, shift = fit_correction(
            svm, matrix, base.scores(examples.rows), labels, weights
        )
        vectors = [*base.vectors, *(examples.rows[n] for n in support)]
        coefficients = np.concatenate([base.coefficients, added])
        return _merged(learner.kernel, vectors, coefficients, base.intercept + shift, base.platt)
    platt, held = Machine.platt, examples.documents % 5 == 0
    if np.bincount(labels[held], minlength=2).min() >= _LEAST_TO_CALIBRATE:
        scores = held_out_scores(matrix, examples, learner, held)
        platt = Platt.fit(scores, labels[held], weights[held]) if np.ptp(scores) else platt
    svm = learner.svm(learner.cost).fit(matrix, labels, weights)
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
    svm = learner.svm(learner.cost).fit(matrix[np.ix_(train, train)], known.labels, known.weights)
    return svm.decision_function(matrix[np.ix_(test, train)])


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
