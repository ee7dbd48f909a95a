"""Penn Treebank brackets, read into trees that point into a text, and written from them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from resolver.document import Node, Span
from resolver.errors import InputError
from resolver.limits import MAX_TREE_DEPTH

if TYPE_CHECKING:
    from nltk import Tree

_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED_BRACKET = re.compile("|".join(_BRACKETS))
# Treebanks respell quotation marks and dashes, and some write every bracket as a round one.
_SPELLINGS = {
    "``": '"“‘\'', "''": '"”’\'', "`": "'‘", "'": "’", '"': "“”", "--": "—–", "...": "…",
    "(": "[{", ")": "]}",
}  # fmt: skip
_WRAPPERS = frozenset({"", "ROOT", "TOP", "TITLE", "HEADING", "CAPTION", "CIT"})
_LEAF = r"[^\s()](?:[^ \t\r\n()])*"  # A thin or non-breaking space may lie inside a word.
_GAP = re.compile(r"[\s\u200b\ufeff]*")


def read_trees(brackets: str, text: str | None = None) -> tuple[str, list[Node]]:
    """Trees without function tags or empty elements, and the text that they point into.

    Without a text, one is made of the leaves, a sentence a line.
    """
    trees = list(_split_trees(brackets))
    if text is None:
        text = "\n".join(" ".join(_words(tree)) for tree in trees)
    aligner = _Aligner(text)
    phrases = (aligner.convert(tree) for tree in trees)
    return text, [Node.over("ROOT", children) for children in phrases if children]


def write_tree(node: Node, text: str) -> str:
    if node.children:
        return f"({node.label} {' '.join(write_tree(child, text) for child in node.children)})"
    word = re.sub(r"[()\s]", lambda match: _ESCAPES.get(match[0], "_"), node.span.of(text))
    return f"({node.label} {word})"


def base_label(label: str) -> str:
    """NP for NP-SBJ-1."""
    return label if label.startswith("-") else re.split("[-=]", label)[0]


def _split_trees(brackets: str) -> Iterator["Tree"]:
    from nltk import Tree  # It imports much of SciPy, and most processes only write trees.

    depth = opened = 0

    def broken(offset: int, cause: str) -> InputError:
        return InputError(f"line {brackets.count(chr(10), 0, offset) + 1}: {cause}")

    for match in re.finditer(r"[()]|[^\s()]+", brackets):
        if match[0] not in "()":
            if not depth:
                raise broken(match.start(), "there is text outside the trees' brackets")
        elif match[0] == "(":
            opened = opened if depth else match.start()
            depth += 1
            if depth > MAX_TREE_DEPTH:
                raise broken(opened, f"the tree is deeper than the limit of {MAX_TREE_DEPTH}")
        elif not depth:
            raise broken(match.start(), "a closing bracket has no opening one")
        elif not (depth := depth - 1):
            tree = Tree.fromstring(brackets[opened : match.end()], leaf_pattern=_LEAF)
            if any(len(t) > 1 and any(isinstance(c, str) for c in t) for t in tree.subtrees()):
                raise broken(opened, "a word has no part of speech")
            yield tree
    if depth:
        raise broken(opened, "the tree's brackets are never closed")


def _unescape(leaf: str) -> str:
    return _ESCAPED_BRACKET.sub(lambda match: _BRACKETS[match[0]], leaf).replace("\\/", "/")


def _words(tree: "Tree") -> list[str]:
    return [_unescape(leaf) for leaf, tag in tree.pos() if tag != "-NONE-"]


class _Aligner:
    """Walks the text once, finding each leaf where the one before it ended."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def convert(self, tree: "Tree") -> tuple[Node, ...]:
        label = base_label(tree.label())
        if label == "-NONE-":
            return ()
        if len(tree) == 1 and isinstance(tree[0], str):
            return (Node(label or "X", self._find(_unescape(tree[0]))),)
        children = tuple(node for child in tree for node in self.convert(child))
        repeats_child = len(children) == 1 and children[0].label == label
        if not children or label in _WRAPPERS or repeats_child:
            return children
        return (Node.over(label, children),)

    def _find(self, word: str) -> Span:
        gap = _GAP.match(self.text, self.position)
        start = gap.end() if gap else self.position
        for spelling in (word, *_SPELLINGS.get(word, "")):
            if self.text.startswith(spelling, start):
                self.position = start + len(spelling)
                return Span(start, self.position)
        end = start
        for character in word:  # One leaf, broken by a line wrap: "wild- type".
            while self.text[end : end + 1].isspace() and self.text[end] != character:
                end += 1
            if not self.text.startswith(character, end):
                found = self.text[start : start + 20]
                raise InputError(
                    f"the trees have {word[:40]!r} where the text has {found!r} (offset {start})"
                )
            end += 1
        self.position = end
        return Span(start, end)
