"""Agreement on labels that are only equal or different."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    items: int
    raw: float | None = None
    corrected: float | None = None  # None where everyone always gave one label.


def cohen(pairs: Sequence[Sequence[Hashable]]) -> Agreement:
    """Cohen's kappa, for two people: each has their own chance of each label."""
    if not pairs:
        return Agreement(0)
    firsts, seconds = (Counter(side) for side in zip(*pairs, strict=True))
    raw = sum(first == second for first, second in pairs) / len(pairs)
    chance = sum(count * seconds[label] for label, count in firsts.items()) / len(pairs) ** 2
    return _corrected(len(pairs), raw, chance)


def krippendorff(items: Sequence[Sequence[Hashable]]) -> Agreement:
    """Krippendorff's nominal alpha, for any people on any items. An item needs two labels."""
    items = [labels for labels in items if len(labels) > 1]
    if not items:
        return Agreement(0)
    everything = [label for labels in items for label in labels]
    raw = sum(len(labels) * _alike(labels) for labels in items) / len(everything)
    return _corrected(len(items), raw, _alike(everything))


def _alike(labels: Sequence[Hashable]) -> float:
    """The share of their pairs that are equal."""
    alike = sum(count * (count - 1) for count in Counter(labels).values())
    return alike / (len(labels) * (len(labels) - 1))


def _corrected(items: int, raw: float, chance: float) -> Agreement:
    return Agreement(items, raw, (raw - chance) / (1 - chance) if chance < 1 else None)
