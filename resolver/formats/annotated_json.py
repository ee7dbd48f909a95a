"""The gold in a line of our own JSON Lines, as `export` writes it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from resolver.annotations import Annotations, Answer, Kind, Link, Mention, SenseLabel
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats.output import span_json

MARK, VERSION = "anaphora_format", 1

T = TypeVar("T")


class Place(Struct):
    """Offsets count code points in the document's text, end exclusive."""

    start: Annotated[int, Meta(ge=0)]
    end: Annotated[int, Meta(ge=0)]
    text: str | None = None

    def span(self, text: str) -> Span:
        span = Span(self.start, self.end)
        if not self.start < self.end <= len(text):
            raise InputError(f"offsets {self.start} to {self.end} do not lie in the text")
        if self.text not in (None, span.of(text)):
            raise InputError(
                f"offsets {self.start} to {self.end} hold {span.of(text)[:40]!r}, "
                f"not {str(self.text)[:40]!r}"
            )
        return span


Places = Annotated[list[Place], Meta(min_length=1)]


class _Answer(Struct):
    anaphor: Places
    kind: Kind
    antecedents: list[Places] = []


class _Sense(Place, kw_only=True):
    lemma: str
    keys: list[Annotated[str, Meta(pattern=r"^\S+$")]]


class _Link(Struct):
    later: Places = msgspec.field(name="from")
    earlier: Places = msgspec.field(name="to")
    relation: Literal["coreference", "apposition", "member"] = "coreference"


class _Line(Struct):
    gold: list[_Answer] = []
    senses: list[_Sense] = []
    links: list[_Link] = []


def is_ours(fields: Mapping[str, Any]) -> bool:
    if fields.get(MARK, VERSION) != VERSION:
        raise InputError("it was written by a newer release: upgrade to read it")
    return MARK in fields


def read_annotations(fields: Mapping[str, Any], text: str) -> Annotations:
    line = checked(fields, _Line)
    answers = [read_answer(a.anaphor, a.kind, a.antecedents, text) for a in line.gold]
    senses = [SenseLabel(s.span(text), s.lemma, tuple(s.keys)) for s in line.senses]
    for starts in ([a.anaphor[0].start for a in answers], [s.span.start for s in senses]):
        if len(set(starts)) < len(starts):
            raise InputError("one word has two gold answers")
    return Annotations(
        tuple(sorted(answers, key=lambda answer: answer.anaphor)),
        read_links(fields.get("links", []), text),
        tuple(sorted(senses, key=lambda label: label.span)),
    )


def read_answer(anaphor: Places, kind: Kind, antecedents: Iterable[Places], text: str) -> Answer:
    linked = tuple(read_mention(places, text) for places in antecedents)
    if kind is Kind.SAME and not linked:
        raise InputError("an answer of the kind 'same' needs an antecedent")
    return Answer(read_mention(anaphor, text), kind, linked)


def read_links(rows: Any, text: str) -> tuple[Link, ...]:
    return tuple(
        Link(read_mention(k.later, text), read_mention(k.earlier, text), k.relation)
        for k in checked(rows, list[_Link])
    )


def read_mention(places: Places, text: str) -> Mention:
    spans = sorted(place.span(text) for place in places)
    if any(one.overlaps(other) for one, other in zip(spans, spans[1:], strict=False)):
        raise InputError(f"the pieces of the mention at {spans[0].start} overlap")
    return tuple(spans)


def checked(value: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


def answer_json(answer: Answer, text: str) -> dict[str, Any]:
    return {
        "anaphor": mention_json(answer.anaphor, text),
        "kind": answer.kind,
        "status": answer.kind.status,
        "antecedents": [mention_json(mention, text) for mention in answer.antecedents],
    }


def sense_json(label: SenseLabel, text: str) -> dict[str, Any]:
    return span_json(label.span, text) | {"lemma": label.lemma, "keys": label.keys}


def link_json(link: Link, text: str) -> dict[str, Any]:
    ends = {"from": mention_json(link.later, text), "to": mention_json(link.earlier, text)}
    return ends | {"relation": link.relation}


def mention_json(mention: Mention, text: str) -> list[dict[str, Any]]:
    return [span_json(span, text) for span in mention]
