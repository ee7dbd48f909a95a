"""A case is all that a model sees of one anaphor."""

from dataclasses import dataclass

import numpy as np

from resolver.document import Candidate, Document, Span

# What a model can need: the default's features, the fast ones, Ozyurt's, or every tree.
ENCODED, FAST, PAPER, PARSED = "encoded", "fast", "paper", "parsed"


@dataclass(frozen=True)
class FeatureSet:
    name: str  # Stored models depend on the columns, so other columns need another name.
    encoder: str
    layers: int  # Whose attention is read. The last one's states are never computed.
    compared_states: tuple[int, ...]  # By the number of layers below them.
    pieces_ahead: int  # How far past an anaphor the encoder reads.


FEATURE_SETS = {
    ENCODED: FeatureSet("syntax-roberta-3", "FacebookAI/roberta-base", 8, (0, 2, 4, 6, 7), 20),
    FAST: FeatureSet("syntax-distilroberta-1", "distilbert/distilroberta-base", 5, (0, 2, 4), 12),
}
FEATURE_SET, ENCODER = FEATURE_SETS[ENCODED].name, FEATURE_SETS[ENCODED].encoder

PaperValues = dict[str, str | int | float | bool]


@dataclass(frozen=True, eq=False)
class Features:
    """Half precision, so that what is cached equals what is computed afresh."""

    anaphor_syntax: np.ndarray
    anaphor_state: np.ndarray
    pair_syntax: np.ndarray  # These three have a row for each candidate.
    pair_attention: np.ndarray
    pair_similarity: np.ndarray


@dataclass(frozen=True, eq=False)
class Case:
    document: str  # The fingerprint of its text.
    word: str
    span: Span
    candidates: tuple[Candidate, ...]  # In Hobbs order.
    features: Features | None = None
    paper: tuple[PaperValues, ...] | None = None  # For the leading candidates: those in the window.
    source: Document | None = None  # For a model that reads the trees itself.
