from playwright.sync_api import expect

from annotator import gold
from tests.support import answers, judge_all, set_rules


def test_two_disagree_and_a_reviewer_rules(new_page, web, sign_in, demo):
    set_rules(demo, overlap=1.0)
    for name, keys in (("annotator", "1np"), ("admin", "2nx")):
        page = sign_in(web, name, "/annotate", new_page())
        page.keyboard.type(keys)
        expect(page.locator("#today")).to_have_text("3 today")

    judge_all(demo)
    reviewer = sign_in(web, "reviewer", "/team/agreement", new_page())
    expect(reviewer.locator(".overall").first).to_contain_text("100")
    reviewer.get_by_role("link", name="Adjudicate").click()
    expect(reviewer.locator("#left")).to_have_text("2 left")
    expect(reviewer.locator(".side .hint").first).to_contain_text("annotator")
    reviewer.wait_for_load_state()
    reviewer.keyboard.type("b2")
    expect(reviewer.locator("h1")).to_have_text("Nothing to rule on")
    with demo.reading() as session:
        rows = [(g.basis, g.decision.kind, len(g.also or ())) for g in gold.rows_of(session, 1)]
    assert rows == [("ruled", "same", 1), ("agreed", "non-referential", 0), ("ruled", "nothing", 0)]


def test_the_admin_makes_a_collection_blind(new_page, web, sign_in, demo):
    admin = sign_in(web, "admin", "/admin/collections/1", new_page())
    admin.locator("[name=people]:not([value=everyone])").check()
    admin.get_by_label("annotator", exact=True).check()
    admin.locator("[name=is_blind]").check()
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_role("status").first).to_contain_text("Main is saved")

    page = sign_in(web, "annotator", "/annotate", new_page())
    expect(page.locator(".mode")).to_have_text("blind")
    expect(page.locator("meter, .passage .linked")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_contain_text("Select the antecedent first")
    page.keyboard.press("1")
    expect(page.locator("#today")).to_have_text("1 today")
    assert answers(demo) == [(1, "same", ["Veltrapine"])]
    with demo.reading() as session:
        assert gold.rows_of(session, 1)[0].blind
