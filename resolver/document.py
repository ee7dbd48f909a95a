"""Plain immutable values. Offsets count code points in the document's text, end exclusive."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def contains(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Node:
    """A phrase, or, without children, a word labelled with its part of speech."""

    label: str
    span: Span
    children: tuple[Node, ...] = ()

    @classmethod
    def over(cls, label: str, children: tuple[Node, ...]) -> Node:
        return cls(label, Span(children[0].span.start, children[-1].span.end), children)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def leaves(self) -> list[Node]:
        return [node for node in self.walk() if not node.children]

    def path_to(self, offset: int) -> list[Node]:
        """The nodes from this one down to the word that holds the offset."""
        path = [self]
        while below := [child for child in path[-1].children if child.span.end > offset]:
            path.append(below[0])
        return path


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence has no tree until something asks for one."""

    tokens: tuple[Span, ...]
    tree: Node | None = None

    @classmethod
    def from_tree(cls, tree: Node) -> Sentence:
        return cls(tuple(leaf.span for leaf in tree.leaves()), tree)

    @property
    def span(self) -> Span:
        return Span(self.tokens[0].start, self.tokens[-1].end)


class Status(StrEnum):
    RESOLVED = "resolved"
    NON_REFERENTIAL = "non-referential"
    NO_ANTECEDENT = "no-antecedent"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A phrase that an anaphor may refer to."""

    span: Span  # The head with what precedes it: "the risk".
    phrase: Span  # The widest phrase with that head: "the risk of agranulocytosis".
    head: Span
    hobbs_rank: int  # From 1; phrases that Hobbs' search does not reach come after its own.
    source: str  # "hobbs", "sentence", "cataphor" or "earlier"
    agrees: bool  # In number.
    probability: float = 0.0


@dataclass(frozen=True, slots=True)
class Anaphor:
    """A model's answer. The candidates come best first, whatever the status."""

    span: Span
    status: Status
    candidates: tuple[Candidate, ...]
    non_referential: float = 0.0  # These two and the candidates' probabilities sum to one.
    no_antecedent: float = 0.0
    entity: Span | None = None  # Where the antecedent is a pronoun, the phrase behind it.

    @property
    def antecedent(self) -> Span | None:
        return self.candidates[0].span if self.status is Status.RESOLVED else None

    @property
    def probability(self) -> float:
        if self.status is Status.RESOLVED:
            return self.candidates[0].probability
        return self.non_referential if self.status is Status.NON_REFERENTIAL else self.no_antecedent


@dataclass(frozen=True, slots=True)
class Acronym:
    """Where a short form is declared."""

    short: Span
    long: Span


@dataclass(frozen=True, slots=True)
class Sense:
    span: Span
    key: str  # Of WordNet 3.0; it opens with the lemma.
    probability: float


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]
    anaphors: tuple[Anaphor, ...] = ()
    acronyms: tuple[Acronym, ...] = ()
    senses: tuple[Sense, ...] = ()
    chains: tuple[tuple[Span, ...], ...] = ()  # The mentions of each entity, in reading order.

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from resolver.formats.page import to_notebook  # That module imports this one.

        return to_notebook(self)


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
