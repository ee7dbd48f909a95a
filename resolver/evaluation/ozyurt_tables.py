"""Tables 1 to 3 of Ozyurt (2009), and his closest-first comparison, on the gold at hand."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from resolver.document import Status
from resolver.evaluation.metrics import Share
from resolver.kernel_svm import KernelSettings, KernelSvm, Platt, fit_svm
from resolver.pronouns.models import BASELINES
from resolver.pronouns.ozyurt.frames import EditWeights
from resolver.pronouns.ozyurt.model import BEST_SET, GROUPS, SELECTIONS, encode, select
from resolver.pronouns.ozyurt.training import MOST_PAIRS, Pairs, is_aligned, quarter_of, search_grid
from resolver.pronouns.training import Example
from resolver.senses.model import PAPER_METHODS
from resolver.senses.thesaurus import Thesaurus
from resolver.senses.training import PAPER_SENSE_SETTINGS, SenseExample, fit_combiner, score_senses

LEAST_TO_TRAIN, LEAST_TO_TEST = 20, 5

# What the paper reports, in percent, to print beside ours.
_PAPER_PRONOUNS = {
    "it": 9.7,
    "they": 9,
    "them": 2.7,
    "its": 12,
    "this": 18.8,
    "these": 23.8,
    "their": 24,
}
_PAPER_SENSES = dict(zip((*PAPER_METHODS, "combiner"), (62, 59.5, 36.1, 69.1), strict=True))
_PAPER_ADDITIONS = {
    "Hobbs Dist": 38.0, "Surface Dist": 34.0, "Head Pos": 40.9, "Number": 41.3, "Anim": 35.3,
    "Sem": 45.2, "ED": 37.6, "Path": 36.3, "Count": 36.3,
}  # fmt: skip
_PAPER_SELECTIONS = dict(zip(SELECTIONS, ((56.8, 62.7), (40.3, 49.8), (56.1, 61.7)), strict=True))
_BASE = ("Base", "Head")

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()

    def as_markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows] if self.rows else []
        grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"### {self.title}\n\n{self.note}\n\n{grid}".rstrip() + "\n"


def make_tables(
    examples: Sequence[Example],
    senses: Sequence[SenseExample],
    thesaurus: Thesaurus,
    *,
    kernel: str = "rbf",
    progress: Progress = lambda *_: None,
) -> list[Table]:
    """Every SVM is fitted from nothing, on documents other than those it is scored on."""
    links = [example for example in examples if example.target.status is Status.RESOLVED]
    progress("Fitting the sense combiner", 0, 0)
    return [_pronouns(links), _senses(senses, thesaurus), *_resolution(links, kernel, progress)]


def _pronouns(links: Sequence[Example]) -> Table:
    title = "Table 1: pronouns"
    if not links:
        return Table(title, "There are no gold links.")
    aligned, counts = sum(map(is_aligned, links)), Counter(link.case.word for link in links)
    note = (
        f"{aligned:,} of {len(links):,} gold pairs align with a parse within two sentences: "
        f"{_cell(Share(aligned, len(links)))}. The paper: 1,214 of 1,400, or 86.7. "
        "Figures are percentages, with 95% intervals."
    )
    rows = [
        (w, str(counts[w]), _cell(Share(counts[w], len(links))), str(p))
        for w, p in _PAPER_PRONOUNS.items()
    ]
    return Table(title, note, ("pronoun", "pairs", "share", "the paper"), rows)


def _senses(examples: Sequence[SenseExample], thesaurus: Thesaurus) -> Table:
    title = "Table 2: word senses"
    ambiguous = [example for example in examples if example.is_ambiguous]
    documents = sorted(
        {example.document for example in ambiguous}
    )  # Fingerprints: a fixed shuffle.
    held = set(documents[: round(0.4 * len(documents))])
    train, test = ([e for e in ambiguous if (e.document in held) == side] for side in (False, True))
    if len(train) < LEAST_TO_TRAIN or len(test) < LEAST_TO_TEST:
        return Table(title, _too_few("gold senses of ambiguous nouns", len(train), len(test)))
    scores = score_senses(fit_combiner(train, thesaurus, None, PAPER_SENSE_SETTINGS), test)
    note = (
        f"Nouns with several senses: {len(train):,} to train and {len(test):,}, "
        "from 40% of the documents, to test."
    )
    rows = [(name, _cell(scores[name]), str(paper)) for name, paper in _PAPER_SENSES.items()]
    return Table(title, note, ("method", "accuracy", "the paper"), rows)


def _resolution(links: Sequence[Example], kernel: str, progress: Progress) -> list[Table]:
    title = "Table 3: resolution"
    aligned = list(filter(is_aligned, links))
    train, test = (
        [e for e in aligned if quarter_of(e.case.document, 0) == side] for side in (False, True)
    )
    pairs = Pairs.of(train, MOST_PAIRS)
    if len(train) < LEAST_TO_TRAIN or len(test) < LEAST_TO_TEST or pairs.labels.all():
        return [Table(title, _too_few("gold links", len(train), len(test)))]
    progress("Searching the grid", 0, 0)
    trial = _Trial(
        pairs, test, search_grid(train, kernel, BEST_SET, by_f1=True), pairs.edit_weights()
    )

    sets: dict[str, tuple[Sequence[str], float | None]] = {"Base": (_BASE, 36.3)}
    sets |= {f"Base + {name}": ((*_BASE, name), paper) for name, paper in _PAPER_ADDITIONS.items()}
    sets |= {"Every feature": (tuple(GROUPS), None), "Best set": (BEST_SET, 56.8)}
    last = sum(e.target.is_met_by(BASELINES["last-np"].predict(e.case)) for e in test)
    rows: list[Sequence[str]] = [
        ("Last noun phrase", "", "", "", "", _cell(Share(last, len(test))), "15.7")
    ]
    for done, (name, (groups, paper)) in enumerate(sets.items()):
        progress("Fitting each feature set", done, len(sets))
        scores = trial.scores(groups)
        first = trial.picks(SELECTIONS[0], scores, 0)
        rows.append((name, *trial.pair_cells(scores), _cell(first), str(paper or "")))

    settings, weights = trial.settings, trial.edit_weights
    note = (
        f"{len(train):,} pairs to train and {len(test):,}, from a quarter of the documents, "
        "to test. "
        f"The grid chose C = {settings.cost:g}, cost factor {settings.cost_factor:g} and gamma = "
        f"{settings.gamma:g} ({settings.kernel}). Edit weights: deletion {weights.deletion:.2f}, "
        "insertion "
        f"{weights.insertion:.2f}, substitution {weights.substitution:.2f}, "
        f"offset {weights.offset:.2f}."
    )
    header = ("features", "P", "R", "F1", "accuracy", "best first", "the paper's accuracy")
    return [Table(title, note, header, rows), trial.selections(scores)]


@dataclass(frozen=True)
class _Trial:
    pairs: Pairs
    test: Sequence[Example]
    settings: KernelSettings
    edit_weights: EditWeights

    def scores(self, groups: Sequence[str]) -> list[np.ndarray]:
        """For each test example, of its candidates."""
        svm = self._fit(groups, np.ones(len(self.pairs.labels), dtype=bool))
        values = [row for example in self.test for row in example.case.paper or ()]
        ends = np.cumsum([len(example.case.paper or ()) for example in self.test])
        return np.split(svm.scores(encode(values, groups, self.edit_weights)), ends[:-1])

    def pair_cells(self, scores: list[np.ndarray]) -> list[str]:
        """The paper's accuracy is true positives over those plus all errors, as its F1 shows."""
        said = np.concatenate(scores) > 0
        right = np.concatenate([e.right[: len(s)] for e, s in zip(self.test, scores, strict=True)])
        both = int((said & right).sum())
        accuracy = Share(both, int((said | right).sum()))
        f1 = [200 * share / (100 + share) for share in (accuracy.percent, *accuracy.interval)]
        precision, recall = Share(both, int(said.sum())), Share(both, int(right.sum()))
        return [_cell(precision), _cell(recall), _format(*f1), _cell(accuracy)]

    def picks(self, selection: str, scores: list[np.ndarray], threshold: float) -> Share:
        hits = [
            example.right[select(selection, own, example.case.paper or (), threshold=threshold)]
            for example, own in zip(self.test, scores, strict=True)
        ]
        return Share(int(sum(hits)), len(hits))

    def selections(self, best_set_scores: list[np.ndarray]) -> Table:
        platt, labels = Platt(), self.pairs.labels
        held = np.array([quarter_of(document, 1) for document in self.pairs.documents])
        if self.pairs.has_both(held) and self.pairs.has_both(~held):
            rows = encode(self.pairs.values, BEST_SET, self.edit_weights)[held]
            platt = Platt.fit(
                self._fit(BEST_SET, ~held).scores(rows), labels[held], self.pairs.weights[held]
            )
        chances = list(map(platt, best_set_scores))
        lines = [
            (
                name,
                _cell(self.picks(name, best_set_scores, 0)),
                _cell(self.picks(name, chances, 0.5)),
                f"{plain}, {scaled}",
            )
            for name, (plain, scaled) in _PAPER_SELECTIONS.items()
        ]
        header = ("selection", "from scores", "from probabilities", "the paper")
        return Table(
            "Best first against closest first",
            "Anaphors given a right antecedent, with the best set.",
            header,
            lines,
        )

    def _fit(self, groups: Sequence[str], chosen: np.ndarray) -> KernelSvm:
        rows = encode(self.pairs.values, groups, self.edit_weights)[chosen]
        return fit_svm(rows, self.pairs.labels[chosen], self.settings, self.pairs.weights[chosen])


def _too_few(what: str, train: int, test: int) -> str:
    return (
        f"Too few {what}: {train} to train on and {test} in other documents to test on, "
        f"where {LEAST_TO_TRAIN} and {LEAST_TO_TEST} are needed."
    )


def _cell(share: Share) -> str:
    return _format(share.percent, *share.interval) if share.total else "–"


def _format(value: float, low: float, high: float) -> str:
    return f"{value:.1f} ({max(low, 0):.0f}–{high:.0f})"
