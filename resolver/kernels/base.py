"""What every kernel can do, and the kernels that are made of others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

Rows = Callable[[Iterable[Any]], np.ndarray]


class Kernel(BaseEstimator, ABC):
    """Pass one to `SVC(kernel=...)`. Grid search reaches its settings as `kernel__decay`."""

    @abstractmethod
    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        """The Gram matrix; without columns, of the rows with themselves, at half the cost."""

    @abstractmethod
    def against(self, columns: Iterable[Any]) -> Rows:
        """A function from rows to their Gram matrix with these columns, which are read once."""

    def on(self, field: Hashable) -> "Kernel":
        """This kernel over `example[field]`, for examples that have several parts."""
        return Field(self, field)

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product(self, other)
        return Scaled(self, other) if isinstance(other, int | float) else NotImplemented

    def __rmul__(self, other: float) -> "Kernel":
        return self.__mul__(other)


class Field(Kernel):
    def __init__(self, kernel: Kernel, field: Hashable) -> None:
        self.kernel = kernel
        self.field = field

    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        is_square = columns is None or columns is rows
        return self.kernel(self._parts(rows), None if is_square else self._parts(columns))

    def against(self, columns: Iterable[Any]) -> Rows:
        inner = self.kernel.against(self._parts(columns))
        return lambda rows: inner(self._parts(rows))

    def _parts(self, examples: Any) -> list[Any]:
        return [example[self.field] for example in examples]


class Scaled(Kernel):
    def __init__(self, kernel: Kernel, weight: float) -> None:
        self.kernel = kernel
        self.weight = weight

    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        return self._scale(self.kernel(rows, columns))

    def against(self, columns: Iterable[Any]) -> Rows:
        inner = self.kernel.against(columns)
        return lambda rows: self._scale(inner(rows))

    def _scale(self, matrix: np.ndarray) -> np.ndarray:
        if not self.weight >= 0:
            raise ValueError(f"A kernel's weight must be 0 or more, not {self.weight!r}.")
        return np.multiply(matrix, self.weight, out=matrix)


class _Joined(Kernel):
    _join: np.ufunc

    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left = left
        self.right = right

    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        columns = None if columns is None or columns is rows else list(columns)
        rows = list(rows)
        matrix = self.left(rows, columns)
        return self._join(matrix, self.right(rows, columns), out=matrix)

    def against(self, columns: Iterable[Any]) -> Rows:
        columns = list(columns)
        left, right = self.left.against(columns), self.right.against(columns)

        def joined(rows: Iterable[Any]) -> np.ndarray:
            rows = list(rows)
            matrix = left(rows)
            return self._join(matrix, right(rows), out=matrix)

        return joined


class Sum(_Joined):
    _join = np.add


class Product(_Joined):
    _join = np.multiply
