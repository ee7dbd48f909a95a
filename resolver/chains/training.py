"""Refitting and scoring either chain model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from resolver.chains.gold import GoldDocument, Labelled
from resolver.chains.ranker import ChainRanker
from resolver.chains.ranker_training import correct_ranker
from resolver.chains.versley.model import VersleyModel
from resolver.chains.versley.training import fit_versley
from resolver.evaluation.coreference import ChainScores


def refit(
    base: ChainRanker | VersleyModel,
    gold: Sequence[GoldDocument],
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> ChainRanker | VersleyModel:
    """A correction on top of the base's scores, so the base's training data is not needed.

    Raises InputError if the gold has no link that this kind of model could learn from.
    """
    if isinstance(base, VersleyModel):
        return fit_versley(gold, base, progress)
    return correct_ranker(base, gold, progress=progress)


def score_chains(model: ChainRanker | VersleyModel, gold: Iterable[GoldDocument]) -> ChainScores:
    """On the complete documents. Versley's model resolves their anaphors itself."""
    scores = ChainScores()
    for document, annotations, is_complete in gold:
        if is_complete:
            own = replace(document, anaphors=()) if isinstance(model, VersleyModel) else document
            scores.add(Labelled(document, annotations, True).gold_spans, model.chains(own))
    return scores
