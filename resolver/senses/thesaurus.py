"""Yarowsky's adaptive thesaurus, with WordNet's hypernyms as its topics."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import ceil

import numpy as np
from scipy import sparse

from resolver.lexicon.wordnet import WordNet

LIDSTONE = 0.5
TOPICS_KEPT = 0.3


@lru_cache(maxsize=20_000)
def topics_of(lemma: str, wordnet: WordNet) -> tuple[str, ...]:
    """For each sense, the first word of its hypernym."""
    synsets = (sense.synset for sense in wordnet.senses(lemma))
    return tuple(next(wordnet.hypernyms(synset, 1), synset).words[0].lower() for synset in synsets)


class Thesaurus:
    """Keeps each context's nouns and topic set, so that more contexts can be added later."""

    def __init__(self, nouns: Sequence[Iterable[str]], topic_sets: Sequence[Iterable[str]]) -> None:
        self.nouns = [sorted(row) for row in nouns]
        self.topic_sets = [sorted(row) for row in topic_sets]
        self._for_context = lru_cache(1)(self._for_context_afresh)

    def extended(self, contexts: Sequence[frozenset[str]], wordnet: WordNet) -> "Thesaurus":
        """Topics are first scored by WordNet alone; the best of each context are then counted."""
        seed = _seed(contexts, wordnet)
        topic_sets = []
        for context in contexts:
            topics = sorted({topic for lemma in context for topic in topics_of(lemma, wordnet)})
            # The paper's term for p(n) is the same for all these topics, so it is left out.
            best = np.argsort(-seed.scores(topics, context), kind="stable")
            topic_sets.append([topics[n] for n in best[: ceil(TOPICS_KEPT * len(topics))]])
        return Thesaurus([*self.nouns, *contexts], [*self.topic_sets, *topic_sets])

    def scores(self, topics: Sequence[str], context: frozenset[str]) -> np.ndarray:
        """log p(t) + the sum of log p(n | t) over the context's nouns, for each topic."""
        _, topic_numbers, gains, _ = self._counts
        floors, present = self._for_context(context)
        rows = [topic_numbers.get(topic, len(topic_numbers)) for topic in topics]
        # By slices, since SciPy takes ten times as long to pick a few rows.
        places = (slice(gains.indptr[row], gains.indptr[row + 1]) for row in rows)
        return floors[rows] + [gains.data[own] @ present[gains.indices[own]] for own in places]

    def _for_context_afresh(self, context: frozenset[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's score if it had seen none of these nouns, and which of them are known."""
        noun_numbers, _, _, totals = self._counts
        present = np.zeros(len(noun_numbers))
        present[[noun_numbers[noun] for noun in context if noun in noun_numbers]] = 1
        prior = (totals + LIDSTONE) / (totals.sum() + LIDSTONE * len(totals))
        unseen = LIDSTONE / (totals + LIDSTONE * max(len(noun_numbers), 1))
        return np.log(prior) + present.sum() * np.log(unseen), present

    @cached_property
    def _counts(self) -> tuple[dict[str, int], dict[str, int], sparse.csr_matrix, np.ndarray]:
        """`gains` has, by topic and noun, the log of how far a count lifts the smoothed floor."""
        noun_numbers, nouns = to_matrix(self.nouns)
        topic_numbers, topics = to_matrix(self.topic_sets)
        gains = sparse.csr_matrix(topics.T @ nouns)
        gains.resize(len(topic_numbers) + 1, len(noun_numbers))  # The last row: any unknown topic.
        totals = np.asarray(gains.sum(axis=1), dtype=np.float64).ravel()
        gains.data = np.log1p(gains.data / LIDSTONE)
        return noun_numbers, topic_numbers, gains, totals


def to_matrix(rows: Sequence[Sequence[str]]) -> tuple[dict[str, int], sparse.csr_matrix]:
    numbers: dict[str, int] = {}
    indices = [numbers.setdefault(word, len(numbers)) for row in rows for word in row]
    ends = np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(indices), dtype=np.float32)
    return numbers, sparse.csr_matrix((ones, indices, ends), shape=(len(rows), len(numbers)))


def _seed(contexts: Sequence[frozenset[str]], wordnet: WordNet) -> Thesaurus:
    """Each noun counts once towards the topic of each of its senses."""
    lemmas = sorted(frozenset().union(*contexts))
    return Thesaurus(
        [[lemma] for lemma in lemmas], [set(topics_of(lemma, wordnet)) for lemma in lemmas]
    )
