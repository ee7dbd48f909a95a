from sqlalchemy import func, select

from annotator import clerk, export_lines
from annotator.examples import gold_documents
from annotator.importing import DEMO_ABSTRACTS, import_files
from annotator.tables import Decision, Document
from resolver.document import Span
from resolver.formats.files import ReadOptions, read_paths
from tests.support import decide, judge_all


def line_of(workspace):
    with workspace.reading() as session:
        return export_lines.gold_line(session, session.get(Document, 1))


def delete_first(admin):
    page = admin.page(admin.post("/admin/bin", kind="anaphor", document=1).location)
    return page.xpath("//input[@name='moment']/@value")[0]


def test_a_deleted_document_is_nowhere_until_it_is_put_back_whole(demo, visit, items):
    decide(demo, "annotator", items[0], "same", Span(0, 10))
    admin, before = visit("admin"), line_of(demo)
    moment = delete_first(admin)
    judge_all(demo)
    assert "11 documents" in admin.get("/").text and admin.get("/annotate/1").status_code == 403
    assert "no gold" in admin.get("/errors").text
    with demo.reading() as session:
        assert not session.scalars(gold_documents()).all()
    again = import_files(demo, read_paths([DEMO_ABSTRACTS], ReadOptions()))
    assert "in the bin" in again.lines()[-1]
    admin.post("/admin/bin/undo", moment=moment)
    assert line_of(demo) == before and "Veltrapine" in admin.get("/annotate/1").text


def test_erasing_needs_a_tick_and_leaves_nothing(demo, visit, items):
    decide(demo, "annotator", items[0], "same", Span(0, 10))
    admin = visit("admin")
    visit("annotator").key("/annotate/undo", "/annotate/1")
    moment = delete_first(admin)
    assert admin.post("/admin/bin/erase", moment=moment).status_code == 400
    admin.post("/admin/bin/erase", moment=moment, sure=1)
    clerk.step(demo, "purge")
    with demo.reading() as session:
        assert session.scalar(select(func.count(Decision.id))) == 0
    assert import_files(demo, read_paths([DEMO_ABSTRACTS], ReadOptions())).added == 1
