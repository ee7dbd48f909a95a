"""From links to chains."""

from collections.abc import Iterable, Iterator, Sequence

from resolver.annotations import entities
from resolver.chains.mentions import Markable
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
    """The pronoun models end a few phrases elsewhere, as in "these mice and rats". One mention
    must not be in a chain twice, so theirs stands for the markable that opens in the same place.
    """
    known = {markable.span for markable in markables}
    opening = {m.span.start: m.span for m in reversed(markables) if m.form == "demonstrative"}
    for anaphor in document.anaphors:
        if anaphor.antecedent:
            own = anaphor.span
            yield own if own in known else opening.get(own.start, own), anaphor.antecedent
