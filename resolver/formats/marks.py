"""Between answers and what annotated formats hold: typed mentions, and relations among them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from resolver.annotations import (
    Annotations,
    Answer,
    Kind,
    Link,
    Mention,
    SenseLabel,
    entities,
    extent,
)
from resolver.document import Span
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import DEMONSTRATIVES, WORDS, find_triggers

# A mention's type gives the kinds of answer that are more than a Coref link.
KIND_TYPES = {
    Kind.NON_REFERENTIAL: "NonReferential",
    Kind.CLAUSE: "ClauseAnaphor",
    Kind.PAPER: "PaperAnaphor",
    Kind.RELATED: "RelatedAnaphor",
    Kind.NOTHING: "NoAntecedent",
    Kind.NOT_ANAPHOR: "NotAnaphor",
}
MENTION_TYPES = ("Exp", "Noun", *KIND_TYPES.values())
RELATION_ROLES = {
    **dict.fromkeys(["Coref", "RefersTo", "Member"], ("Anaphora", "Antecedent")),
    "Appos": ("Attribute", "Head"),
}
KINDS = {name.lower(): kind for kind, name in KIND_TYPES.items()}
RELATIONS = {
    **dict.fromkeys(["coref", "coreference", "anaphora", "ident", "identity"], "coreference"),
    **dict.fromkeys(["appos", "apposition"], "apposition"),
    "member": "member",
    "refersto": "pointer",
}

_NO_SENSE = "%none"  # After the lemma, for "none of these".


class Marks:
    """What a file says of one text, checked as it is added."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.mentions: dict[str, Mention] = {}
        self.kinds: dict[Mention, Kind] = {}
        self.links: list[Link] = []
        self.senses: dict[Span, list[str]] = {}

    def named(self, name: str) -> Mention:
        if name not in self.mentions:
            raise InputError(f"it names {name}, which the file does not define")
        return self.mentions[name]

    def add_mention(self, name: str, kind: str, spans: Sequence[Span], words: str = "") -> Mention:
        offsets, size = ";".join(f"{s.start} {s.end}" for s in spans), len(self.text)
        if not spans or not all(0 <= span.start < span.end <= size for span in spans):
            raise InputError(f"the offsets {offsets} lie outside the text, of {size} characters")
        found = " ".join(span.of(self.text) for span in spans) if words else ""
        if not "".join(found.split()).startswith("".join(words.split())):
            raise InputError(
                f"the text at {offsets} is {found[:40]!r}, not {words[:40]!r}; "
                "were the text or its line ends changed after annotation?"
            )
        mention = self.mentions[name] = tuple(sorted(spans))
        if kind.lower() in KINDS:
            self.kinds[mention] = KINDS[kind.lower()]
        return mention

    def add_sense(self, noun: Span, key: str) -> None:
        key = key.lower()
        known = [sense.key for sense in load_wordnet().senses(key.partition("%")[0])]
        if key not in known and not (known and key.endswith(_NO_SENSE)):
            raise InputError(f"{key} is not a noun's sense key in WordNet 3.0")
        self.senses.setdefault(noun, []).append(key)

    def add_chain(self, mentions: Sequence[Mention]) -> None:
        self.links += [Link(later, earlier) for earlier, later in pairwise(sorted(set(mentions)))]

    def add_relation(
        self, kind: str, arguments: Sequence[tuple[str, ...]], *, is_chain: bool = False
    ) -> None:
        """An argument is a role and a mention's name. Relations of other kinds are ignored."""
        if not (relation := RELATIONS.get(kind.lower())):
            return
        arguments = sorted(arguments, key=lambda a: a[0].lower().startswith(("antecedent", "head")))
        mentions = [self.named(name) for _, name in arguments]
        if is_chain:
            pairs = [(later, earlier) for earlier, later in pairwise(sorted(mentions))]
        else:
            relation = "member" if len(mentions) > 2 else relation
            pairs = [(mentions[0], earlier) for earlier in mentions[1:]]
            is_directed = arguments[0][0].lower().startswith(("anaphor", "attribute"))
            if relation == "coreference" and not is_directed:  # Arg1 and Arg2, say.
                pairs = [(max(pair), min(pair)) for pair in pairs]
        self.links += [Link(one, other, relation) for one, other in pairs if one != other]

    def annotations(
        self, *, complete: bool = False, triggers: Callable[[str], Sequence[Span]] | None = None
    ) -> Annotations:
        """An anaphor with no link is unanswered, unless the annotation is said to be `complete`:
        then a demonstrative with no earlier mention has no antecedent.
        """
        answers = self._answers((triggers or find_triggers)(self.text), complete)
        said = {frozenset({a.anaphor, other}) for a in answers for other in a.antecedents}
        rest = (k for k in self.links if k.relation != "pointer")
        senses = {
            span.start: SenseLabel(
                span, keys[0].partition("%")[0], tuple(k for k in keys if not k.endswith(_NO_SENSE))
            )
            for span, keys in sorted(self.senses.items())
        }
        links = tuple(k for k in rest if {k.later, k.earlier} not in said)
        return Annotations(tuple(answers), links, tuple(senses.values()))

    def _answers(self, triggers: Sequence[Span], complete: bool) -> list[Answer]:
        outgoing: dict[Mention, list[Link]] = defaultdict(list)
        for link in self.links:
            if link.relation != "apposition":
                outgoing[link.later].append(link)
        entity_of = entities(
            (k.later, k.earlier) for k in self.links if k.relation == "coreference"
        )
        starting: dict[int, list[Mention]] = defaultdict(list)
        for mention in sorted(set(self.mentions.values()), key=extent):
            starting[mention[0].start].append(mention)

        answers = []
        for trigger in triggers:
            word = trigger.of(self.text).lower()
            is_pronoun = word in WORDS and word not in DEMONSTRATIVES  # Others may open a phrase.
            own = [m for m in starting[trigger.start] if not is_pronoun or m == (trigger,)]
            marked = (m for m in own if m in outgoing or m in self.kinds)
            mention = next(marked, (*own, (trigger,))[0])
            antecedents = tuple(dict.fromkeys(link.earlier for link in outgoing[mention]))
            if not antecedents:  # The file may link forwards, or only to the head of the chain.
                antecedents = tuple(sorted(m for m in entity_of[mention] if m < mention)[-1:])
            if not antecedents and is_pronoun:  # A cataphor opens its chain.
                antecedents = tuple(sorted(entity_of[mention] - {mention})[:1])
            if mention in self.kinds:
                pointed = tuple(k.earlier for k in outgoing[mention] if k.relation == "pointer")
                answers.append(Answer(mention, self.kinds[mention], pointed))
            elif antecedents:
                answers.append(Answer(mention, Kind.SAME, antecedents))
            elif complete and word in DEMONSTRATIVES:
                answers.append(Answer(mention, Kind.NOTHING))
        return answers


def relations_of(annotations: Annotations) -> list[tuple[str, Mention, Mention]]:
    """A name in RELATION_ROLES, and the mention for each of its two roles."""
    names = {"coreference": "Coref", "apposition": "Appos", "member": "Member"}
    return [
        ("Coref" if answer.kind is Kind.SAME else "RefersTo", answer.anaphor, antecedent)
        for answer in annotations.answers
        for antecedent in answer.antecedents
    ] + [(names[link.relation], link.later, link.earlier) for link in annotations.links]


def typed_mentions(annotations: Annotations) -> dict[Mention, str]:
    """Every mention, in reading order, with its name in MENTION_TYPES."""
    types: dict[Mention, str] = {(noun.span,): "Noun" for noun in annotations.senses}
    types |= {mention: "Exp" for _, *pair in relations_of(annotations) for mention in pair}
    types |= {a.anaphor: KIND_TYPES.get(a.kind, "Exp") for a in annotations.answers}
    return dict(sorted(types.items()))


def sense_keys(noun: SenseLabel) -> tuple[str, ...]:
    return noun.keys or (noun.lemma + _NO_SENSE,)
