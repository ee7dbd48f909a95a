"""What people say about a text, as plain values, and what that makes a right answer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from scipy.cluster.hierarchy import DisjointSet

from resolver.document import Anaphor, Candidate, Span, Status

Mention = tuple[Span, ...]  # More than one span if it is discontinuous.

_DETERMINER = len("these ")  # How much of the start of a mention its phrase may lack.


class Kind(StrEnum):
    SAME = "same"
    CLAUSE = "clause"
    PAPER = "paper"
    RELATED = "related"
    NOTHING = "nothing"
    NON_REFERENTIAL = "non-referential"
    UNSURE = "unsure"
    SKIPPED = "skipped"
    NOT_ANAPHOR = "not-anaphor"

    @property
    def status(self) -> Status | None:
        """None for the kinds that say nothing a resolver could learn from."""
        if self in {Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR}:
            return None
        named = {Kind.SAME: Status.RESOLVED, Kind.NON_REFERENTIAL: Status.NON_REFERENTIAL}
        return named.get(self, Status.NO_ANTECEDENT)


@dataclass(frozen=True)
class Answer:
    """For one anaphor, whose mention starts at its trigger word."""

    anaphor: Mention
    kind: Kind
    antecedents: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class Link:
    """Between mentions of one thing, where the later mention is not one of the anaphors."""

    later: Mention
    earlier: Mention
    relation: str = "coreference"  # Or "apposition", or "member" for one of several antecedents.


@dataclass(frozen=True)
class SenseLabel:
    span: Span
    lemma: str
    keys: tuple[str, ...]  # Of WordNet 3.0. Any is right; there is none for "none of these".


@dataclass(frozen=True)
class Annotations:
    answers: tuple[Answer, ...] = ()
    links: tuple[Link, ...] = ()
    senses: tuple[SenseLabel, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.answers or self.links or self.senses)


@dataclass(frozen=True)
class Target:
    """What a model should say: a status and, if that is resolved, any one of the mentions."""

    status: Status
    mentions: tuple[Span, ...] = ()

    def matches(self, candidates: Sequence[Candidate]) -> list[bool]:
        right = {_candidate_for(mention, candidates) for mention in self.mentions}
        return [candidate in right for candidate in candidates]

    def is_met_by(self, anaphor: Anaphor) -> bool:
        if anaphor.status is not self.status:
            return False
        return self.status is not Status.RESOLVED or self.matches(anaphor.candidates)[0]


def targets(annotations: Annotations) -> dict[int, Target]:
    """By the anaphor's start. Any other mention of its entity is as right as the one linked."""
    entity_of = entities(_coreferent_pairs(annotations))
    found = {}
    for answer in annotations.answers:
        start = answer.anaphor[0].start
        if answer.kind is Kind.SAME:
            mentions = {*answer.antecedents, *entity_of[answer.anaphor]} - {answer.anaphor}
            spans = {extent(mention) for mention in mentions}
            if len(answer.antecedents) > 1:  # A coordination of them all is right too.
                spans.add(extent(sorted(span for m in answer.antecedents for span in m)))
            found[start] = Target(Status.RESOLVED, tuple(sorted(spans)))
        elif answer.kind.status:
            found[start] = Target(answer.kind.status)
    return found


def chains_of(annotations: Annotations) -> list[tuple[Mention, ...]]:
    """The mentions of each entity, in reading order. Appositions and members join none."""
    chains = {id(chain): chain for chain in entities(_coreferent_pairs(annotations)).values()}
    return sorted(tuple(sorted(chain)) for chain in chains.values() if len(chain) > 1)


def entities(pairs: Iterable[tuple[Mention, Mention]]) -> dict[Mention, set[Mention]]:
    """The closure of the links; an unlinked mention has the empty set."""
    chains = DisjointSet()
    for one, other in pairs:
        chains.add(one)
        chains.add(other)
        chains.merge(one, other)
    return defaultdict(set, {mention: chain for chain in chains.subsets() for mention in chain})


def extent(spans: Sequence[Span]) -> Span:
    return Span(spans[0].start, max(span.end for span in spans))


def _coreferent_pairs(annotations: Annotations) -> list[tuple[Mention, Mention]]:
    pairs = [
        (link.later, link.earlier) for link in annotations.links if link.relation == "coreference"
    ]
    pairs += [
        (answer.anaphor, answer.antecedents[0])
        for answer in annotations.answers
        if answer.kind is Kind.SAME and len(answer.antecedents) == 1
    ]
    return pairs


def _candidate_for(mention: Span, candidates: Sequence[Candidate]) -> Candidate | None:
    """People and parsers end phrases in different places, so only the head has to be shared.

    The mention's own phrase is one that has its head inside it and opens it; of several, the
    one whose extent is closest.
    """
    opening = [
        c
        for c in candidates
        if mention.contains(c.head) and c.span.start <= mention.start + _DETERMINER
    ]
    return max(
        opening,
        key=lambda c: (max(overlap(c.span, mention), overlap(c.phrase, mention)), -c.hobbs_rank),
        default=None,
    )


def overlap(one: Span, other: Span) -> float:
    """The share of the two together that both cover; below zero if they lie apart."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared / (max(one.end, other.end) - min(one.start, other.start))
