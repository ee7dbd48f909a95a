"""Gold chains, and which of a document's markables they join."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from resolver.annotations import Annotations, Mention, chains_of, extent, overlap
from resolver.chains.mentions import Markable, find_markables
from resolver.document import Document, Node, Span
from resolver.syntax.heads import NOUN_TAGS

_AFTER_HEAD = frozenset({"IN", "TO", "WDT", "WP", "WP$", "WRB", "-LRB-", ",", "VBZ", "VBP", "VBD"})


class GoldDocument(NamedTuple):
    document: Document  # With a tree for every sentence, and its acronyms.
    annotations: Annotations
    is_complete: bool  # Whether every link is marked, so that a missing one is a negative.


class Labelled:
    """A gold document with its markables."""

    def __init__(self, document: Document, annotations: Annotations, is_complete: bool) -> None:
        self.document = document
        self.annotations = annotations
        self.is_complete = is_complete
        self.chains = chains_of(annotations)

    @cached_property
    def markables(self) -> list[Markable]:
        return find_markables(self.document)

    @cached_property
    def aligned(self) -> dict[Mention, int]:
        mentions = (mention for chain in self.chains for mention in chain)
        return align(mentions, self.markables, self.document)

    @property
    def gold_spans(self) -> list[list[Span | Mention]]:
        """The chains to score against: a mention is its markable's span, if it has one."""
        spans = {mention: self.markables[n].span for mention, n in self.aligned.items()}
        return [[spans.get(mention, mention) for mention in chain] for chain in self.chains]

    @cached_property
    def entities(self) -> dict[int, int]:
        """The chain of each markable that is in one."""
        return {
            self.aligned[mention]: number
            for number, chain in enumerate(self.chains)
            for mention in chain
            if mention in self.aligned
        }


def align(
    mentions: Iterable[Mention], markables: Sequence[Markable], document: Document
) -> dict[Mention, int]:
    """The markable that each mention is, one to one. People and parsers end phrases in
    different places, so the two need only hold each other's head; the closest in extent wins.
    """
    heads = [markable.phrase.head.span.start for markable in markables]
    leaves = [leaf for s in document.sentences if s.tree for leaf in s.tree.leaves()]
    starts = [leaf.span.start for leaf in leaves]
    offers = []
    for mention in mentions:
        whole = extent(mention)
        words = (leaves[bisect_left(starts, p.start) : bisect_left(starts, p.end)] for p in mention)
        head = _likely_head([leaf for part in words for leaf in part]) or whole
        for n in range(bisect_left(heads, whole.start), bisect_left(heads, whole.end)):
            phrase = markables[n].phrase
            if markables[n].span.overlaps(head) and any(map(phrase.head.span.overlaps, mention)):
                spans = (markables[n].span, *(node.span for node in phrase.nodes))
                offers.append((-max(overlap(s, whole) for s in spans), len(mention), mention, n))
    aligned: dict[Mention, int] = {}
    taken = set()
    for _, _, mention, n in sorted(offers):
        if mention not in aligned and n not in taken:
            aligned[mention] = n
            taken.add(n)
    return aligned


def _likely_head(words: Sequence[Node]) -> Span | None:
    """The last noun before anything that can only follow a head. Gold marks no heads."""
    head = None
    for word, following in zip(words, [*words[1:], None], strict=False):
        is_participle = word.label in {"VBN", "VBG", "JJ"} and (
            following is None or following.label in {"IN", "TO", "DT"}
        )
        if head and (word.label in _AFTER_HEAD or is_participle):
            break
        if word.label in NOUN_TAGS or word.label in {"PRP", "CD"}:
            head = word.span
    return head
