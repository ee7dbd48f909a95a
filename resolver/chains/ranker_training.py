"""Fits the default chain model, from nothing or as a correction on top of another's scores."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from resolver.chains.features import Pairs, read_pairs
from resolver.chains.gold import GoldDocument, Labelled
from resolver.chains.ranker import ChainRanker, Correction, Network, look_up, softmax_runs
from resolver.errors import InputError

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Settings:
    networks: int = 3
    layers: tuple[int, int] = (192, 64)
    embedding: int = 12
    least_documents: int = 3  # That a cue must be in; rarer ones only tell the documents apart.
    epochs: int = 5
    markables_a_batch: int = 256
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    dropout: float = 0.15
    cue_dropout: float = 0.25
    link_threshold: float = 0.35
    most_pairs: int = 1_500_000  # About 200 bytes each.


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
    cue_documents: Counter[int]


def read_lessons(gold: Sequence[GoldDocument], most: int, progress: Progress) -> Lessons:
    """Past `most` pairs, each document gives a sample of its markables, by its length."""
    parts: list[Pairs] = []
    rights, completes, cue_documents = [], [], Counter[int]()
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
            cue_documents.update(np.unique(pairs.cues).tolist())
            offset += len(used)
    if not any(right.any() for right in rights):
        raise InputError(
            "There is too little gold for the chain model: it needs a chain that joins two names "
            "or noun phrases."
        )
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    joined = Pairs(*map(np.concatenate, columns))
    return Lessons(joined, np.concatenate(rights), np.concatenate(completes), cue_documents)


def fit_ranker(
    gold: Sequence[GoldDocument],
    settings: Settings = Settings(),  # noqa: B008
    progress: Progress = lambda *_: None,
) -> ChainRanker:
    return fit_networks(read_lessons(gold, settings.most_pairs, progress), settings, progress)


def fit_networks(lessons: Lessons, settings: Settings, progress: Progress) -> ChainRanker:
    from resolver.chains.ranker_network import train_network  # Only starters need PyTorch.

    pairs = lessons.pairs
    sample = pairs[:: len(pairs.later) // 50_000 + 1].values
    counts = lessons.cue_documents
    cues = np.array(sorted(c for c in counts if counts[c] >= settings.least_documents), np.uint32)
    scale = 1 / np.maximum(sample.std(axis=0), 0.1)
    model = ChainRanker(sample.mean(axis=0), scale, cues, [], settings.link_threshold)
    known = replace(
        pairs, own_cues=look_up(pairs.own_cues, cues), shared_cues=look_up(pairs.shared_cues, cues)
    )
    networks: list[Network] = []
    for seed in range(settings.networks):
        progress("Fitting the networks", seed, settings.networks)
        networks.append(train_network(model, known, lessons.right, settings, seed))
    return replace(model, networks=networks, description={"settings": asdict(settings)})


def correct_ranker(
    base: ChainRanker,
    gold: Sequence[GoldDocument],
    settings: CorrectionSettings = CorrectionSettings(),  # noqa: B008
    progress: Progress = lambda *_: None,
) -> ChainRanker:
    """A penalised linear model, added to the networks' score. It replaces any earlier one."""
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
