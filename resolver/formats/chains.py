"""Chains as brackets around words: what CoNLL-2012 and CorefUD share."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from resolver.annotations import Annotations, Kind, Mention, entities, extent
from resolver.document import Span
from resolver.errors import InputError
from resolver.syntax.sentences import split_sentences

CROSSING = "mentions that cross another of their chain"

# Without the look-behind, a long cell that closes nothing is searched again from each character.
_BRACKET = re.compile(r"(\()([^()|]+)(\))?|(?<![^()|])([^()|]+)(\))|\|")
_PART = re.compile(r"(.+)\[(\d{1,3})/(\d{1,3})\]")


@dataclass
class Bracketed:
    """A mention as it was read: its entity, and what else its opening bracket says."""

    entity: str
    label: str
    line: int
    words: list[tuple[int, int]] = field(default_factory=list)  # First and last, of each part.

    def spans(self, words: Sequence[Span]) -> Mention:
        """An empty node has no width, and a mention of nothing else has no spans."""
        parts = ([w for w in words[a : b + 1] if w.start < w.end] for a, b in self.words)
        return tuple(sorted(extent(part) for part in parts if part))


class BracketReader:
    def __init__(self, entity_of: Callable[[str], str] = str) -> None:
        self._entity_of = entity_of
        self._mentions: list[Bracketed] = []
        self._open: dict[str, list[tuple[Bracketed, int]]] = defaultdict(list)
        self._in_parts: dict[str, Bracketed] = {}

    def add(self, cell: str, word: int, line: int) -> list[Bracketed]:
        """Gives the mentions that start at this word."""
        if _BRACKET.sub("", cell):
            raise InputError(f"{cell[:40]!r} is not a list of mention brackets")
        first = len(self._mentions)
        for opens, label, closes_too, closed, closes in _BRACKET.findall(cell):
            name = self._entity_of(label or closed)
            if opens:
                self._open[name].append((self._mention(name, label, line), word))
            if closes or closes_too:
                if not self._open[name]:
                    raise InputError(f"a mention of {name} is closed but was never opened")
                mention, start = self._open[name].pop()
                mention.words.append((start, word))
        return self._mentions[first:]

    def finish(self) -> list[Bracketed]:
        for mention, _ in (opened for stack in self._open.values() for opened in stack):
            raise InputError(f"line {mention.line}: a mention of {mention.entity} is never closed")
        return self._mentions

    def _mention(self, name: str, label: str, line: int) -> Bracketed:
        part = _PART.fullmatch(name)
        if part and part[2] != "1":
            if part[1] not in self._in_parts:
                raise InputError(f"{name} comes before the first part of its mention")
            return self._in_parts[part[1]]
        self._mentions.append(Bracketed(part[1] if part else name, label, line))
        if part:
            self._in_parts[part[1]] = self._mentions[-1]
        return self._mentions[-1]


def chains_to_write(
    annotations: Annotations, lost: Counter[str], also: Iterable[Mention] = ()
) -> list[list[Mention]]:
    """The entities, in reading order; a mention in `also` is one by itself if nothing links it."""
    answers = [a for a in annotations.answers if a.kind is Kind.SAME and len(a.antecedents) == 1]
    pairs = [(k.later, k.earlier) for k in annotations.links if k.relation == "coreference"]
    pairs += [(a.anaphor, a.antecedents[0]) for a in answers]
    entity_of = entities([*pairs, *((mention, mention) for mention in also)])
    chains = sorted(sorted(chain) for chain in {id(c): c for c in entity_of.values()}.values())
    nearest = {chain[0]: chain[1] for chain in chains if len(chain) > 1}
    nearest |= {later: earlier for chain in chains for earlier, later in pairwise(chain)}
    lost["answers' choice of a mention other than the nearest in the chain"] += sum(
        nearest.get(answer.anaphor) != answer.antecedents[0] for answer in answers
    )
    return chains


class Layout:
    """Sentences of words, cut so that a mention is whole words, and joined so that it is in one."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        cuts = sorted({edge for m in mentions for span in m for edge in (span.start, span.end)})
        reaches = sorted(map(extent, mentions), reverse=True)
        self.words: list[Span] = []
        firsts: list[int] = []
        reach = 0
        for sentence in split_sentences(text):
            while reaches and self.words and reaches[-1].start < self.words[-1].end:
                reach = max(reach, reaches.pop().end)
            if reach <= sentence.span.start:
                firsts.append(len(self.words))
            for token in sentence.tokens:
                inside = cuts[bisect_right(cuts, token.start) : bisect_left(cuts, token.end)]
                for start, end in pairwise([token.start, *inside, token.end]):
                    found = re.compile(r"\S+").finditer(text, start, end)
                    self.words += [Span(*word.span()) for word in found]
        self.sentences = [range(a, b) for a, b in pairwise([*firsts, len(self.words)]) if a < b]
        self._starts = [word.start for word in self.words]

    def runs(self, mention: Mention) -> list[tuple[int, int]]:
        """The first and last word of each part."""
        runs: list[tuple[int, int]] = []
        for span in sorted(mention):
            first, end = (bisect_left(self._starts, edge) for edge in (span.start, span.end))
            if runs and first <= runs[-1][1]:
                runs[-1] = (runs[-1][0], max(runs[-1][1], end - 1))
            elif first < end:
                runs.append((first, end - 1))
        return runs

    def bracketable(self, chain: Sequence[Mention], lost: Counter[str]) -> list[Mention]:
        """Brackets of one entity close in the order of a stack, so its mentions can only nest."""
        placed = [(runs, mention) for mention in chain if (runs := self.runs(mention))]
        kept: list[Mention] = []
        around: list[list[tuple[int, int]]] = []
        for runs, mention in sorted(placed, key=lambda p: (p[0][0][0], -p[0][-1][1])):
            while around and around[-1][-1][1] < runs[0][0]:
                around.pop()
            if not around or (
                len(runs) == len(around[-1]) == 1
                and runs != around[-1]
                and runs[0][1] <= around[-1][0][1]
            ):
                kept.append(mention)
                around.append(runs)
        lost[CROSSING] += len(chain) - len(kept)
        return sorted(kept)


def bracket_cells(parts: Iterable[tuple[int, int, str, str]]) -> dict[int, list[str]]:
    """The brackets at each word, from first and last words and the labels that open and close."""
    opening, single, closing = (defaultdict[int, list[str]](list) for _ in range(3))
    for first, last, opens, closes in sorted(parts, key=lambda part: (part[0], -part[1])):
        if first == last:
            single[first].append(f"({opens})")
        else:
            opening[first].append(f"({opens}")
            closing[last].insert(0, f"{closes})")
    # With nothing between brackets, "(1" and then "2)" would read as one.
    return {
        word: closing[word] + opening[word] + single[word]
        if opening[word]
        else single[word] + closing[word]
        for word in {*opening, *single, *closing}
    }
