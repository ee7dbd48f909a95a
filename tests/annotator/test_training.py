import numpy as np
import pytest
from sqlalchemy import select, update

from annotator import training, versions
from annotator.analysis import Analyser
from annotator.caches import cases_of
from annotator.tables import Document, Item, Prediction
from resolver.errors import InputError
from resolver.pronouns.models import STARTER
from resolver.pronouns.svm import SvmModel, fold_of
from tests.support import agree_with_model, decide, suggestions


def model_of(workspace, version):
    return SvmModel.load(versions.path_of(workspace, version))


def all_cases(workspace):
    with workspace.reading() as session:
        numbers = session.scalars(select(Document.id)).all()
        return {item: case for n in numbers for item, case in cases_of(session, n).items()}


def hold_out_after(workspace, last_trained):
    with workspace.writing() as session:
        session.execute(update(Document).values(held_out=Document.id > last_trained))


def answer_against_model(workspace, item, anaphor):
    """A group with another convention: none of its anaphors but "they" has an antecedent."""
    if item.word == "they":
        return agree_with_model(workspace, item, anaphor)
    return decide(workspace, "annotator", item, "nothing")


def test_without_gold_it_says_what_to_do(demo):
    with pytest.raises(InputError, match="no gold answers to train on"):
        training.retrain(demo)


def test_doubtful_and_held_out_answers_do_not_train(demo):
    hold_out_after(demo, 1)
    for item, is_held_out, anaphor in suggestions(demo)[:10]:
        agree_with_model(demo, item, anaphor) if is_held_out else decide(
            demo, "annotator", item, "unsure"
        )
    with pytest.raises(InputError, match="in held-out documents: 3 more are needed"):
        training.retrain(demo)


def test_twenty_answers_of_which_five_are_wrong_do_not_wreck_the_starter(demo):
    hold_out_after(demo, 12)
    items = suggestions(demo)
    for number, (item, _, anaphor) in enumerate(items[:20]):
        if number % 4 or len(anaphor.candidates) < 2:
            agree_with_model(demo, item, anaphor)
        else:
            decide(demo, "annotator", item, "same", anaphor.candidates[-1].span)
    version = training.retrain(demo)[0]
    assert version.is_active and "too few to tell" in training.describe(version)

    model, cases = model_of(demo, version), all_cases(demo)
    kept = [
        model.predict(cases[item.id]).antecedent == old.antecedent for item, _, old in items[20:]
    ]
    assert np.mean(kept) >= 0.9
    assert not np.array_equal(model.weights["personal"], SvmModel.load(STARTER).weights["personal"])


def test_a_version_that_learns_the_groups_convention_goes_live(demo):
    hold_out_after(demo, 8)
    for item, _, anaphor in suggestions(demo):
        answer_against_model(demo, item, anaphor)
    version = training.retrain(demo)[0]
    new, old = version.report["decisive"]
    assessment = version.report["assessment"]
    assert new - old == assessment["fixed"]["count"] - assessment["broken"]["count"] > 0

    analyser = Analyser(demo, "builtin")
    assert (analyser.predict_some(), analyser.predict_some()) == (12, 0)
    with demo.reading() as session:
        assert versions.active(session).name == "v1"
        assert set(session.scalars(select(Prediction.model).where(Prediction.is_current))) == {"v1"}
        current = (
            select(Prediction.out_of_fold, Document.held_out).select_from(Prediction).join(Item)
        )
        current = current.join(Document).where(Prediction.is_current)
        assert set(map(tuple, session.execute(current))) == {(True, False), (False, True)}


def test_a_worse_version_stays_inactive(demo):
    hold_out_after(demo, 8)
    for item, is_held_out, anaphor in suggestions(demo):
        (agree_with_model if is_held_out else answer_against_model)(demo, item, anaphor)
    assert "v1 is worse and stays inactive" in training.describe(training.retrain(demo)[0])
    assert versions.locate(demo, "default") == str(STARTER)
    assert versions.locate(demo, "v1").startswith(str(demo.models))


def test_a_documents_own_answers_never_reach_its_predictions(demo):
    hold_out_after(demo, 12)
    items, cases = suggestions(demo), all_cases(demo)
    for item, _, anaphor in items:
        agree_with_model(demo, item, anaphor)
    before = model_of(demo, training.retrain(demo)[0])
    for item, _, anaphor in items:
        if item.document_id == 1:
            answer_against_model(demo, item, anaphor)
    after = model_of(demo, training.retrain(demo)[0])

    own = cases[items[0][0].id]
    other = next(case for case in cases.values() if fold_of(case.document) != fold_of(own.document))
    assert before.scores(own)["unlinked"] == after.scores(own)["unlinked"]
    assert before.scores(other)["unlinked"] != after.scores(other)["unlinked"]


def test_ozyurts_model_can_be_trained_and_made_active_and_the_thesaurus_is_refitted(demo):
    hold_out_after(demo, 8)
    for item, _, anaphor in suggestions(demo):
        agree_with_model(demo, item, anaphor)
    resolver, senses = training.retrain(demo, family="ozyurt")
    assert (resolver.name, senses.name, senses.report["contexts"]) == ("v1", "s1", 8)
    assert resolver.report["verdict"] == "worse"

    with demo.writing() as session:
        versions.activate(session, "resolver", resolver.id)
    Analyser(demo, "builtin").predict_some()
    assert {anaphor.status for _, _, anaphor in suggestions(demo) if anaphor.candidates} == {
        "resolved"
    }
    assert versions.locate_senses(demo).parent == demo.models
