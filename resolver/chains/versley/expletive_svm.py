"""Whether an "it" refers to anything: an SVM over its clause and its salient tree."""

from resolver.chains.versley.expletives import expletive_example
from resolver.chains.versley.machine import Learner, Machine
from resolver.document import Document
from resolver.kernels import SyntacticTreeKernel

_UNMODIFIED, _SALIENT = SyntacticTreeKernel(decay=0.2).on(0), SyntacticTreeKernel(decay=0.4).on(1)
EXPLETIVE_LEARNERS = {
    "UT": Learner(_UNMODIFIED, cost=3),
    "ST": Learner(_SALIENT, cost=3),
    "UT+ST": Learner(_UNMODIFIED + _SALIENT, cost=3),
}
EXPLETIVE_LEARNER = EXPLETIVE_LEARNERS["UT+ST"]


def expletive_scores(document: Document, machine: Machine) -> dict[int, float]:
    """For each "it", by its offset. Above zero is non-referential."""
    tokens = (token for sentence in document.sentences for token in sentence.tokens)
    found = [token for token in tokens if token.of(document.text).lower() == "it"]
    scores = machine.scores([expletive_example(document, token) for token in found])
    return {token.start: float(score) for token, score in zip(found, scores, strict=True)}
