from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from scipy import sparse
from sklearn.svm import SVC

import resolver
from resolver.annotations import Target
from resolver.document import Span, Status
from resolver.evaluation.ozyurt_tables import make_tables
from resolver.kernel_svm import KernelSettings, fit_svm
from resolver.lexicon.wikipedia import Alignment
from resolver.lexicon.wordnet import load_wordnet
from resolver.pipeline import Pipeline
from resolver.pronouns.cases import PAPER
from resolver.pronouns.ozyurt.frames import EditWeights, fit_edit_weights, frame_distance
from resolver.pronouns.ozyurt.model import GROUPS, OzyurtModel, encode, select, with_edit_distance
from resolver.pronouns.ozyurt.semantics import Meaning, similarity
from resolver.pronouns.ozyurt.training import fit_ozyurt
from resolver.pronouns.svm import fold_of
from resolver.pronouns.training import Example
from resolver.senses.thesaurus import Thesaurus
from resolver.syntax.treebank import read_trees

THEY = "(S (NP (PRP They)) (VP (VBD improved)))"
FRAMES = st.lists(st.sampled_from(["NP", "VP", "S"]), max_size=6)


def features(*brackets, encyclopedia=None):
    """For the last anaphor, by each candidate's words."""
    text, trees = read_trees("\n".join(brackets))
    pipeline = Pipeline(needs={PAPER})
    pipeline.encyclopedia = encyclopedia
    case = pipeline.analyse([text], [trees])[0].cases[-1]
    return {c.span.of(text): values for c, values in zip(case.candidates, case.paper, strict=False)}


def subject(phrase):
    return f"(S {phrase} (VP (VBD came)))"


def test_parallel_clauses_as_in_the_papers_example_have_equal_frames():
    values = features(
        """(S (NP (PRP We)) (VP (VBP know)
            (SBAR (IN that) (S (NP (NN anhedonia))
                (VP (VBZ is) (ADJP (JJ common) (PP (IN in) (NP (NN schizophrenia)))))))
            (SBAR (IN that) (S (NP (PRP it)) (VP (VBZ has) (NP (NNS consequences)))))))"""
    )
    assert with_edit_distance(values["anhedonia"], EditWeights()) == {
        "pronoun": "it",
        "anaphor head": "have",
        "anaphor head cluster": "have",
        "anaphor head POS": "VBZ",
        "anaphor animacy": "unknown",
        "anaphor number": "singular",
        "anaphor frame": "CUR VP NP",
        "before": True,
        "same sentence": True,
        "Hobbs distance": 2,
        "surface distance": 2,
        "head": "anhedonia",
        "head cluster": "anhedonia",
        "head POS": "NN",
        "animacy": "inanimate",
        "number": "singular",
        "mention count": 1,
        "similarity": "unknown",
        "frame": "CUR VP NP",
        "edit distance": 0,
        "path": "NP↑S↑SBAR↑VP↓SBAR↓S↓NP",
    }
    other = with_edit_distance(values["schizophrenia"], EditWeights())
    assert (other["frame"], other["surface distance"]) == ("NP VP CUR", 1)
    assert other["edit distance"] == pytest.approx(2 * (0.167 + 0.307) + 0.203)


@pytest.mark.parametrize(
    ("phrase", "words", "number"),
    [
        (
            "(NP (NN olanzapine) (, ,) (NN risperidone) (, ,) (CC and) (NN quetiapine))",
            "olanzapine , risperidone , and quetiapine",
            "plural",
        ),
        ("(NP (DT the) (NN staff))", "the staff", "plural"),
        ("(NP (NN mice))", "mice", "plural"),
        ("(NP (NP (NN Qqqs) (POS ')) (NN dose))", "Qqqs", "plural"),
        ("(NP (NP (NN patient) (POS 's)) (NNS doses))", "patient", "singular"),
        ("(NP (CD 12))", "12", "unknown"),
    ],
)
def test_number(phrase, words, number):
    assert features(subject(phrase), THEY)[words]["number"] == number


def test_animacy_is_a_vote_weighted_by_use():
    # A doctor is also a children's game, and a computer is also a person who calculates.
    values = features("(S (NP (NNS doctors)) (VP (VBD used) (NP (NNS computers))))", THEY)
    assert [values[noun]["animacy"] for noun in ("doctors", "computers")] == [
        "animate",
        "inanimate",
    ]


def test_heads_are_clustered_by_synonymy():
    values = features(subject("(NP (NNS physicians))"), "(S (NP (PRP They)) (VP (VBD purchased)))")
    assert [values["physicians"][n] for n in ("head", "head cluster", "anaphor head cluster")] == [
        "physician",
        "doctor",
        "buy",
    ]


def test_an_acronym_counts_as_a_mention_of_its_long_form():
    declared = (
        "(NP (NP (JJ prefrontal) (NN cortex)) (PRN (-LRB- -LRB-) (NP (NN PFC)) (-RRB- -RRB-)))"
    )
    values = features(subject(declared), subject("(NP (DT the) (NN PFC))"), THEY)
    assert (values["the PFC"]["head"], values["the PFC"]["mention count"]) == ("cortex", 2)


