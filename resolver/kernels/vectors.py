"""scikit-learn's kernels over vectors, in a form that can be added to the others."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from resolver.kernels.base import Kernel, Rows


class _VectorKernel(Kernel):
    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        if columns is None or columns is rows:
            rows = columns = list(rows)
        return self.against(columns)(rows)

    def against(self, columns: Iterable[Any]) -> Rows:
        right = np.array(list(columns), dtype=np.float64)

        def matrix(rows: Iterable[Any]) -> np.ndarray:
            left = np.array(list(rows), dtype=np.float64)
            if not len(left) or not len(right):
                return np.zeros((len(left), len(right)))
            return self._matrix(left, right)

        return matrix

    @abstractmethod
    def _matrix(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray: ...


class PolynomialKernel(_VectorKernel):
    """`(gamma * x . y + coef0) ** degree`."""

    def __init__(
        self, *, degree: int = 2, gamma: float = 1.0, coef0: float = 1.0, normalize: bool = True
    ) -> None:
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.normalize = normalize

    def _matrix(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        matrix = polynomial_kernel(rows, columns, self.degree, self.gamma, self.coef0)
        if self.normalize:
            matrix *= inverse_roots(self._own(rows))[:, None]
            matrix *= inverse_roots(self._own(columns))
        return matrix

    def _own(self, vectors: np.ndarray) -> np.ndarray:
        return (self.gamma * (vectors**2).sum(axis=1) + self.coef0) ** self.degree


class RBFKernel(_VectorKernel):
    """`exp(-gamma * |x - y| ** 2)`."""

    def __init__(self, *, gamma: float = 1.0) -> None:
        self.gamma = gamma

    def _matrix(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return rbf_kernel(rows, columns, self.gamma)


def inverse_roots(own: np.ndarray) -> np.ndarray:
    """What normalises each example. One with no fragments is like nothing, itself included."""
    return np.divide(1.0, np.sqrt(own), out=np.zeros_like(own), where=own > 0)
