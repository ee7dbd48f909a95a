"""A noun's senses as the sense screen lists them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from resolver.lexicon.wordnet import WordSense, load_wordnet
from resolver.senses.model import Verdict

# Enough for "head", with 33 senses, and none that the screen uses otherwise.
SENSE_KEYS = "1234567890abcdefghijklmnoprtvwyz-="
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
    """In WordNet's order, so that a sense keeps its key from one use to the next."""
    wordnet = load_wordnet()
    listed = []
    for key, sense in zip(SENSE_KEYS, wordnet.senses(lemma), strict=False):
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


def suggested(listed: Sequence[Option], verdicts: Sequence[Verdict]) -> Option:
    [(commonest, _)] = Counter(verdict.chosen.key for verdict in verdicts).most_common(1)
    return next(option for option in listed if option.sense.key == commonest)
