"""Each expected order was worked out on paper from the nine steps."""

import pytest

from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from tests.support import parsed

DRIVER = """(S (NP (NNP Smith)) (VP (VBD saw) (NP (NP (DT a) (NN driver))
    (PP (IN {}) (NP (PRP$ its) (NN truck))))))"""


def search(*brackets, anaphor=-1):
    text, sentences = parsed(*brackets)
    return text, CandidateFinder(text, sentences).search(find_sites(text, sentences)[anaphor])


def offered(*brackets, source="hobbs"):
    text, found = search(*brackets)
    return [o.candidate.span.of(text) for o in found.offers if o.candidate.source == source]


def test_every_step_of_a_search():
    text, found = search(
        "(S (NP (NNS Rats)) (VP (VBD died)))",
        """(S (NP (NP (DT The) (NN drug)) (PP (IN in) (NP (NN water))))
            (VP (VBD failed) (SBAR (IN when) (S (NP (NNS nurses)) (VP (VBD gave) (NP (PRP it))))))
            (NP (NN today)))""",
    )
    assert [(s.number, s.action, s.node.span.of(text)[:12]) for s in found.steps] == [
        (1, "start", "it"),
        (2, "climb", "nurses gave "),
        (3, "reject", "nurses"),
        (5, "climb", "The drug in "),
        (7, "propose", "The drug in "),
        (7, "propose", "The drug"),
        (7, "propose", "water"),
        (8, "propose", "today"),
        (4, "previous", "Rats died"),
        (4, "propose", "Rats"),
    ]


def test_step_3_passes_over_the_subject_but_not_what_lies_inside_it():
    tree = """(S (NP (NP (DT The) (NN maker)) (PP (IN of) (NP (NN aspirin))))
        (VP (VBZ sells) (NP (PRP it))))"""
    text, found = search(tree)
    verdicts = [(s.action, s.node.span.of(text)) for s in found.steps if s.number == 3]
    assert verdicts[0] == ("reject", "The maker of aspirin")
    assert offered(tree) == ["aspirin"]
    assert offered(tree, source="sentence") == ["The maker"]


def test_step_4_reads_two_sentences_nearest_first_and_breadth_first():
    assert offered(
        "(S (NP (NN Four)) (VP (VBD left)))",
        "(S (NP (NN Three)) (VP (VBD left)))",
        """(S (NP (NP (NNS Doses)) (PP (IN of) (NP (NN lithium))))
            (VP (VBD caused) (NP (NN tremor))))""",
        "(S (NP (PRP It)) (VP (VBD faded)))",
    ) == ["Doses", "tremor", "lithium", "Three"]


@pytest.mark.parametrize(("preposition", "action"), [("in", "propose"), ("of", "reject")])
def test_step_6_tells_an_adjunct_from_a_complement(preposition, action):
    _, found = search(DRIVER.format(preposition))
    assert [step.action for step in found.steps if step.number == 6] == [action]
    assert [step.number for step in found.steps].count(9) == 1


def test_a_possessive_reaches_its_own_subject():
    assert offered(DRIVER.format("in")) == ["a driver", "Smith"]


def test_step_8_does_not_go_below_a_noun_phrase_but_a_cataphor_is_offered_the_rest():
    tree = """(S (PP (IN Despite) (NP (PRP$ its) (NN cost)))
        (NP (NP (NN use)) (PP (IN of) (NP (NN clozapine)))) (VP (VBZ grows)))"""
    assert offered(tree) == ["use"]
    assert offered(tree, source="cataphor") == ["clozapine"]


def test_a_coordination_and_its_parts_are_offered():
    assert offered(
        "(S (NP (NP (NN Lithium)) (CC and) (NP (NN valproate))) (VP (VBP work)))",
        "(S (NP (PRP They)) (VP (VBP differ)))",
    ) == ["Lithium and valproate", "Lithium", "valproate"]


def test_in_a_title_a_possessive_finds_the_first_conjunct():
    assert offered("(NP (NP (NN Clozapine)) (CC and) (NP (PRP$ its) (NNS metabolites)))") == [
        "Clozapine"
    ]


def test_only_demonstratives_reach_past_the_window_and_labels_do_not_use_it_up():
    before = [
        "(NP (NN Weight) (NN gain))",
        "(S (NP (NNS Rats)) (VP (VBD ate)))",
        "(S (NP (NNS Mice)) (VP (VBD slept)))",
        "(NP (NNS RESULTS) (: :))",
    ]
    demonstrative = "(S (NP (DT This) (NN side) (NN effect)) (VP (VBD lasted)))"
    assert offered(*before, demonstrative) == ["Mice", "Rats"]
    assert offered(*before, demonstrative, source="earlier") == ["Weight gain"]
    assert offered(*before, "(S (NP (PRP It)) (VP (VBD lasted)))", source="earlier") == []


@pytest.mark.parametrize(
    ("phrase", "words"),
    [
        (
            "(NP (NP (DT these) (JJ old) (NNS patients)) (PP (IN in) (NP (NN care))))",
            "these old patients",
        ),
        ("(NP (PDT all) (DT these) (NNS cells))", "these cells"),
        ("(NP (DT these) (CD two))", "these two"),
        ("(NP (DT this))", "this"),
        ("(NP (PRP$ their) (NNS doses))", "their"),
    ],
)
def test_the_span_of_an_anaphor(phrase, words):
    text, found = search(f"(S {phrase} (VP (VBD mattered)))")
    assert found.occurrence.span.of(text) == words
