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
from resolver.chains.versley.soon import GROUPS, PairReader, training_pairs
from resolver.errors import InputError

Progress = Callable[[str, int, int], None]
Expletives = Callable[[GoldDocument], Collection[int]]

BEST_KERNEL = "PK+STK+WSK"
MOST_ALIAS_EXAMPLES = 3_000  # Each pair of names meets every support vector.
_COSTS = {"pronouns": (3.0, 3.0), "phrases": (3.0, 1.5)}  # C, and the cost factor.


def pair_learner(group: str, kernel: str) -> Learner:
    return Learner(PAIR_KERNELS[kernel].kernel(), *_COSTS[group])


def fit_versley(
    gold: Sequence[GoldDocument],
    base: VersleyModel | None = None,
    progress: Progress = lambda *_: None,
    *,
    kernel: str = BEST_KERNEL,
) -> VersleyModel:
    """A correction keeps its base's kernel, and learns only from the complete documents: links
    with no negatives among the phrases left out would teach it to link everything.
    """
    kernel = base.kernel if base else kernel
    complete = [item for item in gold if item.is_complete]
    progress("Fitting the expletive classifier", 0, 0)
    expletives = fit_machine(sample_expletives(gold), EXPLETIVE_LEARNER, base and base.expletives)
    progress("Fitting the alias classifier", 0, 0)
    aliases = fit_machine(sample_aliases(complete), ALIAS_LEARNER, base and base.aliases)
    pairs, is_taught = {}, False
    for done, group in enumerate(GROUPS):
        progress("Fitting the pair classifiers", done, len(GROUPS))
        usable = gold if group == "pronouns" else complete
        examples = sample_pairs(usable, group, partial(taken_as_empty, expletives), aliases)
        pairs[group] = fit_machine(
            examples, pair_learner(group, kernel), base and base.pairs[group]
        )
        is_taught |= examples.has_both
    if not is_taught:
        raise InputError(
            "There is too little gold for Versley's model: it needs a link that passes over "
            "another phrase."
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
    gold: Sequence[GoldDocument], group: str, expletives: Expletives, aliases: Machine
) -> Examples:
    sample = Sample()
    for item, labelled in zip(gold, _one_by_one(gold), strict=True):
        reader = PairReader(item.document, expletives(item), aliases)
        sample.add(training_pairs(labelled, group), reader.examples)
    return sample.examples()


def _one_by_one(gold: Sequence[GoldDocument]) -> Iterator[Labelled]:
    """Markables take more memory than their trees, so only one document's are held."""
    return (Labelled(*item) for item in gold)
