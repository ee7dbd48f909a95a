"""Kernels over strings and trees: examples are packed in blocks, and threads fill in the tiles."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from types import ModuleType
from typing import Any

import numpy as np

from resolver.kernels.base import Kernel, Rows
from resolver.kernels.packing import pack_sequences, pack_trees
from resolver.kernels.vectors import inverse_roots

_EXAMPLES_A_BLOCK = 128  # Two blocks of parse trees fit in a core's cache.


@dataclass(frozen=True, eq=False)
class _Block:
    place: slice
    packed: tuple[np.ndarray, ...]
    scale: np.ndarray


class _StructuredKernel(Kernel):
    decay: float
    normalize: bool
    threads: int | None

    def __call__(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> np.ndarray:
        if columns is not None and columns is not rows:
            return self.against(columns)(rows)
        self._check()
        examples = _as_list(rows)
        matrix = np.empty((len(examples), len(examples)))

        def tiles() -> Iterator[Callable[[], None]]:
            seen = []
            for block in self._blocks(examples):
                seen.append(block)
                yield from (partial(self._fill_both, matrix, block, other) for other in seen)

        self._run(tiles(), len(examples) ** 2)
        return matrix

    def against(self, columns: Iterable[Any]) -> Rows:
        self._check()
        columns = _as_list(columns)
        width, blocks = len(columns), list(self._blocks(columns))

        def matrix_of(rows: Iterable[Any]) -> np.ndarray:
            rows = _as_list(rows)
            matrix = np.empty((len(rows), width))
            tiles = (
                partial(self._fill, matrix, block, other)
                for block in self._blocks(rows)
                for other in blocks
            )
            self._run(tiles, matrix.size)
            return matrix

        return matrix_of

    def paired(self, ones: Iterable[Any], others: Iterable[Any]) -> np.ndarray:
        """The value for each example and its counterpart, without the rest of the matrix."""
        self._check()
        ones, others = _as_list(ones), _as_list(others)
        if len(ones) != len(others):
            raise ValueError(f"{len(ones)} examples cannot be paired with {len(others)}.")
        parts = (
            self._values(one.packed, other.packed, paired=True)[:, 0] * one.scale * other.scale
            for one, other in zip(self._blocks(ones), self._blocks(others), strict=True)
        )
        return np.concatenate([np.zeros(0), *parts])

    def _blocks(self, examples: list[Any]) -> Iterator[_Block]:
        """Lazily, so that threads compute the first tiles while Python packs the later blocks."""
        for start in range(0, len(examples), _EXAMPLES_A_BLOCK):
            some = examples[start : start + _EXAMPLES_A_BLOCK]
            packed, scale = self._pack(some), np.ones(len(some))
            if self.normalize:
                scale = inverse_roots(self._values(packed, packed, paired=True)[:, 0])
            yield _Block(slice(start, start + len(some)), packed, scale)

    def _fill(self, matrix: np.ndarray, rows: _Block, columns: _Block) -> None:
        tile = self._values(rows.packed, columns.packed, paired=False)
        tile *= rows.scale[:, None]
        np.multiply(tile, columns.scale, out=matrix[rows.place, columns.place])

    def _fill_both(self, matrix: np.ndarray, rows: _Block, columns: _Block) -> None:
        self._fill(matrix, rows, columns)
        tile = matrix[rows.place, columns.place]
        # Rounding can differ across the diagonal.
        matrix[columns.place, rows.place] = np.maximum(tile, tile.T) if rows is columns else tile.T

    def _run(self, tiles: Iterable[Callable[[], None]], cells: int) -> None:
        threads = self.threads or _compiled().CORES
        if threads == 1 or cells <= _EXAMPLES_A_BLOCK**2:
            for tile in tiles:
                tile()
            return
        pool = ThreadPoolExecutor(threads)
        try:
            for future in [pool.submit(tile) for tile in tiles]:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _values(self, rows: tuple, columns: tuple, *, paired: bool) -> np.ndarray:
        values = self._compute(rows, columns, paired)
        if not np.isfinite(values).all():
            raise OverflowError("There are too many shared fragments to count: lower the decay.")
        return values

    def _check(self) -> None:
        _check_decay("decay", self.decay)
        if self.threads is not None:
            _check_count("threads", self.threads)

    @abstractmethod
    def _pack(self, examples: list[Any]) -> tuple[np.ndarray, ...]: ...

    @abstractmethod
    def _compute(self, rows: tuple, columns: tuple, paired: bool) -> np.ndarray: ...


class _SequenceKernel(_StructuredKernel):
    def __init__(
        self,
        *,
        decay: float = 0.5,
        min_length: int = 1,
        max_length: int = 3,
        normalize: bool = True,
        threads: int | None = None,
    ) -> None:
        self.decay = decay
        self.min_length = min_length
        self.max_length = max_length
        self.normalize = normalize
        self.threads = threads

    def _check(self) -> None:
        super()._check()
        _check_count("min_length", self.min_length)
        _check_count("max_length", self.max_length, least=self.min_length)

    def _compute(self, rows: tuple, columns: tuple, paired: bool) -> np.ndarray:
        lengths = int(self.min_length), int(self.max_length)
        return _compiled().subsequences(*rows, *columns, paired, float(self.decay), *lengths)


class StringKernel(_SequenceKernel):
    """Shared subsequences of characters, each weighing `decay` to the length that it spans.

    A pair costs `max_length` times the product of the two lengths.
    """

    def _pack(self, examples: list[Any]) -> tuple[np.ndarray, ...]:
        return pack_sequences(examples)


class WordSequenceKernel(_SequenceKernel):
    """The string kernel over words: lists of strings, or strings to split at white space."""

    def _pack(self, examples: list[Any]) -> tuple[np.ndarray, ...]:
        return pack_sequences([e.split() if isinstance(e, str) else e for e in examples])


class SyntacticTreeKernel(_StructuredKernel):
    """Collins and Duffy's: shared fragments of whole productions, `decay` for each production.

    Time and memory grow with the number of pairs of nodes that have equal productions.
    """

    def __init__(
        self, *, decay: float = 0.4, normalize: bool = True, threads: int | None = None
    ) -> None:
        self.decay = decay
        self.normalize = normalize
        self.threads = threads

    def _pack(self, examples: list[Any]) -> tuple[np.ndarray, ...]:
        return _compiled().index_forest(*pack_trees(examples), True)

    def _compute(self, rows: tuple, columns: tuple, paired: bool) -> np.ndarray:
        return _compiled().fragments(rows, columns, paired, False, float(self.decay), 1.0)


class PartialTreeKernel(_StructuredKernel):
    """Moschitti's: fragments may take any subsequence of a node's children.

    `depth_decay` (his mu) is paid for each node, and `decay` (lambda) for the spread of its
    children. Each pair of nodes with equal labels costs the product of their numbers of children.
    """

    def __init__(
        self,
        *,
        decay: float = 0.4,
        depth_decay: float = 0.4,
        normalize: bool = True,
        threads: int | None = None,
    ) -> None:
        self.decay = decay
        self.depth_decay = depth_decay
        self.normalize = normalize
        self.threads = threads

    def _check(self) -> None:
        super()._check()
        _check_decay("depth_decay", self.depth_decay)

    def _pack(self, examples: list[Any]) -> tuple[np.ndarray, ...]:
        return _compiled().index_forest(*pack_trees(examples), False)

    def _compute(self, rows: tuple, columns: tuple, paired: bool) -> np.ndarray:
        decays = float(self.decay), float(self.depth_decay)
        return _compiled().fragments(rows, columns, paired, True, *decays)


def _compiled() -> ModuleType:
    """numba takes a second and 100 MB, so it is imported only when a kernel is computed."""
    from resolver.kernels import compiled

    return compiled


def _as_list(examples: Iterable[Any]) -> list[Any]:
    if isinstance(examples, str) or hasattr(examples, "label"):
        raise TypeError("A kernel takes a list of examples: put a single one in a list.")
    return list(examples)


def _check_decay(name: str, value: float) -> None:
    if not 0 < value <= 1:
        raise ValueError(f"{name} must be above 0 and at most 1, not {value!r}.")


def _check_count(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
