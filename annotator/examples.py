"""The workspace's gold, joined to its cached features."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from annotator import caches, gold
from annotator.collections import is_never_trained_on
from annotator.packing import unpack_nouns
from annotator.tables import (
    CHAINS,
    NOUN,
    RESOLVER,
    SENSE,
    SENSES,
    Analysis,
    Decision,
    Document,
    Gold,
    Item,
)
from resolver.annotations import Kind
from resolver.chains.gold import GoldDocument
from resolver.document import fingerprint
from resolver.pronouns.cases import FEATURE_SET
from resolver.pronouns.training import Example
from resolver.senses.nouns import Contexts
from resolver.senses.training import SenseExample, sense_examples


class Origin(NamedTuple):
    item_id: int
    document: str
    is_blind: bool


@dataclass
class Examples:
    anaphors: list[Example] = field(default_factory=list)
    senses: list[SenseExample] = field(default_factory=list)
    chains: list[GoldDocument] = field(default_factory=list)
    # Of each anaphor and each sense, by the kind of model.
    origins: dict[str, list[Origin]] = field(default_factory=lambda: {RESOLVER: [], SENSES: []})
    parsers: set[str] = field(default_factory=set)

    def of_documents(self, kept: Container[str]) -> "Examples":
        """Those with these fingerprints."""
        return Examples(
            [example for example in self.anaphors if example.case.document in kept],
            [example for example in self.senses if example.document in kept],
            [found for found in self.chains if fingerprint(found.document.text) in kept],
            {kind: [o for o in own if o.document in kept] for kind, own in self.origins.items()},
            self.parsers,
        )


def count_gold(session: Session, ids: Select) -> int:
    """Answers in these documents that a model can learn from or be scored on."""
    usable = [SENSE, CHAINS, *(kind for kind in Kind if kind.status)]
    query = (
        select(func.count()).select_from(Gold).join(Decision).join(Item, Item.id == Gold.item_id)
    )
    theirs = Item.document_id.in_(ids.correlate(None))
    return session.scalar(query.where(Decision.kind.in_(usable), theirs)) or 0


def gold_documents(collection_ids: Sequence[int] = (), *, held_out: bool | None = None) -> Select:
    """In these collections or, with none, in all."""
    has_gold = Document.id.in_(gold.document_ids().correlate(None)) | Document.has_all_links
    ids = select(Document.id).where(has_gold, ~Document.is_aside).order_by(Document.id)
    ids = ids.where(Document.collection_id.in_(collection_ids)) if collection_ids else ids
    return ids if held_out is None else ids.where(is_never_trained_on() == held_out)


def read_examples(session: Session, ids: Select, *, with_trees: bool = False) -> Examples:
    """Of those that are analysed. Trees are read for complete chains, or for all if asked."""
    found = Examples()
    query = select(Document, Analysis).join(Analysis).order_by(Document.id)
    query = query.where(Analysis.feature_set == FEATURE_SET, Analysis.error.is_(None))
    for document, analysis in session.execute(
        query.where(Document.id.in_(ids.correlate(None)))
    ).all():
        number, annotations = document.id, gold.annotations_of(session, document.id)
        is_complete = document.has_all_links or bool(gold.rows_of(session, number, CHAINS))
        parsed = caches.parsed(session, number) if with_trees or is_complete else None
        if parsed:
            answered = replace(parsed, anaphors=tuple(caches.predicted(session, number).values()))
            found.chains.append(GoldDocument(answered, annotations, is_complete))
        wanted = gold.targets_of(session, number)
        cases = caches.cases_of(session, number, parsed) if wanted else {}
        for row in gold.rows_of(session, number):
            if (case := cases.get(row.item_id)) and case.span.start in wanted:
                found.anaphors.append(Example(case, wanted[case.span.start]))
                found.origins[RESOLVER].append(Origin(row.item_id, document.fingerprint, row.blind))
        nouns = unpack_nouns(analysis.nouns) if annotations.senses else []
        rows = [r for r in gold.rows_of(session, number, NOUN) if gold.label_for(session, r)]
        examples = sense_examples(document.fingerprint, annotations.senses, nouns)
        for row, example in zip(rows, examples, strict=True):
            if example.is_ambiguous:
                found.senses.append(example)
                found.origins[SENSES].append(Origin(row.item_id, document.fingerprint, row.blind))
        found.parsers.add(analysis.parser)
    return found


def read_contexts(session: Session, most: int) -> Iterator[frozenset[str]]:
    """Of up to `most` documents that are not held out, gold or not."""
    query = select(Analysis.nouns).join(Document).where(~is_never_trained_on(), ~Document.is_aside)
    for nouns in session.scalars(query.order_by(Document.fingerprint).limit(most)):
        yield from filter(None, Contexts(unpack_nouns(nouns)).all)
