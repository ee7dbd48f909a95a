import uuid

from sqlalchemy import func, select

from annotator import arranging, decisions, gold, history, remarks, undoing
from annotator.mentions import answer_of
from annotator.tables import Decision, Document, Gold, Item, Source
from resolver.document import Span
from tests.support import by, decide, set_rules, user_id

A, B = Span(0, 10), Span(14, 23)


def gold_of(workspace, item):
    with workspace.reading() as session:
        row = session.get(Gold, item.id)
        return row and (row.basis, [m[0] for m in answer_of(row.decision).antecedents])


def state(workspace, item):
    with workspace.reading() as session:
        return session.get(Item, item.id)


def retrace(step, workspace, name, stack="anaphor"):
    user = user_id(workspace, name)
    with workspace.writing() as session:
        decision = step(session, user, stack, uuid.uuid4().hex)
    return decision and decision.item_id


def remark(workspace, name, item, kind, comment=""):
    circumstances = by(workspace, name)
    with workspace.writing() as session:
        remarks.remark(session, session.get(Item, item.id), kind, circumstances, comment)


def test_a_suggestion_is_not_gold_and_a_disagreement_is_not_either(demo, items):
    assert gold_of(demo, items[0]) is None
    decide(demo, "annotator", items[0], "same", A)
    assert gold_of(demo, items[0]) == ("single", [A])
    decide(demo, "admin", items[0], "unsure")
    assert gold_of(demo, items[0]) == ("single", [A])
    decide(demo, "reviewer", items[0], "same", B)
    assert gold_of(demo, items[0]) is None and state(demo, items[0]).needs_ruling
    decide(demo, "reviewer", items[0], "same", A)
    assert gold_of(demo, items[0]) == ("agreed", [A]) and not state(demo, items[0]).needs_ruling


def test_a_ruling_outranks_annotators_who_outrank_the_import():
    def basis(*sources):
        rows = [
            Decision(
                id=n,
                user_id=n,
                source=s,
                kind=kind,
                content=kind,
                suggestion_visible=s == "annotator",
            )
            for n, (s, kind) in enumerate(sources)
        ]
        found = gold.derive(rows)
        return found and (found.basis, found.decision_id, found.blind)

    imported, one, other = ("import", "paper"), ("annotator", "clause"), ("annotator", "nothing")
    assert basis(imported) == ("imported", 0, True)
    assert basis(imported, one) == ("single", 1, False)
    assert basis(imported, one, other) is None
    assert basis(("ruling", "paper"), one, other) == ("ruled", 0, True)


def test_gold_follows_the_number_of_answers_that_the_collection_asks_for(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    set_rules(demo, answers_for_gold=2)
    assert gold_of(demo, items[0]) is None and state(demo, items[0]).is_waiting
    decide(demo, "admin", items[0], "same", A)
    assert gold_of(demo, items[0]) == ("agreed", [A]) and not state(demo, items[0]).is_waiting


def test_both_are_right_makes_either_a_right_answer_and_is_undone_as_one(demo, items):
    item = items[2]
    given = [decide(demo, who, item, "same", s) for who, s in (("annotator", A), ("admin", B))]
    circumstances = by(demo, "reviewer")
    with demo.writing() as session:
        upheld = [session.get(Decision, decision.id) for decision in given]
        decisions.uphold(session, session.get(Item, item.id), upheld, circumstances)
        assert gold.targets_of(session, 1)[item.start].mentions == (A, B)
    assert gold_of(demo, item) == ("ruled", [A])
    assert retrace(undoing.undo, demo, "reviewer") is None
    assert retrace(undoing.undo, demo, "reviewer", undoing.RULINGS) == item.id
    assert gold_of(demo, item) is None


def test_undo_and_redo_append_and_go_any_distance(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    decide(demo, "annotator", items[0], "same", B)
    decide(demo, "reviewer", items[1], "same", B)
    decide(demo, "annotator", items[2], "same", A)
    steps = [items[2].id, items[0].id, items[0].id]
    for _ in range(2):
        assert [retrace(undoing.undo, demo, "annotator") for _ in range(4)] == [*steps, None]
        assert [gold_of(demo, item) for item in items[:3]] == [None, ("single", [B]), None]
        assert retrace(undoing.redo, demo, "annotator") == items[0].id
        assert gold_of(demo, items[0]) == ("single", [A])
        assert [retrace(undoing.redo, demo, "annotator") for _ in range(3)] == [*steps[1::-1], None]
        assert gold_of(demo, items[0]) == ("single", [B])
    with demo.reading() as session:
        assert session.scalar(select(func.count()).select_from(Decision)) == 4 + 12


def test_a_new_answer_ends_redo(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    retrace(undoing.undo, demo, "annotator")
    decide(demo, "annotator", items[1], "paper")
    assert retrace(undoing.redo, demo, "annotator") is None


def test_a_skip_keeps_an_earlier_answer(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    decide(demo, "annotator", items[0], "skipped")
    assert gold_of(demo, items[0]) == ("single", [A])


def test_a_flag_waits_for_a_ruling(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    remark(demo, "annotator", items[0], "flagged", "Or the trial?")
    assert state(demo, items[0]).needs_ruling
    decide(demo, "reviewer", items[0], "same", B, source=Source.RULING)
    assert not state(demo, items[0]).is_flagged and gold_of(demo, items[0]) == ("ruled", [B])


def test_a_document_put_aside_is_neither_asked_nor_trained_on_until_that_is_undone(demo, items):
    def is_used():
        with demo.reading() as session:
            trained_on = session.scalars(gold.document_ids()).all() == [1]
            return [
                trained_on,
                state(demo, items[1]).is_waiting,
                not session.get(Document, 1).is_aside,
            ]

    decide(demo, "annotator", items[0], "same", A)
    remark(demo, "annotator", items[1], "aside", "Not English")
    assert not any(is_used())
    retrace(undoing.undo, demo, "annotator")
    assert all(is_used())


def test_reopening_keeps_the_history_and_can_be_taken_back(demo, items):
    decide(demo, "annotator", items[0], "same", A)
    admin = user_id(demo, "admin")
    with demo.writing() as session:
        counts = [remarks.reopen(session, select(Item), admin, "batch") for _ in range(2)]
    arranging.arrange_for(demo, seconds=60)
    assert counts == [1, 0] and gold_of(demo, items[0]) is None and state(demo, items[0]).is_waiting
    with demo.writing() as session:
        assert [d.kind for d in history.of_item(session, items[0].id)] == ["same", "reopened"]
        remarks.undo_reopening(session, "batch", admin)
    arranging.arrange_for(demo, seconds=60)
    assert gold_of(demo, items[0]) == ("single", [A])
