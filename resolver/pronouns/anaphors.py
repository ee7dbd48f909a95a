"""Finding the anaphors of a text, and the sentences that each one can reach."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from resolver.annotations import Kind
from resolver.document import Anaphor, Node, Sentence, Span, Status
from resolver.syntax.heads import NOMINALS, NOUN_TAGS, head_word, is_coordination
from resolver.syntax.sentences import is_section_label
from resolver.syntax.tokens import tokenize

DEMONSTRATIVES = ("this", "these")
POSSESSIVES = ("its", "their")
WORDS = ("it", "they", "them", *POSSESSIVES, *DEMONSTRATIVES)

WINDOW_SENTENCES = 2  # Before the anaphor's own.
FURTHEST_SENTENCE = 20  # For demonstratives: longer than abstracts, far shorter than articles.
_TRIGGER = re.compile(rf"(?<![a-z])(?:{'|'.join(WORDS)})", re.IGNORECASE)
_OPENING_TOKENS = 8  # A personal pronoun further into its sentence seldom points out of it.

# Nouns with which authors point at their own paper or its findings.
PAPER_NOUNS = frozenset(
    (
        "analysis article data evidence experiment finding investigation observation overview "
        "paper report research result review study survey trial work"
    ).split()
)
_ENDINGS = {
    "mice": "mouse", "children": "child", "men": "man", "ies": "y",
    "yses": "ysis", "sses": "ss", "xes": "x", "ches": "ch",
}  # fmt: skip


@dataclass(frozen=True)
class Site:
    """Where an anaphor stands. Sentences are given by number."""

    trigger: Span
    word: str
    sentence: int
    window: tuple[int, ...]  # The sentences before it that Hobbs' search reads, nearest first.
    earlier: tuple[int, ...]  # Those that only a demonstrative reaches, nearest first.

    @property
    def sentences(self) -> tuple[int, ...]:
        return (self.sentence, *self.window, *self.earlier)


def find_triggers(text: str) -> list[Span]:
    """The seven words. They do not depend on the parser, so they can key annotations."""
    stretches = (found for found in re.finditer(r"\S+", text) if _TRIGGER.search(found[0]))
    return [
        Span(stretch.start() + token.start, stretch.start() + token.end)
        for stretch in stretches
        for token in tokenize(stretch[0])
        if token.of(stretch[0]).lower() in WORDS
    ]


def find_sites(text: str, sentences: Sequence[Sentence]) -> list[Site]:
    starts = [sentence.span.start for sentence in sentences]
    prose = [n for n, sentence in enumerate(sentences) if not is_section_label(sentence, text)]
    sites = []
    for trigger in find_triggers(text):
        word, number = trigger.of(text).lower(), max(bisect_right(starts, trigger.start) - 1, 0)
        count = bisect_right(prose, number - 1)
        before = prose[max(count - FURTHEST_SENTENCE, 0) : count][::-1]
        title = prose[:1] if count > FURTHEST_SENTENCE else []
        earlier = before[WINDOW_SENTENCES:] + title if word in DEMONSTRATIVES else []
        sites.append(Site(trigger, word, number, tuple(before[:WINDOW_SENTENCES]), tuple(earlier)))
    return sites


def stays_near(site: Site, text: str, sentences: Sequence[Sentence]) -> bool:
    """Whether an earlier sentence seldom has its antecedent: a personal pronoun well into its own
    sentence, or a name for the paper.
    """
    tokens = sentences[site.sentence].tokens
    if site.word in DEMONSTRATIVES:
        return not PAPER_NOUNS.isdisjoint(_next_words(site, text, sentences))
    return bisect_right(tokens, site.trigger) > _OPENING_TOKENS


def narrow(site: Site, text: str, sentences: Sequence[Sentence]) -> Site:
    """For the fast model: only the sentences that nearly always hold the antecedent."""
    if stays_near(site, text, sentences):
        return replace(site, window=(), earlier=())
    words = _next_words(site, text, sentences) if site.word in DEMONSTRATIVES else set()
    repeating = (
        number
        for number in (*site.window, *site.earlier)
        if any(singular(token.of(text)) in words for token in sentences[number].tokens)
    )
    nearest, window = islice(repeating, 1 if words else 0), site.window[:1]
    return replace(site, window=window, earlier=tuple(n for n in nearest if n not in window))


def _next_words(site: Site, text: str, sentences: Sequence[Sentence]) -> set[str]:
    """A demonstrative's noun is not known before parsing, but is mostly one of these."""
    tokens = sentences[site.sentence].tokens
    following = tokens[bisect_right(tokens, site.trigger) :][:2]
    return {singular(token.of(text)) for token in following if token.end - token.start > 3}


@dataclass(frozen=True)
class Occurrence:
    """An anaphor in its tree."""

    span: Span
    path: tuple[Node, ...]  # From the root to the anaphor's own phrase, or to a possessive word.
    noun: Node | None  # Of "these patients".


def locate(site: Site, tree: Node) -> Occurrence:
    *above, leaf = tree.path_to(site.trigger.start)
    parent = above[-1]
    if site.word in POSSESSIVES or parent.label not in NOMINALS:
        return Occurrence(site.trigger, (*above, leaf), None)
    following = [child for child in parent.children if child.span.start >= leaf.span.end]
    nouns = [c for c in following if c.label in NOUN_TAGS or c.label in NOMINALS]
    nouns = nouns or [child for child in following if child.label in {"CD", "JJ", "VBG"}]
    if site.word not in DEMONSTRATIVES or not nouns:
        return Occurrence(site.trigger, tuple(above), None)
    noun = head_word(nouns[-1] if is_coordination(parent) else parent)
    if noun.span.start < leaf.span.end:
        noun = head_word(nouns[-1])
    words = [c for c in following if c.label == "CD" and c.span.start == noun.span.end + 1]
    return Occurrence(Span(site.trigger.start, (words or [noun])[-1].span.end), tuple(above), noun)


def likely_kind(anaphor: Anaphor, text: str) -> Kind:
    """Models give only a status; the wording says which kind of answer that most often is."""
    if anaphor.status is not Status.NO_ANTECEDENT:
        return Kind.SAME if anaphor.status is Status.RESOLVED else Kind.NON_REFERENTIAL
    words = anaphor.span.of(text).split()
    if len(words) == 1:
        return Kind.CLAUSE
    return Kind.PAPER if singular(words[-1]) in PAPER_NOUNS else Kind.NOTHING


@lru_cache(20_000)
def singular(noun: str) -> str:
    """Enough morphology to see that two nouns are the same word."""
    noun = noun.lower()
    for plural, ending in _ENDINGS.items():
        if noun.endswith(plural):
            return noun.removesuffix(plural) + ending
    return noun if noun.endswith(("ss", "is", "us")) else noun.removesuffix("s")
