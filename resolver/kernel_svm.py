"""A kernel SVM as plain arrays, fitted from nothing or as a correction to another's scores.

Scoring does without scikit-learn, which would be a fifth of the web process's memory.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from resolver.arrays import pack_matrix, unpack_matrix

# In a correction, relying on the base's score is nearly free, and it is never shrunk below
# this share.
_BASE_SCALE = 5.0
_LEAST_BASE_SHARE = 0.5
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class KernelSettings:
    cost: float
    gamma: float
    cost_factor: float = 1.0  # How much more a missed positive costs, as in SVM-light.
    kernel: str = "rbf"  # Or "poly", of degree two.

    def matrix(self, rows: Any, columns: Any) -> np.ndarray:
        values = rows @ columns.T
        values = values.toarray() if sparse.issparse(values) else values
        if self.kernel == "poly":
            return np.square(self.gamma * values + 1)
        values *= 2
        values -= _squared_lengths(rows)[:, None]
        values -= _squared_lengths(columns)
        values *= self.gamma
        return np.exp(values, out=values)


@dataclass(frozen=True, eq=False)
class KernelSvm:
    """Scoring costs one kernel value for each row and support vector."""

    settings: KernelSettings
    vectors: sparse.csr_matrix
    coefficients: np.ndarray
    intercept: float

    def scores(self, rows: sparse.csr_matrix) -> np.ndarray:
        # A few dense columns multiply far faster as an array.
        is_narrow = rows.shape[1] < 100
        vectors = self.vectors.toarray() if is_narrow else self.vectors
        blocks = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, rows.shape[0], _ROWS_AT_ONCE))
        parts = [
            self.settings.matrix(block.toarray() if is_narrow else block, vectors)
            @ self.coefficients
            for block in blocks
        ]
        return np.concatenate([np.zeros(0), *parts]) + self.intercept

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        own = {"coefficients": self.coefficients, "intercept": np.array([self.intercept])}
        return pack_matrix(prefix, self.vectors) | {f"{prefix}.{k}": a for k, a in own.items()}

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, np.ndarray], prefix: str, settings: KernelSettings
    ) -> "KernelSvm":
        coefficients, intercept = (arrays[f"{prefix}.{k}"] for k in ("coefficients", "intercept"))
        return cls(settings, unpack_matrix(arrays, prefix), coefficients, float(intercept[0]))


def fit_svm(
    rows: sparse.csr_matrix,
    labels: np.ndarray,
    settings: KernelSettings,
    weights: np.ndarray | None = None,
) -> KernelSvm:
    """Time grows with the square of the rows, or a little faster."""
    from sklearn.svm import SVC

    svm = SVC(
        C=settings.cost,
        kernel=settings.kernel,
        gamma=settings.gamma,
        degree=2,
        coef0=1,
        class_weight={True: settings.cost_factor},
        cache_size=500,
    ).fit(rows, labels, weights)
    coefficients = sparse.csr_matrix(svm.dual_coef_).toarray()[0]
    return KernelSvm(settings, rows[svm.support_], coefficients, float(svm.intercept_[0]))


def correct_svm(
    base: KernelSvm, rows: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray | None = None
) -> KernelSvm:
    """Holds the whole kernel matrix of the rows, so callers cap their number."""
    from sklearn.svm import SVC

    if len(set(labels)) < 2:
        return base
    settings, known = base.settings, base.scores(rows) * _BASE_SCALE
    svm = SVC(C=settings.cost, kernel="precomputed", class_weight={True: settings.cost_factor})
    matrix = settings.matrix(rows, rows)
    svm.fit(matrix + np.outer(known, known), labels, weights)
    share = float(svm.dual_coef_[0] @ known[svm.support_]) * _BASE_SCALE
    if share < 0:  # It got by on turning the base round, which the sum below cannot do.
        svm.fit(matrix, labels, weights)
    share = max(share, _LEAST_BASE_SHARE)
    # The new intercept is not penalised, so it is believed only as the examples grow in number.
    shift = svm.intercept_[0] / share * len(labels) / (len(labels) + 200)
    return KernelSvm(
        settings,
        sparse.vstack([base.vectors, rows[svm.support_]], format="csr"),
        np.concatenate([base.coefficients, svm.dual_coef_[0] / share]),
        base.intercept + float(shift),
    )


@dataclass(frozen=True)
class Platt:
    """A sigmoid from scores to probabilities."""

    slope: float = 1.0
    offset: float = 0.0

    @classmethod
    def fit(cls, scores: Any, labels: Any, weights: Any = None) -> "Platt":
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=100).fit(np.reshape(scores, (-1, 1)), labels, weights)
        return cls(float(fitted.coef_[0, 0]), float(fitted.intercept_[0]))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return expit(self.slope * scores + self.offset)


def _squared_lengths(rows: Any) -> np.ndarray:
    return np.asarray((rows.power(2) if sparse.issparse(rows) else rows**2).sum(axis=1)).ravel()
