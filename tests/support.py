"""Shorthand for the tests."""

import re
import uuid
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select

from annotator import accounts, arranging, collections, decisions, outcomes
from annotator.caches import current_prediction
from annotator.mentions import answer_of
from annotator.packing import unpack_anaphor
from annotator.tables import Collection, Decision, Item, Source, User
from annotator.viewer import Viewer
from resolver.annotations import Answer, Kind
from resolver.document import Sentence, Span
from resolver.syntax.treebank import read_trees
from webapp.wording import words

PASSWORD = "a long test password"
REPOSITORY = Path(__file__).parent.parent


def shared(path):
    folder = REPOSITORY.parent / "shared" / "data" / path
    if not folder.exists():
        pytest.skip("the public corpora are not beside this checkout")
    return folder


def span_of(text, words, occurrence=0):
    return Span(*list(re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text))[occurrence].span())


def parsed(*brackets):
    text, trees = read_trees("\n".join(brackets))
    return text, [Sentence.from_tree(tree) for tree in trees]


def user_id(workspace, name):
    with workspace.reading() as session:
        return session.scalar(select(User.id).filter_by(name=name))


def suggestions(workspace):
    """Each item, in reading order, with whether it is held out and the current suggestion."""
    with workspace.reading() as session:
        return [
            (
                item,
                item.document.held_out,
                unpack_anaphor(current_prediction(session, item).content),
            )
            for item in session.scalars(
                select(Item).filter_by(kind="anaphor").order_by(Item.document_id, Item.start)
            )
        ]


def set_rules(workspace, *members, **changes):
    """Of the first collection. Naming members keeps everyone else out."""
    ids = [user_id(workspace, name) for name in members]
    with workspace.writing() as session:
        rules = collections.rules_of(session.get(Collection, 1))
        collections.save(
            session, 1, "Main", replace(rules, is_for_everyone=not ids, **changes), ids
        )
    assert arranging.arrange_for(workspace, seconds=600)


def viewer_of(session, name):
    user = accounts.named(session, name)
    return Viewer.load(session, user.id, user.role)


def by(workspace, name, source=Source.ANNOTATOR):
    return decisions.Circumstances(user_id(workspace, name), uuid.uuid4().hex, 1000, source)


def decide(workspace, name, item, kind, *antecedents, source=Source.ANNOTATOR):
    answer = Answer((Span(item.start, item.end),), Kind(kind), tuple((s,) for s in antecedents))
    circumstances = by(workspace, name, source)
    with workspace.writing() as session:
        return decisions.record(session, session.get(Item, item.id), answer, circumstances)


def agree_with_model(workspace, item, anaphor):
    if anaphor.antecedent:
        return decide(workspace, "annotator", item, "same", anaphor.antecedent)
    kind = "nothing" if anaphor.status == "no-antecedent" else "non-referential"
    return decide(workspace, "annotator", item, kind)


def answers(workspace):
    """Every answer to an anaphor ever given: its item, kind and antecedents' words."""
    with workspace.reading() as session:
        given = select(Decision).where(Decision.mention_id.is_not(None)).order_by(Decision.id)
        return [
            (d.item_id, d.kind, [words(m, d.item.document.text) for m in answer_of(d).antecedents])
            for d in session.scalars(given)
        ]


def judge_all(workspace):
    while outcomes.refresh_some(workspace):
        pass