def test_runs_of_one_label_collapse_in_a_path():
    deep = "(S (NP (NNS Rats)) (VP (MD may) (VP (VB have) (VP (VBN eaten) (NP (PRP it))))))"
    assert features(deep)["Rats"]["path"] == "NP↑VP↑S↓NP"


def test_similarity_reaches_three_hypernyms_and_no_further():
    wordnet = load_wordnet()
    low = wordnet.senses("schizophrenia")[0]
    answers = [
        similarity(Meaning(replace(low, synset=above)), Meaning(low), wordnet)
        for above in [low.synset, *wordnet.hypernyms(low.synset, 4)]
    ]
    assert answers == ["yes"] * 4 + ["no"]


def test_wikipedia_gives_an_unknown_noun_a_category_and_a_gloss():
    trees = subject("(NP (NN Veltrapine))"), subject("(NP (DT This) (NN medication))")
    unrelated = load_wordnet().senses("chemistry")[0].key

    def verdict(alignment):
        return features(*trees, encyclopedia=lambda term: alignment)["Veltrapine"]["similarity"]

    assert verdict(None) == "unknown"
    assert verdict(Alignment(unrelated, "It is invented.")) == "no"
    assert verdict(Alignment(unrelated, "It is an invented medication.")) == "yes"
    assert verdict(Alignment(load_wordnet().senses("antibiotic")[0].key, "")) == "yes"


@given(FRAMES, FRAMES)
def test_with_unit_weights_the_distance_is_levenshteins(one, other):
    assert frame_distance(" ".join(one), " ".join(other), EditWeights(1, 1, 1, 0)) == edit_distance(
        one, other
    )


def test_nelder_mead_finds_weights_that_separate_what_the_papers_do_not():
    inserted, deleted = ("CUR VP", "CUR VP NP"), ("CUR VP NP", "CUR VP")
    weights = fit_edit_weights([(*inserted, True)] * 5 + [(*deleted, False)] * 5)
    assert frame_distance(*inserted, weights) < frame_distance(*deleted, weights)


def test_the_three_selections():
    rows = [{"surface distance": distance} for distance in (4, 3, 2, 1)]
    scores = np.array([0.9, 0.75, 0.55, 0.1])
    picks = [
        select(s, scores, rows, threshold=0.5)
        for s in ("best-first", "closest-if-near", "closest-first")
    ]
    assert picks == [0, 1, 2]
    assert select("closest-first", scores / 2, rows, threshold=0.5) == 0


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_stored_arrays_score_as_scikit_learn_does(kernel):
    rows = sparse.random(60, 200, density=0.1, format="csr", random_state=0)
    labels = np.arange(60) % 3 == 0
    theirs = SVC(C=2, kernel=kernel, gamma=0.3, degree=2, coef0=1, class_weight={True: 5}).fit(
        rows, labels
    )
    ours = fit_svm(rows, labels, KernelSettings(2, 0.3, 5, kernel))
    assert ours.scores(rows) == pytest.approx(theirs.decision_function(rows))


def test_the_starter_resolves():
    text = "The nurses gave the drug at night because they were busy."
    assert resolver.resolve(text, model="ozyurt").anaphors[0].antecedent.of(text) == "The nurses"


@pytest.fixture(scope="module")
def examples():
    """In each the antecedent is the subject, which only its place tells from the object."""
    nouns = "rats mice cats dogs pigs cows hens owls".split()
    template = "(S (NP (NNS {})) (VP (VBD saw) (NP (NNS {}))))" + THEY
    read = [read_trees(template.format(a, b)) for a in nouns for b in nouns if a != b]
    analyses = Pipeline(needs={PAPER}).analyse(*zip(*read, strict=True))
    return [
        Example(a.cases[0], Target(Status.RESOLVED, (Span(0, a.document.text.index(" ")),)))
        for a in analyses
    ]


def test_a_fitted_model_is_the_mean_of_its_folds_or_the_one_that_never_saw_the_text(
    examples, tmp_path
):
    fit_ozyurt(examples[1:]).save(tmp_path / "model")
    model = OzyurtModel.load(tmp_path / "model")
    for case, folds in [
        (examples[0].case, model.folds),
        (examples[1].case, [model.folds[fold_of(examples[1].case.document)]]),
    ]:
        rows = encode(case.paper, model.groups, model.edit_weights)
        expected = model.platt(np.mean([fold.scores(rows) for fold in folds], axis=0))
        best = model.predict(case).candidates[0]
        assert (best.span.start, best.probability) == (0, pytest.approx(expected.max()))


def test_the_tables_show_which_feature_matters(examples):
    pronouns, senses, resolution, selections = make_tables(examples, [], Thesaurus([], []))
    assert pronouns.note.startswith("56 of 56 gold pairs align") and senses.note.startswith(
        "Too few"
    )
    best_first = {row[0]: float(row[5].split()[0]) for row in resolution.rows}
    assert (best_first["Last noun phrase"], best_first["Base + Path"]) == (0, 100)
    assert len(resolution.rows) == len(GROUPS) + 1 and len(selections.rows) == 3
