"""A document as a line of JSON: with its gold and every decision, or with someone's answers."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import collections, gold, history
from annotator.mentions import answer_of
from annotator.packing import unpack_chains
from annotator.restoring import PLAIN_FIELDS
from annotator.tables import CHAINS, NOUN, SENSE, Collection, Decision, Document, Member, User
from resolver.annotations import Annotations
from resolver.formats.annotated_json import (
    MARK,
    VERSION,
    answer_json,
    link_json,
    mention_json,
    sense_json,
)

Naming = Callable[[User], str]


def gold_line(
    session: Session, document: Document, naming: Naming = lambda user: user.name
) -> dict[str, Any]:
    """All that `restoring` needs to make the document again."""
    text, decisions = document.text, history.of_document(session, document.id)
    numbers = {decision.id: number for number, decision in enumerate(decisions, start=1)}
    acts = [
        {"number": numbers[d.id]}
        | decision_json(d, text, naming)
        | {"retracts": numbers.get(d.retracts_id or 0), "repeats": numbers.get(d.repeats_id or 0)}
        for d in decisions
    ]
    imported = history.imported_links(session, document.id)
    return (
        _heading(document)
        | gold_json(session, document)
        | {
            "collection": _collection_json(session, document.collection, naming),
            "decisions": acts,
            "imported_links": [link_json(link, text) for link in imported],
            "has_all_links": document.has_all_links,
            "trees": document.imported_trees or [],
        }
    )


def gold_json(session: Session, document: Document) -> dict[str, Any]:
    text, rows = document.text, gold.rows_of(session, document.id)
    answers = [answer_of(row.decision) for row in rows]
    chains = gold.rows_of(session, document.id, CHAINS)
    return {
        "gold": [
            answer_json(answer, text) | {"basis": row.basis, "blind": row.blind}
            for answer, row in zip(answers, rows, strict=True)
        ],
        "senses": [
            sense_json(label, text)
            | {"basis": row.basis, "blind": row.blind, "bulk": row.decision.is_bulk}
            for row in gold.rows_of(session, document.id, NOUN)
            if (label := gold.label_for(session, row))
        ],
        "links": [link_json(link, text) for link in gold.links_of(session, document.id, answers)],
        "chains_basis": chains[0].basis if chains else None,
    }


def answers_line(document: Document, annotations: Annotations, key: str) -> dict[str, Any]:
    """Under a key of their own, so that importing the file never makes gold of them."""
    text = document.text
    return _heading(document) | {
        key: {
            "anaphors": [answer_json(answer, text) for answer in annotations.answers],
            "senses": [sense_json(label, text) for label in annotations.senses],
            "links": [link_json(link, text) for link in annotations.links],
        }
    }


def decision_json(
    decision: Decision, text: str, naming: Naming = lambda user: user.name
) -> dict[str, Any]:
    item = decision.item
    row: dict[str, Any] = {
        "item": {"kind": item.kind, "start": item.start, "end": item.end, "word": item.word},
        "source": decision.source,
        "kind": decision.kind,
        "by": naming(decision.user) if decision.user else None,
        "at": decision.created_at.isoformat() + "Z",
    }
    if decision.mention_id:
        answer = answer_json(answer_of(decision), text)
        row |= {"anaphor": answer["anaphor"], "antecedents": answer["antecedents"]}
    elif decision.kind == SENSE:
        row["keys"] = (decision.sense_keys or "").split()
    elif item.kind == CHAINS and decision.content is not None:
        chains = unpack_chains(decision.content)
        row["chains"] = [[mention_json(mention, text) for mention in chain] for chain in chains]
    return row | {name: getattr(decision, name) for name in PLAIN_FIELDS}


def _heading(document: Document) -> dict[str, Any]:
    return {
        MARK: VERSION,
        "id": document.name,
        "pmid": document.pmid,
        "doi": document.doi,
        "text": document.text,
        "held_out": document.held_out,
        "aside": document.is_aside,
    }


def _collection_json(session: Session, collection: Collection, naming: Naming) -> dict[str, Any]:
    members = select(User).join(Member).where(Member.collection_id == collection.id)
    return {
        "name": collection.name,
        "rules": asdict(collections.rules_of(collection)),
        "members": sorted(map(naming, session.scalars(members))),
    }
