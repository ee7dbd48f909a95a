"""Agreement on labels that are only equal or different.

Each function takes how many items got each tuple of labels. With `own_labels`, a label means
nothing outside its item, as an antecedent does.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

Patterns = Mapping[tuple[Hashable, ...], int]


@dataclass(frozen=True)
class Agreement:
    items: int
    raw: float | None = None
    corrected: float | None = None  # None where everyone always gave one label.


def cohen(pairs: Patterns, *, own_labels: bool = False) -> Agreement:
    """Cohen's kappa, for two people: each has their own chance of each label."""
    if not (items := sum(pairs.values())):
        return Agreement(0)
    firsts, seconds = _uses(pairs, slice(0, 1)), _uses(pairs, slice(1, 2))
    agreed = sum(size for (first, second), size in pairs.items() if first == second)
    chance = agreed if own_labels else sum(size * seconds[label] for label, size in firsts.items())
    return _corrected(items, agreed / items, chance / items**2)


def krippendorff(patterns: Patterns, *, own_labels: bool = False) -> Agreement:
    """Krippendorff's nominal alpha, for any people on any items. An item needs two labels."""
    patterns = {labels: size for labels, size in patterns.items() if len(labels) > 1}
    if not (total := sum(len(labels) * size for labels, size in patterns.items())):
        return Agreement(0)
    within = [
        (size * _equal_pairs(Counter(labels)), len(labels)) for labels, size in patterns.items()
    ]
    raw = sum(pairs / (people - 1) for pairs, people in within) / total
    chance = sum(p for p, _ in within) if own_labels else _equal_pairs(_uses(patterns, slice(None)))
    return _corrected(sum(patterns.values()), raw, chance / (total * (total - 1)))


def _uses(patterns: Patterns, people: slice) -> Counter[Hashable]:
    uses: Counter[Hashable] = Counter()
    for labels, size in patterns.items():
        for label in labels[people]:
            uses[label] += size
    return uses


def _equal_pairs(uses: Counter[Hashable]) -> int:
    return sum(count * (count - 1) for count in uses.values())


def _corrected(items: int, raw: float, chance: float) -> Agreement:
    return Agreement(items, raw, (raw - chance) / (1 - chance) if chance < 1 else None)
