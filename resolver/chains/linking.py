"""From links to chains."""

from collections.abc import Iterable, Iterator, Sequence

from resolver.annotations import entities
from resolver.chains.mentions import Markable, MarkableIndex
from resolver.document import Document, Span

Chains = tuple[tuple[Span, ...], ...]


def join(
    document: Document, markables: Sequence[Markable], links: Iterable[tuple[int, int]]
) -> Chains:
    """The closure of these links between markables, and of the document's resolved anaphors."""
    pairs = [(markables[n].span, markables[k].span) for n, k in links]
    pairs += _anaphor_links(document, markables)
    chains = {id(c): c for c in entities(((a,), (b,)) for a, b in pairs if a != b).values()}
    return tuple(sorted(tuple(sorted(span for (span,) in chain)) for chain in chains.values()))


def _anaphor_links(
    document: Document, markables: Sequence[Markable]
) -> Iterator[tuple[Span, Span]]:
    """One mention must not be in a chain twice, so a markable's own span stands for it."""
    index = MarkableIndex(markables)
    for anaphor in document.anaphors:
        if anaphor.antecedent:
            later, earlier = index.anaphor(anaphor.span), index.candidate(anaphor.candidates[0])
            yield (later or anaphor).span, earlier.span if earlier else anaphor.antecedent
