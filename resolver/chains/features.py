"""What the default chain model sees of each markable and each pair."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

import numpy as np

from resolver.chains.candidates import is_anaphor, offers
from resolver.chains.mentions import FORMS, ROLES, Markable
from resolver.chains.sections import SECTIONS, sections_at
from resolver.document import Document, Span
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import singular
from resolver.syntax.heads import NOMINALS, Number, head_word

# Names the columns below. Stored models depend on them, so other columns need another name.
CHAIN_FEATURES = "chains-1"

_TAGS = ("NN", "NNS", "NNP", "NNPS", "PRP", "PRP$", "CD", "DT", "JJ")
_LABELS = ("NP", "NML")
_AFTER = ("PP", "SBAR", "VP", "ADJP", "NP", ",", "-LRB-", "PRN")
_LONGEST_VERB = 20
_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_QUANTIFIERS = frozenset("a an all any both each every no some another either".split())


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each markable with each earlier one that it is offered, nearest first."""

    own: np.ndarray  # These two have a row for each markable, and the others for each pair.
    own_cues: np.ndarray
    later: np.ndarray
    earlier: np.ndarray
    shared: np.ndarray
    shared_cues: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Pairs":
        chosen = (a[rows] for a in (self.later, self.earlier, self.shared, self.shared_cues))
        return Pairs(self.own, self.own_cues, *chosen)

    @property
    def starts(self) -> np.ndarray:
        """The first row of each later markable."""
        return np.flatnonzero(np.diff(self.later, prepend=-1))

    @property
    def values(self) -> np.ndarray:
        blocks = [self.shared, self.own[self.later], self.own[self.earlier]]
        return np.hstack(blocks, dtype=np.float32)

    @property
    def cues(self) -> np.ndarray:
        """Hashed words, by which a correction learns what a group does and does not link."""
        return np.hstack([self.shared_cues, self.own_cues[self.later], self.own_cues[self.earlier]])


def read_pairs(document: Document, markables: Sequence[Markable]) -> Pairs | None:
    """None if nothing is offered. The seven words are left to the pronoun model."""
    numbers = [
        (n, k)
        for n, offered in enumerate(offers(markables))
        if not is_anaphor(markables[n])
        for k in offered
    ]
    if not numbers:
        return None
    reading, every = _Reading(document, markables), range(len(markables))
    later, earlier = np.array(numbers, dtype=np.int32).T
    shared = np.array([reading.of_pair(n, k) for n, k in numbers], dtype=np.float32)
    # How each compares with its rivals for the same markable.
    starts = np.flatnonzero(np.diff(later, prepend=-1))
    group = np.searchsorted(starts, np.arange(len(later)), side="right") - 1
    best = np.maximum.reduceat(shared[:, :3], starts)[group]
    place = np.arange(len(later)) - starts[group]
    return Pairs(
        _squashed(np.array([reading.of_markable(n) for n in every], dtype=np.float32)),
        _hashed([reading.cues(n) for n in every]),
        later,
        earlier,
        _squashed(np.column_stack([shared, best - shared[:, :3], place])),
        _hashed([reading.pair_cues(n, k) for n, k in numbers]),
    )


