from dataclasses import replace

import pytest

from resolver.annotations import Target
from resolver.document import Anaphor, Document, Status
from resolver.evaluation.causes import Diagnosis, suspicion
from resolver.evaluation.comparison import paired_bootstrap, reliability
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from tests.support import parsed, span_of

TEXT, SENTENCES = parsed(
    "(S (NP (NNS Flies)) (VP (VBD died)))",
    *["(S (NP (NN Time)) (VP (VBD passed)))"] * 2,
    "(S (S (NP (NP (NNS Rats)) (CC and) (NP (NNS mice))) (VP (VBD ate) (NP (NNS seeds)))) (CC so)"
    " (S (NP (PRP they)) (VP (VBD ignored) (NP (NNS owls)))))",
)
[SITE] = find_sites(TEXT, SENTENCES)
OFFERED = {
    o.candidate.span.of(TEXT): o.candidate
    for o in CandidateFinder(TEXT, SENTENCES).search(SITE).offers
}


def chose(words, status=Status.RESOLVED):
    rest = (replace(c, probability=0.01) for name, c in OFFERED.items() if name != words)
    return Anaphor(SITE.trigger, status, (replace(OFFERED[words], probability=0.9), *rest))


def gold(words):
    return Target(Status.RESOLVED, (span_of(TEXT, words),))


@pytest.mark.parametrize(
    ("anaphor", "target", "cause", "distance"),
    [
        (chose("seeds"), gold("seeds"), "", "0"),
        (None, gold("Time"), "undetected", "2"),
        (chose("seeds"), gold("Flies"), "window", "far"),
        (chose("seeds"), gold("ate"), "parse", "0"),
        (chose("seeds"), gold("owls"), "search", "later"),
        (chose("seeds"), gold("Rats"), "outranked", "0"),
        (chose("mice"), gold("Rats and mice"), "boundaries", "0"),
        (chose("seeds"), Target(Status.NO_ANTECEDENT), "status", "none"),
        (chose("seeds", Status.NO_ANTECEDENT), gold("seeds"), "status", "0"),
    ],
)
def test_each_error_has_its_cause(anaphor, target, cause, distance):
    diagnosis = Diagnosis(Document(TEXT, tuple(SENTENCES)))
    assert diagnosis.cause(anaphor, target) == cause
    assert diagnosis.distance(SITE.trigger.start, target) == distance


def test_gold_that_the_model_weighed_and_rejected_is_the_most_suspect():
    right, unseen, rejected = (
        suspicion(chose("seeds"), gold(w)) for w in ("seeds", "Flies", "Rats")
    )
    assert 0 == right < unseen < rejected


def test_a_gain_in_one_document_is_not_taken_for_many():
    ours, theirs = [True] * 100, [False] * 20 + [True] * 80
    spread = paired_bootstrap(range(100), ours, theirs)
    lumped = paired_bootstrap([n // 20 for n in range(100)], ours, theirs)
    assert spread.points == lumped.points == 20
    assert (round(spread.low), round(spread.high)) == pytest.approx(
        (12, 28), abs=1
    )  # 20 ± 1.96 × 4
    assert lumped.low == 0 and lumped.share_better == pytest.approx(1 - 0.8**5, abs=0.03)


def test_reliability_counts_each_bin():
    bins = reliability([0.05, 0.92, 1.0], [False, True, False])
    assert [(b.confidence, b.right, b.total) for b in bins] == [(0.05, 0, 1), (0.96, 1, 2)]
