"""The features that ask WordNet: number, animacy and semantic similarity."""

from collections.abc import Iterable
from dataclasses import dataclass

from resolver.lexicon.wordnet import Synset, WordNet, WordSense
from resolver.senses.dictionary import gloss_nouns
from resolver.syntax.heads import NOUN_TAGS, Number, Phrase

HYPERNYM_LEVELS = 3  # Higher up, everything is like everything else.

_ANIMATE = frozenset({"person", "animal", "people"})
_COLLECTIVE = frozenset({"social_group", "people", "animal_group"})


@dataclass(frozen=True)
class Meaning:
    """A noun's sense in context. For one that WordNet lacks, its Wikipedia category's."""

    sense: WordSense
    wikipedia_gloss: str | None = None


def number_of(phrase: Phrase, text: str, wordnet: WordNet) -> str:
    """A collective noun counts as plural, since it can be "they"."""
    head = phrase.head.span.of(text).lower()
    last = phrase.nodes[-1].leaves()[-1]
    if last.label == "POS" and len(last.span.of(text)) == 1:  # "the patients' doses"
        return Number.PLURAL.value
    number = phrase.number(text)
    lemma = wordnet.noun_lemma(head) if phrase.head.label in NOUN_TAGS else None
    if lemma and number is not Number.PLURAL and not phrase.is_coordination:
        is_inflected = lemma != head
        if is_inflected or _is_a(wordnet.senses(lemma)[0].synset, _COLLECTIVE, wordnet):
            return Number.PLURAL.value
    return number.value


def animacy_of(senses: Iterable[WordSense], wordnet: WordNet) -> str:
    """Each sense votes with how often it is used."""
    lead = sum((s.count + 1) * (1 if _is_a(s.synset, _ANIMATE, wordnet) else -1) for s in senses)
    return "animate" if lead > 0 else "inanimate" if lead < 0 else "unknown"


def similarity(one: Meaning | None, other: Meaning | None, wordnet: WordNet) -> str:
    if one is None or other is None:
        return "unknown"

    def reaches(low: Meaning, high: Meaning) -> bool:
        own = low.sense.synset
        above = _words([own, *wordnet.hypernyms(own, HYPERNYM_LEVELS)])
        described = gloss_nouns(low.wikipedia_gloss or "", wordnet)
        return not _words([high.sense.synset]).isdisjoint(above | described)

    return "yes" if reaches(one, other) or reaches(other, one) else "no"


def _is_a(synset: Synset, kinds: frozenset[str], wordnet: WordNet) -> bool:
    return any(above.words[0] in kinds for above in (synset, *wordnet.hypernyms(synset)))


def _words(synsets: Iterable[Synset]) -> set[str]:
    return {word.lower() for synset in synsets for word in synset.words}
