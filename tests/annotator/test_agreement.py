from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from sqlalchemy import select

from annotator import agreement, corpus, decisions, progress, team_counts
from annotator.coefficients import cohen, krippendorff
from annotator.decisions import Suggestion
from annotator.tables import Document, Item, Source
from resolver.annotations import Answer, Kind
from resolver.document import Span
from resolver.evaluation.metrics import Share
from tests.support import by, decide, judge_all, span_of

labels = st.sampled_from("abc")


def nltk_task(items):
    return AnnotationTask(
        [(who, n, label) for n, item in enumerate(items) for who, label in enumerate(item)]
    )


@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=30))
def test_kappa_is_nltks(pairs):
    assume(len({label for pair in pairs for label in pair}) > 1)
    ours, theirs = cohen(Counter(pairs)), nltk_task(pairs)
    assert (ours.raw, ours.corrected) == pytest.approx((theirs.avg_Ao(), theirs.kappa()))


@given(st.lists(st.lists(labels, min_size=2, max_size=4), min_size=2, max_size=30))
def test_alpha_is_nltks(items):
    assume(len({label for item in items for label in item}) > 1)
    assert krippendorff(Counter(map(tuple, items))).corrected == pytest.approx(
        nltk_task(items).alpha()
    )


@given(st.lists(st.tuples(labels, labels), min_size=2, max_size=30))
def test_own_labels_count_as_if_no_two_items_shared_one(pairs):
    task = nltk_task([[(n, label) for label in pair] for n, pair in enumerate(pairs)])
    ours = (measure(Counter(pairs), own_labels=True).corrected for measure in (cohen, krippendorff))
    assert tuple(ours) == pytest.approx((task.kappa(), task.alpha()))


def test_alpha_of_krippendorffs_worked_example():
    """Four observers, twelve units, missing data: "Computing Krippendorff's Alpha" (2011)."""
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3".split()
    assert krippendorff(Counter(map(tuple, units))).corrected == pytest.approx(0.743, abs=5e-4)


def measured(workspace, kind="anaphor"):
    judge_all(workspace)
    with workspace.reading() as session:
        report = agreement.report(kind, team_counts.labelled(session, [1]))
        assert report == agreement.measure(session, kind, corpus.ids_in([1]))
    return report


def test_antecedents_are_compared_three_ways(demo, items):
    with demo.reading() as session:
        text = session.get(Document, 1).text
    phrase = span_of(text, "resistant schizophrenia")
    head, drug, pronoun = (
        Span(phrase.end - 13, phrase.end),
        Span(0, 10),
        Span(items[0].start, items[0].end),
    )
    answers = [(drug, drug), (phrase, head), (drug, pronoun), (drug, phrase)]
    for item, pair in zip(items, answers, strict=False):
        for name, antecedent in zip(("annotator", "reviewer"), pair, strict=True):
            decide(demo, name, item, "same", antecedent)
    decide(demo, "annotator", items[4], "paper")
    decide(demo, "reviewer", items[4], "non-referential")
    decide(demo, "annotator", items[5], "paper")
    decide(demo, "reviewer", items[5], "unsure")

    report = measured(demo)
    for figures in (report.overall, report.pairs[1, 2]):
        assert {name: (f.items, f.raw) for name, f in figures.items()} == {
            "status": (5, 0.8),
            "exact": (4, 0.25),
            "head": (4, 0.5),
            "entity": (4, 0.75),
        }
    assert report.words.keys() == {item.word for item in items[:5]}


def test_bulk_answers_do_not_count(demo):
    for name in ("annotator", "reviewer"):
        circumstances = by(demo, name)
        with demo.writing() as session:
            uses = session.scalars(select(Item).filter_by(word="dose")).all()[:3]
            key = "dose%1:06:00::"
            decisions.record_senses(
                session, uses, key, circumstances, [None] * 3, looked_at=uses[0]
            )
    assert measured(demo, "noun").overall["sense"].items == 1


def test_the_dashboard_counts_accepted_suggestions_that_gold_contradicts(demo, items):
    for item in items[:3]:
        circumstances, answer = (
            by(demo, "annotator"),
            Answer((Span(item.start, item.end),), Kind.PAPER),
        )
        with demo.writing() as session:
            shown = Suggestion("starter", "paper", {})
            decisions.record(session, session.get(Item, item.id), answer, circumstances, shown)
    decide(demo, "reviewer", items[0], "paper", source=Source.RULING)
    decide(demo, "reviewer", items[1], "clause", source=Source.RULING)
    judge_all(demo)
    with demo.reading() as session:
        [anaphors, _], [(_, _, pace)] = progress.report(session, team_counts.totals(session, [1]))
    assert (pace.accepted, pace.contradicted) == (Share(3, 3), Share(1, 2))
    assert (anaphors.done, anaphors.missing) == (3, len(items) - 3)
    assert anaphors.hours_left == pytest.approx((len(items) - 3) / 3600)
