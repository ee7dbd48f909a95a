import csv
import io
import re

import lxml.etree
import pytest
from click.testing import CliRunner
from nltk import Tree
from sqlalchemy import func, select

from annotator import caches, clerk, decisions, exporting, gold, review, versions
from annotator.tables import Document, Item, Outcome, Tally
from annotator.worker import Worker
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from resolver.pronouns.explanations import split_scores
from resolver.pronouns.svm import ranker_of
from tests.support import agree_with_model, by, decide, judge_all, suggestions
from webapp.commands import main


@pytest.fixture
def wrong(demo):
    """Answers every anaphor, every fourth of them with its least likely candidate."""
    switched = []
    for number, (item, _, anaphor) in enumerate(suggestions(demo)):
        if number % 4 or len(anaphor.candidates) < 3:
            agree_with_model(demo, item, anaphor)
        else:
            switched.append(item.id)
            decide(demo, "annotator", item, "same", anaphor.candidates[-1].span)
    judge_all(demo)
    return switched


def listed(page):
    return [int(re.search(r"\d+", a)[0]) for a in page.xpath("//*[@id='mistakes']//a/@href")]


def act(visitor, address, action, **form):
    [panel] = visitor.page(address).xpath("//form[@id='review']")
    fields = {field.name: field.value for field in panel.xpath("input[@type='hidden']")}
    return visitor.post(panel.action, do=action, **fields | form)


def test_the_causes_add_up_and_the_accuracy_is_that_of_evaluate(demo, visit, wrong, tmp_path):
    reviewer = visit("reviewer")
    page = reviewer.page("/errors")
    bars = page.xpath("//*[@id='causes']//a")
    counts = [int(re.search(r": (\d+)", bar.get("aria-label"))[1]) for bar in bars]
    assert sum(counts) == len(listed(page)) and set(listed(page)) <= set(wrong) and listed(page)
    assert [len(listed(reviewer.page(bar.get("href")))) for bar in bars] == counts
    exporting.export(demo, select(Document.id), "jsonl", tmp_path / "gold.jsonl")
    printed = CliRunner().invoke(main, ["evaluate", str(tmp_path / "gold.jsonl")]).stdout
    assert re.search(r"\d+ of \d+", printed)[0] in page.get_element_by_id("accuracy").text_content()


def test_the_tallies_follow_every_change_of_gold(demo, wrong, items):
    decide(demo, "annotator", items[1], "unsure")
    decide(demo, "reviewer", items[2], "related")
    with demo.reading() as session:
        assert review.is_behind(session, [1])
    judge_all(demo)
    with demo.reading() as session:
        counted = select(Outcome.cause, func.count()).group_by(Outcome.cause)
        tallied = (
            select(Tally.cause, func.sum(Tally.size)).where(Tally.size > 0).group_by(Tally.cause)
        )
        assert session.execute(counted).all() == session.execute(tallied).all()
        assert sum(review.count_gold(session, "anaphor")) == len(items) - 2


def test_confirming_a_suspect_takes_it_off_the_list_and_moves_on(demo, visit, wrong):
    reviewer = visit("reviewer")
    first, second, *rest = listed(reviewer.page("/errors?view=suspects"))
    with demo.reading() as session:
        odds = [session.get(Outcome, n).suspicion for n in (first, second, *rest)]
    assert odds == sorted(odds, reverse=True) and {first, second, *rest} <= set(wrong)
    reply = act(reviewer, f"/inspect/{first}?view=suspects", "confirm")
    assert reply.location == f"/inspect/{second}?view=suspects"
    assert listed(reviewer.page("/errors?view=suspects")) == [second, *rest]
    assert first in listed(reviewer.page("/errors"))
    assert act(reviewer, reply.location, "undo").location.startswith(f"/inspect/{first}?")
    assert listed(reviewer.page("/errors?view=suspects"))[0] == first


def test_a_note_can_be_filtered_by_and_downloaded_as_text(visit, wrong):
    reviewer = visit("reviewer")
    act(reviewer, f"/inspect/{wrong[0]}", "note", tag="Bad  Parse", comment="=1+1")
    assert listed(reviewer.page("/errors?view=all&tag=bad parse")) == wrong[:1]
    saved = reviewer.get("/errors/rows.csv?view=all&tag=bad parse").data.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(saved))
    assert (row["tags"], row["comments"], row["basis"]) == ("bad parse", "'=1+1", "single")


