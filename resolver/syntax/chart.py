"""CKY: the tree whose phrases gain the most."""

from collections import defaultdict
from collections.abc import Sequence

import numba
import numpy as np

from resolver.document import Node
from resolver.syntax.examples import UNARY_JOINER


def best_tree(leaves: Sequence[Node], scores: np.ndarray, labels: Sequence[str]) -> Node:
    """`scores` has a row a span, ordered by end and then start, and a column a label.

    Label 0 is "no phrase". Time is cubic in the number of leaves.
    """
    best = scores.argmax(axis=1)
    gains = (scores.max(axis=1) - scores[:, 0]).astype(np.float64)
    splits = _best_splits(gains, len(leaves))

    spans = [(0, len(leaves))]
    for start, end in spans:
        if end - start > 1:
            spans += [(start, splits[start, end]), (splits[start, end], end)]
    built: dict[int, tuple[Node, ...]] = defaultdict(tuple)  # By first leaf.
    for start, end in reversed(spans):
        nodes = built[start] + built[splits[start, end]] if end - start > 1 else (leaves[start],)
        chain = labels[best[end * (end - 1) // 2 + start]]
        for label in reversed(chain.split(UNARY_JOINER)) if chain else ():
            nodes = (Node.over(label, nodes),)
        built[start] = nodes
    return Node.over("ROOT", built[0])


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
