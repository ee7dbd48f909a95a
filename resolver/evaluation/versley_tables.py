"""Tables 2 to 8 of Versley et al. (2008), on the gold at hand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from nltk import edit_distance
from sklearn.tree import DecisionTreeClassifier

from resolver.chains.gold import GoldDocument, Labelled
from resolver.chains.linking import join
from resolver.chains.versley import aliases
from resolver.chains.versley.expletive_svm import EXPLETIVE_LEARNER, EXPLETIVE_LEARNERS
from resolver.chains.versley.expletives import gold_expletives
from resolver.chains.versley.machine import (
    Example,
    Examples,
    Learner,
    Machine,
    Sample,
    fit_machine,
    gram_matrix,
    held_out_scores,
)
from resolver.chains.versley.model import nearest_links
from resolver.chains.versley.pair_kernels import PAIR_KERNELS, TREE_DECAY, Folded
from resolver.chains.versley.soon import GROUPS, PairReader, training_pairs
from resolver.chains.versley.training import (
    Expletives,
    pair_learner,
    sample_aliases,
    sample_expletives,
    sample_pairs,
    taken_as_empty,
)
from resolver.document import fingerprint
from resolver.evaluation.coreference import ChainScores, FScore
from resolver.evaluation.ozyurt_tables import LEAST_TO_TEST, LEAST_TO_TRAIN, Progress, Table
from resolver.kernels import SyntacticTreeKernel

FOLDS, FEW_EXAMPLES = 5, 200

# What the paper reports, in percent, to print beside ours. Where it has two corpora, MUC-6's.
_PAPER_EXPLETIVES = {"UT": (84.35, 80.85), "ST": (83.98, 82.5), "UT+ST": (85.27, 84.16)}
_PAPER_BINDING = {"Soon et al.": 53.29, "STK": 62.59, "PK+STK": ""}
_PAPER_TREES = {"string kernel": 54.6, "edit distance": 33.0}
_PAPER_SVMS = {"string kernel": 62.6, "PTK": 67.3}
_PAPER_FILTERS = {"plain": 66.0, "plain+expletive": 66.5, "upper limit": 68.4}
_PAPER_PRONOUNS = {"PK": 63.7, "PK+STK": 71.9}
_PAPER_CHAINS = dict(zip(PAIR_KERNELS, (64.2, 65.4, 66.0), strict=True))
_HEADER = ("P", "R", "F1", "the paper's F1")

Gold = Sequence[GoldDocument]


def make_versley_tables(gold: Gold, *, progress: Progress = lambda *_: None) -> list[Table]:
    """Every SVM is fitted from nothing, on documents other than those it is scored on."""
    gold = sorted(gold, key=lambda item: fingerprint(item.document.text))  # A fixed shuffle.
    trial = _Trial([item for item in gold if item.is_complete])
    steps: list[Callable[[], Table]] = [
        partial(_expletives, gold),
        trial.binding,
        trial.alias_trees,
        trial.alias_svms,
        trial.expletive_filters,
        trial.pronouns,
        trial.chains,
    ]
    tables = []
    for done, step in enumerate(steps):
        progress(f"Making Versley's Table {done + 2}", done, len(steps))
        tables.append(step())
    return tables


def _expletives(gold: Gold) -> Table:
    title, examples = "Table 2: expletive it", sample_expletives(gold)
    labels, documents = examples.labels, np.unique(examples.documents, return_inverse=True)[1]
    if len(labels) < LEAST_TO_TRAIN or not examples.has_both or documents.max() < FOLDS - 1:
        return Table(
            title,
            f"Too few answers for it: {len(labels)}, of which {labels.sum()} non-referential. "
            f"{LEAST_TO_TRAIN} are needed, of both kinds and from {FOLDS} documents.",
        )
    shuffled = np.random.default_rng(0).permutation(len(labels))
    rows = []
    for name, learner in EXPLETIVE_LEARNERS.items():
        matrix, cells = gram_matrix(learner.kernel, examples.rows), [name]
        for most, paper in zip((None, FEW_EXAMPLES), _PAPER_EXPLETIVES[name], strict=True):
            said = np.zeros_like(labels)
            for test in (documents % FOLDS == fold for fold in range(FOLDS)):
                train = np.isin(np.arange(len(labels)), shuffled[~test[shuffled]][:most])
                said[test] = held_out_scores(matrix, examples, learner, test, train) > 0
            accuracy = 100 * np.average(said == labels, weights=examples.weights)
            cells += [*_cells(FScore.of(said, labels))[:2], f"{accuracy:.1f}", str(paper)]
        rows.append(cells)
    note = (
        f"{len(labels):,} uses of it, {labels.sum():,} of them non-referential, in {FOLDS} folds "
        f"by document. First trained on all the other folds, then on {FEW_EXAMPLES} examples from "
        "them; the paper trained on 5,800 and on 1,000. Figures are percentages."
    )
    columns = ("P", "R", "accuracy", "the paper's")
    return Table(title, note, ("tree", *columns, *(f"{c}, few" for c in columns)), rows)


class _Trial:
    """Tables 3 to 8 test on a quarter of the documents in which every link is marked."""

    def __init__(self, gold: Gold) -> None:
        self.test = gold[::4]
        self.train = [item for n, item in enumerate(gold) if n % 4]
        self._fitted: dict[tuple[str, str], Folded] = {}

    def binding(self) -> Table:
        title = "Table 3: binding, within a sentence"
        train, test = map(self._same_sentence, (self.train, self.test))
        if note := _lack("pairs in one sentence", train, len(test.rows)):
            return Table(title, note)
        plain, both = (pair_learner("pronouns", name) for name in ("PK", "PK+STK"))
        tree = Learner(SyntacticTreeKernel(decay=TREE_DECAY).on(1), both.cost, both.cost_factor)
        scores = (
            FScore.of(fit_machine(train, learner).scores(test.rows) > 0, test.labels, test.weights)
            for learner in (plain, tree, both)
        )
        note = f"Pairs with a pronoun: {len(train.rows):,} to train and {len(test.rows):,} to test."
        return _table(title, note, "kernel", _PAPER_BINDING, scores)

    def alias_trees(self) -> Table:
        def judge(likeness: Callable[[Sequence[aliases.Names]], list[Example]]) -> FScore:
            train = sample_aliases(self.train, likeness)
            factor = {True: aliases.ALIAS_LEARNER.cost_factor, False: 1}
            tree = DecisionTreeClassifier(max_depth=3, class_weight=factor, random_state=0)
            tree.fit([row[0] for row in train.rows], train.labels, train.weights)
            return self._alias_score(lambda names: tree.predict([r[0] for r in likeness(names)]))

        scores = map(judge, (aliases.string_examples, _edit_examples))
        return self._alias_table("Table 4: aliases, by decision trees", _PAPER_TREES, scores)

    def alias_svms(self) -> Table:
        def scores() -> Iterator[FScore]:
            train = sample_aliases(self.train, aliases.string_examples)
            strings = fit_machine(train, aliases.STRING_LEARNER)
            yield self._alias_score(lambda n: strings.scores(aliases.string_examples(n)) > 0)
            yield self._alias_score(lambda names: aliases.are_aliases(names, self._aliases))

        return self._alias_table("Table 5: aliases, by SVMs", _PAPER_SVMS, scores())

    def expletive_filters(self) -> Table:
        def scores() -> Iterator[FScore]:
            for expletives in (lambda _: (), self._expletives, _gold_offsets):
                examples = sample_pairs(self.train, ["pronouns"], expletives, self._aliases)
                yield self._pronoun_score(_fold(examples["pronouns"], "pronouns", "PK"), expletives)

        return self._pronoun_table("Table 6: expletives and pronouns", _PAPER_FILTERS, scores())

    def pronouns(self) -> Table:
        scores = (
            self._pronoun_score(self._folded("pronouns", kernel), self._expletives)
            for kernel in _PAPER_PRONOUNS
        )
        return self._pronoun_table("Table 7: pronoun resolution", _PAPER_PRONOUNS, scores)

    def chains(self) -> Table:
        title = "Table 8: coreference resolution"
        links = sum(len(c) - 1 for item in self.test for c in Labelled(*item).chains)
        if note := _lack("pairs of phrases", self._pairs["phrases"], links):
            return Table(title, note)
        scores = {kernel: ChainScores() for kernel in PAIR_KERNELS}
        for item in self.test:
            labelled, document = Labelled(*item), item.document
            reader = PairReader(document, labelled.markables, self._expletives(item), self._aliases)
            for kernel, its_scores in scores.items():
                made = (
                    link
                    for group in GROUPS
                    for link in nearest_links(
                        labelled.markables, group, reader, self._folded(group, kernel)
                    )
                )
                chains = join(replace(document, anaphors=()), labelled.markables, made)
                its_scores.add(labelled.gold_spans, chains)
        note = f"MUC, on {links:,} gold links. {self._split}"
        return _table(title, note, "kernel", _PAPER_CHAINS, (s["muc"] for s in scores.values()))

    @property
    def _split(self) -> str:
        return f"Documents: {len(self.train):,} to train and {len(self.test):,} to test."

    @cached_property
    def _expletives(self) -> Expletives:
        return partial(
            taken_as_empty, fit_machine(sample_expletives(self.train), EXPLETIVE_LEARNER)
        )

    @cached_property
    def _alias_examples(self) -> Examples:
        return sample_aliases(self.train)

    @cached_property
    def _aliases(self) -> Machine:
        return fit_machine(self._alias_examples, aliases.ALIAS_LEARNER)

    @cached_property
    def _pairs(self) -> dict[str, Examples]:
        return sample_pairs(self.train, GROUPS, self._expletives, self._aliases)

    def _folded(self, group: str, kernel: str) -> Folded:
        if (group, kernel) not in self._fitted:
            self._fitted[group, kernel] = _fold(self._pairs[group], group, kernel)
        return self._fitted[group, kernel]

    def _same_sentence(self, gold: Gold) -> Examples:
        sample = Sample()
        for item in gold:
            labelled = Labelled(*item)
            reader = PairReader(item.document, labelled.markables, (), self._aliases)
            pairs = (
                (pair, label)
                for pair, label in training_pairs(labelled, "pronouns")
                if pair[0].is_pronoun and pair[0].sentence == pair[1].sentence
            )
            sample.add(pairs, reader.examples)
        return sample.examples()

    @cached_property
    def _test_names(self) -> tuple[list[aliases.Names], np.ndarray, int, int]:
        """The pairs that share anything, their labels, and the counts of pairs and aliases."""
        asked, pairs, positives = [], 0, 0
        for item in self.test:
            for names, is_alias in aliases.gold_aliases(Labelled(*item)):
                asked += [(names, is_alias)] * aliases.may_be_aliases(names)
                pairs, positives = pairs + 1, positives + is_alias
        return [names for names, _ in asked], np.array([y for _, y in asked]), pairs, positives

    def _alias_score(self, judge: Callable[[list[aliases.Names]], np.ndarray]) -> FScore:
        names, labels, _, positives = self._test_names
        return replace(FScore.of(judge(names), labels), gold=positives)

    def _alias_table(self, title: str, paper: dict, scores: Iterator[FScore]) -> Table:
        names, _, pairs, positives = self._test_names
        if note := _lack("pairs of names", self._alias_examples, min(positives, len(names))):
            return Table(title, note)
        note = (
            f"{pairs:,} pairs of names to test, {positives:,} of them aliases. Every method is "
            f"asked about the {len(names):,} that share or abbreviate a part, and refuses the rest."
        )
        return _table(title, note, "method", paper, scores)

    def _pronoun_score(self, folded: Folded, expletives: Expletives) -> FScore:
        score = FScore()
        for item in self.test:
            labelled = Labelled(*item)
            markables, entities = labelled.markables, labelled.entities
            reader = PairReader(item.document, markables, expletives(item), self._aliases)
            links = nearest_links(markables, "pronouns", reader, folded)
            hits = [
                n in entities and entities[n] == entities.get(k)
                for n, k in links
                if markables[n].is_third_person
            ]
            score += FScore(sum(hits), len(hits), sum(hits), _linked_pronouns(labelled))
        return score

    def _pronoun_table(self, title: str, paper: dict, scores: Iterator[FScore]) -> Table:
        count = sum(_linked_pronouns(Labelled(*item)) for item in self.test)
        if note := _lack("pairs with a pronoun", self._pairs["pronouns"], count):
            return Table(title, note)
        note = f"{count:,} third-person pronouns have an antecedent. {self._split}"
        return _table(title, note, "system", paper, scores)


def _fold(examples: Examples, group: str, kernel: str) -> Folded:
    return Folded(fit_machine(examples, pair_learner(group, kernel)), PAIR_KERNELS[kernel])


def _linked_pronouns(labelled: Labelled) -> int:
    later = (labelled.aligned.get(mention) for chain in labelled.chains for mention in chain[1:])
    return sum(n is not None and labelled.markables[n].is_third_person for n in later)


def _gold_offsets(item: GoldDocument) -> set[int]:
    return {span.start for span, is_empty in gold_expletives(*item[:2]) if is_empty}


def _edit_examples(pairs: Sequence[aliases.Names]) -> list[Example]:
    """As a share of the longer name."""
    return [((edit_distance(one.lower(), other.lower()) / len(other),),) for one, other in pairs]


def _lack(what: str, train: Examples, test: int) -> str:
    if train.has_both and len(train.rows) >= LEAST_TO_TRAIN and test >= LEAST_TO_TEST:
        return ""
    return (
        f"Too few {what} in documents whose every link is marked: {len(train.rows)} to train on "
        f"and {test} in other documents to test on, where {LEAST_TO_TRAIN} (some right and some "
        f"wrong) and {LEAST_TO_TEST} are needed."
    )


def _table(title: str, note: str, column: str, paper: dict, scores: Iterator[FScore]) -> Table:
    rows = [(name, *_cells(s), str(paper[name])) for name, s in zip(paper, scores, strict=True)]
    return Table(title, note, (column, *_HEADER), rows)


def _cells(score: FScore) -> list[str]:
    return [f"{value:.1f}" for value in (score.precision, score.recall, score.f1)]
