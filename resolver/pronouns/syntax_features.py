"""What the trees and the wording say about an anaphor, and about each of its candidates."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from resolver.document import Node, Sentence
from resolver.pronouns.anaphors import DEMONSTRATIVES, PAPER_NOUNS, POSSESSIVES, WORDS, singular
from resolver.pronouns.candidates import Offer, Search
from resolver.pronouns.wording import QUANTITIES
from resolver.syntax.heads import (
    CLAUSES,
    NOUN_TAGS,
    PRONOUN_TAGS,
    Number,
    Phrase,
    head_word,
    word_number,
)

_SPEAKERS = frozenset(("i me my we us our you your he him his she her there").split())
_BE = frozenset("is are was were be been being as".split())
_EXTRAPOSED = re.compile(r"(?:\s+[\w-]+){1,6}?\s+(?:that|whether|to|if|how|why|which|what)\b")
_REPORTING = re.compile(
    r"(?:\s+[\w-]+){0,3}?\s+(?:suggest|indicat|show|demonstrat|support|reveal|confirm|impl[yi]|mean)"
)
_NUMERALS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_STEM = 5  # Letters that "reduction" must share with "reduced".
_COUNTED_MENTIONS = 400  # Tokens back; about an abstract, so that articles look like abstracts.


class _Form(NamedTuple):
    """What a phrase is like, whatever the anaphor."""

    head: str
    words: set[str]
    values: dict[str, float]


class SyntaxFeatures:
    """For one document. Stored models weigh features by position: add new ones in a new set."""

    def __init__(self, text: str, sentences: Sequence[Sentence]) -> None:
        self.text = text
        tokens = [token for sentence in sentences for token in sentence.tokens]
        self.starts = [token.start for token in tokens]
        self.uses: dict[str, list[int]] = defaultdict(list)
        for number, token in enumerate(tokens):
            self.uses[singular(token.of(text))].append(number)
        self._forms: dict[Phrase, _Form] = {}
        self.title = {singular(token.of(text)) for s in sentences[:1] for token in s.tokens}

    def of_anaphor(self, search: Search) -> dict[str, float]:
        site, occurrence = search.site, search.occurrence
        noun = self._lemma(occurrence.noun)
        same_noun = [o for o in search.offers if self._lemma(o.phrase.head) == noun]
        here = bisect_left(self.starts, site.trigger.start)
        path = occurrence.path
        modifiers = {singular(word) for word in occurrence.span.of(self.text).split()[1:-1]}
        verb_phrase = next((c for c in path[-2].children if c.label == "VP"), None)
        return {
            **{f"word is {word}": site.word == word for word in WORDS},
            "has a noun": noun is not None,
            "noun names the paper": noun in PAPER_NOUNS,
            "same noun in the window": any(o.candidate.source != "earlier" for o in same_noun),
            "same noun among the candidates": bool(same_noun),
            "uses of the noun": log1p(self._uses_before(noun, here)),
            "is the subject": _is_subject(path[-1], path[-2]),
            "is the object of a preposition": path[-2].label == "PP",
            "opens the sentence": path[0].span.start == site.trigger.start,
            "is in the first sentence": site.sentence == 0,
            "a clause opens soon after": bool(_EXTRAPOSED.match(self.text, site.trigger.end)),
            "its verb takes a clause": verb_phrase is not None and _takes_clause(verb_phrase),
            "a verb of reporting follows": bool(_REPORTING.match(self.text, occurrence.span.end)),
            "of follows": self.text.startswith(" of ", occurrence.span.end),
            "follows of": self._word_before(path[-1]) == "of",
            "follows in": self._word_before(path[-1]) == "in",
            "has a numeral": not modifiers.isdisjoint(_NUMERALS),
            "has modifiers": bool(modifiers),
            "has a new modifier": any(not self._uses_before(word, here) for word in modifiers),
            "is written in capitals": site.trigger.of(self.text).isupper(),
        }

    def table(self, search: Search) -> np.ndarray:
        rows = [[*values.values()] for values in self.of_candidates(search)]
        return np.array(rows, dtype=np.float32).astype(np.float16)

    def of_candidates(self, search: Search) -> list[dict[str, float]]:
        here = bisect_left(self.starts, search.site.trigger.start)
        noun = self._lemma(search.occurrence.noun)
        nearest_first = sorted(
            search.offers,
            key=lambda o: (
                o.candidate.head.start > search.site.trigger.start,
                -o.candidate.head.start,
            ),
        )
        order = {id(offer): n for n, offer in enumerate(nearest_first)}
        first_agreeing = next((o for o in search.offers if o.candidate.agrees), None)
        nearest_agreeing = next((o for o in nearest_first if o.candidate.agrees), None)
        nearest_same = next((o for o in nearest_first if self._lemma(o.phrase.head) == noun), None)
        nearest_by_head = {self._lemma(o.phrase.head): o for o in reversed(nearest_first)}
        return [
            {
                # First, since the model reads it as a rule too.
                "is no name for the paper": noun in PAPER_NOUNS
                and self._lemma(offer.phrase.head) not in PAPER_NOUNS,
                "nearest with its head": offer is nearest_by_head[self._lemma(offer.phrase.head)],
                "first in Hobbs order that agrees": offer is first_agreeing,
                "nearest that agrees": offer is nearest_agreeing,
                "nearest with the same noun": offer is nearest_same,
                "phrases in between": log1p(order[id(offer)]),
                **self._distance(offer, here),
                **self._form(offer).values,
                "agrees in number": offer.candidate.agrees,
                "uses of the head": log1p(self._uses_before(self._form(offer).head, here)),
                **self._role(offer, search),
                **self._likeness(offer, search),
                **self._kind(offer, search),
            }
            for offer in search.offers
        ]

    def _distance(self, offer: Offer, here: int) -> dict[str, float]:
        candidate = offer.candidate
        head = bisect_left(self.starts, candidate.head.start)
        phrase_end = bisect_left(self.starts, candidate.phrase.end)
        return {
            "Hobbs distance": log(candidate.hobbs_rank),
            "missed by Hobbs": candidate.source == "sentence",
            "beyond the window": candidate.source == "earlier",
            "follows the anaphor": head > here,
            "in the same sentence": offer.sentences_back == 0,
            "in the previous sentence": offer.sentences_back == 1,
            "sentences back": log1p(offer.sentences_back),
            "words from the head": log1p(abs(here - head)),
            "words from the phrase": log1p(abs(here - phrase_end)),
        }

    def _form(self, offer: Offer) -> _Form:
        if (phrase := offer.phrase) not in self._forms:
            words = [singular(leaf.span.of(self.text)) for leaf in phrase.widest.leaves()]
            head = singular(phrase.head.span.of(self.text))
            self._forms[phrase] = _Form(head, set(words), self._of_phrase(phrase, len(words)))
        return self._forms[phrase]

    def _of_phrase(self, phrase: Phrase, length: int) -> dict[str, float]:
        head = phrase.head.span.of(self.text)
        opening = phrase.span.of(self.text).partition(" ")[0].lower()
        return {
            "number is unknown": phrase.number(self.text) is Number.UNKNOWN,
            "is a coordination": phrase.is_coordination,
            "is a pronoun": phrase.head.label in PRONOUN_TAGS,
            "is a speaker or a person's pronoun": head.lower() in _SPEAKERS,
            "head is a noun": phrase.head.label in NOUN_TAGS,
            "head is a number": phrase.head.label == "CD",
            "head looks like a name": self._is_name(phrase.head),
            "head is a quantity": head.lower() in QUANTITIES,
            "head names the paper": singular(head) in PAPER_NOUNS,
            "is definite": opening == "the",
            "is indefinite": opening in {"a", "an"},
            "is demonstrative": opening in {"this", "these"},
            "has words after its head": phrase.widest.span.end > phrase.span.end,
            "length": log(length),
            "head is in the title": singular(head) in self.title,
        }

    def _role(self, offer: Offer, search: Search) -> dict[str, float]:
        node, ancestors = offer.phrase.widest, offer.phrase.ancestors
        parent, path = ancestors[-1], search.occurrence.path
        anaphor = search.site.trigger
        labels = [ancestor.label for ancestor in ancestors]
        subject = _is_subject(node, parent)
        commands = parent.span.contains(anaphor)
        clauses_above = [n for n in path if n.label in CLAUSES and parent.span.contains(n.span)]
        own_clause = subject and commands and len(clauses_above) == 1
        possessive = search.site.word in POSSESSIVES
        is_joined = any(child.label == "CC" for child in parent.children)
        return {
            "is a subject": subject,
            "is the main subject": subject and "VP" not in labels and "SBAR" not in labels,
            "is an object": parent.label == "VP",
            "is the object of a preposition": parent.label == "PP",
            "follows of": parent.children[0].span.of(self.text) == "of",
            "follows a quantity": parent.label == "PP" and self._word_before(parent) in QUANTITIES,
            "is a predicate": parent.children[0].span.of(self.text) in _BE,
            "is in apposition": parent.label == "NP" and not is_joined and node.label == "NP",
            "is a modifier": node.label not in {"NP", "PRP$"},
            "is part of a coordination": is_joined and parent.label == "NP",
            "is in brackets": "PRN" in labels,
            "noun phrases above": log1p(labels.count("NP")),
            "depth": log(len(labels)),
            "commands the anaphor": commands,
            "holds the anaphor": node.span.contains(anaphor),
            "is a subject above the anaphor": subject and commands,
            "is the subject of a possessive's clause": own_clause and possessive,
            "is the subject of another anaphor's clause": own_clause and not possessive,
            "is joined to a possessive's phrase": commands
            and is_joined
            and possessive
            and not subject,
            "both are subjects": subject and _is_subject(path[-1], path[-2]),
        }

    def _likeness(self, offer: Offer, search: Search) -> dict[str, float]:
        occurrence, phrase = search.occurrence, offer.phrase
        noun, head = self._lemma(occurrence.noun), phrase.head.span.of(self.text).lower()
        words = {singular(word) for word in occurrence.span.of(self.text).split()[1:]}
        theirs = self._form(offer).words
        same_number = word_number(head) is word_number(search.site.word)
        is_bare = noun is None
        return {
            "same noun": singular(head) == noun,
            "same noun and number": singular(head) == noun and offer.candidate.agrees,
            "holds the noun": noun in theirs,
            "head is one of the anaphor's words": singular(head) in words,
            "shares modifiers": len((words - {noun}) & theirs) / max(len(words) - 1, 1),
            "is an anaphor of the same number": head in WORDS and same_number,
            "same sentence as a bare anaphor": is_bare and offer.sentences_back == 0,
            "sentences back from a bare anaphor": is_bare * log1p(offer.sentences_back),
            "coordination for a plural": phrase.is_coordination
            and word_number(search.site.word) is Number.PLURAL,
        }

    def _kind(self, offer: Offer, search: Search) -> dict[str, float]:
        """What counts for only some kinds of anaphor."""
        phrase, occurrence = offer.phrase, search.occurrence
        noun, head = self._lemma(occurrence.noun), self._lemma(phrase.head) or ""
        is_vague = search.site.word in DEMONSTRATIVES and (noun is None or noun in PAPER_NOUNS)
        is_possessive = search.site.word in POSSESSIVES
        is_subject = _is_subject(phrase.widest, phrase.ancestors[-1])
        owned = self._lemma(head_word(occurrence.path[-2])) if is_possessive else None
        owner = next((n for n in reversed(phrase.ancestors) if n.label == "NP"), None)
        above = self._lemma(head_word(owner)) if owner else None
        numerals = {_NUMERALS.get(word) for word in occurrence.span.of(self.text).split()} - {None}
        counts = {_NUMERALS.get(word.lower()) for word in phrase.span.of(self.text).split()}
        if phrase.is_coordination:
            counts.add(sum(c.label[0] == "N" for c in phrase.nodes[-1].children))
        return {
            "subject, for a vague demonstrative": is_vague and is_subject,
            "depth, for a vague demonstrative": is_vague * log(len(phrase.ancestors)),
            "previous sentence, for a vague demonstrative": is_vague and offer.sentences_back == 1,
            "both name the paper": noun in PAPER_NOUNS and head in PAPER_NOUNS,
            "same sentence as a possessive": is_possessive and offer.sentences_back == 0,
            "subject, for a possessive": is_possessive and is_subject,
            "modifier, for a possessive": is_possessive and phrase.widest.label != "NP",
            "is what the possessive owns": head == owned,
            "belongs to what the possessive owns": owned is not None and above == owned,
            "belongs to the anaphor's noun": noun is not None and above == noun,
            "same stem as the noun": noun is not None and head[:_STEM] == noun[:_STEM],
            "same count": bool(numerals & counts),
            "another count": bool(numerals) and bool(counts - {None}) and not numerals & counts,
            "plural noun for a plural": phrase.head.label == "NNS" and offer.candidate.agrees,
            "name for another noun": noun not in {None, head} and self._is_name(phrase.head),
            "runs past its head": offer.candidate.span.end > phrase.span.end,
        }

    def _is_name(self, word: Node) -> bool:
        letters = word.span.of(self.text)
        return len(letters) > 1 and not letters[1:].islower()

    def _lemma(self, node: Node | None) -> str | None:
        return singular(node.span.of(self.text)) if node else None

    def _word_before(self, node: Node) -> str:
        start = self.starts[max(bisect_left(self.starts, node.span.start) - 1, 0)]
        return self.text[start : node.span.start].strip().lower()

    def _uses_before(self, lemma: str | None, here: int) -> int:
        uses = self.uses.get(lemma or "", [])
        return bisect_left(uses, here) - bisect_left(uses, here - _COUNTED_MENTIONS)


def _is_subject(node: Node, parent: Node) -> bool:
    return parent.label in CLAUSES and any(
        child.label == "VP" and child.span.start >= node.span.end for child in parent.children
    )


def _takes_clause(verb_phrase: Node) -> bool:
    """As in "is likely that ..." and "has been shown to ..."."""
    return any(
        child.label in {"SBAR", "S"} or (child.label in {"VP", "ADJP"} and _takes_clause(child))
        for child in verb_phrase.children
    )
