"""The phrases offered for an anaphor: Hobbs' first, then those that his search leaves out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from resolver.document import Candidate, Node, Sentence, Span
from resolver.pronouns import hobbs
from resolver.pronouns.anaphors import DEMONSTRATIVES, Occurrence, Site, locate, singular
from resolver.pronouns.wording import wording
from resolver.syntax.heads import CLAUSES, NOUN_TAGS, Phrase, noun_phrases, word_number

MOST_CANDIDATES = 150  # Reached only in long lists; it bounds the memory for one anaphor.
MOST_EARLIER_PHRASES = 30


@dataclass(frozen=True)
class Offer:
    candidate: Candidate
    phrase: Phrase
    sentences_back: int


@dataclass(frozen=True)
class Search:
    site: Site
    occurrence: Occurrence
    offers: tuple[Offer, ...]
    steps: tuple[hobbs.Step, ...]


class CandidateFinder:
    """For one document, in which the sentences of each site have trees."""

    def __init__(self, text: str, sentences: Sequence[Sentence]) -> None:
        self.text = text
        self.sentences = sentences
        self._phrases: dict[int, list[Phrase]] = {}
        self._wordings: dict[Phrase, tuple[Span, Span]] = {}

    def search(self, site: Site) -> Search:
        occurrence = locate(site, self._tree(site.sentence))
        previous = [self._tree(number) for number in site.window]
        steps = tuple(hobbs.search(occurrence.path, previous, self.text))
        back = {p: n for n, number in enumerate(site.sentences) for p in self._phrases_of(number)}
        number = word_number(site.word)
        offers: dict[object, Offer] = {}
        for source, phrase in self._in_order(site, occurrence, steps, back):
            span = self._wording(phrase, occurrence.span)
            if span not in offers and not span.overlaps(occurrence.span):
                agrees = number.agrees_with(phrase.number(self.text))
                candidate = Candidate(
                    span, phrase.widest.span, phrase.head.span, len(offers) + 1, source, agrees
                )
                offers[span] = Offer(candidate, phrase, back[phrase])
        return Search(site, occurrence, tuple(offers.values())[:MOST_CANDIDATES], steps)

    def _in_order(
        self,
        site: Site,
        occurrence: Occurrence,
        steps: Sequence[hobbs.Step],
        back: dict[Phrase, int],
    ) -> Iterator[tuple[str, Phrase]]:
        near = [phrase for phrase, distance in back.items() if distance <= len(site.window)]
        by_node = {id(node): phrase for phrase in near for node in phrase.nodes}
        for step in steps:
            if step.action == "propose" and id(step.node) in by_node:
                yield "hobbs", by_node[id(step.node)]
        before = [phrase for phrase in near if phrase.span.end <= site.trigger.start]
        for phrase in sorted(before, key=lambda phrase: -phrase.span.end):
            if phrase.widest.children or self._is_name_or_conjunct(phrase):
                yield "sentence", phrase
        if site.word in DEMONSTRATIVES:
            far = [phrase for phrase, distance in back.items() if distance > len(site.window)]
            yield from (("earlier", phrase) for phrase in self._likeliest(far, site, occurrence))
        elif _may_be_cataphor(occurrence):
            after = (p for p in near if p.span.start >= site.trigger.end and p.widest.children)
            yield from (("cataphor", phrase) for phrase in after)

    def _wording(self, phrase: Phrase, anaphor: Span) -> Span:
        if phrase not in self._wordings:
            self._wordings[phrase] = (phrase.span, wording(phrase, self.text))
        short, full = self._wordings[phrase]
        return short if full.overlaps(anaphor) else full

    def _is_name_or_conjunct(self, noun: Phrase) -> bool:
        """Nouns with no phrase of their own: "IL-2 expression", "mice and rats"."""
        is_joined = any(child.label == "CC" for child in noun.ancestors[-1].children)
        return is_joined or not noun.head.span.of(self.text)[1:].islower()

    def _likeliest(self, far: list[Phrase], site: Site, occurrence: Occurrence) -> list[Phrase]:
        """Each wording once: the anaphor's own noun first, then its number, then the nearest."""
        noun = singular(occurrence.noun.span.of(self.text)) if occurrence.noun else None
        wordings: dict[str, Phrase] = {}
        for phrase in far:
            if phrase.widest.label == "NP" and phrase.head.label in NOUN_TAGS:
                wordings.setdefault(phrase.span.of(self.text).lower(), phrase)
        return sorted(
            wordings.values(),
            key=lambda phrase: (
                singular(phrase.head.span.of(self.text)) != noun,
                not word_number(site.word).agrees_with(phrase.number(self.text)),
            ),
        )[:MOST_EARLIER_PHRASES]

    def _tree(self, number: int) -> Node:
        tree = self.sentences[number].tree
        assert tree is not None
        return tree

    def _phrases_of(self, number: int) -> list[Phrase]:
        if number not in self._phrases:
            self._phrases[number] = noun_phrases(self._tree(number))
        return self._phrases[number]


def _may_be_cataphor(occurrence: Occurrence) -> bool:
    """Whether it stands before the subject of a clause that it is in: "Despite its cost, X ..."."""
    return any(
        child.label == "NP" and child.span.start >= occurrence.span.end
        for node in occurrence.path
        if node.label in CLAUSES
        for child in node.children
    )
