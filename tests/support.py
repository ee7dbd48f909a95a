"""Shorthand for the tests."""

import re
import uuid
from pathlib import Path

import pytest
from sqlalchemy import select

from annotator import decisions
from annotator.analysis import current_prediction
from annotator.packing import unpack_anaphor
from annotator.tables import Item, User
from resolver.annotations import Answer, Kind
from resolver.document import Sentence, Span
from resolver.syntax.treebank import read_trees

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


def decide(workspace, name, item, kind, *antecedents, key=None):
    answer = Answer((Span(item.start, item.end),), Kind(kind), tuple((s,) for s in antecedents))
    circumstances = decisions.Circumstances(user_id(workspace, name), key or uuid.uuid4().hex)
    with workspace.writing() as session:
        return decisions.record(session, item, answer, circumstances)


def agree_with_model(workspace, item, anaphor):
    if anaphor.antecedent:
        return decide(workspace, "annotator", item, "same", anaphor.antecedent)
    kind = "nothing" if anaphor.status == "no-antecedent" else "non-referential"
    return decide(workspace, "annotator", item, kind)
