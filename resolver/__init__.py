"""Anaphora resolution for scientific text. docs/python.md describes these names; the rest is internal."""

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
    return _pipeline(model, parser, trees).resolve_all(texts)


@lru_cache(maxsize=1)
def _pipeline(model: str, parser: str, trees: bool) -> "Pipeline":
    from resolver.pipeline import Pipeline  # Not at the top: importing the package stays instant.

    return Pipeline(model=model, parser=parser, trees=trees)
