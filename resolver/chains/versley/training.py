"""Fits the paper's SVMs, from nothing or as corrections on top of another model's."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from resolver.chains.gold import GoldDocument, Labelled
from resolver.chains.versley.aliases import (
    ALIAS_LEARNER,
    alias_examples,
    gold_aliases,
    may_be_aliases,
)
from resolver.chains.versley.expletive_svm import EXPLETIVE_LEARNER, expletive_scores
from resolver.chains.versley.expletives import expletive_example, gold_expletives
from resolver.chains.versley.machine import (
    MOST_EXAMPLES,
    Examples,
    Learner,
    Machine,
    Sample,
    fit_machine,
)
from resolver.chains.versley.model import VersleyModel
from resolver.chains.versley.pair_kernels import PAIR_KERNELS
from resolver.chains.versley.soon import GROUPS, PairReader, likeness, training_pairs
from resolver.errors import InputError

Progress = Callable[[str, int, int], None]
Expletives = Callable[[GoldDocument], Collection[int]]

BEST_KERNEL = "PK+STK+WSK"
MOST_ALIAS_EXAMPLES = 3_000  # Each pair of names meets every support vector.
# C, and the cost factor.
_COSTS = {"pronouns": (1.0, 1.5), "demonstratives": (1.0, 1.5), "phrases": (0.25, 4.5)}
# Of a sample, for each Likeness.
_SHARES = {
    "pronouns": (0.84, 0.01, 0.01, 0.14),
    "demonstratives": (0.6, 0.2, 0.1, 0.1),
    "phrases": (0.07, 0.25, 0.23, 0.45),
}


def pair_learner(group: str, kernel: str) -> Learner:
    return Learner(PAIR_KERNELS[kernel].kernel(), *_COSTS[group])


def fit_versley(
    gold: Sequence[GoldDocument],
    base: VersleyModel | None = None,
    progress: Progress = lambda *_: None,
    *,
    kernel: str = BEST_KERNEL,
) -> VersleyModel:
    """With a base, a correction to its scores, which keeps its kernel."""
    kernel = base.kernel if base else kernel
    complete = [item for item in gold if item.is_complete]
    progress("Fitting the expletive classifier", 0, 0)
    expletives = fit_machine(
        sample_expletives(gold), EXPLETIVE_LEARNER, base.expletives if base else None
    )
    progress("Fitting the alias classifier", 0, 0)
    aliases = fit_machine(sample_aliases(complete), ALIAS_LEARNER, base.aliases if base else None)
    progress("Reading the pairs", 0, 0)
    samples = sample_pairs(gold, GROUPS, partial(taken_as_empty, expletives), aliases)
    if not any(examples.has_both for examples in samples.values()):
        raise InputError(
            "There is too little gold for Versley's model: it needs a link that passes over "
            "another phrase."
        )
    pairs = {}
    for done, (group, examples) in enumerate(samples.items()):
        progress("Fitting the pair classifiers", done, len(GROUPS))
        pairs[group] = fit_machine(
            examples, pair_learner(group, kernel), base.pairs[group] if base else None
        )
    settings = {"kernel": kernel, "most_examples": MOST_EXAMPLES, "costs": _COSTS}
    return VersleyModel(expletives, aliases, pairs, kernel, {"settings": settings})


def taken_as_empty(expletives: Machine, item: GoldDocument) -> set[int]:
    scores = expletive_scores(item.document, expletives)
    return {start for start, score in scores.items() if score > 0}


def sample_expletives(gold: Sequence[GoldDocument]) -> Examples:
    sample = Sample()
    for document, annotations, _ in gold:
        found = list(gold_expletives(document, annotations))
        sample.add(found, lambda spans: [expletive_example(document, span) for span in spans])  # noqa: B023
    return sample.examples()


def sample_aliases(gold: Sequence[GoldDocument], build: Callable = alias_examples) -> Examples:
    sample = Sample(MOST_ALIAS_EXAMPLES)
    for labelled in _one_by_one(gold):
        sample.add([pair for pair in gold_aliases(labelled) if may_be_aliases(pair[0])], build)
    return sample.examples()


def sample_pairs(
    gold: Sequence[GoldDocument], groups: Sequence[str], expletives: Expletives, aliases: Machine
) -> dict[str, Examples]:
    """Phrases come only from complete documents: links alone would teach to link them all."""
    samples = {group: Sample(shares=_SHARES[group]) for group in groups}
    for item, labelled in zip(gold, _one_by_one(gold), strict=True):
        reader = PairReader(item.document, labelled.markables, expletives(item), aliases)
        for group, sample in samples.items():
            if item.is_complete or group != "phrases":
                sample.add(training_pairs(labelled, group), reader.examples, likeness)
    return {group: sample.examples() for group, sample in samples.items()}


def _one_by_one(gold: Sequence[GoldDocument]) -> Iterator[Labelled]:
    """Markables take more memory than their trees, so only one document's are held."""
    return (Labelled(*item) for item in gold)
