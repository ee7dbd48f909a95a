"""The methods' votes on a noun, and the combiner's choice among them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from resolver.arrays import STARTERS, load_arrays, save_arrays
from resolver.document import Sense
from resolver.kernel_svm import KernelSettings, KernelSvm, Platt
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.dictionary import dictionary_scores
from resolver.senses.nouns import Contexts, Noun, Question
from resolver.senses.thesaurus import Thesaurus, to_matrix, topics_of
from resolver.senses.vectors import SIZE, OwnUses, load_vectors

SENSE_STARTER = STARTERS / "senses.safetensors"
PAPER_METHODS = ("first sense", "dictionary", "thesaurus")
METHODS = (*PAPER_METHODS, "encoder")

_SUPPORT_SCALE = 3.0


@dataclass(frozen=True)
class Vote:
    method: str
    key: str
    # With the method, the paper's four features.
    senses: int
    ties: int
    margin: float  # The lead over the second sense, as a share of the range of the scores.
    support: float = 0.0  # The encoder's chance of this sense, where it votes.
    probability: float = 0.0  # That this answer is right, by the combiner.


@dataclass(frozen=True)
class Verdict:
    votes: tuple[Vote, ...]  # In the order of METHODS.
    chosen: Vote


def cast_votes(
    question: Question, thesaurus: Thesaurus, uses: OwnUses | None = None
) -> tuple[Vote, ...]:
    """Without `uses`, only the paper's methods vote. A tie goes to the commoner sense."""
    (lemma, context, vector), wordnet = question, load_wordnet()
    senses = wordnet.senses(lemma)
    scores: tuple[list[float], ...] = (
        [sense.count for sense in senses],
        dictionary_scores(lemma, context, wordnet),
        thesaurus.scores(topics_of(lemma, wordnet), context).tolist(),
    )
    votes = []
    for method, values in zip(PAPER_METHODS, scores, strict=True):
        best, *rest = sorted(values, reverse=True)
        margin = (best - rest[0]) / (best - rest[-1]) if rest and best > rest[-1] else 0.0
        key = senses[0 if method == METHODS[0] else values.index(best)].key
        votes.append(Vote(method, key, len(senses), rest.count(best), margin))
    if uses:
        keys = [sense.key for sense in senses]
        chances = uses.correct(softmax(load_vectors().scores(lemma, vector)), keys, vector)
        second, first = np.sort(chances)[-2:].tolist()
        votes.append(Vote(METHODS[-1], keys[chances.argmax()], len(senses), 0, first - second))
        votes = [replace(vote, support=float(chances[keys.index(vote.key)])) for vote in votes]
    return tuple(votes)


def vote_rows(votes: Sequence[Vote]) -> sparse.csr_matrix:
    rows = [
        [
            *(v.method == method for method in METHODS),
            np.log(v.senses),
            np.log1p(v.ties),
            2 * v.margin,
            _SUPPORT_SCALE * v.support,
        ]
        for v in votes
    ]
    return sparse.csr_matrix(np.reshape(rows, (len(votes), len(METHODS) + 4)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class SenseModel:
    thesaurus: Thesaurus
    combiner: KernelSvm
    platt: Platt
    least_lead: float  # By which another method must beat the usual one to overrule it.
    uses: OwnUses | None  # None for the paper's combiner, which has no fourth method.
    description: Mapping[str, Any] = field(default_factory=dict)

    @property
    def methods(self) -> tuple[str, ...]:
        return METHODS if self.uses else PAPER_METHODS

    def label(self, nouns: Sequence[Noun]) -> tuple[Sense, ...]:
        contexts = Contexts(nouns)
        verdicts = self.judge([contexts.question(noun.lemma, noun.span.start) for noun in nouns])
        chosen = (verdict.chosen for verdict in verdicts)
        return tuple(
            Sense(n.span, v.key, v.probability) for n, v in zip(nouns, chosen, strict=True)
        )

    def judge(self, questions: Sequence[Question]) -> list[Verdict]:
        """Every lemma must be in WordNet. One with a single sense is not put to the methods."""
        verdicts = {}
        open_questions = []
        for question in dict.fromkeys(questions):
            first, *others = load_wordnet().senses(question.lemma)
            if others:
                open_questions.append(question)
            else:
                votes = tuple(Vote(m, first.key, 1, 0, 0.0, probability=1.0) for m in self.methods)
                verdicts[question] = Verdict(votes, votes[0])
        combined = self.combine(
            [cast_votes(question, self.thesaurus, self.uses) for question in open_questions]
        )
        verdicts |= zip(open_questions, combined, strict=True)
        return [verdicts[question] for question in questions]

    def combine(self, ballots: Sequence[tuple[Vote, ...]]) -> list[Verdict]:
        rows = vote_rows([vote for ballot in ballots for vote in ballot])
        chances = self.platt(self.combiner.scores(rows)).reshape(-1, len(self.methods)).tolist()
        verdicts = []
        for ballot, row in zip(ballots, chances, strict=True):
            votes = tuple(replace(v, probability=p) for v, p in zip(ballot, row, strict=True))
            best = max(votes, key=lambda vote: vote.probability)
            usual = votes[-1] if self.uses else votes[0]
            overrules = best.probability > usual.probability + self.least_lead
            verdicts.append(Verdict(votes, best if overrules else usual))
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
        if self.uses:
            header["uses"] = list(self.uses.sums)
            arrays["uses"] = np.reshape([*self.uses.sums.values()], (-1, SIZE + 1))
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
            OwnUses(dict(zip(header["uses"], arrays["uses"], strict=True)))
            if "uses" in header
            else None,
            header["description"],
        )
