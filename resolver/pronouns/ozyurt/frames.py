"""The features that read the tree's shape: syntactic frames, their distance, and paths."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from scipy.optimize import minimize

from resolver.document import Node
from resolver.syntax.heads import CLAUSES

_CURRENT, _PREDICATE = "CUR", "VP"
_ARGUMENTS = frozenset({"NP", "PP", "S", "SBAR"})


def frame_of(path: Sequence[Node]) -> str:
    """The nearest clause above the end of the path, flattened: "CUR VP NP"."""
    clause = next((node for node in reversed(path[:-1]) if node.label in CLAUSES), path[0])
    parts: list[str] = []

    def flatten(node: Node) -> None:
        for child in node.children:
            if child.label.startswith(("VB", "MD", "AUX")):
                parts.extend([] if parts[-1:] == [_PREDICATE] else [_PREDICATE])
            elif child.label in {"VP", "ADJP"}:
                flatten(child)
            elif child.span.contains(path[-1].span):
                parts.append(_CURRENT)
            elif child.label in _ARGUMENTS:
                # As in Xue and Palmer's frames, a prepositional phrase stands for its noun phrase.
                parts.append("NP" if child.label == "PP" else child.label)

    flatten(clause)
    return " ".join(parts)


def tree_path(anaphor: Sequence[Node], candidate: Sequence[Node]) -> str:
    """Up from the anaphor and down to the candidate, with runs of one label collapsed."""
    shared = sum(one is other for one, other in zip(anaphor, candidate, strict=False))
    up = [node.label for node in reversed(anaphor[max(shared - 1, 0) :])]
    down = [node.label for node in candidate[max(shared, 1) :]]
    rising, falling = ([label for label, _ in groupby(labels)] for labels in (up, down))
    return "↓".join(["↑".join(rising), *falling])


@dataclass(frozen=True)
class EditWeights:
    """The defaults are those that the paper arrived at."""

    deletion: float = 0.167
    insertion: float = 0.307
    substitution: float = 0.526
    offset: float = 0.203  # For phrases on opposite sides of their predicates.


@lru_cache(maxsize=100_000)
def frame_distance(anaphor: str, candidate: str, weights: EditWeights) -> float:
    source, target = anaphor.split(), candidate.split()
    row = [weights.insertion * n for n in range(len(target) + 1)]
    for part in source:
        above, row = row, [row[0] + weights.deletion]
        for n, other in enumerate(target):
            swap = above[n] + weights.substitution * (part != other)
            row.append(min(swap, above[n + 1] + weights.deletion, row[n] + weights.insertion))
    return row[-1] + weights.offset * (_is_before_predicate(source) != _is_before_predicate(target))


def fit_edit_weights(pairs: Sequence[tuple[str, str, bool]]) -> EditWeights:
    """Nelder-Mead, on (anaphor's frame, candidate's frame, is it right) with the distance alone.

    At each step the threshold is the one that best separates right candidates from wrong ones.
    """
    frames = sorted({(anaphor, candidate) for anaphor, candidate, _ in pairs})
    numbers = {frame: number for number, frame in enumerate(frames)}
    rows = [numbers[anaphor, candidate] for anaphor, candidate, _ in pairs]
    right, total = np.bincount(rows, [pair[2] for pair in pairs]), np.bincount(rows)

    def weights_at(point: np.ndarray) -> EditWeights:
        return EditWeights(*np.round(np.abs(point) / np.abs(point).sum(), 4).tolist())

    def loss(point: np.ndarray) -> float:
        weights = weights_at(point)
        distances = [frame_distance(*frame, weights) for frame in frames]
        levels = np.unique(np.round(distances, 6), return_inverse=True)[1]
        found, offered = (np.bincount(levels, counts).cumsum() for counts in (right, total))
        return -float(np.max(2 * found / (offered + right.sum())))  # F1

    start = np.array(astuple(EditWeights()))
    options = {"maxfev": 60, "initial_simplex": np.vstack([start, start + 0.3 * np.eye(4)])}
    return weights_at(minimize(loss, start, method="Nelder-Mead", options=options).x)


def _is_before_predicate(frame: list[str]) -> bool:
    return _CURRENT in frame and _PREDICATE not in frame[: frame.index(_CURRENT)]
