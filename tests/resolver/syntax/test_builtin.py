from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver.document import Node, Span
from resolver.syntax import training
from resolver.syntax.chart import best_tree
from resolver.syntax.examples import to_example
from resolver.syntax.layout import span_number
from resolver.syntax.parsers import load_parser
from resolver.syntax.treebank import read_trees, write_tree

# Labels that the shipped parser has never seen.
TREEBANK = """
(TOPIC (WHO (D the) (N drug)) (DOES (V works)))
(TOPIC (WHO (D a) (N dose)) (DOES (V helps) (WHO (D the) (N rat))))
"""


@pytest.fixture(scope="module")
def parser():
    return load_parser("builtin")


def parse(parser, text):
    return parser.parse([(text, sentence) for sentence in parser.split(text)])


@given(st.integers(1, 7), st.integers(0, 1000))
def test_the_chart_finds_the_best_of_all_trees(words, seed):
    labels = ["", "A", "B"]
    scores = np.random.default_rng(seed).normal(size=(span_number(0, words + 1), 3))

    @cache
    def best(start, end):
        own = scores[span_number(start, end)]
        splits = (best(start, k) + best(k, end) for k in range(start + 1, end))
        return own.max() - own[0] + max(splits, default=0)

    leaves = [Node("W", Span(n, n + 1)) for n in range(words)]
    tree = best_tree(leaves, scores, labels)
    rows = [(scores[span_number(n.span.start, n.span.end)], n.label) for n in tree.walk()]
    assert tree.leaves() == leaves
    gain = sum(row[labels.index(label)] - row[0] for row, label in rows if label in labels)
    assert gain == pytest.approx(best(0, words))


def test_a_plain_sentence(parser):
    text = "The drug reduced the risk of relapse."
    assert write_tree(parse(parser, text)[0], text) == (
        "(ROOT (S (NP (DT The) (NN drug)) (VP (VBD reduced) (NP (NP (DT the) (NN risk)) "
        "(PP (IN of) (NP (NN relapse))))) (. .)))"
    )


def test_a_tree_does_not_depend_on_its_batch(parser):
    short = "Mice lacking the gene were viable."
    longer = " Cells from these mice, however, divided slowly when they were cultured."
    assert parse(parser, short + longer)[0] == parse(parser, short)[0]


def test_what_is_too_long_for_the_encoder_still_gets_a_leaf_a_token(parser):
    text = (
        "Qxzjvkwqp9zx " * 190 + "end. The " + "ACGT" * 3000 + " [SEP] works. The drug reduced pain."
    )
    sentences, trees = parser.split(text), parse(parser, text)
    assert [tuple(leaf.span for leaf in t.leaves()) for t in trees] == [s.tokens for s in sentences]
    assert trees[-1].children[0].label == "S"


def test_training_resumes_from_its_checkpoint_and_learns_the_treebank(tmp_path, monkeypatch):
    text, trees = read_trees(TREEBANK)
    examples = [to_example(tree, text) for tree in trees]
    settings = training.TrainingSettings(epochs=30, seconds_between_checkpoints=0)
    output = tmp_path / "parser.safetensors"
    real_loss, steps = training._loss, []

    def loss_that_is_interrupted_once(network, batch):
        steps.append(batch)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return real_loss(network, batch)

    monkeypatch.setattr(training, "_loss", loss_that_is_interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        training.train_parser([examples], output, settings)
    training.train_parser([examples], output, training.TrainingSettings(epochs=30))

    assert len(steps) == 30 * len(examples) + 1
    assert [path.name for path in tmp_path.iterdir()] == [output.name]
    assert parse(load_parser(str(output)), "the drug works") == trees[:1]
