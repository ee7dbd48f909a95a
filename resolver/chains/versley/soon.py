"""The pairs of Soon et al.: their twelve features, and which pairs are trained on."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from math import log2

from resolver.chains.candidates import offers
from resolver.chains.gold import Labelled
from resolver.chains.mentions import Markable
from resolver.chains.names import tag_name
from resolver.chains.versley.aliases import Names, are_aliases, in_order, may_be_aliases
from resolver.chains.versley.binding import binding_tree, context_window
from resolver.chains.versley.machine import Example, Machine
from resolver.document import Document
from resolver.syntax.heads import Number, is_coordination

Pair = tuple[Markable, Markable]  # An anaphor and a candidate.

# One SVM each, or the few pronouns would be lost in a sample of all the pairs.
GROUPS = ("pronouns", "demonstratives", "phrases")


class Likeness(IntEnum):
    NONE, HEAD, KEY, WORDING = range(4)


def group_of(anaphor: Markable) -> str:
    if anaphor.form == "demonstrative":
        return "demonstratives"
    return "pronouns" if anaphor.is_third_person or anaphor.form == "relative" else "phrases"


def likeness(pair: Pair) -> Likeness:
    one, other = pair
    if one.key == other.key:
        return Likeness.WORDING if one.following == other.following else Likeness.KEY
    return Likeness.HEAD if one.head == other.head else Likeness.NONE


def candidates(markables: Sequence[Markable], group: str) -> Iterator[tuple[int, list[int]]]:
    """For each markable of the group, nearest first.

    A phrase gets only the nearest of each likeness, and other names. To be asked about every
    repetition of a word would give it that many chances to be linked wrongly.
    """
    for n, offered in enumerate(offers(markables)):
        if group_of(anaphor := markables[n]) != group:
            continue
        if group == "phrases":
            nearest = {likeness((anaphor, markables[k])): k for k in reversed(offered)}
            nearest.pop(Likeness.NONE, None)
            offered = [
                k
                for k in offered
                if k in nearest.values() or _are_rival_names(anaphor, markables[k])
            ]
        yield n, offered


class PairReader:
    """For one document. `expletives` has the offset of each "it" taken to be non-referential."""

    def __init__(
        self,
        document: Document,
        markables: Sequence[Markable],
        expletives: Collection[int],
        aliases: Machine,
    ) -> None:
        self.document = document
        self._uses = Counter(markable.key for markable in markables)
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
                    *self._further_features(anaphor, candidate),
                ),
                binding_tree(self.document, anaphor.span, candidate.span),
                windows[anaphor],
                windows[candidate],
            )
            for (anaphor, candidate), its_names in zip(pairs, names, strict=True)
        ]

    def _further_features(self, anaphor: Markable, candidate: Markable) -> tuple[float, ...]:
        """The paper's system also has wording, type, salience, parallelism and grammatical role."""
        return (
            int(anaphor.key == candidate.key),
            int(anaphor.head == candidate.head),
            int(anaphor.spelling[1:] == candidate.spelling[1:]),
            int(anaphor.is_name),
            int(anaphor.is_figure),
            int(anaphor.form == "indefinite"),
            int(anaphor.number is Number.PLURAL),
            int(bool(anaphor.following or candidate.following)),
            _scaled(len(anaphor.words) - 1, 2),
            _scaled(self._uses[candidate.key] - 1, 6),
            int(anaphor.role == candidate.role),
            int(anaphor.role == "modifier"),
            int(candidate.role == "modifier"),
            int(candidate.role == "subject"),
        )


def soon_features(anaphor: Markable, candidate: Markable) -> tuple[float, ...]:
    """An agreement that cannot be told is a half."""
    is_match = anaphor.words + anaphor.following == candidate.words + candidate.following
    are_names = anaphor.is_name and candidate.is_name
    same_class = _agreement(anaphor.category, candidate.category)
    return (
        _scaled(abs(anaphor.sentence - candidate.sentence), 4),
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
    first = {entity: n for n, entity in sorted(entities.items(), reverse=True)}
    for n, offered in candidates(markables, group):
        entity = entities.get(n)
        right = [k for k in offered if entity is not None and entities.get(k) == entity]
        # A pronoun whose antecedent is out of reach says little about those within it.
        is_new = entity is None or first[entity] == n or group == "phrases"
        if right or (labelled.is_complete and is_new):
            for k in offered[: offered.index(right[0]) + 1] if right else offered:
                yield (markables[n], markables[k]), k in right


def _scaled(count: int, doublings: int) -> float:
    return round(min(log2(1 + max(count, 0)) / doublings, 1), 2)


def _are_rival_names(one: Markable, other: Markable) -> bool:
    names = _differing_names(one, other)
    return one.key != other.key and names is not None and may_be_aliases(names)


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
    parent, own = anaphor.phrase.ancestors[-1], anaphor.phrase.widest
    if all(node is not parent for node in candidate.phrase.nodes) or is_coordination(parent):
        return False
    before = [child.label for child in parent.children if child.span.end <= own.span.start]
    return before in (["NP", ","], ["NP", "-LRB-"], ["NP", ":"])
