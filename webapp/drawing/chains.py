"""Chains as marks on a passage."""

from collections.abc import Sequence

from resolver.annotations import Mention
from resolver.document import Span
from webapp.drawing.passage import Mark


def chain_marks(chains: Sequence[Sequence[Mention]], window: Span, *, numbered: int) -> list[Mark]:
    """Pointing at a mention lights its chain. The first few chains show their numbers."""
    return [
        Mark(span, "mention", f"chain{number}", str(number) if number <= numbered else "")
        for number, chain in enumerate(chains, start=1)
        for mention in chain
        for span in mention
        if span.overlaps(window)
    ]