def test_an_answer_that_is_sent_back_goes_to_its_annotator_first(demo, visit, wrong):
    act(visit("reviewer"), f"/inspect/{wrong[1]}", "back", comment="See the guide")
    assert "Nothing to answer" in visit("admin").key("/annotate/next", "/annotate").text
    taken = visit("annotator").key("/annotate/next", "/annotate")
    assert (
        taken.headers["HX-Replace-Url"] == f"/annotate/{wrong[1]}" and "See the guide" in taken.text
    )


def test_a_correction_from_an_outdated_page_is_refused(visit, wrong):
    assert act(visit("reviewer"), f"/inspect/{wrong[0]}", "nothing", seen=0).status_code == 409


def test_a_sense_error_has_its_cause_and_can_be_corrected(demo, visit):
    how, reviewer = by(demo, "annotator"), visit("reviewer")
    with demo.writing() as session:
        use = session.scalar(select(Item).filter_by(word="dose"))
        decisions.record_senses(session, [use], "", how, [None], looked_at=use)
    judge_all(demo)
    assert "No method proposed it" in reviewer.get(f"/inspect/{use.id}").text
    [chosen] = reviewer.page(f"/inspect/{use.id}").xpath("//button[@data-key='m']/@value")
    act(reviewer, f"/inspect/{use.id}", chosen)
    assert listed(reviewer.page("/errors?kind=noun")) == []
    with demo.reading() as session:
        assert gold.annotations_of(session, use.document_id).senses[0].keys == (chosen,)


def test_the_shares_of_the_features_add_up_to_the_score(demo):
    model = versions.load(demo, None)
    with demo.reading() as session:
        document = caches.parsed(session, 1)
        cases = caches.cases_of(session, 1).values()
    for site, case in zip(find_sites(document.text, document.sentences), cases, strict=True):
        search = CandidateFinder(document.text, document.sentences).search(site)
        sums = [
            sum(p.share for p in own.values())
            for own in split_scores(model, case, document, search)
        ]
        scores = model.scores(case)[ranker_of(case)] * model.calibration[ranker_of(case)][0]
        assert sums == pytest.approx(scores.tolist(), abs=1e-3)


@pytest.mark.parametrize("name", ["ozyurt", "versley"])
def test_a_kernel_model_shows_its_nearest_training_examples(visit, name):
    page = visit("reviewer").page(f"/inspect/1?left={name}&right=hobbs")
    assert page.get_element_by_id("why").text_content().count("similarity") >= 5


def test_a_tree_downloads_as_svg_or_brackets(visit):
    reviewer = visit("reviewer")
    svg, brackets = (
        reviewer.get(address).data
        for address in reviewer.page("/inspect/1").xpath("//*[@class='zoom']/a/@href")[-2:]
    )
    assert lxml.etree.fromstring(svg.strip()).tag == "{http://www.w3.org/2000/svg}svg"
    assert Tree.fromstring(brackets.decode()).leaves()[0] == "Veltrapine"


def test_an_edited_sentence_is_analysed_anew_and_not_stored(demo, visit):
    reviewer = visit("reviewer")
    [form] = reviewer.page("/inspect/1").xpath("//*[@id='edit']/form")
    reply = reviewer.post(form.action, text=form.fields["text"].replace("Veltrapine", "Lithium"))
    Worker(demo, "builtin").step()
    assert "Lithium" in reviewer.page(reply.location).get_element_by_id("predicted").text_content()
    assert "Lithium" not in reviewer.get("/inspect/1").text


def test_two_models_are_compared_with_what_each_fixed(demo, visit, wrong):
    reviewer = visit("reviewer")
    address = reviewer.post("/errors/compare", left="starter", right="last-np", on="all").location
    clerk.step(demo, "compare")
    page = reviewer.page(address)
    ours, theirs = (
        int(re.search(r"(\d+) of", r.text_content())[1])
        for r in page.xpath("//*[@id='scores']/tbody/tr")[:2]
    )
    fixed, broken = (
        len(page.xpath(f"//*[@id='{side}']//tbody/tr")) for side in ("fixed", "broken")
    )
    assert ours - theirs == fixed - broken > 0


def test_ruling_that_both_are_right_ends_the_error_and_keeps_the_gold(demo, visit, wrong):
    reviewer = visit("reviewer")
    first = listed(reviewer.page("/errors"))[0]
    [both] = reviewer.page(f"/inspect/{first}").xpath("//button[@data-key='t']/@value")
    act(reviewer, f"/inspect/{first}", both)
    assert first not in listed(reviewer.page("/errors"))
    assert " or " in reviewer.page(f"/inspect/{first}").get_element_by_id("gold").text_content()
