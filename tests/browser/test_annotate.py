"""Every case of answer, by keys alone."""

from playwright.sync_api import expect

from tests.support import answers

AT_ONCE = """keys => keys.forEach(key =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_selecting_two_antecedents_and_refusals(page, web, sign_in, demo):
    sign_in(web, "annotator", "/annotate/1")
    press(page, "ArrowLeft", "Shift+ArrowRight")
    page.evaluate(AT_ONCE, ["Enter", "n"])  # The second waits behind the first, and is dropped.
    expect(page.locator("#trouble")).to_contain_text("includes the anaphor itself")
    assert answers(demo) == []

    press(page, "Escape", *["ArrowLeft"] * 3, "Shift+ArrowLeft", "Enter")
    expect(page.locator("#today")).to_have_text("1 today")
    offered = page.locator(".choice .words").all_inner_texts()
    press(page, "Shift+Digit1", "2")
    expect(page.locator("#today")).to_have_text("2 today")
    first, second = answers(demo)
    assert first == (1, "same", ["resistant schizophrenia"])
    assert sorted(second[2]) == sorted(offered[:2])


def test_finding_pieces_a_later_phrase_a_sentence_and_a_related_thing(page, web, sign_in, demo):
    sign_in(web, "annotator", "/annotate/1")
    page.keyboard.type("/veltr+/schiz\n")
    press(page, "ArrowRight", "Shift+ArrowRight", "Enter")
    page.keyboard.type("c")
    page.keyboard.type("/veltr r")
    expect(page.locator("#today")).to_have_text("4 today")
    split, later, clause, related = answers(demo)
    assert split == (1, "same", ["Veltrapine … resistant schizophrenia"])
    assert later == (2, "same", ["is unclear"])
    assert clause[1] == "clause" and len(clause[2][0].split()) > 4
    assert related[1:] == ("related", ["Veltrapine"])


def test_adding_flagging_putting_aside_undo_and_redo(page, web, sign_in, demo):
    sign_in(web, "annotator", "/annotate/1")
    page.keyboard.type("/schiz")
    press(page, "ArrowRight", "ArrowLeft", "a")
    expect(page.locator("#asked")).to_have_text("schizophrenia")
    page.keyboard.type("fIs this one?\n")
    expect(page.locator(".flag")).to_contain_text("Is this one?")
    page.keyboard.type("wzGarbled\n")
    expect(page.locator("h1")).to_have_text("demo-02")
    page.keyboard.type("uu")
    expect(page.locator("#saved")).to_contain_text("Undone: not an anaphor")
    expect(page.locator("#today")).to_have_text("0 today")
    page.keyboard.type("y")
    expect(page.locator("#given")).to_contain_text("not an anaphor")


def test_the_document_view_the_guide_and_the_keys(page, web, sign_in, demo):
    sign_in(web, "annotator", "/annotate/1")
    page.keyboard.type("\nnd")
    expect(page.locator(".note").nth(1)).to_have_attribute("data-note", "✓ non-referential")
    page.keyboard.type("kp")
    expect(page.locator("#saved")).to_contain_text("it → the paper")
    page.locator(".note").first.click()
    expect(page.locator("#given")).to_contain_text("Veltrapine")
    for key, words in (("g", "a split phrase"), ("?", "Undo and redo"), ("h", "History of")):
        page.keyboard.type(key)
        expect(page.get_by_role("dialog")).to_contain_text(words)
        press(page, "Escape")
