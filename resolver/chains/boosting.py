"""Gradient-boosted trees as plain arrays, so that a model's file outlives scikit-learn's format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Forest:
    """A row for each node. A leaf's column is -1, and its threshold is its share of the score."""

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray  # The second takes the values above the threshold.
    intercept: np.ndarray

    @classmethod
    def of(cls, fitted: Any, shift: float = 0.0) -> "Forest":
        """From a binary HistGradientBoostingClassifier, which has no public view of its trees."""
        trees = [tree.nodes for [tree] in fitted._predictors]
        sizes = list(map(len, trees))
        roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
        is_leaf = nodes["is_leaf"].astype(bool)
        children = np.column_stack([nodes["left"], nodes["right"]]) + roots.repeat(sizes)[:, None]
        return cls(
            roots.astype(np.int32),
            np.where(is_leaf, -1, nodes["feature_idx"]).astype(np.int32),
            np.where(is_leaf, nodes["value"], nodes["num_threshold"]),
            children.astype(np.int32),
            fitted._baseline_prediction.ravel() + shift,
        )

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Log-odds."""
        walk = _compiled_walk()
        return self.intercept + walk(
            values, self.roots, self.columns, self.thresholds, self.children
        )


def _walk(
    values: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
) -> np.ndarray:
    scores = np.zeros(len(values))
    for row in range(len(values)):
        for node in roots:
            while columns[node] >= 0:
                node = children[node, int(values[row, columns[node]] > thresholds[node])]
            scores[row] += thresholds[node]
    return scores


@cache
def _compiled_walk() -> Callable[..., np.ndarray]:
    import numba  # It takes a second to load, and only chains need it here.

    return numba.njit(cache=True, boundscheck=True)(_walk)
