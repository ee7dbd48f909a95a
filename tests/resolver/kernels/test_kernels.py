"""Each kernel against a count of fragments that are listed one by one."""

from collections import Counter
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import Tree
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from resolver.kernels import (
    PartialTreeKernel,
    PolynomialKernel,
    RBFKernel,
    StringKernel,
    SyntacticTreeKernel,
    WordSequenceKernel,
)

decays = st.floats(0.1, 1)
strings = st.text("abé", max_size=7)


def phrases(children):
    return st.builds(Tree, st.sampled_from("AB"), st.lists(children, max_size=3))


trees = phrases(st.recursive(st.sampled_from("xyA"), phrases, max_leaves=3))


def label(node):
    return node if isinstance(node, str) else node.label()


def children(node):
    return [] if isinstance(node, str) else list(node)


def nodes(tree):
    return [tree, *(node for child in children(tree) for node in nodes(child))]


def subsequences(symbols, decay, lengths):
    found = Counter()
    for length in lengths:
        for at in combinations(range(len(symbols)), length):
            found[tuple(symbols[n] for n in at)] += decay ** (at[-1] - at[0] + 1)
    return found


def whole_fragments(node, decay):
    """Those rooted at the node, each with the root of its weight in the kernel."""
    if not children(node):
        return []
    choices = [[(label(c), 1), *whole_fragments(c, decay)] for c in node]
    return [
        ((label(node), *(shape for shape, _ in parts)), decay**0.5 * prod(w for _, w in parts))
        for parts in product(*choices)
    ]


def partial_fragments(node, decay, depth_decay):
    found = [((label(node),), depth_decay**0.5 * decay)]
    below = [partial_fragments(child, decay, depth_decay) for child in children(node)]
    for length in range(1, len(below) + 1):
        for at in combinations(range(len(below)), length):
            for parts in product(*(below[n] for n in at)):
                weight = depth_decay**0.5 * decay ** (at[-1] - at[0]) * prod(w for _, w in parts)
                found.append(((label(node), *(shape for shape, _ in parts)), weight))
    return found


def counted(tree, fragments_at, *settings):
    found = Counter()
    for node in nodes(tree):
        for shape, weight in fragments_at(node, *settings):
            found[shape] += weight
    return found


def products(vectors):
    return np.array([[sum(w * b[k] for k, w in a.items()) for b in vectors] for a in vectors])


def check(kernel, examples, expected):
    matrix = kernel.set_params(normalize=False)(examples)
    np.testing.assert_allclose(matrix, expected, rtol=1e-9)
    assert (matrix == matrix.T).all()
    assert np.linalg.eigvalsh(matrix).min() >= -1e-9 * matrix.max()
    norms = np.sqrt(np.diag(expected))
    unit = expected / np.where(np.outer(norms, norms) > 0, np.outer(norms, norms), 1)
    kernel.set_params(normalize=True)
    np.testing.assert_allclose(kernel(examples), unit, rtol=1e-9)
    np.testing.assert_allclose(kernel(examples[:1], examples[1:]), unit[:1, 1:], rtol=1e-9)
    paired = kernel.paired(examples[:-1], examples[1:])
    np.testing.assert_allclose(paired, np.diag(unit, 1), rtol=1e-9)


@given(st.lists(strings, min_size=1, max_size=4), decays, st.integers(1, 3), st.integers(0, 3))
def test_the_string_kernel_counts_shared_subsequences(examples, decay, shortest, more):
    lengths = range(shortest, shortest + more + 1)
    kernel = StringKernel(decay=decay, min_length=lengths[0], max_length=lengths[-1])
    check(kernel, examples, products([subsequences(e, decay, lengths) for e in examples]))


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["a", "ab", "b"]), max_size=5), min_size=1, max_size=4))
def test_the_word_sequence_kernel_takes_words_as_symbols(examples):
    expected = products([subsequences(e, 0.5, (1, 2, 3)) for e in examples])
    check(WordSequenceKernel(), examples, expected)
    check(WordSequenceKernel(), list(map(" ".join, examples)), expected)


@given(st.lists(trees, min_size=1, max_size=4), decays)
def test_the_syntactic_tree_kernel_counts_shared_fragments(examples, decay):
    expected = products([counted(tree, whole_fragments, decay) for tree in examples])
    check(SyntacticTreeKernel(decay=decay), examples, expected)


@given(st.lists(trees, min_size=1, max_size=3), decays, decays)
def test_the_partial_tree_kernel_counts_shared_fragments(examples, decay, depth_decay):
    expected = products([counted(t, partial_fragments, decay, depth_decay) for t in examples])
    check(PartialTreeKernel(decay=decay, depth_decay=depth_decay), examples, expected)


