"""The nouns of a document that WordNet knows, and the context that each is judged in."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from resolver.document import Document, Node, Span
from resolver.lexicon.acronyms import uses_of
from resolver.lexicon.wordnet import WordNet
from resolver.syntax.heads import NOUN_TAGS

_LONGEST_COMPOUND = 5  # Tokens.
_OPENS_COMPOUND = NOUN_TAGS | {"JJ", "VBG", "VBN", "CD"}
_NOUNS_A_CONTEXT = 120  # An abstract is one context; an article is cut into such stretches.


@dataclass(frozen=True)
class Noun:
    span: Span
    lemma: str
    vector: bytes = b""  # What the encoder made of it, if it has several senses.


class Question(NamedTuple):
    """All that the methods see of a noun."""

    lemma: str
    context: frozenset[str]
    vector: bytes = b""


def find_nouns(document: Document, wordnet: WordNet) -> list[Noun]:
    """In order. A compound is one noun, and an acronym has the lemma of its long form."""
    text = document.text
    long_forms = {span: acronym.long.of(text) for span, acronym in uses_of(document.acronyms, text)}
    nouns = []
    for sentence in document.sentences:
        leaves = sentence.tree.leaves() if sentence.tree else []
        mistagged = _mistagged_heads(sentence.tree) if sentence.tree else set()
        end = len(leaves)
        while end:
            last = leaves[end - 1]
            start, lemma = end - 1, None
            if last.span in long_forms:
                words = long_forms[last.span].split()
                endings = (wordnet.noun_lemma(" ".join(words[n:])) for n in range(len(words)))
                lemma = next(filter(None, endings), None)
            elif last.label in NOUN_TAGS or last.span in mistagged:
                start, lemma = _longest_ending_at(leaves, end, text, wordnet)
            if lemma:
                nouns.append(Noun(Span(leaves[start].span.start, last.span.end), lemma))
            end = start
    return sorted(nouns, key=lambda noun: noun.span)


def _mistagged_heads(tree: Node) -> set[Span]:
    """Words that end a noun phrase with a determiner, and so are nouns whatever their tag."""
    return {
        node.children[-1].span
        for node in tree.walk()
        if node.label == "NP"
        and node.children[0].label in {"DT", "PRP$"}
        and node.children[-1].label in {"JJ", "VB", "VBG", "VBN", "VBP", "VBZ", "AFX"}
    }


def _longest_ending_at(
    leaves: list[Node], end: int, text: str, wordnet: WordNet
) -> tuple[int, str | None]:
    for start in range(max(end - _LONGEST_COMPOUND, 0), end):
        if leaves[start].label in _OPENS_COMPOUND:
            words = text[leaves[start].span.start : leaves[end - 1].span.end]
            lemmas = map(wordnet.noun_lemma, _spellings(words, leaves[start]))
            if len(words) > 1 and (lemma := next(filter(None, lemmas), None)):
                return start, lemma
    return end - 1, None


def _spellings(words: str, first: Node) -> dict[str, None]:
    """WordNet has "half-century" and "guestroom" one way only. A black bird is no blackbird."""
    parts = words.replace("-", " ").split()
    closed = "".join(parts) if first.label in NOUN_TAGS else words.replace("-", "")
    return dict.fromkeys([words.rstrip("."), words, " ".join(parts), "-".join(parts), closed])


class Contexts:
    """A document's nouns in stretches of about an abstract's length."""

    def __init__(self, nouns: Sequence[Noun]) -> None:
        count = max(round(len(nouns) / _NOUNS_A_CONTEXT), 1)
        stretches = [
            nouns[n * len(nouns) // count : (n + 1) * len(nouns) // count] for n in range(count)
        ]
        self.all = [frozenset(noun.lemma for noun in stretch) for stretch in stretches]
        self._starts = [stretch[0].span.start for stretch in stretches[1:]]
        self._vectors = {(noun.lemma, noun.span.start): noun.vector for noun in nouns}
        self._any_vector = {noun.lemma: noun.vector for noun in nouns}

    def question(self, lemma: str, start: int) -> Question:
        """A noun that the parse missed borrows the vector of another use, if there is one."""
        vector = self._vectors.get((lemma, start)) or self._any_vector.get(lemma, b"")
        return Question(lemma, self.at(start), vector)

    def at(self, offset: int) -> frozenset[str]:
        return self.all[bisect_right(self._starts, offset)]
