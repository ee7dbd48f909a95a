"""Whether two differently spelt names are the same name."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from resolver.chains.gold import Labelled
from resolver.chains.names import Part, tag_name
from resolver.chains.versley.binding import Tree
from resolver.chains.versley.machine import Example, Learner, Machine
from resolver.kernels import PartialTreeKernel, RBFKernel, StringKernel

Names = tuple[str, str]  # The shorter first.

STRING_KERNEL = StringKernel(decay=0.5, max_length=4)
NAME_KERNEL = PartialTreeKernel(decay=0.8, depth_decay=0.8)
ALIAS_LEARNER = Learner(RBFKernel(gamma=4).on(0) + NAME_KERNEL.on(1), cost=3, cost_factor=2)
STRING_LEARNER = Learner(
    RBFKernel(gamma=4).on(0) + (STRING_KERNEL.on(1) + STRING_KERNEL.on(2)) * 0.5,
    cost=3,
    cost_factor=2,
)

MOST_GOLD_NAMES = 400  # Of one document, since each is paired with all the others.
_ABBREVIATED = frozenset({"ACRONYM", "LETTER", "WORD", "FORENAME", "MIDDLE"})


def in_order(one: str, other: str) -> Names:
    return (one, other) if (len(one), one) <= (len(other), other) else (other, one)


def name_tree(name: str, other: str | None = None) -> Tree:
    """A node for each part, over a node for each character.

    Given another name, each part's label also says how that name has it: the kernel compares one
    pair of names with another, and would not otherwise see what the two of a pair share.
    """
    parts = tag_name(name)
    marks = _marks(parts, tag_name(other)) if other is not None else [""] * len(parts)
    return ("NAME", *((p.tag + m, *p.word) for p, m in zip(parts, marks, strict=True)))


def may_be_aliases(names: Names) -> bool:
    """Names with nothing in common never reach the SVM."""
    one, other = map(tag_name, names)
    return any(
        mark != "-ONLY" and part.tag not in {"NUMBER", "LINK", "ROLE"}
        for part, mark in zip(one, _marks(one, other), strict=True)
    )


def alias_examples(pairs: Sequence[Names]) -> list[Example]:
    """How alike the two name trees are, and both under one root."""
    shorter, longer = ([name_tree(pair[side]) for pair in pairs] for side in (0, 1))
    return [
        ((round(float(likeness), 3),), ("PAIR", name_tree(one, other), name_tree(other, one)))
        for likeness, (one, other) in zip(NAME_KERNEL.paired(shorter, longer), pairs, strict=True)
    ]


def string_examples(pairs: Sequence[Names]) -> list[Example]:
    """The same for the string kernel, which sees only characters."""
    shorter, longer = ([pair[side].lower() for pair in pairs] for side in (0, 1))
    likeness = STRING_KERNEL.paired(shorter, longer)
    return [((float(v),), a, b) for v, a, b in zip(likeness, shorter, longer, strict=True)]


def are_aliases(pairs: Sequence[Names], machine: Machine) -> np.ndarray:
    verdicts = np.array(list(map(may_be_aliases, pairs)), dtype=bool)
    asked = [pair for pair, may_be in zip(pairs, verdicts, strict=True) if may_be]
    verdicts[verdicts] = machine.scores(alias_examples(asked)) > 0
    return verdicts


def gold_aliases(labelled: Labelled) -> Iterator[tuple[Names, bool]]:
    """Spellings that share a chain and, if the chains are complete, those that share none."""
    chains: dict[str, set[int]] = {}
    for number, entity in sorted(labelled.entities.items()):
        if (markable := labelled.markables[number]).is_name:
            chains.setdefault(" ".join(markable.spelling.split()), set()).add(entity)
    for one, other in combinations(list(chains)[:MOST_GOLD_NAMES], 2):
        is_alias = not chains[one].isdisjoint(chains[other])
        if is_alias or labelled.is_complete:
            yield in_order(one, other), is_alias


def _marks(parts: Sequence[Part], others: Sequence[Part]) -> list[str]:
    own_words, its_words = ({part.word for part in side} for side in (parts, others))
    marks = ["-SAME" if part.word in its_words else "-ONLY" for part in parts]
    for n, part in enumerate(parts):
        if part.word not in its_words and _spelt_by(part, others):
            marks[n] = "-SHORT"
    for other in others:
        for n in _spelt_by(other, parts) if other.word not in own_words else ():
            marks[n] = "-LONG" if marks[n] == "-ONLY" else marks[n]
    return marks


def _spelt_by(short: Part, parts: Sequence[Part]) -> range:
    """The run of parts that holds its letters in order, from the first letter of one of them."""
    if short.tag not in _ABBREVIATED and short.tag != "SUFFIX":
        return range(0)
    for first in range(len(parts)):
        if parts[first].word[0] != short.word[0]:
            continue
        rest = short.word
        for last in range(first, len(parts)):
            # An initial is preferred to a letter inside the word before it.
            following = parts[last + 1].word[0] if last + 1 < len(parts) else ""
            for place, letter in enumerate(parts[last].word):
                if rest[:1] == letter and not (place and letter == following and len(rest) == 1):
                    rest = rest[1:]
            if not rest:
                return range(first, last + 1)
    return range(0)