class _Reading:
    def __init__(self, document: Document, markables: Sequence[Markable]) -> None:
        self.text, self.markables = document.text, markables
        self.sentences = document.sentences
        self.cores = [frozenset(m.words) for m in markables]
        self.wholes = [frozenset(m.words + m.following) for m in markables]
        self.codes = [frozenset(filter(_is_code, words)) for words in self.wholes]
        uses = Counter(word for words in self.wholes for word in words)
        self.rarity = {word: log((len(markables) + 1) / count) for word, count in uses.items()}
        self.keys = Counter(m.key for m in markables)
        self.bags = Counter(self.wholes)
        self.heads = Counter(m.head for m in markables)
        self.wordings = Counter((m.key, m.following) for m in markables)
        self.definites = Counter(m.key for m in markables if m.form == "definite")
        self.plurals = Counter(m.key for m in markables if m.number is Number.PLURAL)
        self.modifiers = Counter(m.key for m in markables if m.role == "modifier")
        self.modified = Counter(m.key for m in markables if m.following)
        seen: Counter[str] = Counter()
        self.repeats = []  # How often its key came before.
        for markable in markables:
            self.repeats.append(seen[markable.key])
            seen[markable.key] += 1
        breaks = [match.start() for match in re.finditer(r"\n+", self.text)]
        self.paragraphs = [bisect_right(breaks, m.span.start) for m in markables]
        self.sections = sections_at([m.span.start for m in markables], self.text)
        self.hosts = _hosts(markables)
        self.letters = [
            frozenset(m.key[at : at + 3] for at in range(len(m.key))) for m in markables
        ]
        self.declared = {span.end for a in document.acronyms for span in (a.short, a.long)}
        self.short_forms = {a.short.of(self.text) for a in document.acronyms}
        self.neighbours = [self._neighbours(m) for m in markables]
        self.governors = [_governor(m, self.text) for m in markables]
        self.governed = Counter(zip((m.key for m in markables), self.governors, strict=True))
        self.variety = Counter(key for key, _ in self.governed)
        self.subjects = Counter(m.key for m in markables if m.role == "subject")
        self.indefinites = Counter(m.key for m in markables if m.form == "indefinite")
        self.first = {m.key: m.sentence for m in reversed(markables)}
        self.last = {m.key: m.sentence for m in markables}
        self.contexts = [
            frozenset(t.of(self.text).lower() for t in sentence.tokens if t.end - t.start > 3)
            for sentence in document.sentences
        ]

    def of_markable(self, n: int) -> list[float]:
        m = self.markables[n]
        phrase, count = m.phrase, self.keys[m.key]
        head, parent = phrase.head.span.of(self.text), phrase.ancestors[-1]
        after = [c.label for c in phrase.widest.children if c.span.start >= m.span.end]
        sentence = self.sentences[m.sentence]
        before, following = self.neighbours[n]
        host, opening = self.markables[self.hosts[n]], self.text[sentence.span.start : m.span.start]
        return [
            *(m.form == form for form in FORMS),
            *(m.role == role for role in ROLES),
            *(phrase.head.label == tag for tag in _TAGS),
            *(phrase.widest.label == label for label in _LABELS),
            *(after[:1] == [label] for label in _AFTER),
            m.number is Number.PLURAL,
            m.is_name,
            m.category is None,
            m.category == "noun.person",
            m.category in {"noun.animal", "noun.body", "noun.substance"},
            m.category in {"noun.act", "noun.event", "noun.process", "noun.phenomenon"},
            m.category in {"noun.cognition", "noun.attribute", "noun.communication"},
            m.category in {"noun.time", "noun.quantity"},
            m.determiner in _QUANTIFIERS,
            phrase.is_coordination,
            len(m.words),
            len(m.following),
            len(m.spelling),
            len(head),
            sum(map(str.isupper, head)) / len(head),
            sum(map(str.isdigit, head)) / len(head),
            m.spelling[0].isdigit(),
            m.spelling[-1].isdigit(),
            len(self.codes[n]),
            m.spelling in self.short_forms,
            m.span.end in self.declared,
            before == "(",
            following == ")",
            following == "(",
            following in {"-", "/"},
            before in {"-", "/"},
            before == "of",
            m.span.start == sentence.span.start,
            parent.span.end - phrase.widest.span.end,
            phrase.widest.span.start - parent.span.start,
            len(phrase.ancestors),
            len(sentence.tokens),
            count,
            self.repeats[n],
            count / self.heads[m.head] if self.heads[m.head] else 0,
            self.heads[m.head],
            self.wordings[m.key, m.following],
            self.definites[m.key] / count,
            self.plurals[m.key] / count,
            self.modifiers[m.key] / count,
            self.modified[m.key] / count,
            self.subjects[m.key] / count,
            self.indefinites[m.key] / count,
            count - self.modifiers[m.key],
            self.governed[m.key, self.governors[n]] / count,
            self.variety[m.key],
            self.first[m.key] / len(self.sentences),
            (self.last[m.key] - self.first[m.key]) / len(self.sentences),
            m.sentence / len(self.sentences),
            m.is_figure,
            _commonness(m.head),
            self.text[sentence.span.end - 1] == ".",
            opening.count("(") > opening.count(")"),
            opening.count("[") > opening.count("]"),
            self.keys[host.key] * (host is not m),
            self.wordings[host.key, host.following] * (host is not m),
            host.phrase.is_coordination,
            host.is_name,
            self.bags[self.wholes[n]],
            m.spelling.istitle(),
            max(map(self.rarity.__getitem__, self.wholes[n]), default=0),
            len(self.markables),
            *(self.sections[n] == section for section in SECTIONS),
            m.determiner in {"our", "my"} or m.key in {"we", "i"},
            m.is_third_person,
            m.gender in {"male", "female"},
            head.lower().endswith(("self", "selves")),
        ]

    def of_pair(self, n: int, k: int) -> list[float]:
        """The first three are also compared among a markable's candidates."""
        one, other = self.markables[n], self.markables[k]
        core, its_core, whole, its_whole = (
            self.cores[n], self.cores[k], self.wholes[n], self.wholes[k]
        )  # fmt: skip
        shared, new, lost = (
            sum(sorted(self.rarity[word] for word in words))
            for words in (whole & its_whole, whole - its_whole, its_whole - whole)
        )
        return [
            shared / (shared + new + lost or 1),
            _jaccard(core, its_core),
            (one.key == other.key) + (one.spelling == other.spelling),
            shared,
            new,
            lost,
            one.key == other.key,
            one.words == other.words,
            one.spelling.lower() == other.spelling.lower(),
            one.spelling[1:] == other.spelling[1:],
            one.head == other.head,
            one.phrase.head.span.of(self.text) == other.phrase.head.span.of(self.text),
            one.following == other.following,
            one.following[:2] == other.following[:2],
            _jaccard(frozenset(one.following), frozenset(other.following)),
            one.words[:1] == other.words[:1],
            one.words[-2:] == other.words[-2:],
            len(core - its_whole),
            len(its_core - whole),
            len(self.codes[n] - self.codes[k]),
            len(self.codes[k] - self.codes[n]),
            one.determiner == other.determiner,
            one.role == other.role,
            one.number.agrees_with(other.number),
            _agreement(one.gender, other.gender),
            _agreement(one.category, other.category),
            self.neighbours[n][0] == self.neighbours[k][0],
            self.neighbours[n][1] == self.neighbours[k][1],
            self.neighbours[n][1] in its_core or self.neighbours[k][1] in core,
            other.phrase.widest.span.contains(one.span),
            other.phrase.ancestors[-1].span.contains(one.span),
            self.governors[n] == self.governors[k],
            self.governors[n] == other.head or self.governors[k] == one.head,
            "".join(one.words) == "".join(other.words),
            n - k,
            one.sentence - other.sentence,
            self.paragraphs[n] - self.paragraphs[k],
            _jaccard(self.contexts[one.sentence], self.contexts[other.sentence]),
            _jaccard(self.letters[n], self.letters[k]),
            _jaccard(self.wholes[self.hosts[n]], self.wholes[self.hosts[k]]),
            self.sections[n] == self.sections[k],
            one.spelling == other.spelling,
            whole == its_whole,
        ]

    def cues(self, n: int) -> list[str]:
        m = self.markables[n]
        before, following = self.neighbours[n]
        is_modifier = m.role == "modifier"
        return [
            f"{m.head} {is_modifier}",
            f"{m.key} {m.form} {is_modifier} {bool(m.following)}",
            m.spelling.split()[0].lower() if len(m.words) > 1 else m.determiner,
            before,
            f"{following} {is_modifier} {m.is_name}",
            f"{self.governors[n]} {m.role} {m.is_name}",
            f"{m.category} {m.form} {is_modifier}",
            m.head[-3:],
            re.sub(r"(.)\1+", r"\1", m.spelling.translate(_SHAPES))[-8:],
            m.key,
        ]

    def pair_cues(self, n: int, k: int) -> list[str]:
        one, other = self.markables[n], self.markables[k]
        differing = sorted(self.cores[n] ^ self.cores[k], key=lambda w: (self.rarity[w], w))
        return [
            f"heads {one.head} {other.head} {one.key == other.key}",
            f"determiners {one.determiner} {other.determiner} {one.key == other.key}",
            f"differs {differing[:1]} {min(len(differing), 3)}",
        ]

    def _neighbours(self, markable: Markable) -> tuple[str, str]:
        tokens = self.sentences[markable.sentence].tokens
        first = bisect_right(tokens, Span(markable.span.start, markable.span.start))
        after = bisect_right(tokens, Span(markable.span.end, markable.span.end))
        return (
            tokens[first - 1].of(self.text).lower() if first else "",
            tokens[after].of(self.text).lower() if after < len(tokens) else "",
        )


