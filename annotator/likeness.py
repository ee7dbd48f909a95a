"""When two differently bounded antecedents have one head, or name one entity."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property

from scipy.cluster.hierarchy import DisjointSet
from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator.packing import unpack_content, unpack_mention, unpack_sentences
from annotator.tables import Analysis
from resolver.annotations import Mention, extent
from resolver.document import Span
from resolver.syntax.heads import NOUN_TAGS, PRONOUN_TAGS, noun_phrases

_OPENS_MODIFIER = frozenset({"IN", "TO", "WDT", "WP", ",", "-LRB-"})


class Heads:
    """For one document. Its parse is read only if a head is asked for."""

    def __init__(self, session: Session, document_id: int) -> None:
        self._query = select(Analysis.sentence_starts, Analysis.sentences)
        self._session, self._document_id = session, document_id
        self.of = cache(self._find)

    def of_all(self, mentions: Iterable[Mention]) -> frozenset[Hashable]:
        return frozenset(map(self.of, mentions))

    @cached_property
    def _parse(self) -> tuple[list[int], list]:
        row = self._session.execute(self._query.filter_by(document_id=self._document_id)).first()
        return (row[0], row[1]) if row else ([], [])

    def _find(self, mention: Mention) -> Hashable:
        """A coordination is its own head, so that it differs from its last part."""
        whole, (starts, packed) = extent(mention), self._parse
        number = bisect_right(starts, whole.start) - 1
        tree = unpack_sentences([packed[number]])[0].tree if number >= 0 else None
        if tree is None:
            return whole
        for phrase in noun_phrases(tree):
            if whole in {phrase.span, *(node.span for node in phrase.nodes)}:
                head = phrase.head.span
                return ("joined", head) if phrase.is_coordination else head
        # People select words that the parser did not take for a phrase.
        last: Span | None = None
        for leaf in (leaf for leaf in tree.leaves() if any(s.overlaps(leaf.span) for s in mention)):
            if last and leaf.label in _OPENS_MODIFIER:
                break
            last = leaf.span if leaf.label in NOUN_TAGS | PRONOUN_TAGS else last
        return last or whole


def entities_by_person(
    heads: Heads, links: Sequence[tuple[int, str, str]]
) -> Callable[[int, Iterable[Mention]], frozenset[Hashable]]:
    """What mentions name for each person, from the (person, anaphor, content) of their links."""

    @cache
    def chains() -> dict[int, DisjointSet]:
        found: dict[int, DisjointSet] = defaultdict(DisjointSet)
        for person, anaphor, content in links:
            antecedent, *others = unpack_content(content)
            ends = heads.of(unpack_mention(anaphor)), heads.of(antecedent)
            if not others:
                for end in ends:
                    found[person].add(end)
                found[person].merge(*ends)
        return found

    def entities(person: int, mentions: Iterable[Mention]) -> frozenset[Hashable]:
        own, named = chains()[person], heads.of_all(mentions)
        for head in named:
            own.add(head)
        return frozenset(own[head] for head in named)

    return entities
