"""The dictionary method: which sense's gloss shares the most telling nouns with the context."""

import re
from functools import lru_cache

from resolver.lexicon.wordnet import WordNet

# Stop words that would pass for nouns: "has" as the plural of "ha".
_EMPTY_WORDS = frozenset(
    "amount are being bill bottom cant con detail fire front has his inc interest its may might "
    "mill mine must name nobody nothing part side someone system top was while who why will".split()
)


def dictionary_scores(lemma: str, context: frozenset[str], wordnet: WordNet) -> list[float]:
    """A shared noun counts for one over its number of senses."""
    return [
        sum(weight for noun, weight in gloss if noun in context)
        for gloss in _glosses(lemma, wordnet)
    ]


def gloss_nouns(gloss: str, wordnet: WordNet) -> set[str]:
    """Glosses are not tagged, so a noun is a word that WordNet mostly saw as one."""
    words = set(re.findall(r"[a-z]{3,}", gloss.lower())) - _EMPTY_WORDS
    return {
        lemma for lemma in map(wordnet.noun_lemma, words) if lemma and wordnet.is_mostly_noun(lemma)
    }


@lru_cache(maxsize=20_000)
def _glosses(lemma: str, wordnet: WordNet) -> list[list[tuple[str, float]]]:
    return [
        [
            (noun, 1 / len(wordnet.senses(noun)))
            for noun in sorted(gloss_nouns(s.synset.gloss, wordnet) - {lemma})
        ]
        for s in wordnet.senses(lemma)
    ]
