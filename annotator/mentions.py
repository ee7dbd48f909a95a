"""Answers and links, to and from their rows."""

from collections.abc import Iterable

from sqlalchemy import text
from sqlalchemy.orm import Session

from annotator import tables
from annotator.packing import pack_mention, unpack_mention
from annotator.tables import SENSE, Decision, Item
from resolver.annotations import Answer, Kind, Link, Mention, SenseLabel
from resolver.document import Span

# The update changes nothing, but makes an existing row give its id too.
_FIND_OR_ADD = text(
    "INSERT INTO mentions (document_id, spans) VALUES (:document, :spans) "
    "ON CONFLICT DO UPDATE SET spans = spans RETURNING id"
)


class MentionRows:
    """Finds or adds the rows for some mentions of one document."""

    def __init__(self, session: Session, document_id: int, mentions: Iterable[Mention]) -> None:
        self.document_id = document_id
        wanted = {pack_mention(mention) for mention in mentions}
        connection = session.connection()
        self._ids = {
            spans: connection.scalar(_FIND_OR_ADD, {"document": document_id, "spans": spans})
            for spans in sorted(wanted)
        }

    def link(self, link: Link) -> tables.Link:
        return tables.Link(
            document_id=self.document_id,
            anaphor_id=self._ids[pack_mention(link.later)],
            antecedent_id=self._ids[pack_mention(link.earlier)],
            relation=link.relation,
        )

    def decision(self, item: Item, answer: Answer, **details: object) -> Decision:
        relation = "coreference" if len(answer.antecedents) == 1 else "member"
        relation = relation if answer.kind is Kind.SAME else "pointer"
        return Decision(
            item_id=item.id,
            kind=answer.kind.value,
            content=content_of(answer),
            mention_id=self._ids[pack_mention(answer.anaphor)],
            links=[
                self.link(Link(answer.anaphor, other, relation)) for other in answer.antecedents
            ],
            **details,
        )


def sense_decision(item: Item, keys: str, **details: object) -> Decision:
    """`keys` is empty for "none of these", or else names a kind of answer that gives no sense."""
    is_sense = keys not in {Kind.UNSURE, Kind.SKIPPED, Kind.NOT_ANAPHOR}
    return Decision(
        item_id=item.id,
        kind=SENSE if is_sense else keys,
        sense_keys=keys if is_sense else None,
        content=keys,
        **details,
    )


def content_of(answer: Answer) -> str:
    """Only for the same thing is the antecedent part of the answer; elsewhere it is optional."""
    linked = sorted(answer.antecedents) if answer.kind is Kind.SAME else []
    return "|".join([answer.kind.value, *map(pack_mention, linked)])


def copy_of(decision: Decision, **changes: object) -> Decision:
    """A new decision that says the same."""
    own = {"id", "created_at", "request_key", "repeats_id", "milliseconds"}
    values = {c.name: getattr(decision, c.name) for c in Decision.__table__.c if c.name not in own}
    links = [
        tables.Link(
            document_id=link.document_id,
            anaphor_id=link.anaphor_id,
            antecedent_id=link.antecedent_id,
            relation=link.relation,
        )
        for link in decision.links
    ]
    return Decision(**values | changes, links=links)


def answer_of(decision: Decision) -> Answer:
    assert decision.mention is not None and decision.kind is not None
    antecedents = tuple(unpack_mention(link.antecedent.spans) for link in decision.links)
    return Answer(unpack_mention(decision.mention.spans), Kind(decision.kind), antecedents)


def label_of(decision: Decision) -> SenseLabel:
    item = decision.item
    return SenseLabel(
        Span(item.start, item.end), item.word, tuple((decision.sense_keys or "").split())
    )


def link_of(row: tables.Link) -> Link:
    return Link(
        unpack_mention(row.anaphor.spans), unpack_mention(row.antecedent.spans), row.relation
    )
