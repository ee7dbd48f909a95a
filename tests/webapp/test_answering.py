import lxml.html
import pytest
from sqlalchemy import select

from annotator.analysis import Analyser
from annotator.importing import import_files
from annotator.mentions import answer_of
from annotator.tables import Decision, Item, Source
from resolver.document import Span
from resolver.formats.records import Contents, Record
from tests.support import decide, set_rules, suggestions


def all_decisions(workspace):
    with workspace.reading() as session:
        return session.scalars(select(Decision).order_by(Decision.id)).all()


def token_ids(page, *words):
    return [int(page.xpath("//span[@data-token][.=$w]/@data-token", w=word)[0]) for word in words]


def test_an_answer_records_its_circumstances_and_moves_on(demo, visit):
    annotator = visit("annotator")
    reply = annotator.key(
        "/annotate/1", kind="same", antecedent=annotator.offered("/annotate/1")[:2]
    )
    [decision] = all_decisions(demo)
    assert reply.headers["HX-Push-Url"] == "/annotate/2"
    assert len(answer_of(decision).antecedents) == 2
    assert decision.suggested_by.startswith("starter-") and decision.suggestion_visible
    assert (decision.is_accepted, decision.guide_version, decision.milliseconds) == (False, 1, 1200)


def test_an_answer_that_makes_no_sense_is_refused(demo, visit):
    annotator = visit("annotator")
    for form in (
        {},
        {"kind": "perhaps"},
        {"antecedent": "c0-999"},
        {"antecedent": "t11-0"},
        {"antecedent": "t0-3"},
        {"antecedent": "t0-99999"},
        {"antecedent": "t0-0", "milliseconds": "-1"},
        {"antecedent": "t0-0", "anaphor": "t11-11"},
    ):
        assert annotator.key("/annotate/1", **{"kind": "same"} | form).status_code == 400, form
    assert all_decisions(demo) == []


def test_offsets_with_emoji_marks_greek_crlf_and_hard_spaces(demo, visit):
    text = (
        "👩\u200d🔬 Cafe\u0301 𝛼\r\nThe β2\xa0agonist and other drugs failed, so they were stopped."
    )
    admin = visit("admin")
    import_files(demo, [Contents("a.txt", [Record("a", text)])])
    Analyser(demo, "builtin").analyse_some()
    address = f"/annotate/{suggestions(demo)[-1][0].id}"
    cafe, beta, agonist, drugs = token_ids(
        admin.page(address), "Cafe\u0301", "β2", "agonist", "drugs"
    )
    admin.key(
        address, kind="same", antecedent=[f"t{cafe}-{cafe}", f"t{beta}-{agonist}+t{drugs}-{drugs}"]
    )
    answer = answer_of(all_decisions(demo)[0])
    words = [
        [span.of(text) for span in mention] for mention in (answer.anaphor, *answer.antecedents)
    ]
    assert words == [["they"], ["Cafe\u0301"], ["β2\xa0agonist", "drugs"]]


def test_a_request_sent_twice_counts_once(demo, visit):
    annotator = visit("annotator")
    page = annotator.page("/annotate/1")
    for key in ("once", "once", "pressed-again"):
        reply = annotator.key("/annotate/1", page, kind="paper", request_key=key)
        assert reply.headers["HX-Push-Url"] == "/annotate/2"
    assert len(all_decisions(demo)) == 1


def test_an_answer_kept_by_one_persons_browser_is_not_stored_as_anothers(demo, visit):
    page = visit("annotator").page("/annotate/1")
    assert visit("admin").key("/annotate/1", page, kind="paper").status_code == 401
    assert all_decisions(demo) == []


def test_a_missed_anaphor_is_added_with_candidates_and_its_end_corrected(demo, visit):
    annotator = visit("annotator")
    page = annotator.page("/annotate/4")
    [word] = token_ids(page, "dose")
    added = annotator.key("/annotate/document/1/add", page, selected=f"t{word}-{word}")
    address = added.headers["HX-Push-Url"]
    following = min(t for t in map(int, page.xpath("//@data-token")) if t > word)
    offered = annotator.offered(address)
    annotator.key(address, kind="same", antecedent=offered[0], anaphor=f"t{word}-{following}")
    [anaphor] = answer_of(all_decisions(demo)[-1]).anaphor
    assert anaphor.start == word and anaphor.end > following


def test_the_document_view_shows_answers_and_changes_them(demo, visit):
    annotator = visit("annotator")
    annotator.key("/annotate/1", kind="paper")
    reply = annotator.key("/annotate/1?document=1", kind="same", antecedent="t0-0")
    notes = lxml.html.fromstring(reply.text).xpath("//@data-note")
    assert notes[:2] == ["✓ Veltrapine", "?"]


def test_practice_shows_the_ruling_and_stores_nothing(demo, visit, items):
    annotator = visit("annotator")
    assert "there is none yet" in annotator.get("/annotate?practice=0").text
    decide(demo, "reviewer", items[2], "same", Span(0, 10), source=Source.RULING)
    address = annotator.get("/annotate?practice=0").location
    assert "0 of 1 right" in annotator.key(address, kind="paper").text
    assert "1 of 1 right" in annotator.key(address, kind="same", antecedent="t0-0").text
    assert annotator.get("/annotate/1?practice=0").status_code == 404
    assert len(all_decisions(demo)) == 1


def test_a_ruling_on_an_outdated_page_is_refused(demo, visit, items):
    given = [
        decide(demo, who, items[0], k) for who, k in (("annotator", "paper"), ("admin", "clause"))
    ]
    reviewer = visit("reviewer")
    page = reviewer.page("/adjudicate")
    decide(demo, "admin", items[0], "nothing")
    assert "Not saved" in reviewer.key("/adjudicate/1", page, uphold=given[0].id).text
    assert "Nothing to rule on" in reviewer.key("/adjudicate/1", uphold=given[0].id).text
    assert len(reviewer.page("/history/1").xpath("//tbody/tr")) == 4
    assert len(visit("annotator").page("/history/1").xpath("//tbody/tr")) == 1


def test_a_new_guide_is_recorded_and_reopens_what_it_touches(demo, visit):
    admin = visit("admin")
    admin.key("/annotate/1", kind="paper")
    saved = admin.post("/admin/guide", text="# New <b>rule</b>", note="On it", version=1)
    assert saved.status_code == 302 and "New &lt;b&gt;rule" in admin.get("/guide").text
    assert admin.post("/admin/guide", text="Other", note="Late", version=1).status_code == 400
    admin.key("/annotate/2", kind="paper")
    admin.post("/search/reopen", before_guide=2, once="a")
    with demo.reading() as session:
        assert [session.get(Item, number).is_waiting for number in (1, 2)] == [True, False]
    assert [d.guide_version for d in all_decisions(demo)] == [1, 2, 2]


@pytest.mark.parametrize("kind", ["anaphor", "noun"])
def test_a_collection_asks_only_for_its_kind(demo, visit, kind):
    set_rules(demo, kinds=[kind])
    annotator = visit("annotator")
    for screen, its_kind in (("/annotate", "anaphor"), ("/senses", "noun")):
        reply = annotator.key(f"{screen}/next", screen)
        assert ("Nothing to answer" in reply.text) == (kind != its_kind)
