"""Fits the default chain model, from nothing or as a correction on top of another's scores."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from math import log

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier

from resolver.chains.boosting import Forest
from resolver.chains.features import Pairs, read_pairs
from resolver.chains.gold import GoldDocument, Labelled
from resolver.chains.ranker import ChainRanker, Correction, softmax_runs
from resolver.errors import InputError

Progress = Callable[[str, int, int], None]

_ENOUGH_PAIRS = 50_000


@dataclass(frozen=True)
class Settings:
    trees: int = 250
    leaves: int = 48
    least_in_leaf: int = 60
    learning_rate: float = 0.08
    column_share: float = 0.3  # That each split looks at.
    wrong_share: float = 0.4  # Of the wrong pairs, that are kept: they outnumber the right.
    link_threshold: float = 0.3
    most_pairs: int = 1_000_000  # About 1.5 kB each while fitting.


@dataclass(frozen=True)
class CorrectionSettings:
    value_penalty: float = 300.0
    cue_penalty: float = 10.0
    most_pairs: int = 150_000  # About 2 kB each.


@dataclass(frozen=True, eq=False)
class Lessons:
    """Pairs from many documents. A markable with no right pair has no antecedent."""

    pairs: Pairs
    right: np.ndarray
    is_complete: np.ndarray  # Of each pair's document.


def read_lessons(gold: Sequence[GoldDocument], most: int, progress: Progress) -> Lessons:
    """Past `most` pairs, each document gives a sample of its markables, by its length."""
    parts: list[Pairs] = []
    rights, completes = [], []
    random, offset = np.random.default_rng(0), 0
    characters = sum(len(item.document.text) for item in gold)
    for done, item in enumerate(gold):
        progress("Reading the chains", done, len(gold))
        labelled = Labelled(*item)
        if not (pairs := read_pairs(item.document, labelled.markables)):
            continue
        entity = np.full(len(labelled.markables), -1)
        entity[list(labelled.entities)] = list(labelled.entities.values())
        right = (entity[pairs.later] == entity[pairs.earlier]) & (entity[pairs.later] >= 0)
        kept = np.isin(pairs.later, pairs.later[right]) | item.is_complete
        share = most * len(item.document.text) / characters / max(kept.sum(), 1)
        kept &= (random.random(len(entity)) < share)[pairs.later]
        if kept.any():
            pairs = pairs[kept]
            used, (later, earlier) = _renumbered(pairs.later, pairs.earlier)
            own = pairs.own[used], pairs.own_cues[used]
            parts.append(
                Pairs(*own, later + offset, earlier + offset, pairs.shared, pairs.shared_cues)
            )
            rights.append(right[kept])
            completes.append(np.full(kept.sum(), item.is_complete))
            offset += len(used)
    if not any(right.any() for right in rights):
        raise InputError(
            "There is too little gold for the chain model: it needs a chain that joins two names "
            "or noun phrases."
        )
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    joined = Pairs(*map(np.concatenate, columns))
    return Lessons(joined, np.concatenate(rights), np.concatenate(completes))


def fit_ranker(
    gold: Sequence[GoldDocument],
    settings: Settings = Settings(),  # noqa: B008
    progress: Progress = lambda *_: None,
) -> ChainRanker:
    lessons = read_lessons(gold, settings.most_pairs, progress)
    if lessons.right.all():
        raise InputError("The chain model needs some phrases that are alike and yet not linked.")
    progress("Fitting the chain model", 0, 0)
    # Little gold is kept whole.
    share = max(settings.wrong_share, min(_ENOUGH_PAIRS / len(lessons.right), 1))
    kept = lessons.right | (np.random.default_rng(0).random(len(lessons.right)) < share)
    values = lessons.pairs[kept].values
    fitted = HistGradientBoostingClassifier(
        max_iter=settings.trees,
        max_leaf_nodes=settings.leaves,
        min_samples_leaf=min(settings.least_in_leaf, len(values) // 20 + 1),
        learning_rate=settings.learning_rate,
        max_features=settings.column_share,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(values, lessons.right[kept])
    return ChainRanker(
        Forest.of(fitted, shift=log(share)),
        values.mean(axis=0, dtype=np.float64).astype(np.float32),
        1 / np.maximum(values.std(axis=0), 0.1),
        settings.link_threshold,
        description={"settings": asdict(settings)},
    )


def correct_ranker(
    base: ChainRanker,
    gold: Sequence[GoldDocument],
    settings: CorrectionSettings = CorrectionSettings(),  # noqa: B008
    progress: Progress = lambda *_: None,
) -> ChainRanker:
    """A penalised linear model, added to the trees' score. It replaces any earlier one."""
    model = replace(base, correction=Correction(), description={"settings": asdict(settings)})
    lessons = read_lessons(gold, settings.most_pairs, progress)
    progress("Fitting the chain model", 0, 0)
    pairs, right = lessons.pairs, lessons.right
    scores, starts = model.scores(pairs).astype(np.float64), pairs.starts
    values = np.column_stack([model.standardised(pairs), np.ones(len(scores), np.float32)])
    cues, [places] = _renumbered(pairs.cues.ravel())
    rows = np.arange(0, len(places) + 1, len(places) // len(scores))
    present = sparse.csr_matrix((np.ones(len(places)), places, rows), (len(scores), len(cues)))
    width = values.shape[1]
    penalties = np.repeat([settings.value_penalty, settings.cue_penalty], [width, len(cues)])
    has_none = ~np.logical_or.reduceat(right, starts)
    # Where only links are marked, "none" is never right, and to learn so would link everything.
    taught_none = np.where(lessons.is_complete[starts], 0.0, -np.inf)

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total = scores + values @ weights[:width].astype(np.float32) + present @ weights[width:]
        every, chances = softmax_runs(total, starts, taught_none)
        wanted, shares = softmax_runs(
            np.where(right, total, -np.inf), starts, np.where(has_none, 0.0, -np.inf)
        )
        errors = chances - shares
        slope = np.concatenate([errors.astype(np.float32) @ values, errors @ present])
        return (every - wanted).sum() + penalties @ weights**2 / 2, slope + penalties * weights

    start = np.zeros(len(penalties))
    weights = minimize(surprise, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    correction = Correction(weights[:width], cues, np.append(0, weights[width:]).astype(np.float32))
    return replace(model, correction=correction)


def _renumbered(*arrays: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct values of equally long arrays, and each array as places among them."""
    distinct, places = np.unique(np.concatenate(arrays), return_inverse=True)
    return distinct, np.split(places.astype(np.int32), len(arrays))
