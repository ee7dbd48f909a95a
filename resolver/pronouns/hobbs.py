"""Hobbs' search (1976, 1978), with its nine steps numbered as he numbers them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from resolver.document import Node
from resolver.syntax.heads import CLAUSES, NOMINALS, head_child, is_coordination

Action = Literal["start", "climb", "propose", "reject", "previous", "repeat"]


@dataclass(frozen=True)
class Step:
    number: int
    action: Action
    node: Node


def search(path: Sequence[Node], previous: Sequence[Node], text: str) -> Iterator[Step]:
    """`path` runs from the root to the anaphor's phrase; `previous` has trees, nearest first.

    A possessive pronoun counts as a noun phrase of its own, as it does for Hobbs. The root
    stands in for the highest S, so that a title or fragment is searched like a sentence.
    """
    yield Step(1, "start", path[-1])
    depths = [d for d in range(len(path) - 2, -1, -1) if _is_bounding(path[d])]
    if not depths or path[depths[-1]].span != path[0].span:
        depths.append(0)

    for turn, depth in enumerate(depths):
        x, came_from = path[depth], path[depth + 1]

        if turn == 0:
            yield Step(2, "climb", x)
            for node, shielded in _breadth_first(_left_of(path[depth:])):
                yield Step(3, "propose" if shielded else "reject", node)
            continue
        if turn > 1:
            yield Step(9, "repeat", path[depths[turn - 1]])
        yield Step(5, "climb", x)
        if x.label == "NP":
            yield Step(6, "reject" if _is_in_n_bar(x, came_from, text) else "propose", x)
        for node, _ in _breadth_first(_left_of(path[depth : depths[turn - 1] + 1])):
            yield Step(7, "propose", node)
        if x.label in CLAUSES:
            right = [(1, child) for child in x.children if child.span.start >= came_from.span.end]
            for node, _ in _breadth_first(right, stop_at_bounds=True):
                yield Step(8, "propose", node)

    for tree in previous:
        yield Step(4, "previous", tree)
        for node, _ in _breadth_first([(0, tree)]):
            yield Step(4, "propose", node)


def _is_bounding(node: Node) -> bool:
    return node.label == "NP" or node.label in CLAUSES


def _left_of(path: Sequence[Node]) -> list[tuple[int, Node]]:
    """The branches that leave the path on its left, each with its depth below the path's top."""
    return [
        (depth, child)
        for depth, (node, below) in enumerate(zip(path, path[1:], strict=False), start=1)
        for child in node.children
        if child.span.end <= below.span.start
    ]


def _breadth_first(
    branches: Iterable[tuple[int, Node]], *, stop_at_bounds: bool = False
) -> list[tuple[Node, bool]]:
    """Noun phrases by depth, then left to right; each with whether an NP or S lies above it."""
    found = []
    queue = deque((depth, node, False) for depth, node in branches)
    while queue:
        depth, node, shielded = queue.popleft()
        if node.label in NOMINALS or node.label == "PRP$":
            found.append((depth, node, shielded))
        if not (stop_at_bounds and _is_bounding(node)):
            # The inner NP of "the maker of aspirin" is the same phrase, not one below it.
            is_whole = node.label == "NP" and not is_coordination(node)
            head = head_child(node) if is_whole else None
            queue += [
                (depth + 1, child, shielded or (_is_bounding(node) and child is not head))
                for child in node.children
            ]
    found.sort(key=lambda entry: (entry[0], entry[1].span.start))
    return [(node, shielded) for _, node, shielded in found]


def _is_in_n_bar(phrase: Node, child: Node, text: str) -> bool:
    """Penn trees have no N-bar, so it is taken to hold the head and any "of" complement.

    That keeps Hobbs' contrast: the driver in his truck may own it, the driver of his truck may not.
    """
    is_complement = child.label == "PP" and child.children[0].span.of(text).lower() == "of"
    return is_complement or is_coordination(phrase) or child is head_child(phrase)
