import pytest
from scipy.stats import binomtest

from resolver.annotations import Target
from resolver.document import Anaphor, Candidate, Span, Status
from resolver.evaluation.metrics import Scores, Share


@pytest.mark.parametrize(("right", "total"), [(0, 5), (7, 10), (300, 300)])
def test_the_interval_is_wilsons(right, total):
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert Share(right, total).interval == pytest.approx(
        (100 * expected.low, 100 * expected.high), abs=0.01
    )


def test_status_and_ranking_are_scored_apart():
    first, second = Span(0, 3), Span(10, 13)
    candidates = tuple(Candidate(s, s, s, n, "hobbs", True) for n, s in enumerate([first, second]))
    linked = Anaphor(Span(20, 22), Status.RESOLVED, candidates)
    unlinked = Anaphor(Span(20, 22), Status.NO_ANTECEDENT, candidates)
    scores = Scores()
    scores.add(linked, Target(Status.RESOLVED, (first,)))
    scores.add(linked, Target(Status.RESOLVED, (second,)))
    scores.add(unlinked, Target(Status.RESOLVED, (first,)))
    scores.add(linked, Target(Status.NON_REFERENTIAL))
    assert scores == {
        "answers": Share(1, 4),
        "status": Share(2, 4),
        "links": Share(1, 3),
        "precision": Share(1, 3),
        "top_1": Share(2, 3),
        "top_5": Share(3, 3),
        "offered": Share(3, 3),
    }
