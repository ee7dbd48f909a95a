from playwright.sync_api import expect

from annotator.analysis import Analyser
from annotator.importing import import_files
from resolver.formats.files import Contents
from resolver.formats.records import Record
from tests.support import suggestions

SIXTY_WORDS = (
    "Although the long-acting formulation of veltrapine reduced the frequency of relapse in "
    "outpatients with chronic schizophrenia who had stopped oral treatment during the previous "
    "year, and although the cost of care in the community fell by almost a third, most clinicians "
    "in the survey said that they would not prescribe it to elderly patients with a history of "
    "cardiac disease."
)


def test_a_long_sentence_is_legible_linked_and_can_be_stepped_through(page, web, sign_in, demo):
    import_files(demo, [Contents("file", [Record("long", SIXTY_WORDS)])])
    Analyser(demo, "builtin").analyse_some()
    sign_in(web, "reviewer", f"/inspect/{suggestions(demo)[-1][0].id}")

    tree = page.locator(".parse svg.tree")
    assert tree.evaluate("svg => 13 * svg.getScreenCTM().a") >= 11
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280

    page.locator("#candidates tr", has_text="veltrapine").hover()
    expect(page.locator(".passage .lit")).to_have_text("veltrapine")
    expect(page.locator(".node.lit")).to_contain_text("veltrapine")
    page.locator(".node.is-candidate", has_text="the survey").focus()
    expect(page.locator("#candidates tr.lit")).to_contain_text("the survey")

    page.keyboard.press("]")
    expect(page.locator("#step")).to_contain_text("Step 1. Start at the anaphor")
    page.keyboard.type("]]")
    expect(page.locator("#step")).to_contain_text("Step 3. Pass over “they”")
    expect(page.locator(".node.stepped")).to_contain_text("they")

    width = tree.bounding_box()["width"]
    page.locator(".parse").get_by_role("button", name="Zoom in").click()
    assert tree.bounding_box()["width"] > 1.2 * width
