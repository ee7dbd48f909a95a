"""Where each node of a parse tree goes. Subtrees tuck under each other, to keep it narrow."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from resolver.document import Candidate, Node, Span
from resolver.syntax.heads import NOMINALS

ROW = 16  # Pixels; the stylesheet sets the type at 13.
_ROWS_A_LEVEL = 2
_GAP = 13
_MARGIN = 12
_LINE_CHARACTERS = 15
_MOST_LINES = 5


@dataclass
class Box:
    label: str
    lines: list[str]  # The words under a leaf or a folded subtree.
    words: str
    names: list[str]  # Of the nodes that it stands for; see `name_of`.
    candidates: list[Candidate]
    is_folded: bool = False
    is_anaphor: bool = False
    children: list["Box"] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def ranks(self) -> str:
        return ",".join(map(str, sorted(candidate.hobbs_rank for candidate in self.candidates)))

    @property
    def heading(self) -> str:
        return f"{self.label} {self.ranks}".strip()

    @property
    def heading_width(self) -> float:
        return _width(self.heading) + 8

    @property
    def text_width(self) -> float:
        return max(map(_width, self.lines), default=0)

    @property
    def text_row(self) -> int:
        return 2 if self.is_folded else int(bool(self.heading))


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    width: int
    height: int
    row: int = ROW


def name_of(node: Node) -> str:
    return f"{node.label}-{node.span.start}-{node.span.end}"


def lay_out(
    tree: Node, text: str, anaphor: Span, candidates: Sequence[Candidate], *, fold: bool
) -> Drawing:
    """With `fold`, a subtree with nothing to choose inside it becomes a triangle over its words."""
    own: dict[int, list[Candidate]] = {}
    for candidate in candidates:
        if tree.span.contains(candidate.span):
            own.setdefault(id(_node_for(candidate, tree)), []).append(candidate)

    def box(node: Node) -> Box:
        words = " ".join(node.span.of(text).split())
        below = list(node.walk())
        mine = own.get(id(node), [])
        if not node.children:
            label = node.label if mine or not fold else ""
            return Box(
                label,
                _wrap(words),
                words,
                [name_of(node)],
                mine,
                False,
                anaphor.contains(node.span),
            )
        is_flat_phrase = node.label in NOMINALS and all(n.label != "NP" for n in below[1:])
        hides_candidate = any(id(n) in own for n in below[1:]) and not is_flat_phrase
        hides_anaphor = node.span.overlaps(anaphor) and not (
            anaphor.contains(node.span) and is_flat_phrase
        )
        if fold and not hides_candidate and not hides_anaphor:
            inside = [candidate for n in below for candidate in own.get(id(n), [])]
            names = list(map(name_of, below))
            return Box(
                node.label, _wrap(words), words, names, inside, True, anaphor.contains(node.span)
            )
        return Box(
            node.label, [], words, [name_of(node)], mine, children=list(map(box, node.children))
        )

    root = box(tree)
    outline = _arrange(root)
    left, right = min(row[0] for row in outline), max(row[1] for row in outline)
    root.x, root.y = _MARGIN - left, ROW + 2
    boxes = [root]
    for parent in boxes:
        for child in parent.children:
            child.x, child.y = round(parent.x + child.x, 1), parent.y + _ROWS_A_LEVEL * ROW
            boxes.append(child)
    return Drawing(boxes, round(right - left) + 2 * _MARGIN, len(outline) * ROW + _MARGIN)


def _node_for(candidate: Candidate, tree: Node) -> Node:
    """The smallest node that holds it, a phrase rather than that phrase's only word."""
    holders = [n for n in tree.path_to(candidate.span.start) if n.span.contains(candidate.span)]
    equal = [n for n in holders if n.span == holders[-1].span and n.label in NOMINALS]
    return (equal or holders)[-1]


def _arrange(box: Box) -> list[tuple[float, float]]:
    """Places the children relative to the box, and gives its left and right edge in each row."""
    heading = (-box.heading_width / 2, box.heading_width / 2)
    if not box.children:
        half = max(box.text_width / 2, heading[1] if box.heading else 0)
        return [(-half, half)] * (box.text_row + len(box.lines))
    outline: list[tuple[float, float]] = []
    for child in box.children:
        edges = _arrange(child)
        child.x = max((a[1] - b[0] + _GAP for a, b in zip(outline, edges, strict=False)), default=0)
        moved = [(left + child.x, right + child.x) for left, right in edges]
        joined = [(a[0], b[1]) for a, b in zip(outline, moved, strict=False)]
        outline = joined + outline[len(joined) :] + moved[len(joined) :]
    middle = (box.children[0].x + box.children[-1].x) / 2
    for child in box.children:
        child.x -= middle
    branches = (box.children[0].x, box.children[-1].x)
    return [heading, branches, *((left - middle, right - middle) for left, right in outline)]


def _wrap(words: str) -> list[str]:
    longest_word = min(max(map(len, words.split()), default=0), 2 * _LINE_CHARACTERS)
    width = max(_LINE_CHARACTERS, longest_word)
    return textwrap.wrap(words, width, max_lines=_MOST_LINES, placeholder=" …")


def _width(line: str) -> float:
    """A little generous for the usual sans-serif faces."""
    return sum(
        4 if c in "iljtfr.,;:()' -" else 10 if c in "mw%" or c.isupper() else 7.6 for c in line
    )
