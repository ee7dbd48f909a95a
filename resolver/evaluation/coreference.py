"""MUC, B-cubed, CEAF-e and LEA, as counts that add up over documents."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import astuple, dataclass
from operator import add

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

Chains = Sequence[Collection[Hashable]]

CHAIN_MEASURES = {"muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAF-e", "lea": "LEA"}


@dataclass(frozen=True)
class FScore:
    """Precision, recall and F1 are in percent."""

    precise: float = 0
    predicted: float = 0
    recalled: float = 0
    gold: float = 0

    def __add__(self, other: "FScore") -> "FScore":
        return FScore(*map(add, astuple(self), astuple(other)))

    @classmethod
    def of(cls, said: np.ndarray, right: np.ndarray, weights: np.ndarray | float = 1.0) -> "FScore":
        """From yes-or-no answers."""
        both, yes, wanted = (float((weights * a).sum()) for a in (said & right, said, right))
        return cls(both, yes, both, wanted)

    @property
    def precision(self) -> float:
        return 100 * self.precise / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.recalled / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


class ChainScores(dict[str, FScore]):
    """An F-score for each of CHAIN_MEASURES."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(CHAIN_MEASURES, FScore()))

    def add(self, gold: Chains, predicted: Chains) -> None:
        """One document's. Mentions match if equal, and a chain of one counts for nothing."""
        gold, predicted = ([set(c) for c in side if len(set(c)) > 1] for side in (gold, predicted))
        owner = {mention: n for n, chain in enumerate(predicted) for mention in chain}
        cells = Counter((g, owner[m]) for g, chain in enumerate(gold) for m in chain if m in owner)
        rows, columns = np.array(list(cells), dtype=int).reshape(-1, 2).T
        shared = np.array(list(cells.values()), dtype=float)
        gold_sizes, sizes = (np.array(list(map(len, side)), int) for side in (gold, predicted))
        mentions, gold_mentions = int(sizes.sum()), int(gold_sizes.sum())
        own, gold_own = sizes[columns], gold_sizes[rows]

        links = float((shared - 1).sum())
        self["muc"] += FScore(links, mentions - len(predicted), links, gold_mentions - len(gold))
        for name, precise, recalled in (
            ("b_cubed", shared**2 / own, shared**2 / gold_own),
            ("lea", shared * (shared - 1) / (own - 1), shared * (shared - 1) / (gold_own - 1)),
        ):
            self[name] += FScore(
                float(precise.sum()), mentions, float(recalled.sum()), gold_mentions
            )
        matched = _best_matching(rows, columns, 2 * shared / (own + gold_own))
        self["ceaf_e"] += FScore(matched, len(predicted), matched, len(gold))

    @property
    def conll(self) -> float:
        return sum(self[name].f1 for name in ("muc", "b_cubed", "ceaf_e")) / 3


def _best_matching(rows: np.ndarray, columns: np.ndarray, similarities: np.ndarray) -> float:
    """Each group of chains that overlap is matched by itself, which keeps the matrices small."""
    if not len(rows):
        return 0.0
    others = columns + rows.max() + 1
    graph = sparse.coo_matrix((similarities, (rows, others)), shape=(others.max() + 1,) * 2)
    groups = connected_components(graph, directed=False)[1][rows]
    total = 0.0
    for group in np.unique(groups):
        inside = groups == group
        places = tuple(np.unique(side[inside], return_inverse=True)[1] for side in (rows, columns))
        matrix = sparse.coo_matrix((similarities[inside], places)).toarray()
        total += float(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
    return total
