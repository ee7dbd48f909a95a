from playwright.sync_api import expect
from sqlalchemy import select

from annotator.mentions import answer_of
from annotator.tables import Decision
from tests.support import suggestions


def answers(workspace):
    with workspace.reading() as session:
        return [
            (d.item_id, d.kind, [m[0].of(d.item.document.text) for m in answer_of(d).antecedents])
            for d in session.scalars(select(Decision).order_by(Decision.id))
            if d.kind
        ]


def test_fast_typing_lands_in_order_though_replies_are_lost(page, serve, sign_in, demo):
    sign_in(serve(demo), "annotator", "/annotate")
    requests = []

    def lose_some_replies(route):
        requests.append(route.request)
        reply = route.fetch()
        route.abort() if len(requests) in (2, 7) else route.fulfill(response=reply)

    page.route("**/annotate/*", lose_some_replies)
    page.keyboard.type("cpxnrqwcpxnrqw")
    expect(page.locator("#today")).to_have_text("14 today")
    kinds = "clause paper nothing non-referential related unsure not-anaphor".split() * 2
    items = [item.id for item, _, _ in suggestions(demo)]
    assert answers(demo) == [(item, kind, []) for item, kind in zip(items, kinds, strict=False)]
    assert len(requests) == 16


def test_an_answer_waits_for_a_server_that_restarts(page, serve, sign_in, demo):
    server = serve(demo)
    sign_in(server, "annotator", "/annotate")
    server.stop()
    page.keyboard.type("cp")
    expect(page.locator("#trouble")).to_contain_text("Not saved yet")
    serve(demo, server.port)
    expect(page.locator("#today")).to_have_text("2 today")
    assert answers(demo) == [(1, "clause", []), (2, "paper", [])]


def test_selecting_by_keys_two_antecedents_refusals_and_back(page, serve, sign_in, demo):
    sign_in(serve(demo), "annotator", "/annotate")
    for key in ("ArrowLeft", "Shift+ArrowRight"):
        page.keyboard.press(key)
    page.keyboard.type("\nn")
    expect(page.locator("#trouble")).to_contain_text("includes the anaphor itself")
    assert answers(demo) == []

    for key in ("Escape", *["ArrowLeft"] * 3, "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#today")).to_have_text("1 today")
    offered = page.locator(".choice .words").all_inner_texts()
    page.keyboard.press("Shift+Digit1")
    page.keyboard.press("2")
    expect(page.locator("#today")).to_have_text("2 today")
    first, second = answers(demo)
    assert first == (1, "same", ["resistant schizophrenia"])
    assert sorted(second[2]) == sorted(offered[:2])

    page.go_back()
    expect(page.locator("#given")).to_contain_text(offered[0])
