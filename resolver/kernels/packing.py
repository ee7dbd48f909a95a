"""Examples as flat arrays. A symbol is its 64-bit hash, so blocks need no shared vocabulary."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

Tree = tuple[Any, ...]  # A label, then the children: trees or words. Hashable, unlike NLTK's.


def pack_sequences(sequences: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """All symbols, and where each sequence starts."""
    return _hashes(list(chain.from_iterable(sequences))), np.cumsum([0, *map(len, sequences)])


def pack_trees(trees: Sequence[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's label and number of children, and where each tree starts.

    A tree's nodes come breadth first, which needs no recursion and keeps siblings together.
    """
    labels: list[str] = []
    widths: list[int] = []
    starts = [0]
    add_label, add_width = labels.append, widths.append
    for tree in trees:
        if not isinstance(tree, tuple) and not hasattr(tree, "label"):
            raise TypeError(
                f"A tree kernel takes NLTK trees or nested tuples, not {tree!r:.40}: "
                "nltk.Tree.fromstring reads brackets."
            )
        nodes = [tree]
        for node in nodes:
            if isinstance(node, str):
                add_label(node)
                add_width(0)
            elif isinstance(node, tuple):
                add_label(node[0])
                add_width(len(node) - 1)
                nodes += node[1:]
            elif hasattr(node, "label"):
                add_label(node.label())
                add_width(len(node))
                nodes.extend(node)
            else:
                raise TypeError(f"A tree's words must be strings, not {node!r:.40}.")
        starts.append(len(labels))
    return _hashes(labels), np.array(widths, dtype=np.int64), np.array(starts, dtype=np.int64)


def _hashes(symbols: list[str]) -> np.ndarray:
    try:
        return np.fromiter(map(str.__hash__, symbols), np.int64, len(symbols))
    except TypeError:
        wrong = next(symbol for symbol in symbols if not isinstance(symbol, str))
        raise TypeError(f"Labels and words must be strings, not {wrong!r:.40}.") from None
