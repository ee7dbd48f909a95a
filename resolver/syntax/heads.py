"""Heads of noun phrases, and the phrases of a sentence that can be referred to."""

from dataclasses import dataclass
from enum import Enum

from resolver.document import Node, Span

NOMINALS = frozenset({"NP", "NML", "NX"})
CLAUSES = frozenset({"S", "SINV", "SQ", "SBARQ"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS", "FW"})
PRONOUN_TAGS = frozenset({"PRP", "PRP$"})
_NEVER_HEADS = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "POS", "PRN", "LST"})
_PLURAL_WORDS = frozenset(
    ("they them their themselves these those we us our both many several").split()
)
_SINGULAR_WORDS = frozenset(("it its itself this that he him his she her i me my each one").split())


class Number(Enum):
    SINGULAR = "singular"
    PLURAL = "plural"
    UNKNOWN = "unknown"

    def agrees_with(self, other: "Number") -> bool:
        return self is other or Number.UNKNOWN in (self, other)


@dataclass(frozen=True, eq=False)
class Phrase:
    """All the nodes that share one head. A coordination is a phrase, and so is each part of it."""

    nodes: tuple[Node, ...]  # Widest first.
    ancestors: tuple[Node, ...]  # Of the widest node, root first.
    head: Node
    is_coordination: bool

    @property
    def widest(self) -> Node:
        return self.nodes[0]

    @property
    def span(self) -> Span:
        """Without what follows the head, which is where parsers make most of their mistakes."""
        base = self.nodes[-1]
        inner = _content(base) or [base]
        end = inner[-1].span.end
        if not self.is_coordination:
            trailing = (c for c in inner if c.children and c.span.start >= self.head.span.end)
            cut = next(trailing, None)
            end = max(c.span.end for c in inner if not cut or c.span.end <= cut.span.start)
        return Span(min(inner[0].span.start, self.head.span.start), max(end, self.head.span.end))

    def number(self, text: str) -> Number:
        if self.is_coordination:
            joins = {c.span.of(text).lower() for c in self.nodes[-1].children if c.label == "CC"}
            return Number.UNKNOWN if "or" in joins else Number.PLURAL
        number = word_number(self.head.span.of(text))
        if number is not Number.UNKNOWN and self.head.label not in NOUN_TAGS:
            return number
        if self.head.label in {"NNS", "NNPS"}:
            return Number.PLURAL
        return Number.SINGULAR if self.head.label in {"NN", "NNP"} else Number.UNKNOWN


def word_number(word: str) -> Number:
    if word.lower() in _PLURAL_WORDS:
        return Number.PLURAL
    return Number.SINGULAR if word.lower() in _SINGULAR_WORDS else Number.UNKNOWN


def is_coordination(node: Node) -> bool:
    seen = [child.label for child in _content(node)]
    return any(
        label in {"CC", "CONJP"} and (seen[n - 1] in NOMINALS or seen[n - 1] in NOUN_TAGS)
        for n, label in enumerate(seen[1:-1], start=1)
    )


def head_child(node: Node) -> Node:
    """Of a noun phrase; the last part of a coordination."""
    children = _content(node) or list(node.children)
    phrases = [c for c in children if c.label == "NP" and c.children[-1].label != "POS"]
    nouns = [c for c in children if c.label in NOUN_TAGS or c.label in {"NML", "NX"}]
    if phrases and is_coordination(node):
        return phrases[-1]
    if phrases and (not nouns or phrases[0] is children[0]):
        return phrases[0]
    words = [child for child in children if not child.children]
    return (nouns or words or children)[-1]


def head_word(node: Node) -> Node:
    while node.children:
        node = head_child(node)
    return node


def noun_phrases(tree: Node) -> list[Phrase]:
    """Noun phrases, possessive pronouns, and nouns that modify or are joined to another noun."""
    phrases = []
    stack: list[tuple[Node, tuple[Node, ...]]] = [(tree, ())]
    claimed: set[int] = set()
    while stack:
        node, ancestors = stack.pop()
        stack += [(child, (*ancestors, node)) for child in reversed(node.children)]
        in_phrase = bool(ancestors) and ancestors[-1].label in NOMINALS
        can_refer = node.label in NOMINALS or node.label == "PRP$"
        if id(node) in claimed or not (can_refer or (in_phrase and node.label in NOUN_TAGS)):
            continue
        chain = [node]
        while chain[-1].label in NOMINALS and chain[-1].children and not is_coordination(chain[-1]):
            chain.append(head_child(chain[-1]))
        claimed.update(map(id, chain))
        # An NML that holds its parent's head adds nothing, and lacks the determiner.
        nodes = (node, *(n for n in chain[1:] if n.label == "NP" or is_coordination(n)))
        phrases.append(Phrase(nodes, ancestors, head_word(node), is_coordination(chain[-1])))
    return phrases


def _content(node: Node) -> list[Node]:
    """The children that are neither punctuation nor an aside in brackets."""
    children: list[Node] = []
    depth = 0
    for child in node.children:
        depth = max(depth + (child.label == "-LRB-") - (child.label == "-RRB-"), 0)
        if child.label not in _NEVER_HEADS and not (depth and children):
            children.append(child)
    return children
