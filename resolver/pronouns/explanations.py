"""Why a model scores a candidate as it does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from resolver.chains.mentions import MarkableIndex, find_markables
from resolver.chains.versley.binding import Tree
from resolver.document import Document
from resolver.pronouns.candidates import Search
from resolver.pronouns.cases import Case
from resolver.pronouns.ozyurt.model import OzyurtModel, encode
from resolver.pronouns.svm import SvmModel, fold_of, ranker_of
from resolver.pronouns.syntax_features import SyntaxFeatures

if TYPE_CHECKING:
    from resolver.chains.versley.model import VersleyModel

ENCODER_GROUP = "the encoder's reading"
NEIGHBOURS = 5


@dataclass(frozen=True)
class Part:
    """Of a candidate's score, in log-odds. A candidate's parts add up to its score."""

    value: float | bool | None  # None for the encoder's group.
    share: float


@dataclass(frozen=True)
class Neighbour:
    """A training pair that the SVM kept. Models hold no running text, so it is only described."""

    similarity: float
    is_antecedent: bool
    share: float
    description: str


def split_scores(
    model: SvmModel, case: Case, document: Document, search: Search
) -> list[dict[str, Part]]:
    """For each candidate, in Hobbs order."""
    ranker, is_known = ranker_of(case), case.document in model.trained_on
    weights = (model.fold_weights[fold_of(case.document)] if is_known else model.weights)[ranker]
    products = model.scaling.pairs(case) * weights * model.calibration[ranker][0]
    named = SyntaxFeatures(document.text, document.sentences).of_candidates(search)
    return [
        {name: Part(value, float(row[n])) for n, (name, value) in enumerate(values.items())}
        | {ENCODER_GROUP: Part(None, float(row[len(values) :].sum()))}
        for values, row in zip(named, products, strict=True)
    ]


def nearest_examples(model: Any, case: Case, number: int) -> list[Neighbour]:
    """For the candidate at that place in Hobbs order; none if the model does not weigh it."""
    if isinstance(model, OzyurtModel):
        return _nearest_pairs(model, case, number)
    return _nearest_trees(model, case, number)


def _nearest_pairs(model: OzyurtModel, case: Case, number: int) -> list[Neighbour]:
    if not (values := (case.paper or ())[number : number + 1]):
        return []
    svm = model.folds[fold_of(case.document)]  # Any fold will do for a text that none has seen.
    row = encode(values, model.groups, model.edit_weights)
    parts = {group: encode(values, [group], model.edit_weights) for group in model.groups}

    def describe(place: int) -> str:
        vector = svm.vectors[place]
        differing = [
            group
            for group, part in parts.items()
            if not np.allclose(vector[:, part.indices].toarray()[0], part.data, atol=1e-3)
        ]
        return f"differs in {', '.join(differing)}" if differing else "has the same features"

    kernel = svm.settings.matrix(row, svm.vectors)[0]
    return [
        Neighbour(kernel[n], svm.coefficients[n] > 0, kernel[n] * svm.coefficients[n], describe(n))
        for n in np.argsort(-kernel)[:NEIGHBOURS].tolist()
    ]


def _nearest_trees(model: "VersleyModel", case: Case, number: int) -> list[Neighbour]:
    from resolver.chains.versley.soon import PairReader, group_of  # It brings scikit-learn.

    assert case.source
    markables = find_markables(case.source)
    index = MarkableIndex(markables)
    anaphor, candidate = index.anaphor(case.span), index.candidate(case.candidates[number])
    if not (anaphor and candidate and (machine := model.pairs[group_of(anaphor)]).vectors):
        return []
    reader = PairReader(case.source, markables, set(), model.aliases)
    kernel = machine.kernel.against(machine.vectors)(reader.examples([(anaphor, candidate)]))[0]
    shares = kernel * machine.coefficients
    return [
        Neighbour(
            kernel[n], machine.coefficients[n] > 0, shares[n], _brackets(machine.vectors[n][1])
        )
        for n in np.argsort(-kernel)[:NEIGHBOURS].tolist()
    ]


def _brackets(tree: Tree | str) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(_brackets, tree))})"
