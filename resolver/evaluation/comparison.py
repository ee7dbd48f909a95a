"""Whether one model is really better than another, and whether its probabilities can be trusted."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000
RELIABILITY_BINS = 10


@dataclass(frozen=True)
class Difference:
    """In points of accuracy, with a 95% interval."""

    points: float
    low: float
    high: float
    share_better: float  # Of the resamples.


@dataclass(frozen=True)
class Bin:
    confidence: float  # The mean probability of its answers.
    right: int
    total: int


def paired_bootstrap(
    documents: Sequence[Hashable], ours: Sequence[bool], theirs: Sequence[bool]
) -> Difference:
    """Whole documents are resampled, since the answers in one are not independent."""
    numbers: dict[Hashable, int] = {}
    owners = [numbers.setdefault(document, len(numbers)) for document in documents]
    gains = np.bincount(owners, np.array(ours, dtype=float) - np.array(theirs, dtype=float))
    sizes, chance = np.bincount(owners), np.random.default_rng(0)
    draws = (chance.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
    points = np.array([100 * gains[drawn].sum() / sizes[drawn].sum() for drawn in draws])
    low, high = np.percentile(points, [2.5, 97.5]).tolist()
    return Difference(float(100 * gains.sum() / sizes.sum()), low, high, float(np.mean(points > 0)))


def reliability(probabilities: Sequence[float], are_right: Sequence[bool]) -> list[Bin]:
    """Bins of equal width; empty ones are left out."""
    chances, rights = np.array(probabilities), np.array(are_right)
    bins = np.minimum(chances * RELIABILITY_BINS, RELIABILITY_BINS - 1).astype(int)
    insides = (bins == number for number in np.unique(bins))
    return [Bin(float(chances[i].mean()), int(rights[i].sum()), int(i.sum())) for i in insides]
