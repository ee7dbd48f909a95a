"""The paper's resolver: a kernel SVM on (anaphor, candidate) pairs, and three ways to choose."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from resolver.arrays import load_arrays, save_arrays
from resolver.document import Anaphor, Status
from resolver.kernel_svm import KernelSettings, KernelSvm, Platt
from resolver.pronouns.cases import PAPER, Case, PaperValues
from resolver.pronouns.ozyurt.frames import EditWeights, frame_distance
from resolver.pronouns.svm import FOLDS, fold_of

# The rows of the paper's Table 3, and the features in each.
GROUPS = {
    "Base": ("pronoun", "before", "same sentence"),
    "Head": ("anaphor head", "head"),
    "Clustered Head": ("anaphor head cluster", "head cluster"),
    "Hobbs Dist": ("Hobbs distance",),
    "Surface Dist": ("surface distance",),
    "Head Pos": ("anaphor head POS", "head POS"),
    "Number": ("anaphor number", "number"),
    "Anim": ("anaphor animacy", "animacy"),
    "Sem": ("similarity",),
    "ED": ("edit distance",),
    "Path": ("path",),
    "Count": ("mention count",),
}
BEST_SET = ("Base", "Clustered Head", "Head Pos", "Hobbs Dist", "Number", "Anim", "Sem", "Count")
RESOLVING_SET = (*BEST_SET, "Surface Dist", "ED", "Path")  # Better than the paper's best, on CRAFT.
SELECTIONS = ("best-first", "closest-first", "closest-if-near")

_COLUMNS = 2**18  # Values are hashed, so a correction can bring words that the starter never saw.
_NEAR_SHARE = 0.8


def with_edit_distance(values: PaperValues, weights: EditWeights) -> PaperValues:
    distance = frame_distance(str(values["anaphor frame"]), str(values["frame"]), weights)
    return values | {"edit distance": round(distance, 3)}


def encode(
    rows: Sequence[PaperValues], groups: Sequence[str], weights: EditWeights
) -> sparse.csr_matrix:
    names = [name for group in groups for name in GROUPS[group]]

    def cells(values: PaperValues) -> Iterator[tuple[str, float]]:
        values = with_edit_distance(values, weights) if "ED" in groups else values
        for name in names:
            value = values[name]
            if isinstance(value, str | bool):
                yield f"{name}={value}", 1.0
            else:  # Ranks and counts start at one, and have long tails.
                yield name, log(value) if isinstance(value, int) else value

    flat = [cell for values in rows for cell in cells(values)]
    columns = [zlib.crc32(name.encode()) % _COLUMNS for name, _ in flat]
    places = (np.repeat(np.arange(len(rows)), len(names)), np.array(columns, dtype=int))
    return sparse.csr_matrix(([value for _, value in flat], places), shape=(len(rows), _COLUMNS))


def select(
    selection: str, scores: np.ndarray, rows: Sequence[PaperValues], *, threshold: float
) -> int:
    """Closest-first takes the nearest of those scoring above the threshold, and closest-if-near
    the nearest of those within a fifth of the best score. Failing that, each takes the best.
    """
    best = float(scores.max())
    least = {"closest-first": threshold, "closest-if-near": best - (1 - _NEAR_SHARE) * abs(best)}
    likely = np.flatnonzero(scores >= least.get(selection, best)).tolist()
    return int(min(likely, key=lambda n: rows[n]["surface distance"], default=scores.argmax()))


@dataclass(frozen=True, eq=False)
class OzyurtModel:
    """The mean of one SVM for each fold; a document that it was trained on gets the one without it.

    The paper has no statuses, so it links every anaphor that has a candidate.
    """

    folds: tuple[KernelSvm, ...]
    platt: Platt
    edit_weights: EditWeights
    groups: tuple[str, ...]
    selection: str
    trained_on: frozenset[str]
    description: Mapping[str, Any] = field(default_factory=dict)
    needs: frozenset[str] = frozenset({PAPER})

    def predict(self, case: Case) -> Anaphor:
        if not case.paper:
            return Anaphor(case.span, Status.NO_ANTECEDENT, case.candidates, no_antecedent=1.0)
        svm = self.folds[fold_of(case.document)] if case.document in self.trained_on else self._mean
        chances = self.platt(svm.scores(encode(case.paper, self.groups, self.edit_weights)))
        chosen = select(self.selection, chances, case.paper, threshold=0.5)
        order = sorted(range(len(chances)), key=lambda n: (n != chosen, -chances[n]))
        ranked = [replace(case.candidates[n], probability=float(chances[n])) for n in order]
        return Anaphor(case.span, Status.RESOLVED, (*ranked, *case.candidates[len(ranked) :]))

    @cached_property
    def _mean(self) -> KernelSvm:
        """Folds share most of their support vectors, so each distinct one is kept once."""
        vectors = sparse.vstack([fold.vectors for fold in self.folds], format="csr")
        signatures = vectors @ np.random.default_rng(0).random(_COLUMNS)
        _, first, places = np.unique(signatures.round(6), return_index=True, return_inverse=True)
        summed = np.bincount(places, np.concatenate([fold.coefficients for fold in self.folds]))
        intercept = float(np.mean([fold.intercept for fold in self.folds]))
        return KernelSvm(self.folds[0].settings, vectors[first], summed / FOLDS, intercept)

    def save(self, path: Path) -> None:
        arrays = {k: a for n, fold in enumerate(self.folds) for k, a in fold.arrays(str(n)).items()}
        header = {
            "settings": asdict(self.folds[0].settings),
            "platt": asdict(self.platt),
            "edit_weights": asdict(self.edit_weights),
            "groups": self.groups,
            "selection": self.selection,
            "trained_on": sorted(self.trained_on),
            "description": dict(self.description),
        }
        save_arrays(path, "ozyurt", arrays, header)

    @classmethod
    def load(cls, path: Path) -> "OzyurtModel":
        arrays, header = load_arrays(path, "ozyurt")
        settings = KernelSettings(**header["settings"])
        return cls(
            tuple(KernelSvm.from_arrays(arrays, str(n), settings) for n in range(FOLDS)),
            Platt(**header["platt"]),
            EditWeights(**header["edit_weights"]),
            tuple(header["groups"]),
            header["selection"],
            frozenset(header["trained_on"]),
            header["description"],
        )
