"""brat standoff (.ann), and the BioNLP coreference task's variant of it (.a2)."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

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
from resolver.pronouns.anaphors import DEMONSTRATIVES, find_triggers

# A mention's type gives the kinds of answer that are more than a Coref link.
_TYPES = {
    Kind.NON_REFERENTIAL: "NonReferential",
    Kind.CLAUSE: "ClauseAnaphor",
    Kind.PAPER: "PaperAnaphor",
    Kind.RELATED: "RelatedAnaphor",
    Kind.NOTHING: "NoAntecedent",
    Kind.NOT_ANAPHOR: "NotAnaphor",
}
_KINDS = {name.lower(): kind for kind, name in _TYPES.items()}
_RELATIONS = {
    **dict.fromkeys(["coref", "coreference", "anaphora", "ident", "identity"], "coreference"),
    **dict.fromkeys(["appos", "apposition"], "apposition"),
    "member": "member",
    "refersto": "pointer",
}
_MENTION = re.compile(r"(T\S+)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+([^\t]*).*)?")
_SENSE = re.compile(r"N\S+\s+Reference (T\S+) (?i:wordnet):([^\s%]+%(?:1:\S+|none))(?:\s.*)?")
_NO_SENSE = "%none"  # After the lemma, for "none of these".
_RELATION = re.compile(r"(?:R\S+|\*)\s+(\S+)((?: +(?:\S+:)?T\S+){2,})(?:\s.*)?")


@dataclass
class _Standoff:
    mentions: dict[str, Mention] = field(default_factory=dict)
    kinds: dict[Mention, Kind] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    senses: dict[Span, list[str]] = field(default_factory=dict)


def read_brat(standoff: str, text: str, *, complete: bool = False) -> Annotations:
    """An anaphor with no link is unanswered, unless the annotation is said to be `complete`:
    then a demonstrative with no earlier mention has no antecedent.
    """
    read = _read_lines(standoff, text)
    outgoing: dict[Mention, list[Link]] = defaultdict(list)
    for link in read.links:
        if link.relation != "apposition":
            outgoing[link.later].append(link)
    entity_of = entities((k.later, k.earlier) for k in read.links if k.relation == "coreference")
    starting: dict[int, list[Mention]] = defaultdict(list)
    for mention in sorted(set(read.mentions.values()), key=extent):
        starting[mention[0].start].append(mention)

    answers = []
    for trigger in find_triggers(text):
        is_demonstrative = trigger.of(text).lower() in DEMONSTRATIVES
        own = [m for m in starting[trigger.start] if is_demonstrative or m == (trigger,)]
        mention = next((m for m in own if m in outgoing or m in read.kinds), (*own, (trigger,))[0])
        antecedents = tuple(dict.fromkeys(link.earlier for link in outgoing[mention]))
        if not antecedents:  # The file may link forwards, or only to the head of the chain.
            antecedents = tuple(sorted(m for m in entity_of[mention] if m < mention)[-1:])
        if not antecedents and not is_demonstrative:  # A cataphor opens its chain.
            antecedents = tuple(sorted(entity_of[mention] - {mention})[:1])
        if mention in read.kinds:
            pointed = tuple(
                link.earlier for link in outgoing[mention] if link.relation == "pointer"
            )
            answers.append(Answer(mention, read.kinds[mention], pointed))
        elif antecedents:
            answers.append(Answer(mention, Kind.SAME, antecedents))
        elif complete and is_demonstrative:
            answers.append(Answer(mention, Kind.NOTHING))

    said = {frozenset({a.anaphor, other}) for a in answers for other in a.antecedents}
    rest = (k for k in read.links if k.relation != "pointer")
    senses = {
        span.start: SenseLabel(
            span, keys[0].partition("%")[0], tuple(k for k in keys if not k.endswith(_NO_SENSE))
        )
        for span, keys in sorted(read.senses.items())
    }
    links = tuple(k for k in rest if {k.later, k.earlier} not in said)
    return Annotations(tuple(answers), links, tuple(senses.values()))


def write_brat(annotations: Annotations, text: str) -> str:
    """One two-argument R line a link."""
    types = {a.anaphor: _TYPES.get(a.kind, "Exp") for a in annotations.answers}
    relations = [
        ("Coref" if answer.kind is Kind.SAME else "RefersTo", answer.anaphor, antecedent)
        for answer in annotations.answers
        for antecedent in answer.antecedents
    ]
    names = {"coreference": "Coref", "apposition": "Appos", "member": "Member"}
    relations += [(names[link.relation], link.later, link.earlier) for link in annotations.links]
    linked = {mention for _, *pair in relations for mention in pair}
    types = {(n.span,): "Noun" for n in annotations.senses if (n.span,) not in linked} | types
    mentions = sorted({*types, *linked})
    ids = {mention: f"T{number}" for number, mention in enumerate(mentions, start=1)}
    lines = []
    for mention in mentions:
        parts = [part for span in mention for part in _within_lines(span, text)]
        offsets = ";".join(f"{part.start} {part.end}" for part in parts)
        words = " ".join(part.of(text) for part in parts)
        lines.append(f"{ids[mention]}\t{types.get(mention, 'Exp')} {offsets}\t{words}")
    for number, (name, later, earlier) in enumerate(relations, start=1):
        roles = ("Attribute", "Head") if name == "Appos" else ("Anaphora", "Antecedent")
        lines.append(f"R{number}\t{name} {roles[0]}:{ids[later]} {roles[1]}:{ids[earlier]}")
    senses = [(n, key) for n in annotations.senses for key in n.keys or [n.lemma + _NO_SENSE]]
    for number, (noun, key) in enumerate(senses, start=1):
        lines.append(f"N{number}\tReference {ids[noun.span,]} WordNet:{key}\t{noun.lemma}")
    return "".join(line + "\n" for line in lines)


def _within_lines(span: Span, text: str) -> list[Span]:
    """A standoff line cannot hold a line break or a tab, so the span is cut at them."""
    parts = re.compile(r"[^\t-\r\x1c-\x1e\x85\u2028\u2029]+").finditer(text, span.start, span.end)
    return [Span(*part.span()) for part in parts]


def _read_lines(standoff: str, text: str) -> _Standoff:
    read = _Standoff()
    lines = list(enumerate((line.strip() for line in re.split(r"\r\n?|\n", standoff)), start=1))
    # Mentions first, since a relation may come before those that it names.
    for number, line in sorted(lines, key=lambda numbered: not numbered[1].startswith("T")):
        try:
            if line.startswith("T"):
                _read_mention(line, text, read)
            elif line.startswith(("R", "*")):
                _read_relation(line, read)
            elif sense := _SENSE.fullmatch(line):
                _read_sense(extent(_named(sense[1], read)), sense[2].lower(), read)
            elif line and not re.match(r"[AEMN#]\d*\s", line):
                raise InputError("this is not a line of brat standoff")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    return read


def _named(name: str, read: _Standoff) -> Mention:
    if name not in read.mentions:
        raise InputError(f"it names {name}, which the file does not define")
    return read.mentions[name]


def _read_mention(line: str, text: str, read: _Standoff) -> None:
    if not (match := _MENTION.fullmatch(line)):
        raise InputError("a mention needs an id, a type, and start and end offsets")
    name, kind, offsets, words = match.groups()
    spans = [Span(*map(int, pair.split())) for pair in offsets.split(";")]
    if not all(span.start < span.end <= len(text) for span in spans):
        raise InputError(f"the offsets {offsets} lie outside the text, of {len(text)} characters")
    found = " ".join(span.of(text) for span in spans)
    if words and not "".join(found.split()).startswith("".join(words.split())):
        raise InputError(
            f"the text at {offsets} is {found[:40]!r}, not {words[:40]!r}; "
            "were the text or its line ends changed after annotation?"
        )
    read.mentions[name] = tuple(sorted(spans))
    if kind.lower() in _KINDS:
        read.kinds[read.mentions[name]] = _KINDS[kind.lower()]


def _read_sense(noun: Span, key: str, read: _Standoff) -> None:
    known = [sense.key for sense in load_wordnet().senses(key.partition("%")[0])]
    if key not in known and not (known and key.endswith(_NO_SENSE)):
        raise InputError(f"{key} is not a noun's sense key in WordNet 3.0")
    read.senses.setdefault(noun, []).append(key)


def _read_relation(line: str, read: _Standoff) -> None:
    match = _RELATION.fullmatch(line)
    if not match:
        if line.startswith("R") and re.fullmatch(r"\S+\s+\S+(?: +\S+:[TE]\S+){2,}\s*", line):
            return  # Between events, which are no concern of ours.
        raise InputError("a relation needs an id, a type and two mentions")
    if not (relation := _RELATIONS.get(match[1].lower())):
        return
    arguments = sorted(match[2].split(), key=lambda a: a.lower().startswith(("antecedent", "head")))
    names = [argument.rpartition(":")[2] for argument in arguments]
    mentions = [_named(name, read) for name in names]
    if line.startswith("*"):  # An equivalence: a whole chain on one line.
        mentions.sort()
        pairs = list(zip(mentions[1:], mentions, strict=False))
    else:
        relation = "member" if len(mentions) > 2 else relation
        pairs = [(mentions[0], earlier) for earlier in mentions[1:]]
        if (
            not arguments[0].lower().startswith(("anaphor", "attribute"))
            and relation == "coreference"
        ):
            pairs = [(max(pair), min(pair)) for pair in pairs]  # Arg1 and Arg2 give no direction.
    read.links += [Link(later, earlier, relation) for later, earlier in pairs if later != earlier]
