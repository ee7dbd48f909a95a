"""The default chain model: boosted trees rank the earlier markables, against "none"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from resolver.arrays import load_arrays, save_arrays
from resolver.chains.boosting import Forest
from resolver.chains.features import CHAIN_FEATURES, Pairs, read_pairs
from resolver.chains.linking import Chains, join
from resolver.chains.mentions import find_markables
from resolver.document import Document
from resolver.errors import ModelError

KIND = "chains"
_PAIRS_AT_ONCE = 8_192


@dataclass(frozen=True, eq=False)
class Correction:
    """What retraining adds to the trees' score: a weight for each value and each cue."""

    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))  # Ends with an intercept.
    cues: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))
    cue_weights: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def scores(self, values: np.ndarray, cues: np.ndarray) -> np.ndarray | float:
        if not len(self.weights):
            return 0.0
        of_cues = self.cue_weights[_look_up(cues, self.cues)].sum(axis=1)
        return values @ self.weights[:-1] + self.weights[-1] + of_cues


@dataclass(frozen=True, eq=False)
class ChainRanker:
    """The seven words keep the links that the document's anaphors have."""

    forest: Forest
    mean: np.ndarray  # These two standardise the values for a correction.
    scale: np.ndarray
    link_threshold: float  # The least probability of having an antecedent at which one is given.
    correction: Correction = field(default_factory=Correction)
    description: Mapping[str, Any] = field(default_factory=dict)

    def chains(self, document: Document) -> Chains:
        markables = find_markables(document)
        pairs = read_pairs(document, markables)
        return join(document, markables, self.links(pairs) if pairs else ())

    def links(self, pairs: Pairs) -> Iterator[tuple[int, int]]:
        """Several candidates are often one entity, so it is their summed chances that choose."""
        scores, starts = self.scores(pairs), pairs.starts
        _, chances = softmax_runs(scores, starts)
        first_of: dict[int, int] = {}
        for start, end in zip(starts, [*starts[1:], len(scores)], strict=True):
            summed: dict[int, float] = {}
            for k, chance in zip(
                pairs.earlier[start:end].tolist(), chances[start:end], strict=True
            ):
                entity = first_of.get(k, k)
                summed[entity] = summed.get(entity, 0.0) + chance
            best = max(summed, key=summed.__getitem__)
            if summed[best] >= self.link_threshold:
                later = int(pairs.later[start])
                first_of[later] = best
                yield later, best

    def scores(self, pairs: Pairs) -> np.ndarray:
        """Log-odds against having no antecedent."""
        parts = []
        for start in range(0, len(pairs.later), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            added = self.correction.scores(self.standardised(some), some.cues)
            parts.append(self.forest.scores(some.values) + added)
        return np.concatenate(parts)

    def standardised(self, pairs: Pairs) -> np.ndarray:
        return (pairs.values - self.mean) * self.scale

    def save(self, path: Path) -> None:
        arrays = {"mean": self.mean, "scale": self.scale, **vars(self.forest)}
        arrays |= {f"correction.{name}": a for name, a in vars(self.correction).items()}
        header = {
            "feature_set": CHAIN_FEATURES,
            "link_threshold": self.link_threshold,
            "description": dict(self.description),
        }
        save_arrays(path, KIND, arrays, header)

    @classmethod
    def load(cls, path: Path) -> "ChainRanker":
        arrays, header = load_arrays(path, KIND)
        if header["feature_set"] != CHAIN_FEATURES:
            raise ModelError(
                f"{path} needs the features {header['feature_set']}: upgrade to use it."
            )
        return cls(
            Forest(*(arrays[name] for name in Forest.__annotations__)),
            arrays["mean"],
            arrays["scale"],
            header["link_threshold"],
            Correction(*(arrays[f"correction.{name}"] for name in Correction.__annotations__)),
            header["description"],
        )


def _look_up(cues: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each cue's place, from 1, among the sorted known ones; 0 if it is not there."""
    places = np.searchsorted(known, cues)
    return np.where(np.append(known, 0)[places] == cues, places + 1, 0) * (places < len(known))


def softmax_runs(
    scores: np.ndarray, starts: np.ndarray, none: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Over each run of scores and one more, for having no antecedent: the logarithm of each
    run's normaliser, and each score's probability.
    """
    totals = np.logaddexp(np.logaddexp.reduceat(scores, starts), none)
    return totals, np.exp(scores - totals.repeat(np.diff(starts, append=len(scores))))
