"""The paper's kernels over pairs, and their SVMs folded into weights for prediction.

These kernels have few features that an example can hold: a binding tree is one path, a window
seven words. So the support vectors are summed into one weight a feature, once, and a pair's cost
then depends on its own features, not on the number of vectors. The scores are exactly the SVM's.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np
from scipy import sparse

from resolver.chains.versley.binding import Tree
from resolver.chains.versley.machine import Example, Machine
from resolver.kernels import Kernel, PolynomialKernel, SyntacticTreeKernel, WordSequenceKernel
from resolver.kernels.vectors import inverse_roots

TREE_DECAY, WORD_DECAY, LONGEST_SEQUENCE = 0.4, 0.5, 3
WINDOW_WEIGHT = 0.5  # Of each of the two.
_PAIRS_AT_ONCE = 4_096
# STK times PK needs a row of weights for each fragment. Most are in no more support vectors than
# this, and to list those takes far less memory.
_MOST_HOLDERS = 16

Weighted = list[tuple[int, float]]  # Features by number.


@dataclass(frozen=True)
class Terms:
    """What is added to PK: STK times PK, and WSK."""

    trees: bool
    words: bool

    def kernel(self) -> Kernel:
        kernel = polynomial = PolynomialKernel(degree=2).on(0)
        if self.trees:
            kernel = SyntacticTreeKernel(decay=TREE_DECAY).on(1) * polynomial + polynomial
        if self.words:
            window = WordSequenceKernel(decay=WORD_DECAY, max_length=LONGEST_SEQUENCE)
            kernel += (window.on(2) + window.on(3)) * WINDOW_WEIGHT
        return kernel


PAIR_KERNELS = {
    "PK": Terms(trees=False, words=False),
    "PK+STK": Terms(trees=True, words=False),
    "PK+STK+WSK": Terms(trees=True, words=True),
}


class Folded:
    """Scores as `machine` does, which must have been fitted with the kernel of these terms."""

    def __init__(self, machine: Machine, terms: Terms) -> None:
        self._intercept = machine.intercept
        self._is_blank = not machine.vectors
        if self._is_blank:
            return
        features, trees, *windows = zip(*machine.vectors, strict=True)
        weighted = _products(features) * machine.coefficients[:, None]
        self._of_products = weighted.sum(axis=0)
        self._fragments = _Fragments() if terms.trees else None
        if self._fragments:
            holders = self._fragments.learn(trees).T.tocsr()
            self._is_common = np.diff(holders.indptr) > _MOST_HOLDERS
            self._of_common = holders[self._is_common] @ weighted
            self._holders, self._weighted = holders[~self._is_common], weighted
        self._windows = []
        for its_windows in windows if terms.words else ():
            space = _Subsequences()
            weights = space.learn(its_windows).T @ machine.coefficients
            self._windows.append((space, WINDOW_WEIGHT * weights))

    def scores(self, examples: Sequence[Example]) -> np.ndarray:
        scores = np.full(len(examples), self._intercept)
        for at in range(0, 0 if self._is_blank else len(examples), _PAIRS_AT_ONCE):
            features, trees, *windows = zip(*examples[at : at + _PAIRS_AT_ONCE], strict=True)
            weights = self._of_products
            if self._fragments:
                held = self._fragments.read(trees)
                weights = weights + held[:, self._is_common] @ self._of_common
                weights += (held[:, ~self._is_common] @ self._holders) @ self._weighted
            part = scores[at : at + _PAIRS_AT_ONCE]
            part += (_products(features) * weights).sum(axis=1)
            for (space, its_weights), its_windows in zip(self._windows, windows, strict=False):
                part += space.read(its_windows) @ its_weights
        return scores


def _products(features: Sequence[Sequence[float]]) -> np.ndarray:
    """The normalised polynomial kernel's own features: the product of each two."""
    extended = np.column_stack([np.ones(len(features)), features])
    extended /= np.linalg.norm(extended, axis=1, keepdims=True)
    first, second = np.triu_indices(extended.shape[1])
    return extended[:, first] * extended[:, second] * np.where(first == second, 1, 2**0.5)


class _Space:
    """Numbers the features of the support vectors. Any other has no weight, and is dropped."""

    kernel: SyntacticTreeKernel | WordSequenceKernel

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def learn(self, structures: Sequence[Tree]) -> sparse.csr_matrix:
        return self._matrix(structures, grow=True)

    def read(self, structures: Sequence[Tree]) -> sparse.csr_matrix:
        return self._matrix(structures, grow=False)

    def _matrix(self, structures: Sequence[Tree], *, grow: bool) -> sparse.csr_matrix:
        places = {structure: n for n, structure in enumerate(dict.fromkeys(structures))}
        rows = self._rows(list(places), grow)
        cells = np.array([cell for row in rows for cell in row]).reshape(-1, 2)
        sizes = list(map(len, rows))
        scale = inverse_roots(self.kernel.paired(places, places)).repeat(sizes)
        matrix = sparse.csr_matrix(
            (cells[:, 1] * scale, cells[:, 0].astype(int), np.cumsum([0, *sizes])),
            shape=(len(rows), len(self._numbers)),
        )
        return matrix[[places[structure] for structure in structures]]

    def _known(self, features: Iterator[tuple[Hashable, float]], grow: bool) -> Weighted:
        numbers = self._numbers
        if grow:
            return [(numbers.setdefault(key, len(numbers)), weight) for key, weight in features]
        return [(numbers[key], weight) for key, weight in features if key in numbers]

    def _rows(self, structures: list[Tree], grow: bool) -> list[Weighted]:
        raise NotImplementedError


class _Subsequences(_Space):
    kernel = WordSequenceKernel(decay=WORD_DECAY, max_length=LONGEST_SEQUENCE, normalize=False)

    def _rows(self, structures: list[Tree], grow: bool) -> list[Weighted]:
        def subsequences(words: Tree) -> Iterator[tuple[Hashable, float]]:
            for length in range(1, LONGEST_SEQUENCE + 1):
                places = combinations(range(len(words)), length)
                for chosen, at in zip(combinations(words, length), places, strict=True):
                    yield chosen, WORD_DECAY ** (at[-1] - at[0] + 1)

        return [self._known(subsequences(words), grow) for words in structures]


class _Fragments(_Space):
    kernel = SyntacticTreeKernel(decay=TREE_DECAY, normalize=False)

    def _rows(self, structures: list[Tree], grow: bool) -> list[Weighted]:
        done: dict[Tree, tuple[Weighted, Weighted]] = {}  # Pairs share most of their subtrees.

        def fragments(tree: Tree | str) -> tuple[Weighted, Weighted]:
            """Those at its root, and all. One that is unknown is in no larger one that is known."""
            if isinstance(tree, str) or len(tree) == 1:
                return [], []
            if tree not in done:
                below = list(map(fragments, tree[1:]))
                choices = [
                    [(child if isinstance(child, str) else child[0], 1.0), *rooted]
                    for child, (rooted, _) in zip(tree[1:], below, strict=True)
                ]
                shapes = (zip(*parts, strict=True) for parts in product(*choices))
                weighted = (((tree[0], shape), TREE_DECAY**0.5 * prod(w)) for shape, w in shapes)
                rooted = self._known(weighted, grow)
                done[tree] = rooted, rooted + [cell for _, every in below for cell in every]
            return done[tree]

        return [fragments(tree)[1] for tree in structures]
