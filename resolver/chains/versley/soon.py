"""The pairs of Soon et al.: their twelve features, and which pairs are trained on."""

from collections.abc import Collection, Iterator, Sequence
from math import log2

from resolver.chains.candidates import offers
from resolver.chains.gold import Labelled
from resolver.chains.mentions import Markable
from resolver.chains.names import tag_name
from resolver.chains.versley.aliases import Names, are_aliases, in_order
from resolver.chains.versley.binding import binding_tree, context_window
from resolver.chains.versley.machine import Example, Machine
from resolver.document import Document
from resolver.syntax.heads import is_coordination

Pair = tuple[Markable, Markable]  # An anaphor and a candidate.

# One SVM each, or the few pronouns would be lost in a sample of all the pairs.
GROUPS = ("pronouns", "phrases")


def group_of(anaphor: Markable) -> str:
    is_bare = anaphor.form == "demonstrative" and anaphor.spelling.lower() == anaphor.determiner
    return (
        "pronouns"
        if anaphor.is_third_person or is_bare or anaphor.form == "relative"
        else "phrases"
    )


class PairReader:
    """For one document. `expletives` has the offset of each "it" taken to be non-referential."""

    def __init__(self, document: Document, expletives: Collection[int], aliases: Machine) -> None:
        self.document = document
        self._expletives = expletives
        self._aliases = aliases
        self._verdicts: dict[Names | None, bool] = {None: False}

    def examples(self, pairs: Sequence[Pair]) -> list[Example]:
        """The features, the binding tree, and the words around each of the two."""
        names = [_differing_names(*pair) for pair in pairs]
        new = [pair for pair in dict.fromkeys(names) if pair and pair not in self._verdicts]
        self._verdicts.update(zip(new, are_aliases(new, self._aliases).tolist(), strict=True))
        distinct = {markable for pair in pairs for markable in pair}
        windows = {m: context_window(self.document, m.span) for m in distinct}
        return [
            (
                (
                    *soon_features(anaphor, candidate),
                    int(
                        anaphor.span.start in self._expletives
                        or candidate.span.start in self._expletives
                    ),
                    int(self._verdicts[its_names]),
                ),
                binding_tree(self.document, anaphor.span, candidate.span),
                windows[anaphor],
                windows[candidate],
            )
            for (anaphor, candidate), its_names in zip(pairs, names, strict=True)
        ]


def soon_features(anaphor: Markable, candidate: Markable) -> tuple[float, ...]:
    """An agreement that cannot be told is a half."""
    is_match = anaphor.words + anaphor.following == candidate.words + candidate.following
    are_names = anaphor.is_name and candidate.is_name
    same_class = _agreement(anaphor.category, candidate.category)
    return (
        round(min(log2(1 + abs(anaphor.sentence - candidate.sentence)) / 4, 1), 2),
        int(candidate.is_pronoun),
        int(anaphor.is_pronoun),
        int(is_match),
        int(anaphor.form == "definite"),
        int(anaphor.form == "demonstrative"),
        int(anaphor.number.agrees_with(candidate.number)),
        1 if anaphor.head == candidate.head else same_class,
        _agreement(anaphor.gender, candidate.gender),
        int(are_names),
        int(not is_match and _is_alias(anaphor, candidate)),
        int(_is_appositive(anaphor, candidate)),
    )


def training_pairs(labelled: Labelled, group: str) -> Iterator[tuple[Pair, bool]]:
    """The nearest antecedent against the offered markables between it and the anaphor.

    Soon et al. stop there. A markable that has no antecedent also teaches so here, if the chains
    are complete, or every repeated word would be a chain.
    """
    markables, entities = labelled.markables, labelled.entities
    opened = set()
    for n, offered in enumerate(offers(markables)):
        entity = entities.get(n)
        right = [k for k in offered if entity is not None and entities.get(k) == entity]
        teaches_none = labelled.is_complete and entity not in opened
        if group_of(markables[n]) == group and (right or teaches_none):
            for k in offered[: offered.index(right[0]) + 1] if right else offered:
                yield (markables[n], markables[k]), k in right
        opened |= {entity} - {None}


def _differing_names(one: Markable, other: Markable) -> Names | None:
    are_names = one.is_name and other.is_name and one.spelling != other.spelling
    return in_order(one.spelling, other.spelling) if are_names else None


def _agreement(one: str | None, other: str | None) -> float:
    return 0.5 if one is None or other is None else int(one == other)


def _is_alias(one: Markable, other: Markable) -> bool:
    """By rule: a declared acronym, one figure cited in two ways, or a surname."""
    if one.key == other.key:
        return one.is_name or other.is_name or one.is_figure
    is_person = any(part.tag == "SURNAME" for m in (one, other) for part in tag_name(m.spelling))
    return one.is_name and other.is_name and is_person and one.words[-1:] == other.words[-1:]


def _is_appositive(anaphor: Markable, candidate: Markable) -> bool:
    """Sisters in a noun phrase with one mark between them: "lithium, a salt"."""
    parent, first = anaphor.phrase.ancestors[-1], candidate.phrase.widest.span
    if parent.label != "NP" or parent.span.start != first.start or is_coordination(parent):
        return False
    between = [
        child.label
        for child in parent.children
        if first.end <= child.span.start < anaphor.phrase.widest.span.start
    ]
    return between in ([","], ["-LRB-"], [":"])
