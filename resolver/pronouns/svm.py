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
from resolver.pronouns.cases import ENCODED, FEATURE_SETS, Case

RANKERS = ("personal", "demonstrative")
CLASSIFIERS = ("expletive", "unlinked")
FOLDS = 5

_SCALES = ("pair_scale", "anaphor_mean", "anaphor_scale")
_BENEFIT = 0.1  # The share of its chance that a link keeps if it is ruled out.
_SHARPNESS = 3.0  # How much the best candidates outweigh the others in the classifiers' view.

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
    named_columns: int  # How many of a pair's come from the syntax features; those are first.

    def pairs(self, case: Case) -> np.ndarray:
        if not case.candidates:
            return np.zeros((0, len(self.pair_scale)), dtype=np.float32)
        return pair_values(case) * self.pair_scale

    def anaphor(self, case: Case, candidate_scores: np.ndarray) -> np.ndarray:
        """Ends with what the best candidates are like, and a constant for the intercept."""
        assert case.features is not None
        own = (anaphor_values(case) - self.anaphor_mean) * self.anaphor_scale
        scores = np.sort(np.append(candidate_scores, [-1.0, -1.0]))
        leads = [scores[-1] - scores[len(scores) // 2], scores[-1] - scores[-2]]
        shares = np.exp(_SHARPNESS * (candidate_scores - scores[-1]))
        best = np.zeros(self.named_columns)
        if case.candidates:
            best += shares / shares.sum() @ case.features.pair_syntax.astype(np.float32)
        return np.concatenate([own, best, leads, [1.0]])


def pair_values(case: Case) -> np.ndarray:
    features = case.features
    assert features is not None
    blocks = [features.pair_syntax, features.pair_attention, features.pair_similarity]
    return np.hstack(blocks, dtype=np.float32)


def _is_ruled_out(case: Case, candidate: int) -> bool:
    """A name for the paper, such as "this study", is linked only to another such name.

    Articles mostly do have one, out of reach, so the classifier cannot learn this from them.
    """
    assert case.features is not None
    return bool(case.features.pair_syntax[candidate, 0])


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
    least_odds: float  # Of the best candidate against having none, for a link to be made.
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
        order = np.argsort(-shares, kind="stable").tolist()
        if order and _is_ruled_out(case, order[0]):
            no_antecedent, linked = no_antecedent + linked * (1 - _BENEFIT), linked * _BENEFIT
        chances = (linked * shares).tolist()
        candidates = tuple(replace(case.candidates[n], probability=chances[n]) for n in order)
        if candidates and candidates[0].probability >= self.least_odds * (1 - linked):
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
            "feature_set": FEATURE_SETS[min(self.needs)].name,
            "named_columns": self.scaling.named_columns,
            "calibration": dict(self.calibration),
            "trained_on": sorted(self.trained_on),
            "least_odds": self.least_odds,
            "description": dict(self.description),
        }
        scales = {name: getattr(self.scaling, name) for name in _SCALES}
        arrays = {name: a.astype(np.float32) for name, a in (stacked | scales).items()}
        save_arrays(path, "resolver", arrays, header)

    @classmethod
    def load(cls, path: Path) -> "SvmModel":
        arrays, header = load_arrays(path, "resolver")
        needs = {
            need for need, known in FEATURE_SETS.items() if known.name == header["feature_set"]
        }
        if not needs:
            raise ModelError(
                f"{path} needs the features {header['feature_set']}: upgrade to use it."
            )
        weights, *folds = (
            {name: arrays[name][row] for name in (*RANKERS, *CLASSIFIERS)}
            for row in range(FOLDS + 1)
        )
        return cls(
            Scaling(**{n: arrays[n] for n in _SCALES}, named_columns=header["named_columns"]),
            weights,
            tuple(folds),
            {name: (slope, offset) for name, (slope, offset) in header["calibration"].items()},
            frozenset(header["trained_on"]),
            header["least_odds"],
            header["description"],
            frozenset(needs),
        )
