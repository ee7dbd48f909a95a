"""Treebank trees as training examples, on our tokens whatever the treebank's were."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from resolver.document import Node, Span
from resolver.syntax.tokens import tokenize

UNARY_JOINER = "+"


@dataclass(frozen=True)
class Example:
    words: list[str]
    tags: list[str | None]  # None where the treebank's word was split and this is not its end.
    phrases: dict[tuple[int, int], str]  # A unary chain is one label, outermost first.


def to_example(tree: Node, text: str) -> Example:
    """Phrases that start or end inside one of our tokens are dropped."""
    offset = tree.span.start
    tokens = [Span(t.start + offset, t.end + offset) for t in tokenize(tree.span.of(text))]
    starts = {token.start: number for number, token in enumerate(tokens)}
    ends = {token.end: number + 1 for number, token in enumerate(tokens)}
    chains: dict[tuple[int, int], list[str]] = defaultdict(list)
    for node in tree.walk():
        if (
            node is not tree
            and node.children
            and node.span.start in starts
            and node.span.end in ends
        ):
            chains[starts[node.span.start], ends[node.span.end]].append(node.label)

    leaves = tree.leaves()
    leaf_ends = [leaf.span.end for leaf in leaves]
    words = [token.of(text) for token in tokens]
    tags = [
        _tag(token, word, leaves[bisect_left(leaf_ends, token.end)])
        for token, word in zip(tokens, words, strict=True)
    ]
    return Example(words, tags, {span: UNARY_JOINER.join(chain) for span, chain in chains.items()})


def _tag(token: Span, word: str, last_leaf: Node) -> str | None:
    if last_leaf.span.end != token.end:
        return None
    if last_leaf.span.start > token.start and last_leaf.label in {"CD", "SYM", "HYPH", "."}:
        return "NN" if any(character.isalpha() for character in word) else last_leaf.label
    return last_leaf.label
