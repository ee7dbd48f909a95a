from playwright.sync_api import expect

from tests.support import agree_with_model, decide, judge_all, suggestions


def test_from_a_bar_to_an_error_to_a_new_version_and_back(page, serve, sign_in, demo):
    (first, _, anaphor), *rest = suggestions(demo)
    decide(demo, "annotator", first, "same", anaphor.candidates[-1].span)
    for item, _, anaphor in rest:
        agree_with_model(demo, item, anaphor)
    judge_all(demo)
    sign_in(serve(demo), "admin", "/errors")

    page.get_by_role("link", name="Offered but outranked: 1").click()
    page.get_by_role("link", name="Step through them").click()
    expect(page.locator("#cause")).to_have_text("Offered but outranked")
    expect(page.locator("#why")).to_contain_text("Gold:")
    page.wait_for_load_state()
    page.locator("#candidates tbody tr").first.hover()
    expect(page.locator(".parse .bound").first).to_be_attached()
    page.keyboard.press("m")
    expect(page.get_by_role("status").first).to_contain_text("Corrected")
    expect(page.locator("#accuracy")).to_contain_text("100.0%")

    page.get_by_role("link", name="Admin", exact=True).click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#resolver .version")).to_contain_text("v1")
    page.get_by_role("link", name="v1").click()
    if page.get_by_role("button", name="Activate").count():
        page.get_by_role("button", name="Activate").click()
        page.get_by_role("link", name="v1").click()
    page.get_by_label("Which gold").select_option("all")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", name="v1 against starter")).to_be_visible()
    expect(page.locator("#difference")).to_contain_text("paired bootstrap")

    page.get_by_role("link", name="Admin", exact=True).click()
    page.locator("#resolver").get_by_role("button", name="Use the starter").click()
    expect(page.locator("#resolver .active")).to_have_text("starter")


def test_chains_are_joined_and_completed_by_keys(page, web, sign_in):
    sign_in(web, "annotator", "/annotate/1?document=1")
    expect(page.locator(".mention").first).to_have_text("Veltrapine")
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press("l")
    expect(page.locator("#state")).to_have_text("suggested")
    page.keyboard.type("/neutrop\n")
    expect(page.locator(".choice.held")).to_contain_text("neutropenia")
    expect(page.locator("#state")).to_have_text("draft")
    page.keyboard.type("uc")
    expect(page.locator("#state")).to_have_text("complete")
    expect(page.locator(".choice.held")).not_to_contain_text("neutropenia")
