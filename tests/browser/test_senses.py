from playwright.sync_api import expect
from sqlalchemy import delete, select, update

from annotator.tables import Decision, Document, Lease


def test_label_senses_by_keys_retrain_and_see_the_combiners_scores(page, serve, sign_in, demo):
    with demo.writing() as session:
        session.execute(update(Document).values(held_out=Document.id > 1))
    sign_in(serve(demo), "admin", "/senses?lemma=dose")
    expect(page.locator("#asked")).to_have_text("dose")
    expect(page.locator(".sense").first).to_contain_text("first sense")
    page.keyboard.type(".2")
    expect(page.locator("#saved")).to_contain_text("Saved")
    with demo.reading() as session:
        first, *rest = session.scalars(select(Decision).order_by(Decision.id))
    assert rest and [d.is_bulk for d in (first, *rest)] == [False] + [True] * len(rest)
    page.keyboard.press("u")
    expect(page.locator("#today")).to_have_text("0 today")

    with demo.writing() as session:  # Or the queue would go on with the use that is held.
        session.execute(delete(Lease))
    page.get_by_role("link", name="Senses").click()
    expect(page.locator("#position")).to_contain_text("noun 1 of")
    page.wait_for_load_state()
    page.keyboard.type("x" + "\n12" * 16)
    expect(page.locator("#today")).to_have_text("49 today")

    page.get_by_role("link", name="Admin", exact=True).click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#senses .version")).to_contain_text("s1")
    page.get_by_role("link", name="s1").click()
    expect(page.locator("#scores tr", has_text="first sense")).to_contain_text("%")

    page.get_by_role("link", name="Tables").click()
    page.get_by_role("button", name="Ozyurt's tables").click()
    expect(page.locator("#tables")).to_contain_text("Table 2: word senses")
