"""The default model: four linear SVMs, with their scores calibrated into probabilities.

Two rank the candidates, one for personal pronouns and one for demonstratives. A third tells
whether "it" is non-referential, and a fourth whether any noun phrase is the antecedent.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from resolver.arrays import load_arrays, save_arrays
from resolver.document import Anaphor, Status
from resolver.errors import ModelError
from resolver.pronouns.anaphors import DEMONSTRATIVES
from resolver.pronouns.cases import ENCODED, FEATURE_SET, Case

RANKERS = ("personal", "demonstrative")
CLASSIFIERS = ("expletive", "unlinked")
FOLDS = 5

Weights = Mapping[str, np.ndarray]  # By ranker or classifier.


def fold_of(document: str) -> int:
    return int(document, 16) % FOLDS


def ranker_of(case: Case) -> str:
    return "demonstrative" if case.word in DEMONSTRATIVES else "personal"


@dataclass(frozen=True, eq=False)
class Scaling:
    pair_scale: np.ndarray
    anaphor_mean: np.ndarray
    anaphor_scale: np.ndarray

    def pairs(self, case: Case) -> np.ndarray:
        if not case.candidates:
            return np.zeros((0, len(self.pair_scale)), dtype=np.float32)
        return pair_values(case) * self.pair_scale

    def anaphor(self, case: Case, candidate_scores: np.ndarray) -> np.ndarray:
        """Ends with how good the best candidate looks, and a constant for the intercept."""
        own = (anaphor_values(case) - self.anaphor_mean) * self.anaphor_scale
        scores = np.sort(np.append(candidate_scores, [-1.0, -1.0]))
        return np.append(own, [scores[-1] - np.median(scores), scores[-1] - scores[-2], 1.0])


def pair_values(case: Case) -> np.ndarray:
    features = case.features
    assert features is not None
    blocks = [features.pair_syntax, features.pair_attention, features.pair_similarity]
    return np.hstack(blocks, dtype=np.float32)


def anaphor_values(case: Case) -> np.ndarray:
    assert case.features is not None
    return np.hstack([case.features.anaphor_syntax, case.features.anaphor_state], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class SvmModel:
    """A document that the model was trained on is answered by weights fitted without its fold."""

    scaling: Scaling
    weights: Weights
    fold_weights: tuple[Weights, ...]
    calibration: Mapping[str, tuple[float, float]]  # Slope and offset, from scores to log-odds.
    trained_on: frozenset[str]
    link_threshold: float  # The least probability of having an antecedent at which one is given.
    description: Mapping[str, Any] = field(default_factory=dict)
    needs: frozenset[str] = frozenset({ENCODED})

    def predict(self, case: Case) -> Anaphor:
        scores = self.scores(case)
        expletive, unlinked = (float(expit(self._log_odds(name, scores))) for name in CLASSIFIERS)
        non_referential = expletive if case.word == "it" else 0.0
        no_antecedent = (1 - non_referential) * (unlinked if case.candidates else 1.0)
        linked = 1 - non_referential - no_antecedent
        shares = (
            softmax(self._log_odds(ranker_of(case), scores)) if case.candidates else np.zeros(0)
        )
        candidates = tuple(
            replace(case.candidates[n], probability=linked * float(shares[n]))
            for n in np.argsort(-shares, kind="stable")
        )
        if linked >= self.link_threshold:
            status = Status.RESOLVED
        else:
            status = (
                Status.NON_REFERENTIAL if non_referential > no_antecedent else Status.NO_ANTECEDENT
            )
        return Anaphor(case.span, status, candidates, non_referential, no_antecedent)

    def scores(self, case: Case) -> dict[str, np.ndarray]:
        """The SVMs' own scores: one for each candidate, and one from each classifier."""
        was_trained_on = case.document in self.trained_on
        weights = self.fold_weights[fold_of(case.document)] if was_trained_on else self.weights
        ranking = self.scaling.pairs(case) @ weights[ranker_of(case)]
        own = self.scaling.anaphor(case, ranking)
        return {ranker_of(case): ranking} | {name: own @ weights[name] for name in CLASSIFIERS}

    def _log_odds(self, name: str, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        slope, offset = self.calibration[name]
        return slope * scores[name].astype(np.float64) + offset

    def save(self, path: Path) -> None:
        stacked = {
            name: np.stack([weights[name] for weights in (self.weights, *self.fold_weights)])
            for name in self.weights
        }
        header = {
            "feature_set": FEATURE_SET,
            "calibration": dict(self.calibration),
            "trained_on": sorted(self.trained_on),
            "link_threshold": self.link_threshold,
            "description": dict(self.description),
        }
        arrays = {name: a.astype(np.float32) for name, a in (stacked | vars(self.scaling)).items()}
        save_arrays(path, "resolver", arrays, header)

    @classmethod
    def load(cls, path: Path) -> "SvmModel":
        arrays, header = load_arrays(path, "resolver")
        if header["feature_set"] != FEATURE_SET:
            raise ModelError(
                f"{path} needs the features {header['feature_set']}: upgrade to use it."
            )
        weights, *folds = (
            {name: arrays[name][row] for name in (*RANKERS, *CLASSIFIERS)}
            for row in range(FOLDS + 1)
        )
        return cls(
            Scaling(arrays["pair_scale"], arrays["anaphor_mean"], arrays["anaphor_scale"]),
            weights,
            tuple(folds),
            {name: (slope, offset) for name, (slope, offset) in header["calibration"].items()},
            frozenset(header["trained_on"]),
            header["link_threshold"],
            header["description"],
        )
