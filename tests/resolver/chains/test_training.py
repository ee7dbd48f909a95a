import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.svm import SVC

from resolver.annotations import Annotations
from resolver.chains.boosting import Forest
from resolver.chains.gold import Labelled
from resolver.chains.models import CHAIN_STARTER, VERSLEY_STARTER, load_chain_model
from resolver.chains.ranker_training import Settings, fit_ranker, read_lessons
from resolver.chains.training import refit, score_chains
from resolver.chains.versley.machine import Learner, Machine, Sample, fit_machine
from resolver.chains.versley.pair_kernels import PAIR_KERNELS, Folded
from resolver.chains.versley.soon import PairReader
from resolver.chains.versley.training import fit_versley
from resolver.errors import InputError
from resolver.evaluation.versley_tables import make_versley_tables
from resolver.kernels import RBFKernel
from tests.resolver.chains.made_up import gold_document, gold_documents, words_of

STARTERS = pytest.mark.parametrize("path", [CHAIN_STARTER, VERSLEY_STARTER], ids=lambda p: p.stem)
DOSES = ["a low dose", "a high dose"]


def chains(model, seed):
    document = gold_document(seed).document
    return words_of(document, model.chains(document))


def test_versleys_model_learns_from_nothing():
    model = fit_versley(gold_documents(12))
    assert score_chains(model, gold_documents(5, start=100)).conll == 100


def test_the_ranker_learns_from_nothing_and_leaves_the_seven_words_alone():
    model = fit_ranker(gold_documents(12), Settings(trees=30))
    muc = score_chains(model, gold_documents(5, start=100))["muc"]
    assert (muc.precision, muc.recalled, muc.gold) == (100, 10, 15)


@STARTERS
def test_a_refit_learns_a_groups_own_habit_and_survives_saving(path, tmp_path):
    starter = load_chain_model(path)
    refit(starter, gold_documents(40, links_doses=True)).save(tmp_path / "refitted")
    assert DOSES not in chains(starter, 100)
    assert DOSES in chains(load_chain_model(tmp_path / "refitted"), 100)


def test_links_from_incomplete_documents_do_not_teach_linking_everything():
    gold = gold_documents(40, is_complete=False)
    model = refit(load_chain_model(CHAIN_STARTER), gold)
    assert chains(model, 100) and DOSES not in chains(model, 100)
    versley = load_chain_model(VERSLEY_STARTER)
    assert refit(versley, gold).pairs["phrases"] is versley.pairs["phrases"]


@STARTERS
@pytest.mark.parametrize("count", [0, 3])
def test_a_refit_without_links_says_so(path, count):
    gold = [item._replace(annotations=Annotations()) for item in gold_documents(count)]
    with pytest.raises(InputError, match="too little gold"):
        refit(load_chain_model(path), gold)


@pytest.mark.parametrize("name", PAIR_KERNELS)
def test_folded_weights_give_the_svms_own_scores(name):
    def every_pair(item):
        markables = Labelled(*item).markables
        pairs = [(later, earlier) for n, later in enumerate(markables) for earlier in markables[:n]]
        return PairReader(item.document, markables, (), Machine(RBFKernel())).examples(pairs)

    terms = PAIR_KERNELS[name]
    known, new = (every_pair(gold_document(seed)) for seed in (0, 1))
    machine = Machine(terms.kernel(), known, np.random.default_rng(0).normal(size=len(known)), 0.3)
    np.testing.assert_allclose(Folded(machine, terms).scores(new), machine.scores(new), atol=1e-9)


def test_a_sample_is_bounded_and_weighs_what_it_stands_for():
    sample = Sample(most=40)
    for _ in range(50):
        sample.add(((n, n < 10) for n in range(100)), lambda kept: [((n,),) for n in kept])
    examples = sample.examples()
    assert len(examples.rows) == 40 and examples.documents.max() > 40
    assert np.average(examples.labels, weights=examples.weights) == pytest.approx(0.1)


def test_a_machine_scores_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(600, 2))
    sample = Sample()
    sample.add(((tuple(p), bool(p[0] * p[1] > 0)) for p in points), list)
    examples = sample.examples()
    expected = SVC(C=2, gamma=1).fit(examples.rows, examples.labels).decision_function(points)
    machine = fit_machine(examples, Learner(RBFKernel(), cost=2))
    np.testing.assert_allclose(machine.scores(list(map(tuple, points))), expected, atol=0.01)


def test_a_forest_scores_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(400, 3)).round(1).astype(np.float32)
    fitted = HistGradientBoostingClassifier(max_iter=10).fit(points, points.prod(axis=1) > 0.1)
    np.testing.assert_allclose(Forest.of(fitted).scores(points), fitted.decision_function(points))


def test_the_ranker_samples_its_pairs_past_the_budget():
    gold = gold_documents(30)
    every, some = (len(read_lessons(gold, most, lambda *_: None).right) for most in (10**6, 30))
    assert every >= 90 and 15 <= some <= 45


def test_the_tables_are_made_from_held_out_documents():
    tables = make_versley_tables(gold_documents(32))
    assert [table.title.split(":")[0] for table in tables] == [f"Table {n}" for n in range(2, 9)]
    assert [len(table.rows) for table in tables] == [3, 3, 2, 2, 3, 2, 3]
    assert tables[-1].rows[-1] == ("PK+STK+WSK", "100.0", "100.0", "100.0", "66.0")
    assert "24 to train and 8 to test" in tables[-1].note


@pytest.mark.parametrize("count", [0, 2])
def test_a_table_with_too_little_gold_says_what_it_needs(count):
    tables = make_versley_tables(gold_documents(count))
    assert [(t.note[:7], len(t.rows)) for t in tables] == [("Too few", 0)] * 7
