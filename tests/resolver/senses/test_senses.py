from math import log

import numpy as np
import pytest

import resolver
from resolver.lexicon.wordnet import load_wordnet
from resolver.senses.dictionary import dictionary_scores
from resolver.senses.model import SENSE_STARTER, SenseModel, cast_votes
from resolver.senses.nouns import Question
from resolver.senses.thesaurus import Thesaurus, topics_of
from resolver.senses.training import SenseExample, fit_combiner, score_senses


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet()


@pytest.mark.parametrize(
    ("words", "lemma"),
    [
        ("Mice", "mouse"),
        ("rates", "rate"),
        ("side effects", "side_effect"),
        ("loss", "loss"),
        ("qqq", None),
    ],
)
def test_lemmas(wordnet, words, lemma):
    assert wordnet.noun_lemma(words) == lemma


def test_senses_come_commonest_first_with_their_hypernyms(wordnet):
    senses = wordnet.senses("cell")
    assert [sense.key for sense in senses[:2]] == ["cell%1:06:03::", "cell%1:03:00::"]
    assert next(wordnet.hypernyms(senses[1].synset)).words[0] == "living_thing"
    assert topics_of("cell", wordnet)[:2] == ("compartment", "living_thing")


def test_the_layer_has_compounds_whole_and_acronyms_by_their_long_form():
    text = "Blood pressure fell in mice given qqqzapine. Heart rate (HR) rose. HR then fell."
    senses = resolver.resolve(text, model="hobbs", layers=["senses"]).senses
    assert [(s.span.of(text), s.key.partition("%")[0]) for s in senses] == [
        ("Blood pressure", "blood_pressure"),
        ("mice", "mouse"),
        ("Heart rate", "heart_rate"),
        ("HR", "heart_rate"),
        ("HR", "heart_rate"),
    ]


def test_a_compound_is_found_however_it_is_joined():
    text = "For a half century the guest room held a black bird."
    senses = resolver.resolve(text, model="hobbs", layers=["senses"]).senses
    assert [s.key.partition("%")[0] for s in senses] == ["half-century", "guestroom", "bird"]


def test_a_gloss_noun_counts_for_one_over_its_senses(wordnet):
    scores = dictionary_scores("cell", frozenset({"cell", "organism", "colony"}), wordnet)
    expected = 1 / len(wordnet.senses("organism")) + 1 / len(wordnet.senses("colony"))
    assert scores == pytest.approx([0, expected, 0, 0, 0, 0, 0])


def test_thesaurus_scores_are_the_papers_formula_with_lidstone_smoothing():
    thesaurus = Thesaurus([["a", "b"], ["a", "c"]], [["t"], ["t", "u"]])
    # t has counts a 2, b 1, c 1; u has a 1, c 1. One more topic stands for all unknown ones.
    expected = [
        log(4.5 / 7.5) + log(2.5 / 5.5) + log(1.5 / 5.5),
        log(2.5 / 7.5) + log(1.5 / 3.5) + log(0.5 / 3.5),
        log(0.5 / 7.5) + 2 * log(0.5 / 1.5),
    ]
    assert thesaurus.scores(["t", "u", "new"], frozenset("abz")) == pytest.approx(expected)


def test_a_context_keeps_the_best_30_percent_of_its_topics(wordnet):
    context = frozenset({"cell", "dose", "neuron", "tissue"})
    [kept] = Thesaurus([], []).extended([context], wordnet).topic_sets
    offered = {topic for lemma in context for topic in topics_of(lemma, wordnet)}
    assert set(kept) < offered and len(kept) == np.ceil(0.3 * len(offered))


def test_votes_carry_the_four_features():
    first, dictionary, _ = cast_votes(Question("cell", frozenset({"organism"})), Thesaurus([], []))
    assert (first.key, first.senses) == ("cell%1:06:03::", 7)
    assert (dictionary.key, dictionary.ties, dictionary.margin) == ("cell%1:03:00::", 0, 1.0)
    _, undecided, _ = cast_votes(Question("cell", frozenset()), Thesaurus([], []))
    assert (undecided.key, undecided.ties, undecided.margin) == (first.key, 6, 0.0)


def test_a_correction_learns_which_method_to_trust_and_survives_saving(tmp_path):
    starter = SenseModel.load(SENSE_STARTER)
    question = Question("cell", frozenset({"organism"}))
    examples = [SenseExample(f"{n:x}", question, ("cell%1:03:00::",)) for n in range(40)]
    fit_combiner(examples, Thesaurus([], []), starter).save(tmp_path / "model")
    assert score_senses(SenseModel.load(tmp_path / "model"), examples[:1])["combiner"].right == 1
    assert score_senses(starter, examples[:1])["first sense"].right == 0
