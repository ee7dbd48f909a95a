"""The three methods' votes on a noun, and the combiner's choice among them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from resolver.arrays import STARTERS, load_arrays, save_arrays
from resolver.document import Sense
from resolver.kernel_svm import KernelSettings, KernelSvm, Platt
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.dictionary import dictionary_scores
from resolver.senses.nouns import Contexts, Noun
from resolver.senses.thesaurus import Thesaurus, to_matrix, topics_of

SENSE_STARTER = STARTERS / "senses.safetensors"
METHODS = ("first sense", "dictionary", "thesaurus")

Question = tuple[str, frozenset[str]]  # A lemma and its context.


@dataclass(frozen=True)
class Vote:
    method: str
    key: str
    # With the method, the paper's four features.
    senses: int
    ties: int
    margin: float  # The lead over the second sense, as a share of the range of the scores.
    probability: float = 0.0  # That this answer is right, by the combiner.


@dataclass(frozen=True)
class Verdict:
    votes: tuple[Vote, ...]  # In the order of METHODS.
    chosen: Vote


def cast_votes(question: Question, thesaurus: Thesaurus) -> tuple[Vote, ...]:
    """A tie goes to the commoner sense."""
    (lemma, context), wordnet = question, load_wordnet()
    senses = wordnet.senses(lemma)
    scores: tuple[list[float], ...] = (
        [sense.count for sense in senses],
        dictionary_scores(lemma, context, wordnet),
        thesaurus.scores(topics_of(lemma, wordnet), context).tolist(),
    )
    votes = []
    for method, values in zip(METHODS, scores, strict=True):
        best, *rest = sorted(values, reverse=True)
        margin = (best - rest[0]) / (best - rest[-1]) if rest and best > rest[-1] else 0.0
        key = senses[0 if method == METHODS[0] else values.index(best)].key
        votes.append(Vote(method, key, len(senses), rest.count(best), margin))
    return tuple(votes)


def vote_rows(votes: Sequence[Vote]) -> sparse.csr_matrix:
    rows = [
        [
            *(v.method == method for method in METHODS),
            np.log(v.senses),
            np.log1p(v.ties),
            2 * v.margin,
        ]
        for v in votes
    ]
    return sparse.csr_matrix(np.reshape(rows, (len(votes), len(METHODS) + 3)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class SenseModel:
    thesaurus: Thesaurus
    combiner: KernelSvm
    platt: Platt
    least_lead: float  # By which another method must beat the first sense to overrule it.
    description: Mapping[str, Any] = field(default_factory=dict)

    def label(self, nouns: Sequence[Noun]) -> tuple[Sense, ...]:
        contexts = Contexts(nouns)
        verdicts = self.judge([(noun.lemma, contexts.at(noun.span.start)) for noun in nouns])
        chosen = (verdict.chosen for verdict in verdicts)
        return tuple(
            Sense(n.span, v.key, v.probability) for n, v in zip(nouns, chosen, strict=True)
        )

    def judge(self, questions: Sequence[Question]) -> list[Verdict]:
        """Every lemma must be in WordNet. One with a single sense is not put to the methods."""
        verdicts = {}
        open_questions = []
        for question in dict.fromkeys(questions):
            first, *others = load_wordnet().senses(question[0])
            if others:
                open_questions.append(question)
            else:
                votes = tuple(Vote(method, first.key, 1, 0, 0.0, 1.0) for method in METHODS)
                verdicts[question] = Verdict(votes, votes[0])
        combined = self.combine(
            [cast_votes(question, self.thesaurus) for question in open_questions]
        )
        verdicts |= zip(open_questions, combined, strict=True)
        return [verdicts[question] for question in questions]

    def combine(self, ballots: Sequence[tuple[Vote, ...]]) -> list[Verdict]:
        rows = vote_rows([vote for ballot in ballots for vote in ballot])
        chances = self.platt(self.combiner.scores(rows)).reshape(-1, len(METHODS)).tolist()
        verdicts = []
        for ballot, row in zip(ballots, chances, strict=True):
            votes = tuple(replace(v, probability=p) for v, p in zip(ballot, row, strict=True))
            best = max(votes, key=lambda vote: vote.probability)
            overrules = best.probability > votes[0].probability + self.least_lead
            verdicts.append(Verdict(votes, best if overrules else votes[0]))
        return verdicts

    def save(self, path: Path) -> None:
        arrays = self.combiner.arrays("combiner")
        header = {
            "settings": asdict(self.combiner.settings),
            "platt": asdict(self.platt),
            "least_lead": self.least_lead,
            "description": dict(self.description),
        }
        for name, rows in (("nouns", self.thesaurus.nouns), ("topics", self.thesaurus.topic_sets)):
            numbers, matrix = to_matrix(rows)
            header[name] = list(numbers)
            arrays |= {f"{name}.indices": matrix.indices, f"{name}.indptr": matrix.indptr}
        save_arrays(path, "senses", arrays, header)

    @staticmethod
    @lru_cache(maxsize=2)  # Model files never change.
    def load(path: Path) -> "SenseModel":
        arrays, header = load_arrays(path, "senses")

        def rows(name: str) -> list[list[str]]:
            indices, ends = arrays[f"{name}.indices"].tolist(), arrays[f"{name}.indptr"].tolist()
            return [
                [header[name][n] for n in indices[a:b]]
                for a, b in zip(ends, ends[1:], strict=False)
            ]

        return SenseModel(
            Thesaurus(rows("nouns"), rows("topics")),
            KernelSvm.from_arrays(arrays, "combiner", KernelSettings(**header["settings"])),
            Platt(**header["platt"]),
            header["least_lead"],
            header["description"],
        )
