"""Anaphora resolution for scientific text. These names are public; the submodules are not."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from resolver.document import (
    Acronym,
    Anaphor,
    Candidate,
    Document,
    Node,
    Sense,
    Sentence,
    Span,
    Status,
)
from resolver.errors import AnaphoraError, InputError

if TYPE_CHECKING:
    from resolver.pipeline import Pipeline

__all__ = [
    "Acronym",
    "Anaphor",
    "AnaphoraError",
    "Candidate",
    "Document",
    "Node",
    "Sense",
    "Sentence",
    "Span",
    "Status",
    "resolve",
    "resolve_all",
]

LAYERS = ("trees", "acronyms", "senses", "chains")


def resolve(
    text: str,
    *,
    model: str = "default",
    parser: str = "builtin",
    layers: Sequence[str] = (),
    sense_model: str | None = None,
    chain_model: str | None = None,
) -> Document:
    """The anaphors of one text. Models load on the first call and stay loaded."""
    documents = resolve_all(
        [text],
        model=model,
        parser=parser,
        layers=layers,
        sense_model=sense_model,
        chain_model=chain_model,
    )
    return next(documents)


def resolve_all(
    texts: Iterable[str],
    *,
    model: str = "default",
    parser: str = "builtin",
    layers: Sequence[str] = (),
    sense_model: str | None = None,
    chain_model: str | None = None,
) -> Iterator[Document]:
    """A document for each text, in order; faster than one at a time."""
    from resolver.pronouns.models import load_model  # Not at the top, so that importing is instant.

    if unknown := sorted({*layers} - {*LAYERS}):
        raise InputError(f"There is no layer {unknown[0]!r}: choose from {', '.join(LAYERS)}.")
    chosen = load_model(model)
    pipeline = _pipeline(parser, chosen.needs | {*layers}, sense_model, chain_model)
    return pipeline.resolve_all(texts, chosen)


@lru_cache(maxsize=2)
def _pipeline(
    parser: str, needs: frozenset[str], sense_model: str | None, chain_model: str | None
) -> "Pipeline":
    from resolver.pipeline import Pipeline

    pipeline = Pipeline(parser, needs)
    if sense_model:
        pipeline.sense_model = Path(sense_model)
    if chain_model:
        pipeline.chain_model = Path(chain_model)
    return pipeline
