"""The binding tree of an anaphor and a candidate, and the words around each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from resolver.document import Document, Node, Sentence, Span
from resolver.errors import InputError

MOST_SENTENCES_BETWEEN = 3
CONTEXT_WORDS = 2  # On each side.
MOST_MENTION_WORDS = 3  # Its first, and its last two.

Tree = tuple[Any, ...]


def binding_tree(document: Document, anaphor: Span, candidate: Span) -> Tree:
    """The shortest path between the two with the children of its nodes, and no words but their
    opening determiners. Two sentences hang from one root, with a bare S for each between them.
    """
    path = _Path.between(document, anaphor, candidate)

    def prune(node: Node) -> Tree | str:
        mark = "-ANA" if anaphor.contains(node.span) else ""
        label = node.label + (mark or ("-CANDI" if candidate.contains(node.span) else ""))
        opens_one = node.span.start in (anaphor.start, candidate.start)
        if node.label == "DT" and opens_one and not node.children:
            return (label, node.span.of(document.text).lower())
        return (label, *map(prune, node.children)) if path.opens(node) else label

    first, *rest = map(prune, path.tops)
    if not rest:
        return first if isinstance(first, tuple) else (first,)
    return ("TOP", first, *["S"] * min(path.sentences_between, MOST_SENTENCES_BETWEEN), *rest)


def binding_nodes(document: Document, anaphor: Span, candidate: Span) -> list[Node]:
    """The nodes of the document's own trees that are in the binding tree, parents first."""
    path = _Path.between(document, anaphor, candidate)

    def kept(node: Node) -> Iterator[Node]:
        yield node
        for child in node.children if path.opens(node) else ():
            yield from kept(child)

    return [node for top in path.tops for node in kept(top)]


def context_window(document: Document, mention: Span) -> tuple[str, ...]:
    tokens = document.sentences[sentence_at(document, mention.start)].tokens
    first = bisect_right(tokens, mention.start, key=lambda token: token.end)
    after = bisect_left(tokens, mention.end, key=lambda token: token.start)
    own = tokens[first:after]
    own = own if len(own) <= MOST_MENTION_WORDS else (own[0], *own[1 - MOST_MENTION_WORDS :])
    around = *tokens[max(first - CONTEXT_WORDS, 0) : first], *own, *tokens[after:][:CONTEXT_WORDS]
    return tuple(word_code(token.of(document.text)) for token in around)


def word_code(word: str) -> str:
    """Kernels only compare words, so a model's file need hold no running text."""
    return f"{crc32(word.lower().encode(errors='replace')):x}"


def sentence_at(document: Document, offset: int) -> int:
    return max(bisect_right(document.sentences, offset, key=lambda s: s.tokens[0].start) - 1, 0)


def tree_of(sentence: Sentence) -> Node:
    if sentence.tree is None:
        raise InputError(f"The sentence at offset {sentence.span.start} has no tree.")
    return sentence.tree


@dataclass(frozen=True)
class _Path:
    tops: list[Node]  # The lowest node over both or, in reading order, the top of each sentence.
    nodes: set[int]  # By identity.
    sentences_between: int

    @classmethod
    def between(cls, document: Document, anaphor: Span, candidate: Span) -> "_Path":
        spans = sorted((anaphor, candidate))
        numbers = [sentence_at(document, span.start) for span in spans]
        one, other = (
            _down_to(span, tree_of(document.sentences[number]))
            for span, number in zip(spans, numbers, strict=True)
        )
        shared = [a for a, b in zip(one, other, strict=False) if a is b]
        tops = shared[-1:] or [path[:2][-1] for path in (one, other)]
        return cls(tops, set(map(id, one + other)), max(numbers[1] - numbers[0] - 1, 0))

    def opens(self, node: Node) -> bool:
        return bool(node.children) and id(node) in self.nodes


def _down_to(span: Span, tree: Node) -> list[Node]:
    return [node for node in tree.path_to(span.start) if node.span.contains(span)] or [tree]
