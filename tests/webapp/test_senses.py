import re

import pytest
from sqlalchemy import select, update

from annotator import gold, queue
from annotator.analysis import Analyser
from annotator.exporting import export
from annotator.importing import import_files
from annotator.tables import Analysis, Decision, Document, Item
from annotator.workspace import Workspace
from resolver.formats.files import ReadOptions, read_paths
from tests.support import viewer_of

DOSE = "dose%1:06:00::"


def uses(workspace, lemma=None):
    with workspace.reading() as session:
        left = queue.free_items(viewer_of(session, "annotator"), queue.Scope("noun", lemma=lemma))
        return [item.id for item in session.scalars(left)]


def label(visitor, nouns, sense, query="", key="key"):
    return visitor.key(f"/senses/{nouns[0]}{query}", noun=nouns, sense=sense, request_key=key)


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

    assert annotator.key("/annotate/undo", "/annotate").status_code == 409
    annotator.key("/senses/undo", "/senses")
    assert uses(demo, "dose") == doses[2:]


@pytest.mark.parametrize("sense", ["cell%1:03:00::", "same"])
def test_another_nouns_sense_is_refused(demo, visit, sense):
    assert label(visit("annotator"), uses(demo, "dose")[:1], sense).status_code == 400


def test_a_page_of_uses_lists_one_lemma(demo, visit):
    doses = uses(demo, "dose")
    page = visit("annotator").get(f"/senses/{doses[0]}?lemma=dose&uses=1").text
    assert list(map(int, re.findall(r'name="noun" value="(\d+)"', page))) == doses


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
    export(demo, select(Document.id), "brat", tmp_path / "out")
    other = Workspace(tmp_path / "other")
    import_files(other, read_paths([tmp_path / "out"], ReadOptions()))
    assert labels(demo) == labels(other) == before


def test_an_acronym_is_expanded_where_it_stands(demo, visit):
    with demo.reading() as session:
        item = session.scalar(queue.in_document("anaphor", 6))
    for screen in ("annotate", "inspect"):
        assert 'title="prefrontal cortex"' in visit("admin").get(f"/{screen}/{item.id}").text
