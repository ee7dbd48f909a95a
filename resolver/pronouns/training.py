"""Fits the default model, from nothing or as a correction on top of another's scores."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import log

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, softmax

from resolver.annotations import Target
from resolver.document import Status
from resolver.errors import InputError
from resolver.kernel_svm import Platt
from resolver.pronouns.cases import Case
from resolver.pronouns.svm import (
    CLASSIFIERS,
    FOLDS,
    RANKERS,
    Scaling,
    SvmModel,
    Weights,
    anaphor_values,
    fold_of,
    ranker_of,
)


@dataclass(frozen=True)
class Settings:
    ranker_cost: float = 0.03
    rounds: int = 4
    margin: float = 1.0  # By which the right candidate should lead.
    doubt: float = 0.0  # An answer that the model gives this chance counts half: gold has slips.
    focus: float = 3.0  # How sharply a round favours the strongest rivals.
    classifier_cost: float = 0.03
    # Syntax features count as they are. The encoder has many columns, so each must count for less.
    attention_scale: float = 0.6
    similarity_scale: float = 0.3  # These two in standard deviations.
    state_scale: float = 0.04
    far_link_weight: float = 0.3  # Articles have more links beyond the window than abstracts do.
    least_odds: float = 0.5  # Below one, since a missed link is worse than a doubtful one.
    least_to_calibrate: int = 30  # Of each outcome; with fewer, a correction keeps its base's.


STARTER_SETTINGS = Settings()
# With a full margin, the answers that are already right would move the weights most.
CORRECTION_SETTINGS = Settings(ranker_cost=0.06, rounds=1, margin=0.25, doubt=0.1, focus=2.0)

_USUAL_SLOPE = 5.5  # From a ranker's scores to log-odds, as calibration finds it.
_LEAST_SHORTFALL = 0.05
_LEAST_DEVIATION = 0.01
_LEAST_THREAT = 0.02


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    target: Target

    @cached_property
    def right(self) -> np.ndarray:
        return np.array(self.target.matches(self.case.candidates), dtype=bool)

    @property
    def nearness(self) -> np.ndarray:
        """What ranks the candidates until there are weights."""
        distances = [abs(self.case.span.start - c.head.start) for c in self.case.candidates]
        return -np.log1p(distances) / 2

    @cached_property
    def is_near(self) -> bool:
        matched = zip(self.case.candidates, self.right, strict=True)
        return any(is_right and candidate.source != "earlier" for candidate, is_right in matched)

    def outcome(self, classifier: str) -> bool | None:
        """None where the example has nothing to teach that classifier."""
        is_expletive = self.target.status is Status.NON_REFERENTIAL
        if classifier == "expletive":
            return is_expletive if self.case.word == "it" else None
        return None if is_expletive else self.target.status is Status.NO_ANTECEDENT


def fit(
    examples: Sequence[Example],
    settings: Settings,
    base: SvmModel | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> SvmModel:
    """Fits once on everything and once without each fold; time is linear in the examples."""
    if base is None:
        base = _blank_model(examples, settings)
    fitted = []
    tables = [(example, base.scaling.pairs(example.case)) for example in examples]
    for fold, start in [(None, base.weights), *enumerate(base.fold_weights)]:
        kept = [table for table in tables if fold_of(table[0].case.document) != fold]
        fitted.append(_fit_weights(kept, base.scaling, start, settings))
        progress(len(fitted), FOLDS + 1)
    model = replace(
        base,
        weights=fitted[0],
        fold_weights=tuple(fitted[1:]),
        trained_on=base.trained_on | {example.case.document for example in examples},
        description={"settings": asdict(settings), "examples": len(examples)},
    )
    return replace(model, calibration={**base.calibration, **_calibrate(model, examples, settings)})


def _blank_model(examples: Sequence[Example], settings: Settings) -> SvmModel:
    offered = [example.case for example in examples if example.case.candidates]
    if not offered or (features := offered[0].features) is None:
        raise InputError("There is no anaphor with a gold answer and a candidate to train on.")
    every = [case.features for case in offered if case.features]
    similarities = np.vstack([f.pair_similarity for f in every], dtype=np.float32)
    states = np.vstack([f.anaphor_state for f in every], dtype=np.float32)
    pair_scale = np.concatenate(
        [
            np.ones(features.pair_syntax.shape[1]),
            np.full(features.pair_attention.shape[1], settings.attention_scale),
            settings.similarity_scale / np.maximum(similarities.std(axis=0), _LEAST_DEVIATION),
        ],
        dtype=np.float32,
    )
    state_scale = settings.state_scale / np.maximum(states.std(axis=0), _LEAST_DEVIATION)
    scaling = Scaling(
        pair_scale,
        np.mean([anaphor_values(case) for case in offered], axis=0),
        np.concatenate([np.ones(len(features.anaphor_syntax)), state_scale], dtype=np.float32),
        features.pair_syntax.shape[1],
    )
    zeros = dict.fromkeys(RANKERS, np.zeros(len(pair_scale))) | dict.fromkeys(
        CLASSIFIERS,
        np.zeros_like(scaling.anaphor(offered[0], np.zeros(len(offered[0].candidates)))),
    )
    calibration = dict.fromkeys(zeros, (1.0, 0.0))
    for name in CLASSIFIERS:  # One that sees a single outcome is never fitted: it keeps these odds.
        outcomes = [example.outcome(name) for example in examples]
        if True not in outcomes or False not in outcomes:
            calibration[name] = (1.0, log((outcomes.count(True) + 1) / (outcomes.count(False) + 2)))
    return SvmModel(scaling, zeros, (zeros,) * FOLDS, calibration, frozenset(), settings.least_odds)


def _fit_weights(
    tables: Sequence[tuple[Example, np.ndarray]],
    scaling: Scaling,
    start: Weights,
    settings: Settings,
) -> Weights:
    """Each example comes with its scaled pairs."""
    weights = dict(start)
    for name in RANKERS:
        usable = [
            (e, pairs)
            for e, pairs in tables
            if ranker_of(e.case) == name and e.right.any() and not e.right.all()
        ]
        weights[name] = _fit_ranker(usable, start[name], settings) if usable else start[name]
    for name in CLASSIFIERS:
        taught = [(e, pairs, told) for e, pairs in tables if (told := e.outcome(name)) is not None]
        # Gold with one outcome only, such as links without expletives, would teach "always".
        if len({outcome for *_, outcome in taught}) == 2:
            rows = np.vstack(
                [
                    scaling.anaphor(e.case, pairs @ weights[ranker_of(e.case)])
                    * (1 if outcome else -1)
                    for e, pairs, outcome in taught
                ]
            )
            costs = np.full(len(rows), settings.classifier_cost)
            weights[name] = _fit_svm(rows, start[name], costs)
    return weights


def _fit_ranker(
    tables: Sequence[tuple[Example, np.ndarray]], start: np.ndarray, settings: Settings
) -> np.ndarray:
    """Only the first place counts, so each round puts the cost on the strongest wrong candidates.

    That ranks better than a cost on every pair, from a sixth of the rows.
    """
    weights = start
    threats = [np.zeros(len(pairs)) for _, pairs in tables]
    for done in range(settings.rounds):
        blocks, costs = [], []
        for (example, pairs), threat in zip(tables, threats, strict=True):
            right, scores = example.right, pairs @ weights if weights.any() else example.nearness
            threat += (done + 1) * softmax(np.where(right, -np.inf, settings.focus * scores))
            rivals = np.flatnonzero(threat >= min(_LEAST_THREAT * threat.sum(), threat.max()))
            blocks.append(pairs[np.where(right, scores, -np.inf).argmax()] - pairs[rivals])
            importance = 1.0 if example.is_near else settings.far_link_weight
            chance = softmax(_USUAL_SLOPE * scores.astype(np.float64))[right].sum()
            importance *= chance / (chance + settings.doubt)
            costs.append(settings.ranker_cost * importance * threat[rivals] / threat.sum())
        fitted = _fit_svm(np.vstack(blocks), start, np.concatenate(costs), settings.margin)
        weights = fitted.astype(np.float32)
    return weights


def _fit_svm(
    rows: np.ndarray, base: np.ndarray, costs: np.ndarray, margin: float = 1.0
) -> np.ndarray:
    """Weights under which every row should score above the margin, staying near `base`."""
    # LinearSVC has one margin for all, so each row is scaled by what the base leaves to be gained.
    shortfalls = np.maximum(margin - rows @ base, _LEAST_SHORTFALL)
    rows, costs = rows / shortfalls[:, None], costs * shortfalls**2
    # It also wants two classes. Without an intercept, a row negated is the same constraint.
    if len(rows) == 1:
        rows, costs = np.vstack([rows, rows]), np.repeat(costs / 2, 2)
    signs = np.resize([1.0, -1.0], len(rows))
    rows *= signs[:, None]
    from sklearn.svm import LinearSVC  # Not at the top: the web process fits nothing.

    svm = LinearSVC(fit_intercept=False, dual=False, tol=1e-2).fit(rows, signs, costs)
    return base + svm.coef_[0]


def _calibrate(
    model: SvmModel, examples: Sequence[Example], settings: Settings
) -> dict[str, tuple[float, float]]:
    """On out-of-fold scores: a softmax temperature for rankers, Platt's sigmoid for classifiers."""
    scored = [(example, model.scores(example.case)) for example in examples]
    calibration = {}
    for name in RANKERS:
        rankings = [(s[name], e.right) for e, s in scored if name in s and e.right.any()]
        if len(rankings) >= 2 * settings.least_to_calibrate:
            best = minimize_scalar(_surprise, bounds=(0.1, 20), args=(rankings,))
            calibration[name] = (float(best.x), 0.0)
    for name in CLASSIFIERS:
        taught = [(s[name], outcome) for e, s in scored if (outcome := e.outcome(name)) is not None]
        outcomes = [outcome for _, outcome in taught]
        if min(outcomes.count(True), outcomes.count(False)) >= settings.least_to_calibrate:
            platt = Platt.fit([score for score, _ in taught], outcomes)
            calibration[name] = (platt.slope, platt.offset)
    return calibration


def _surprise(slope: float, rankings: list[tuple[np.ndarray, np.ndarray]]) -> float:
    return sum(logsumexp(slope * s) - logsumexp(slope * s[right]) for s, right in rankings)
