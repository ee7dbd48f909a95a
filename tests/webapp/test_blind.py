"""What a blind annotator gets must not depend on what the model or anyone else said."""

import re

import pytest
from sqlalchemy import select

from annotator import decisions, remarks
from annotator.tables import Document, Item, Prediction, Source
from resolver.document import Span
from tests.support import by, decide, judge_all, set_rules
from tests.webapp.routes import routes

QUERIES = (
    *("", "document=1", "rule=1", "practice=0", "uses=1&lemma=dose", "whole=1", "collection=1"),
    *("below=0.5", "above=0.5", "answer=same", "answer=disputed", "flagged=1", "q=dose", "by=3"),
    *("kind=noun&answer=none", "view=all", "view=suspects&kind=noun"),
)


def everything_seen(app, visitor, noun):
    addresses = {address for _, method, address in routes(app) if method == "GET"}
    addresses |= {f"/senses/{noun}", f"/history/{noun}", f"/adjudicate/{noun}"}
    replies = {f"{a}?{q}": visitor.get(f"{a}?{q}") for a in sorted(addresses) for q in QUERIES}
    return {
        address: (
            reply.status_code,
            re.sub(r'(csrf_token|csrf|once)"?( value)?="[^"]*"', "", reply.text),
        )
        for address, reply in replies.items()
    }


def others_answer(workspace, items, noun, antecedent, sense):
    decide(workspace, "admin", items[0], "same", antecedent)
    circumstances = [by(workspace, "admin") for _ in range(2)]
    with workspace.writing() as session:
        use = session.get(Item, noun)
        decisions.record_senses(session, [use], sense, circumstances[0], [None], looked_at=use)
        remarks.remark(session, session.get(Item, 1), "flagged", circumstances[1], sense)


def reverse_the_model(workspace):
    with workspace.writing() as session:
        for row in session.scalars(select(Prediction)):
            flipped = {"candidates": row.content["candidates"][::-1], "status": "non-referential"}
            row.content = row.content | flipped
        for item in session.scalars(select(Item).where(Item.confidence.is_not(None))):
            item.confidence = 1 - item.confidence


@pytest.mark.parametrize("name", ["annotator", "reviewer"])
def test_no_route_tells_what_the_model_or_others_said(app, demo, visit, items, name):
    set_rules(demo, name, "admin", is_blind=True, overlap=1.0)
    with demo.reading() as session:
        noun = session.scalar(select(Item.id).filter_by(word="dose", is_asked=True))
    visitor = visit(name)
    others_answer(demo, items, noun, Span(0, 10), "dose%1:06:00::")
    judge_all(demo)
    before = everything_seen(app, visitor, noun)
    others_answer(demo, items, noun, Span(14, 23), "")
    reverse_the_model(demo)
    judge_all(demo)
    after = everything_seen(app, visitor, noun)
    assert [address for address in before if before[address] != after[address]] == []
    assert [address for address, (status, _) in after.items() if status >= 500] == []
    for address in ("/annotate/1?", f"/senses/{noun}?"):
        status, page = after[address]
        assert status == 200 and "<meter" not in page and 'class="tag vote"' not in page


def test_a_blind_answer_makes_blind_gold(demo, visit):
    set_rules(demo, "annotator", is_blind=True)
    annotator = visit("annotator")
    offered = annotator.offered("/annotate/3")
    assert offered == sorted(offered, key=lambda id: [int(n) for n in id[1:].split("-")])
    annotator.key("/annotate/3", kind="same", antecedent=offered[0])
    assert "no suggestion shown" in visit("reviewer").get("/history/3").text


def test_a_blind_reviewer_cannot_paste_the_text_or_rule(demo, visit, items):
    decide(demo, "admin", items[0], "paper", source=Source.RULING)
    set_rules(demo, "reviewer", is_blind=True)
    with demo.reading() as session:
        text = session.get(Document, 1).text
    reviewer = visit("reviewer")
    assert reviewer.post("/inspect", text=text).status_code == 403
    assert reviewer.key("/annotate/1?rule=1", "/annotate/1", kind="paper").status_code == 403
