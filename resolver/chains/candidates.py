"""The earlier markables offered to each one. Their number is bounded, so time stays linear."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from resolver.chains.mentions import Markable
from resolver.pronouns.anaphors import WORDS

NEAREST_TO_PRONOUN = 24
_NEAREST = {"relative": 6, "demonstrative": 12}
_REMEMBERED = 40  # Wordings, for each head or word.


def is_anaphor(markable: Markable) -> bool:
    """Whether it opens with one of the seven words, whose links the pronoun model gives."""
    if markable.is_pronoun:
        return markable.spelling.lower() in WORDS
    return markable.determiner in {"this", "these"}


def offers(markables: Sequence[Markable]) -> Iterator[list[int]]:
    """For each markable, nearest first: those that share its words and, for a pronoun, any near."""
    by_wording, by_key, by_head, by_name = _Recent(), _Recent(), _Recent(), _Recent()
    bags = [frozenset(m.words + m.following) for m in markables]
    for n, markable in enumerate(markables):
        wording, names = (markable.key, markable.following), _names_in(markable)
        alike = {k for name in names for k in by_name.latest(name, 10)}
        nearest = NEAREST_TO_PRONOUN if markable.is_third_person else _NEAREST.get(markable.form, 0)
        found = {
            *by_wording.latest(wording, 2),
            *by_key.latest(markable.key, 3),
            *by_head.latest(markable.head, 3),
            *_closest(by_head.latest(markable.head), bags, n, 3),
            *_closest(sorted(alike, reverse=True), bags, n, 3),
            *range(max(n - nearest, 0), n),
        }
        apart = (k for k in found if not markables[k].span.overlaps(markable.span))
        yield sorted(apart, reverse=True)
        by_wording.add(wording, n, n)
        by_key.add(markable.key, (markable.spelling, markable.role, markable.following), n)
        by_head.add(markable.head, wording, n)
        for name in names:
            by_name.add(name, wording, n)


class _Recent:
    """For each key, the latest markable of each of its latest wordings."""

    def __init__(self) -> None:
        self._wordings: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)

    def add(self, key: Hashable, wording: Hashable, number: int) -> None:
        wordings = self._wordings[key]
        wordings.pop(wording, None)
        wordings[wording] = number
        if len(wordings) > _REMEMBERED:
            del wordings[next(iter(wordings))]

    def latest(self, key: Hashable, most: int = _REMEMBERED) -> list[int]:
        return list(islice(reversed(self._wordings.get(key, {}).values()), most))


def _closest(numbers: list[int], bags: Sequence[frozenset[str]], own: int, most: int) -> list[int]:
    bag = bags[own]
    return sorted(numbers, key=lambda k: -len(bag & bags[k]) / (len(bag | bags[k]) or 1))[:most]


def _names_in(markable: Markable) -> list[str]:
    """Its words that are not all in lower case, so that "the Bmp2 gene" can reach "Bmp2"; and
    what an abbreviation would keep of it, so that "IL-2" can reach "interleukin 2".
    """
    words = markable.spelling.split()[-4:]
    names = [word.lower() for word in words if len(word) > 2 and not word.islower()]
    letters = [word for word in markable.words if word.isalpha()]
    digits = "".join(filter(str.isdigit, markable.words))
    if letters and digits:
        names.append(f"{letters[0][0]} {digits}")
    elif 3 <= len(letters) <= 5:
        names.append("".join(word[0] for word in letters))
    return names
