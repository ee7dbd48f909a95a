from playwright.sync_api import expect

from annotator import gold
from annotator.importing import DEMO_ABSTRACTS
from tests.support import PASSWORD, judge_all, set_rules

DROPPED_FILE = """content => {
  const dropped = new DataTransfer();
  dropped.items.add(new File([content], "abstracts.csv"));
  return dropped;
}"""


def drag(page, first, last):
    start, end = first.bounding_box(), last.bounding_box()
    page.mouse.move(start["x"] + start["width"] / 2, start["y"] + start["height"] / 2)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] / 2, end["y"] + end["height"] / 2, steps=4)
    page.mouse.up()


def test_from_an_empty_workspace_to_a_retrained_model(page, serve, sign_in, workspace):
    set_rules(workspace, order="reading")
    server = serve(workspace)
    page.goto(server.first_link())
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create and sign in").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in(server, "admin")

    expect(page.get_by_role("button", name="Load the demo abstracts")).to_be_visible()
    dropped = page.evaluate_handle(DROPPED_FILE, DEMO_ABSTRACTS.read_text("utf-8"))
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Import 12 records").click()
    expect(page.get_by_role("status")).to_contain_text("12 added")
    page.get_by_role("link", name="Start annotating").click()

    expect(page.locator("#suggestion")).to_have_text("Veltrapine")
    page.wait_for_load_state()
    page.keyboard.type("\nn")
    expect(page.locator("#asked")).to_have_text("them")
    page.keyboard.press("c")
    expect(page.locator("#asked")).to_have_text("These patients")
    page.keyboard.press("u")
    expect(page.locator("#asked")).to_have_text("them")
    words = page.locator("[data-token]")
    drag(
        page,
        words.get_by_text("a", exact=True).first,
        words.get_by_text("standard", exact=True).first,
    )
    expect(page.locator("#selection")).to_have_text("a low or a standard")
    page.keyboard.type("\n1111111111")
    expect(page.locator("#today")).to_have_text("13 today")
    with workspace.reading() as session:
        text = gold.rows_of(session, 1)[0].decision.item.document.text
        answers = gold.annotations_of(session, 1).answers[:3]
    assert [(a.kind, [m[0].of(text) for m in a.antecedents]) for a in answers] == [
        ("same", ["Veltrapine"]),
        ("non-referential", []),
        ("same", ["a low or a standard"]),
    ]

    judge_all(workspace)
    page.get_by_role("link", name="Errors").click()
    page.locator("#mistakes a").first.click()
    expect(page.locator("#gold")).to_contain_text("a low or a standard")
    expect(page.locator("#gold")).to_contain_text("differs")
    expect(page.locator(".parse[open] svg .is-anaphor")).to_contain_text("them")

    page.get_by_role("link", name="Admin", exact=True).click()
    expect(page.locator("#resolver .active")).to_have_text("starter")
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#resolver .active")).to_have_text("v1")
    expect(page.locator("#resolver .version")).to_contain_text("too few to tell")

    page.get_by_role("link", name="Inspect").click()
    page.get_by_label("Text to inspect").fill("Lithium reduces relapse, but it harms the kidneys.")
    page.get_by_role("button", name="Inspect").click()
    expect(page.locator("#predicted")).to_contain_text("Lithium")
    expect(page.get_by_label("Model on the left")).to_have_value("v1")

    server.stop()
    assert server.process.returncode == 0
