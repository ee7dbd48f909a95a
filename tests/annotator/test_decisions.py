import pytest
from sqlalchemy import func, select

from annotator import decisions, gold, queue
from annotator.mentions import answer_of
from annotator.queue import Scope
from annotator.tables import Decision, Gold
from resolver.document import Span
from tests.support import decide, suggestions, user_id

A, B = Span(0, 10), Span(14, 23)


@pytest.fixture
def items(demo):
    return [item for item, _, _ in suggestions(demo)]


def gold_of(workspace, item):
    with workspace.reading() as session:
        row = session.get(Gold, item.id)
        return row and (row.basis, [m[0] for m in answer_of(row.decision).antecedents])


def undo(workspace, name, key):
    user = user_id(workspace, name)
    with workspace.writing() as session:
        item = decisions.undo(session, user, key)
    return item and item.id


def upcoming(workspace, name, scope=Scope.OPEN, after=None):
    with workspace.reading() as session:
        item = queue.next_item(session, queue.anaphors(), user_id(workspace, name), scope, after)
    return item and item.id


def test_a_suggestion_is_not_gold_and_a_disagreement_is_not_either(demo, items):
    assert gold_of(demo, items[0]) is None
    decide(demo, "annotator", items[0], "same", A)
    assert gold_of(demo, items[0]) == ("single", [A])
    decide(demo, "admin", items[0], "unsure")
    assert gold_of(demo, items[0]) == ("single", [A])
    decide(demo, "reviewer", items[0], "same", B)
    assert gold_of(demo, items[0]) is None
    decide(demo, "reviewer", items[0], "same", A)
    assert gold_of(demo, items[0]) == ("agreed", [A])


def test_a_ruling_outranks_annotators_who_outrank_the_import():
    def basis(*sources):
        rows = [
            Decision(id=n, user_id=n, source=s, kind=kind, suggestion_visible=s == "annotator")
            for n, (s, kind) in enumerate(sources)
        ]
        found = gold.derive(rows)
        return found and (found.basis, found.decision_id, found.blind)

    imported, one, other = ("import", "paper"), ("annotator", "clause"), ("annotator", "nothing")
    assert basis(imported) == ("imported", 0, True)
    assert basis(imported, one) == ("single", 1, False)
    assert basis(imported, one, other) is None
    assert basis(("ruling", "paper"), one, other) == ("ruled", 0, True)


def test_undo_appends_and_brings_back_the_answer_before(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    decide(demo, "annotator", items[0], "same", B)
    decide(demo, "reviewer", items[1], "same", B)
    assert undo(demo, "annotator", "first") == undo(demo, "annotator", "first") == items[0].id
    assert gold_of(demo, items[0]) == ("single", [A])
    assert undo(demo, "annotator", "second") == items[0].id
    assert undo(demo, "annotator", "third") is None
    assert (gold_of(demo, items[0]), gold_of(demo, items[1])) == (None, ("single", [B]))
    with demo.reading() as session:
        assert session.scalar(select(func.count()).select_from(Decision)) == 5


def test_a_request_sent_twice_counts_once(demo, items):
    first = decide(demo, "annotator", items[0], "same", A, key="once")
    assert decide(demo, "annotator", items[0], "same", A, key="once").id == first.id


def test_a_skip_keeps_an_earlier_answer(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    decide(demo, "annotator", items[0], "skipped")
    assert gold_of(demo, items[0]) == ("single", [A])
    assert upcoming(demo, "annotator", Scope.SKIPPED) is None


def test_the_queue_passes_over_gold_and_keeps_skips_for_later(demo, items):
    decide(demo, "reviewer", items[0], "same", A)
    decide(demo, "annotator", items[1], "skipped")
    assert (
        upcoming(demo, "annotator") == upcoming(demo, "annotator", after=items[-1]) == items[2].id
    )
    assert upcoming(demo, "admin") == upcoming(demo, "annotator", Scope.SKIPPED) == items[1].id
    assert upcoming(demo, "annotator", Scope.DOCUMENT) == items[0].id
