import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver.document import Span
from resolver.errors import InputError
from resolver.syntax.examples import to_example
from resolver.syntax.treebank import read_trees, write_tree

WORDS = st.sampled_from(["a", "-LRB-", "β😀", "Ca-LRB-2+-RRB-", "."]).map(lambda w: f"(NN {w})")
PHRASES = st.recursive(
    WORDS,
    lambda inner: st.lists(inner, min_size=2, max_size=3).map(lambda c: f"(NP {' '.join(c)})"),
)


def test_function_tags_empty_elements_and_wrappers_go():
    brackets = "( (TITLE (S (NP-SBJ-1 (NP (PRP It)) (S (-NONE- *EXP*))) (VP (VBZ works)))) )"
    text, [tree] = read_trees(brackets, "  It\u00a0works")
    assert write_tree(tree, text) == "(ROOT (S (NP (PRP It)) (VP (VBZ works))))"
    assert tree.span == Span(2, 10)


def test_leaves_are_found_as_the_text_spells_them():
    brackets = "(NP (`` ``) (JJ wild-type) ('' '') (-LRB- -LRB-) (CD 5\u200a000) (-RRB- -RRB-))"
    text, [tree] = read_trees(brackets, '"wild- type" [5\u200a000]')
    words = [leaf.span.of(text) for leaf in tree.leaves()]
    assert words == ['"', "wild- type", '"', "[", "5\u200a000", "]"]


@pytest.mark.parametrize(
    ("brackets", "cause"),
    [
        ("(S (NN a))\n(S (NN a)", "line 2: the tree's brackets are never closed"),
        ("(S (NN a)))", "line 1: a closing bracket"),
        ("(S a (NN b))", "a word has no part of speech"),
        ("(S " * 300 + "(NN a)" + ")" * 300, "deeper than the limit"),
        ("(S (NN b))", "the trees have 'b' where the text has 'a a'"),
        ("not a tree at all", "line 1: there is text outside"),
    ],
)
def test_broken_trees_name_their_cause(brackets, cause):
    with pytest.raises(InputError, match=cause):
        read_trees(brackets, "a a")


@given(PHRASES)
def test_trees_survive_writing_and_reading(phrase):
    text, [tree] = read_trees(f"(ROOT {phrase})")
    assert write_tree(tree, text) == f"(ROOT {phrase})"


@given(st.text("() aN\n-", max_size=30))
def test_any_brackets_give_trees_or_a_clear_error(brackets):
    try:
        text, trees = read_trees(brackets)
    except InputError as error:
        assert "line" in str(error) or "offset" in str(error)
    else:
        assert all(leaf.span.of(text).strip() for tree in trees for leaf in tree.leaves())


def test_examples_use_our_tokens_whatever_the_treebank_did():
    brackets = "(S (NP (NML (NN IL) (HYPH -) (CD 2)) (JJ dose-dependent)) (VP (VBZ acts)))"
    text, [tree] = read_trees(brackets, "IL-2 dose-dependent acts")
    example = to_example(tree, text)
    assert example.words == ["IL-2", "dose", "-", "dependent", "acts"]
    assert example.tags == ["NN", None, None, "JJ", "VBZ"]
    assert example.phrases == {(0, 5): "S", (0, 4): "NP", (0, 1): "NML", (4, 5): "VP"}
