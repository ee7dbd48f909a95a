"""The fourth method: a noun's vector in its sentence, against a vector for each of its senses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from resolver.arrays import STARTERS, load_arrays, save_arrays
from resolver.lexicon.wordnet import load_wordnet

VECTORS_STARTER = STARTERS / "sense-vectors.safetensors"
SIZE = 128

_STEP = 1 / 8  # Of a noun's vector, which is kept as one byte a dimension.
_OWN_GOLD_WEIGHT = 2.5  # Log-odds for each e-fold of like uses in a workspace's gold.
_LEAST_CHANCE = 0.01  # So that a few uses can raise a sense that SemCor ruled out.


def pack_vector(vector: np.ndarray) -> bytes:
    return np.rint(vector / _STEP).clip(-127, 127).astype(np.int8).tobytes()


def unpack_vector(packed: bytes) -> np.ndarray:
    """A noun that was never read has zeros, which leave its senses' frequencies to decide."""
    return np.frombuffer(packed or bytes(SIZE), dtype=np.int8) * np.float32(_STEP)


def priors(counts: np.ndarray) -> np.ndarray:
    """A row for each sense, from how often WordNet's texts had it."""
    return np.column_stack([np.log1p(counts), -np.log1p(np.arange(len(counts))), counts == 0])


@dataclass(frozen=True, eq=False)
class SenseVectors:
    projection: np.ndarray  # From the encoder's states, and a constant, to a noun's vector.
    lemmas: tuple[str, ...]  # Those with several senses.
    starts: np.ndarray  # Each lemma's first row below; its senses follow in WordNet's order.
    senses: np.ndarray  # Whole numbers,
    steps: np.ndarray  # and what one is worth in each row.
    prior_weights: np.ndarray
    trained_on: frozenset[str]

    def scores(self, lemma: str, vector: bytes) -> np.ndarray:
        """Log-odds of each sense."""
        counts = np.array([sense.count for sense in load_wordnet().senses(lemma)])
        rows = slice(self._start_of[lemma], self._start_of[lemma] + len(counts))
        likeness = self.senses[rows] @ unpack_vector(vector) * self.steps[rows]
        return likeness + priors(counts) @ self.prior_weights

    @cached_property
    def _start_of(self) -> dict[str, int]:
        return dict(zip(self.lemmas, self.starts.tolist(), strict=True))

    def save(self, path: Path) -> None:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        header = {"lemmas": self.lemmas, "trained_on": sorted(self.trained_on)}
        save_arrays(path, "sense vectors", arrays, header)


@cache
def load_vectors(path: Path = VECTORS_STARTER) -> SenseVectors:
    arrays, header = load_arrays(path, "sense vectors")
    return SenseVectors(
        lemmas=tuple(header["lemmas"]), trained_on=frozenset(header["trained_on"]), **arrays
    )


@dataclass(frozen=True, eq=False)
class OwnUses:
    """A workspace's gold: for each sense, the sum of the directions of its uses."""

    sums: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, uses: Iterable[tuple[str, bytes]]) -> "OwnUses":
        sums: dict[str, np.ndarray] = {}
        for key, vector in uses:
            sums[key] = sums.get(key, 0) + _direction(vector)
        return cls(sums)

    def correct(self, chances: np.ndarray, keys: Sequence[str], vector: bytes) -> np.ndarray:
        """Each use raises its sense's chance, by as much as it resembles this one."""
        if self.sums.keys().isdisjoint(keys):
            return chances
        direction = _direction(vector)
        alike = [direction @ self.sums[key] if key in self.sums else 0.0 for key in keys]
        factors = (1 + np.maximum(alike, 0)) ** _OWN_GOLD_WEIGHT
        raised = chances * factors + _LEAST_CHANCE * (factors - 1)
        return raised / raised.sum()


def _direction(packed: bytes) -> np.ndarray:
    """With one more dimension, in which all uses are alike: any use says that a sense is used."""
    vector = unpack_vector(packed)
    unit = vector / max(float(np.linalg.norm(vector)), 1e-6)
    return np.append(unit, 1).astype(np.float32) / np.float32(2**0.5)
