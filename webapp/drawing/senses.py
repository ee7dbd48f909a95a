"""A noun's senses as the sense screen lists them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from resolver.lexicon.wordnet import WordSense, load_wordnet
from resolver.senses.model import Verdict

SENSE_KEYS = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"  # Enough for "head", with 33 senses.
_HYPERNYMS_SHOWN = 3


@dataclass(frozen=True)
class Option:
    key: str
    sense: WordSense
    synonyms: list[str]
    hypernyms: list[str]
    methods: Counter[str]  # How many of the uses each method gave this sense.
    probability: float | None  # None if no method proposed it.


def options(lemma: str, verdicts: Sequence[Verdict]) -> list[Option]:
    """A sense keeps its key from one use to the next.

    WordNet's order is itself a suggestion, so without verdicts the glosses' order is used.
    """
    wordnet = load_wordnet()
    senses = wordnet.senses(lemma)
    listed = []
    ordered = senses if verdicts else sorted(senses, key=lambda sense: sense.synset.gloss)
    for key, sense in zip(SENSE_KEYS, ordered, strict=False):
        votes = [[vote for vote in verdict.votes if vote.key == sense.key] for verdict in verdicts]
        chances = [max((vote.probability for vote in own), default=0.0) for own in votes]
        above = list(wordnet.hypernyms(sense.synset, _HYPERNYMS_SHOWN))[:_HYPERNYMS_SHOWN]
        listed.append(
            Option(
                key,
                sense,
                [word for word in sense.synset.words if word.lower() != lemma],
                [synset.words[0] for synset in above],
                Counter(vote.method for own in votes for vote in own),
                mean(chances) if any(votes) else None,
            )
        )
    return listed


def suggested(listed: Sequence[Option], verdicts: Sequence[Verdict]) -> Option | None:
    if not verdicts:
        return None
    [(commonest, _)] = Counter(verdict.chosen.key for verdict in verdicts).most_common(1)
    return next(option for option in listed if option.sense.key == commonest)
