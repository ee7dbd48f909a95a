import re

import pytest
from sqlalchemy import select, update

from annotator import gold, queue
from annotator.analysis import Analyser
from annotator.exporting import export_brat
from annotator.importing import import_files
from annotator.tables import Analysis, Decision, Item
from annotator.workspace import Workspace
from resolver.formats.files import ReadOptions, read_paths

DOSE = "dose%1:06:00::"


def uses(workspace, lemma=None):
    with workspace.reading() as session:
        return [item.id for item in session.scalars(queue.nouns(session, lemma))]


def label(visitor, nouns, sense, query="", key="key"):
    form = {"noun": nouns, "sense": sense, "model": 0, "request_key": key, "milliseconds": 900}
    return visitor.post(f"/senses/{nouns[0]}{query}", **form)


def labels(workspace):
    with workspace.reading() as session:
        return gold.annotations_of(session, 1).senses


def test_the_admin_sets_the_scope(demo, visit):
    admin, heads = visit("admin"), uses(demo)
    admin.post("/admin/settings", which="all", lemmas="")
    assert set(heads) < set(uses(demo))
    doses = uses(demo, "dose")
    admin.post("/admin/settings", which="lemmas", lemmas=" Doses;\r\n")
    assert uses(demo) == doses
    refused = admin.post("/admin/settings", which="lemmas", lemmas="dose, qqq")
    assert (
        refused.status_code == 400
        and "no such noun: qqq" in refused.text
        and "dose, qqq" in refused.text
    )


def test_bulk_answers_are_marked_counted_once_and_undone_together(demo, visit):
    annotator, doses = visit("annotator"), uses(demo, "dose")
    for _ in range(2):
        label(annotator, doses[:2], DOSE)
    label(annotator, doses[2:4], "", "?lemma=dose&uses=1", key="page")
    with demo.reading() as session:
        stored = session.scalars(select(Decision).order_by(Decision.id)).all()
    assert [(d.sense_keys, d.is_bulk) for d in stored] == [
        (DOSE, False),
        (DOSE, True),
        ("", True),
        ("", True),
    ]
    assert all(d.suggestion["key"].startswith("dose%") for d in stored)

    assert annotator.post("/annotate/undo", request_key="anaphors").status_code == 409
    annotator.post("/senses/undo", request_key="undo")
    with demo.reading() as session:
        left = session.scalars(queue.waiting(queue.nouns(session, "dose"), 1, queue.Scope.OPEN))
        assert [item.id for item in left] == doses[2:]


@pytest.mark.parametrize("sense", ["cell%1:03:00::", "same"])
def test_another_nouns_sense_is_refused(demo, visit, sense):
    assert label(visit("annotator"), uses(demo, "dose")[:1], sense).status_code == 400


def test_a_page_of_uses_lists_one_lemma(demo, visit):
    doses = uses(demo, "dose")
    page = visit("annotator").get(f"/senses/{doses[0]}?lemma=dose&uses=1").text
    assert list(map(int, re.findall(r'name="nouns" value="(\d+)"', page))) == doses


def test_labels_survive_a_new_analysis_and_a_trip_through_brat(demo, visit, tmp_path):
    annotator, doses = visit("annotator"), uses(demo, "dose")
    label(annotator, doses[:1], DOSE)
    label(annotator, doses[1:2], "", key="none")
    before = labels(demo)
    assert [(noun.lemma, noun.keys) for noun in before] == [("dose", (DOSE,)), ("dose", ())]
    with demo.writing() as session:
        session.execute(update(Analysis).filter_by(document_id=1).values(is_outdated=True))
        items = session.scalars(select(Item.id)).all()
    Analyser(demo, "builtin").analyse_some()
    with demo.reading() as session:
        assert session.scalars(select(Item.id)).all() == items
        export_brat(session, tmp_path / "out")
    other = Workspace(tmp_path / "other")
    import_files(other, read_paths([tmp_path / "out"], ReadOptions()))
    assert labels(demo) == labels(other) == before


def test_an_acronym_is_expanded_where_it_stands(demo, visit):
    with demo.reading() as session:
        item = session.scalar(queue.anaphors().where(Item.document_id == 6))
    for screen in ("annotate", "inspect"):
        assert 'title="prefrontal cortex"' in visit("admin").get(f"/{screen}/{item.id}").text
