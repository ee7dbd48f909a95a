import subprocess
import sys

import pytest
from sqlalchemy import select

from annotator.analysis import Analyser
from annotator.importing import import_files
from annotator.tables import Job
from resolver.formats.records import Contents, Record
from tests.support import decide, suggestions

MARKUP = '<img src=x onerror="alert(1)"> {{7*7}}'


def test_users_text_stays_text_on_every_page(demo, visit):
    admin = visit("admin")
    text = f"{MARKUP} helps, and it is cheap."
    import_files(demo, [Contents("a.csv", [Record("<img src=y>", f"{MARKUP}\n{text}")])])
    Analyser(demo, "builtin").analyse_some()
    item = suggestions(demo)[-1][0]
    decide(demo, "annotator", item, "non-referential")
    admin.post(f"/inspect/{item.id}", do="note", once="a", tag="<img src=z>", comment=MARKUP)
    admin.key(f"/annotate/{item.id}/flagged", f"/annotate/{item.id}", comment=MARKUP)
    for address in (
        "/",
        f"/annotate/{item.id}",
        f"/inspect/{item.id}",
        f"/inspect/{item.id}?unfold=1",
        "/errors?view=all",
        f"/chains/{item.document_id}",
        f"/inspect/{item.id}?download=svg&sentence=1",
        f"/annotate/{item.id}?document=1",
        f"/adjudicate/{item.id}",
        f"/history/{item.id}",
        "/search?q=img",
    ):
        page = admin.get(address).text
        assert "&lt;" in page and "<img" not in page, address


def test_every_demo_anaphor_can_be_inspected(demo, visit):
    reviewer = visit("reviewer")
    for item, _, anaphor in suggestions(demo):
        page = reviewer.get(f"/inspect/{item.id}").text
        assert page.count('<tr tabindex="0"') == len(anaphor.candidates) and "is-anaphor" in page


def test_a_double_click_starts_one_retraining(demo, visit):
    admin = visit("admin")
    for item in [item for item, is_held_out, _ in suggestions(demo) if not is_held_out][:3]:
        assert "more are needed" in admin.client.get(admin.post("/admin/retrain").location).text
        decide(demo, "annotator", item, "clause")
    admin.post("/admin/retrain")
    admin.post("/admin/retrain")
    with demo.reading() as session:
        assert len(session.scalars(select(Job).filter_by(kind="train")).all()) == 1


def test_text_past_the_limit_for_inspection_is_refused_and_kept_in_the_form(visit):
    reply = visit("reviewer").post("/inspect", text="word " * 5000)
    assert (
        reply.status_code == 400 and "up to 20,000" in reply.text and "word " * 5000 in reply.text
    )


@pytest.mark.parametrize("address", ["/annotate/9999", f"/inspect/{10**30}", "/inspect/text/1"])
def test_what_does_not_exist_is_not_found(visit, address):
    assert visit("admin").get(address).status_code == 404


def test_a_search_marks_its_hits(visit):
    assert "<mark>neutropenia</mark>" in visit("annotator").get("/search?q=NEUTROPENIA").text


def test_the_web_process_imports_no_encoder_and_no_learner():
    script = "import sys, webapp.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "transformers", "onnxruntime", "sklearn", "numba", "nltk"} & {*loaded}
