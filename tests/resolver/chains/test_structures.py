"""The trees and features that Versley's kernels compare."""

import pytest

from resolver.annotations import Annotations, Link
from resolver.chains.gold import Labelled
from resolver.chains.mentions import find_markables
from resolver.chains.versley.aliases import gold_aliases, in_order, may_be_aliases, name_tree
from resolver.chains.versley.binding import binding_nodes, binding_tree, context_window, word_code
from resolver.chains.versley.expletives import salient_structure, salient_tree
from resolver.chains.versley.soon import soon_features, training_pairs
from tests.resolver.chains.made_up import document_of, gold_document
from tests.support import span_of

MAN = """(S (NP (NP (DT The) (NN man)) (PP (IN in) (NP (DT the) (NN room))))
    (VP (VBD saw) (NP (PRP him))))"""
LEFT = "(S (NP (PRP He)) (VP (VBD left)))"


def brackets(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(brackets, tree))})"


def spans(document, *phrases):
    return [span_of(document.text, words) for words in phrases]


def test_the_binding_tree_of_the_papers_example():
    document = document_of(MAN)
    pair = spans(document, "him", "The man")
    assert brackets(binding_tree(document, *pair)) == (
        "(S (NP (NP-CANDI (DT-CANDI the) NN-CANDI) PP) (VP VBD (NP-ANA PRP-ANA)))"
    )
    labels = [node.label for node in binding_nodes(document, *pair)]
    assert labels == "S NP NP DT NN PP VP VBD NP PRP".split()


def test_across_sentences_only_those_between_the_two_are_kept():
    other = "(S (NP (NN Rain)) (VP (VBD fell)))"
    document = document_of(other, MAN, other, LEFT, other)
    assert brackets(binding_tree(document, *spans(document, "He", "The man"))) == (
        "(TOP (S (NP (NP-CANDI (DT-CANDI the) NN-CANDI) PP) VP) S (S (NP-ANA PRP-ANA) VP))"
    )


def test_a_window_has_two_words_on_each_side_within_the_sentence():
    document = document_of(MAN, LEFT)
    window = context_window(document, span_of(document.text, "the room"))
    assert window == tuple(map(word_code, "man in the room saw him".split()))
    assert len(context_window(document, span_of(document.text, "He"))) == 2


@pytest.mark.parametrize(
    ("sentence", "salient"),
    [
        (
            """(S (NP (PRP It)) (VP (VBZ has) (NP (DT a) (JJ long) (NN tail))
                (ADVP (RB too))) (. .))""",
            "(S-I (NP-I (PRP-I it)) (VP (VBX have) NP))",
        ),
        (
            "(S (ADVP (RB Now)) (NP (PRP It)) (VP (VBZ is) (NP (JJ high) (NN time))))",
            "(S-I (NP-I (PRP-I it)) (VP (BE VBZ) (NP-PRD (NN time))))",
        ),
        (
            """(S (NP (PRP It)) (VP (MD may) (VP (VB seem) (ADJP (RB very) (JJ odd))
                (SBAR (IN that) (S (NP (NNS rats)) (VP (VBP sing)))))))""",
            "(S-I (NP-I (PRP-I it)) (VP (VBX seem) (ADJP-PRD (JJ odd)) (SBAR (IN that))))",
        ),
    ],
)
def test_salient_trees_keep_the_verb_and_its_arguments(sentence, salient):
    document = document_of(sentence)
    [it] = spans(document, "It")
    assert brackets(salient_structure(document, it)) == salient
    drawn = salient_tree(document, it)
    assert drawn.pronoun.of(drawn.text) == "it"
    assert [leaf.span.of(drawn.text) for leaf in drawn.tree.leaves()] == drawn.text.split()


def test_name_trees_have_characters_and_say_what_the_other_name_shares():
    assert brackets(name_tree("Mr. Li")) == "(NAME (ROLE m r) (SURNAME l i))"
    tree = name_tree("IL-2", "interleukin 2")
    assert brackets(tree) == "(NAME (ACRONYM-SHORT i l) (NUMBER-SAME 2))"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("BJ Habibie", "Mr. Habibie", True),
        ("Federal Express", "Fedex", True),
        ("PFC", "prefrontal cortex", True),
        ("IL-2", "interleukin 2", True),
        ("IL-2", "Bmp2", False),
        ("Mr. Smith", "Mr. Habibie", False),
    ],
)
def test_only_names_that_share_or_abbreviate_a_part_reach_the_svm(one, other, expected):
    assert may_be_aliases(in_order(one, other)) is expected


def test_gold_aliases_have_negatives_only_where_the_chains_are_complete():
    for is_complete, labels in ((True, [False] * 4 + [True] * 2), (False, [True] * 2)):
        pairs = list(gold_aliases(Labelled(*gold_document(0, is_complete=is_complete))))
        assert sorted(label for _, label in pairs) == labels
        assert all((one.lower() == other.lower()) == label for (one, other), label in pairs)


def test_the_twelve_features():
    document = document_of(
        "(S (NP (NP (NNP Mr.) (NNP Li)) (, ,) (NP (DT the) (NN doctor))) (VP (VBD came)))", LEFT
    )
    found = {m.span.of(document.text): m for m in find_markables(document)}
    appositive = soon_features(found["the doctor"], found["Mr. Li"])
    assert appositive == (0, 0, 0, 0, 1, 0, 1, 1, 0.5, 0, 0, 1)
    assert soon_features(found["He"], found["Mr. Li"]) == (0.25, 0, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0)


def test_training_pairs_stop_at_the_nearest_antecedent():
    document = document_of("(S (NP (NN Rain)) (VP (VBD fell)))", MAN, LEFT)
    he, man = ((span,) for span in spans(document, "He", "The man"))
    labelled = Labelled(document, Annotations(links=(Link(he, man),)), False)
    pairs = training_pairs(labelled, "pronouns")
    assert [(candidate.span.of(document.text), label) for (_, candidate), label in pairs] == [
        ("him", False),
        ("the room", False),
        ("The man", True),
    ]