def _hashed(rows: list[list[str]]) -> np.ndarray:
    codes = [[crc32(cue.encode(errors="replace"), n) for n, cue in enumerate(row)] for row in rows]
    return np.array(codes, dtype=np.uint32)


def _squashed(values: np.ndarray) -> np.ndarray:
    """Counts have long tails."""
    return (np.sign(values) * np.log1p(np.abs(values))).astype(np.float16)


def _hosts(markables: Sequence[Markable]) -> list[int]:
    """For each, the nearest markable that it is inside, or else itself."""
    owners = {id(node): n for n, m in enumerate(markables) for node in m.phrase.nodes}
    return [
        next((owners[id(a)] for a in reversed(m.phrase.ancestors) if id(a) in owners), n)
        for n, m in enumerate(markables)
    ]


def _governor(markable: Markable, text: str) -> str:
    """The noun that it modifies or depends on, or else the verb."""
    for node in reversed(markable.phrase.ancestors[-3:]):
        if node.label in NOMINALS and (head := head_word(node)) is not markable.phrase.head:
            return singular(head.span.of(text))
        if node.label == "VP":
            return node.children[0].span.of(text).lower()[:_LONGEST_VERB]
    return ""


@lru_cache(maxsize=50_000)
def _commonness(noun: str) -> int:
    """Its uses in WordNet's tagged texts."""
    return sum(sense.count + 1 for sense in load_wordnet().senses(noun))


def _is_code(word: str) -> bool:
    return len(word) == 1 or not word.isalpha()


def _jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)


def _agreement(one: str | None, other: str | None) -> int:
    return 0 if one is None or other is None else 1 if one == other else -1
