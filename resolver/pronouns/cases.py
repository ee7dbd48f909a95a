"""A case is all that a model sees of one anaphor."""

from dataclasses import dataclass

import numpy as np

from resolver.document import Candidate, Document, Span

# Names the columns below. Stored models depend on them, so other columns need another name.
FEATURE_SET = "syntax-roberta-1"
ENCODER = "FacebookAI/roberta-base"

# What a model can need: the default's features, those of Ozyurt's paper, or every tree.
ENCODED, PAPER, PARSED = "encoded", "paper", "parsed"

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
