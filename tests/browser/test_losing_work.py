"""No mishap loses, doubles or misplaces an answer."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import answers

ANSWER = re.compile(r":\d+/annotate/\d+$")


@pytest.fixture
def annotator(sign_in, web):
    return sign_in(web, "annotator", "/annotate/1")


def kinds(workspace):
    return [answer[:2] for answer in answers(workspace)]


def test_fast_typing_lands_in_order_though_replies_are_lost(page, web, sign_in, demo):
    sent = []

    def lose_some_replies(route):
        if route.request.method != "POST":
            return route.continue_()
        sent.append(route.request)
        reply = route.fetch()
        return route.abort() if len(sent) in (2, 7) else route.fulfill(response=reply)

    page.route(ANSWER, lose_some_replies)
    sign_in(web, "annotator", "/annotate/1")
    page.keyboard.type("cpxnrqwcpxnrqw")
    expect(page.locator("#today")).to_have_text("14 today")
    typed = "clause paper nothing non-referential related unsure not-anaphor".split() * 2
    assert kinds(demo) == list(enumerate(typed, start=1)) and len(sent) == 16


def test_an_answer_outlives_a_dropped_connection_and_its_tab(annotator, web, demo):
    annotator.context.set_offline(True)
    annotator.keyboard.type("p")
    expect(annotator.locator("#trouble")).to_contain_text("Not saved yet")
    later = annotator.context.new_page()
    annotator.close()
    later.context.set_offline(False)
    later.goto(web.address + "/annotate")
    expect(later.locator("#today")).to_have_text("1 today")
    assert kinds(demo) == [(1, "paper")]


def test_an_answer_waits_for_a_server_that_restarts(page, serve, sign_in, demo):
    server = serve(demo)
    sign_in(server, "annotator", "/annotate/1")
    server.stop()
    page.keyboard.type("xp")
    expect(page.locator("#trouble")).to_contain_text("Not saved yet")
    serve(demo, server.port)
    expect(page.locator("#today")).to_have_text("2 today")
    assert kinds(demo) == [(1, "nothing"), (2, "paper")]


def test_an_answer_waits_for_its_owner_to_sign_in_again(annotator, web, sign_in, demo):
    annotator.context.clear_cookies()
    annotator.keyboard.type("p")
    expect(annotator.get_by_role("button", name="Sign in")).to_be_visible()
    sign_in(web, "admin", None)
    expect(annotator.locator("#today")).to_have_text("0 today")
    annotator.get_by_role("button", name="Sign out").click()
    sign_in(web, "annotator", "/annotate")
    expect(annotator.locator("#today")).to_have_text("1 today")
    assert kinds(demo) == [(1, "paper")]


def test_a_held_key_and_a_double_click_answer_once(annotator, demo):
    for _ in range(3):
        annotator.keyboard.down("p")
    annotator.keyboard.up("p")
    expect(annotator.locator("#today")).to_have_text("1 today")
    annotator.get_by_role("button", name="n Non-referential").dblclick(delay=150)
    annotator.keyboard.type("x")
    expect(annotator.locator("#saved")).to_contain_text("nothing in the text")
    assert kinds(demo) == [(1, "paper"), (2, "non-referential"), (3, "nothing")]


def test_back_shows_the_answer_and_a_key_there_changes_that_one(annotator, demo):
    annotator.keyboard.type("pn")
    expect(annotator.locator("#today")).to_have_text("2 today")
    annotator.go_back()
    expect(annotator.locator("#given")).to_contain_text("non-referential")
    annotator.wait_for_load_state()
    annotator.keyboard.type("x")
    expect(annotator.locator("#saved")).to_contain_text("nothing in the text")
    assert kinds(demo) == [(1, "paper"), (2, "non-referential"), (2, "nothing")]


def test_a_second_tab_is_told_of_the_conflict(annotator, demo):
    other = annotator.context.new_page()
    other.goto(annotator.url)
    annotator.keyboard.type("p")
    expect(annotator.locator("#today")).to_have_text("1 today")
    other.keyboard.type("n")
    expect(other.locator("#trouble")).to_contain_text("You answered this in another tab")
    expect(other.locator("#given")).to_contain_text("the paper")
    assert kinds(demo) == [(1, "paper")]
    other.keyboard.type("n")
    expect(other.locator("#saved")).to_contain_text("non-referential")
    assert kinds(demo) == [(1, "paper"), (1, "non-referential")]
