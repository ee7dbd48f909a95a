"""The two trees of an "it": its clause unmodified, and what is salient in that clause."""

from collections.abc import Iterator
from typing import NamedTuple

from resolver.annotations import Annotations, Kind
from resolver.chains.versley.binding import Tree, sentence_at, tree_of, word_code
from resolver.document import Document, Node, Span
from resolver.lexicon.wordnet import load_wordnet
from resolver.syntax.heads import CLAUSES, head_word

_BE = frozenset("be am is are was were been being 's ’s".split())
_LINKING = frozenset("appear become prove remain seem".split())
_ARGUMENTS = frozenset({"NP", "ADJP", "PP", "PRT", "SBAR", "UCP", *CLAUSES})


class SalientTree(NamedTuple):
    """A tree over a text of its own, in which "…" stands for what a bare phrase covered."""

    tree: Node
    text: str
    pronoun: Span


def salient_tree(document: Document, pronoun: Span) -> SalientTree:
    """For drawing."""
    words: list[str] = []

    def convert(tree: Tree | str) -> Node:
        label, *below = (tree,) if isinstance(tree, str) else tree
        below = below or [_Word("…")]
        if isinstance(below[0], _Word):
            start = sum(len(word) + 1 for word in words)
            words.append(below[0])
            return Node(label, Span(start, start + len(below[0])))
        return Node.over(label, tuple(map(convert, below)))

    root = convert(salient_structure(document, pronoun))
    own = next(leaf for leaf in root.leaves() if leaf.label.endswith("-I"))
    return SalientTree(root, " ".join(words), own.span)


def expletive_example(document: Document, pronoun: Span) -> tuple[Tree, Tree]:
    unmodified = _unmodified(_clause(document, pronoun), document.text)
    return unmodified, salient_structure(document, pronoun)


def gold_expletives(document: Document, annotations: Annotations) -> Iterator[tuple[Span, bool]]:
    """Each "it" that has an answer, and whether it is non-referential."""
    for answer in annotations.answers:
        if answer.kind.status and answer.anaphor[0].of(document.text).lower() == "it":
            yield answer.anaphor[0], answer.kind is Kind.NON_REFERENTIAL


def salient_structure(document: Document, pronoun: Span) -> Tree:
    """The main verb and its bare arguments; the nodes down to the pronoun are marked -I.

    A copula's predicate keeps its head, and a clause the word that opens it.
    """
    text = document.text

    def word(leaf: Node) -> str:
        return _Word(leaf.span.of(text).lower())

    def reduce(node: Node, is_predicate: bool = False) -> Iterator[Tree | str]:
        holds_it = node.span.contains(pronoun)
        label = node.label + "-I" * holds_it
        if holds_it and not node.children:
            yield (label, word(node))
        elif node.label == "VP" and node.children:
            yield (label, *verb_phrase(node))
        elif holds_it:
            yield (label, *(part for child in node.children for part in reduce(child)))
        elif is_predicate and node.label in {"NP", "ADJP"}:
            adjectives = [leaf for leaf in node.leaves() if leaf.label[:2] in {"JJ", "VB"}]
            head = adjectives[0] if adjectives and node.label == "ADJP" else head_word(node)
            clauses = (c for c in node.children if c.label in {"SBAR", *CLAUSES})
            yield (f"{label}-PRD", (head.label, word(head)))
            for clause in clauses:  # Parsers hang an extraposed clause here or on the verb.
                yield from reduce(clause)
        elif node.label == "SBAR" or node.label in CLAUSES:
            first = node.leaves()[0]
            is_opener = first.label in {"IN", "TO", "WRB", "WDT", "WP"}
            yield (label, (first.label, word(first))) if is_opener else label
        elif node.label in _ARGUMENTS or node.label in {"IN", "TO"}:
            yield label if node.children else (label, word(node))

    def verb_phrase(node: Node) -> Iterator[Tree | str]:
        inner = next((child for child in node.children if child.label == "VP"), None)
        is_linking = False
        for child in node.children:
            if child.label.startswith("VB") and not child.span.contains(pronoun):
                lemma = load_wordnet().verb_lemma(word(child)) or word(child)
                is_linking = word(child) in _BE or lemma in _LINKING
                if word(child) in _BE:
                    yield ("BE", _Word(child.label))
                elif inner is None:  # Other auxiliaries say nothing.
                    yield ("VBX", _Word(lemma))
            elif child is inner:
                yield from verb_phrase(child)
            elif child.label not in {"VP", "TO"} or child.span.contains(pronoun):
                yield from reduce(child, is_linking)

    reduced = next(reduce(_clause(document, pronoun)))
    assert isinstance(reduced, tuple)
    return reduced


class _Word(str):
    """Tells a word from a bare phrase's label."""


def _clause(document: Document, pronoun: Span) -> Node:
    """The nearest clause or verb phrase around it that has a verb."""
    path = tree_of(document.sentences[sentence_at(document, pronoun.start)]).path_to(pronoun.start)
    around = (
        node
        for node in reversed(path)
        if node.label == "VP"
        or (node.label in CLAUSES and any(child.label == "VP" for child in node.children))
    )
    return next(around, path[0])


def _unmodified(node: Node, text: str) -> Tree:
    if not node.children:
        return (node.label, word_code(node.span.of(text)))
    return (node.label, *(_unmodified(child, text) for child in node.children))
