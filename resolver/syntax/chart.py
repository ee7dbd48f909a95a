"""CKY: the tree whose phrases gain the most."""

from collections.abc import Sequence
from itertools import chain

import numba
import numpy as np

from resolver.document import Node
from resolver.syntax.examples import UNARY_JOINER


def best_tree(leaves: Sequence[Node], scores: np.ndarray, labels: Sequence[str]) -> Node:
    """`scores` has a row a span, ordered by end and then start, and a column a label.

    Label 0 is "no phrase". Time is cubic in the number of leaves.
    """
    built = [[leaf] for leaf in leaves]  # The nodes so far, by their first leaf.
    for start, end, label in _best_phrases(scores, len(leaves))[::-1].tolist():
        nodes = tuple(chain.from_iterable(built[start:end]))
        for name in reversed(labels[label].split(UNARY_JOINER)):
            nodes = (Node.over(name, nodes),)
        built[start:end] = [list(nodes)] + [[]] * (end - start - 1)
    return Node.over("ROOT", tuple(chain.from_iterable(built)))


@numba.njit(cache=True)
def _best_phrases(scores: np.ndarray, words: int) -> np.ndarray:
    """A row of start, end and label for each, parents first."""
    best = np.zeros(len(scores), dtype=np.int64)
    gains = np.zeros(len(scores))
    for span in range(len(scores)):
        most = scores[span, 0]
        for label in range(1, scores.shape[1]):
            if scores[span, label] > most:
                most, best[span] = scores[span, label], label
        gains[span] = most - scores[span, 0]
    splits = _best_splits(gains, words)

    phrases = np.zeros((2 * words, 3), dtype=np.int64)
    count, waiting = 0, [(0, words)]
    while waiting:
        start, end = waiting.pop()
        label = best[end * (end - 1) // 2 + start]
        if label:
            phrases[count, 0], phrases[count, 1], phrases[count, 2] = start, end, label
            count += 1
        if end - start > 1:
            waiting.append((start, splits[start, end]))
            waiting.append((splits[start, end], end))
    return phrases[:count]


@numba.njit(cache=True)
def _best_splits(gains: np.ndarray, words: int) -> np.ndarray:
    totals = np.zeros((words + 1, words + 1))
    splits = np.zeros((words + 1, words + 1), dtype=np.int64)
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            below = -1.0 if width > 1 else 0.0
            for split in range(start + 1, end):
                if totals[start, split] + totals[split, end] > below:
                    below = totals[start, split] + totals[split, end]
                    splits[start, end] = split
            totals[start, end] = below + gains[end * (end - 1) // 2 + start]
    return splits
