"""How a document's chains and its anaphors' answers make one set of links."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from resolver.annotations import Answer, Kind, Link, Mention


def links_beside(
    answers: Iterable[Answer], chains: Iterable[Sequence[Mention]], text: str
) -> list[Link]:
    """An anaphor points back only as its answer says, wherever the chains put it.

    So changing an answer moves the anaphor, and never welds two chains together.
    """
    binding = {answer.anaphor[0].start: answer for answer in answers if is_binding(answer)}
    links = []
    for chain in chains:
        kept: list[Mention] = []
        for mention in sorted(chain):
            answer = binding.get(mention[0].start)
            if answer is None or not is_anaphor_of(mention, answer, text):
                kept.append(mention)
            elif not kept and answer.kind is Kind.SAME:
                kept.append(answer.anaphor)
        links += [Link(later, earlier) for earlier, later in pairwise(kept)]
    return links


def is_binding(answer: Answer) -> bool:
    has_one = answer.kind is Kind.SAME and len(answer.antecedents) == 1
    return has_one or answer.kind is Kind.NON_REFERENTIAL


def is_anaphor_of(mention: Mention, answer: Answer, text: str) -> bool:
    """The phrase "these mice" may end in several places; but "its dose" is not "its"."""
    is_phrase = len(answer.anaphor[0].of(text).split()) > 1
    return mention == answer.anaphor or (is_phrase and mention[0].start == answer.anaphor[0].start)
