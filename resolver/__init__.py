"""Anaphora resolution for scientific text. These names are public; the submodules are not."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from resolver.document import Anaphor, Candidate, Document, Node, Sentence, Span, Status
from resolver.errors import AnaphoraError

if TYPE_CHECKING:
    from resolver.pipeline import Pipeline

__all__ = [
    "Anaphor",
    "AnaphoraError",
    "Candidate",
    "Document",
    "Node",
    "Sentence",
    "Span",
    "Status",
    "resolve",
    "resolve_all",
]


def resolve(
    text: str, *, model: str = "default", parser: str = "builtin", trees: bool = False
) -> Document:
    """The anaphors of one text. Models load on the first call and stay loaded."""
    return next(resolve_all([text], model=model, parser=parser, trees=trees))


def resolve_all(
    texts: Iterable[str], *, model: str = "default", parser: str = "builtin", trees: bool = False
) -> Iterator[Document]:
    """A document for each text, in order; faster than one at a time."""
    from resolver.pronouns.models import load_model  # Not at the top, so that importing is instant.

    chosen = load_model(model)
    return _pipeline(parser, chosen.needs_features, trees).resolve_all(texts, chosen)


@lru_cache(maxsize=2)
def _pipeline(parser: str, features: bool, trees: bool) -> "Pipeline":
    from resolver.pipeline import Pipeline

    return Pipeline(parser, features=features, trees=trees)
