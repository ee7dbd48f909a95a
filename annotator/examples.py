"""The workspace's gold, joined to its cached features."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from annotator import gold
from annotator.analysis import cases_of
from annotator.collections import is_never_trained_on
from annotator.packing import unpack_nouns
from annotator.tables import NOUN, SENSE, Analysis, Decision, Document, Gold, Item
from resolver.annotations import Kind
from resolver.pronouns.cases import FEATURE_SET
from resolver.pronouns.training import Example
from resolver.senses.nouns import Contexts
from resolver.senses.training import SenseExample, sense_examples


@dataclass
class Examples:
    anaphors: list[Example] = field(default_factory=list)
    senses: list[SenseExample] = field(default_factory=list)
    parsers: set[str] = field(default_factory=set)


def count_gold(session: Session, kind: str, *, held_out: bool) -> int:
    """Answers that a model can learn from or be scored on."""
    usable = [SENSE] if kind == NOUN else [answer for answer in Kind if answer.status]
    query = (
        select(func.count()).select_from(Gold).join(Decision).join(Item, Item.id == Gold.item_id)
    )
    return (
        session.scalar(
            query.join(Document).where(
                Decision.kind.in_(usable), is_never_trained_on() == held_out, ~Document.is_aside
            )
        )
        or 0
    )


def read_examples(session: Session, *, held_out: bool) -> Examples:
    found = Examples()
    query = select(Document, Analysis).join(Analysis).order_by(Document.id)
    query = query.where(is_never_trained_on() == held_out, Analysis.feature_set == FEATURE_SET)
    for document, analysis in session.execute(
        query.where(Document.id.in_(gold.document_ids()))
    ).all():
        annotations = gold.annotations_of(session, document.id)
        wanted = gold.targets_of(session, document.id)
        cases = cases_of(session, document.id).values() if wanted else ()
        found.anaphors += [
            Example(c, wanted[c.span.start]) for c in cases if c.span.start in wanted
        ]
        if annotations.senses:
            nouns = unpack_nouns(analysis.nouns)
            found.senses += sense_examples(document.fingerprint, annotations.senses, nouns)
        found.parsers.add(analysis.parser)
    return found


def read_contexts(session: Session, most: int) -> Iterator[frozenset[str]]:
    """Of up to `most` documents that are not held out, gold or not."""
    query = select(Analysis.nouns).join(Document).where(~is_never_trained_on(), ~Document.is_aside)
    for nouns in session.scalars(query.order_by(Document.fingerprint).limit(most)):
        yield from filter(None, Contexts(unpack_nouns(nouns)).all)