def test_values_worked_by_hand():
    string = StringKernel(min_length=2, max_length=2, normalize=False)
    assert string(["cat"], ["car", "cat"]).tolist() == [[0.5**4, 2 * 0.5**4 + 0.5**6]]
    tree = Tree.fromstring("(VP (V brought) (NP (D a) (N cat)))")
    same = ("VP", ("V", "brought"), ("NP", ("D", "a"), ("N", "cat")))
    assert SyntacticTreeKernel(decay=1, normalize=False)([tree], [same]).item() == 17


@pytest.mark.parametrize("kernel", [SyntacticTreeKernel(), PartialTreeKernel()])
def test_deep_trees_need_no_stack(kernel):
    tree = Tree("X", ["word"])
    for level in range(20_000):
        tree = Tree(f"X{level}", [tree])
    matrix = kernel([tree, tree[0]])
    assert matrix[0, 0] == pytest.approx(1) and 0.999 < matrix[0, 1] < 1


@pytest.mark.parametrize("kind", [StringKernel, SyntacticTreeKernel, PartialTreeKernel])
def test_blocks_and_threads_change_nothing(kind):
    words = [f"{n * 7919 % 1000:o}" for n in range(300)]
    examples = words if kind is StringKernel else [("S", *(("D", c) for c in w)) for w in words]
    alone = kind(threads=1)(examples)
    assert (kind(threads=3)(examples) == alone).all()
    np.testing.assert_allclose(kind(threads=3)(examples[100:], examples), alone[100:])
    assert alone[290, 3] == pytest.approx(kind()([examples[290]], [examples[3]]).item())
    assert kind()([], examples).shape == (0, 300) and kind()(examples, []).shape == (300, 0)


def test_sums_and_products_over_the_parts_of_an_example():
    names, vectors = ["cat", "cart", "dog"], [[1, 0], [1, 2], [0, 3]]
    examples = [{"name": n, "vector": v} for n, v in zip(names, vectors, strict=True)]
    poly = PolynomialKernel(normalize=False).on("vector")
    kernel = StringKernel().on("name") * poly + 0.5 * RBFKernel().on("vector")
    expected = StringKernel()(names) * polynomial_kernel(vectors, degree=2, gamma=1)
    expected += 0.5 * rbf_kernel(vectors, gamma=1)
    np.testing.assert_allclose(kernel(iter(examples)), expected)
    np.testing.assert_allclose(kernel.against(examples)(examples[1:]), expected[1:])
    np.testing.assert_allclose(np.diag(PolynomialKernel()(vectors)), 1)


def test_grid_search_tunes_a_kernel_inside_an_svc():
    nouns = "cats dogs rats mice doses trials".split()
    examples = [
        Tree.fromstring(shape.format(noun))
        for noun in nouns
        for shape in ("(S (NP (NNS {})) (VP (VBD rose)))", "(S (VP (VB count) (NP (NNS {}))))")
    ]
    grid = {"kernel__left__decay": [0.2, 0.9], "C": [1e-9, 10]}
    search = GridSearchCV(SVC(kernel=SyntacticTreeKernel() + PartialTreeKernel()), grid, cv=3)
    search.fit(examples, ["statement", "order"] * len(nouns))
    assert search.best_estimator_.kernel.left.decay == search.best_params_["kernel__left__decay"]
    unseen = Tree.fromstring("(S (VP (VB weigh) (NP (NNS pigs))))")
    assert search.best_score_ == 1 and search.predict([unseen]).tolist() == ["order"]


@pytest.mark.parametrize(
    ("kernel", "examples", "error", "cause"),
    [
        (SyntacticTreeKernel(decay=0), [], ValueError, "decay must be above 0"),
        (PartialTreeKernel(depth_decay=2), [], ValueError, "depth_decay"),
        (StringKernel(min_length=4), [], ValueError, "max_length"),
        (StringKernel(threads=0), [], ValueError, "threads"),
        (-1 * StringKernel(), ["a"], ValueError, "weight"),
        (StringKernel(), "cat", TypeError, "in a list"),
        (SyntacticTreeKernel(), Tree("S", ["a"]), TypeError, "in a list"),
        (SyntacticTreeKernel(), ["(S a)"], TypeError, "fromstring"),
        (SyntacticTreeKernel(), [Tree("S", [1])], TypeError, "must be strings"),
        (WordSequenceKernel(), [[1, 2]], TypeError, "must be strings"),
        (SyntacticTreeKernel(decay=1), [("S", *[("A", "a")] * 1100)], OverflowError, "decay"),
    ],
)
def test_misuse_names_its_cause(kernel, examples, error, cause):
    with pytest.raises(error, match=cause):
        kernel(examples)
