"""Writing the documents and their gold."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from annotator import gold
from annotator.mentions import answer_of, label_of
from annotator.tables import NOUN, Document, Gold
from resolver.annotations import Mention
from resolver.formats.brat import write_brat
from resolver.formats.output import span_json

_LONGEST_FILE_NAME = 100


def export_jsonl(session: Session, path: Path) -> int:
    count = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for document in _documents(session):
            print(json.dumps(_document_json(session, document)), file=file)
            count += 1
    return count


def export_brat(session: Session, folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for document in _documents(session):
        # Names come from users' files: they may hold slashes, or differ only in case.
        name = re.sub(r"[^\w.-]|^\.", "_", document.name, flags=re.ASCII)[:_LONGEST_FILE_NAME]
        while name.lower() in taken:
            name += f"-{document.id}"
        taken.add(name.lower())
        standoff = write_brat(gold.annotations_of(session, document.id), document.text)
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes(standoff.encode())
    return len(taken)


def _documents(session: Session) -> Iterator[Document]:
    query = select(Document).options(undefer(Document.text)).order_by(Document.id)
    return iter(session.scalars(query.execution_options(yield_per=200)))


def _document_json(session: Session, document: Document) -> dict[str, Any]:
    text = document.text
    return {
        "id": document.name,
        "pmid": document.pmid,
        "doi": document.doi,
        "text": text,
        "held_out": document.held_out,
        "gold": [_gold_json(row, text) for row in gold.rows_of(session, document.id)],
        "senses": [_sense_json(row, text) for row in gold.rows_of(session, document.id, NOUN)],
        "links": [
            {"from": _spans(k.later, text), "to": _spans(k.earlier, text), "relation": k.relation}
            for k in gold.imported_links(session, document.id)
        ],
    }


def _gold_json(row: Gold, text: str) -> dict[str, Any]:
    answer = answer_of(row.decision)
    return {
        "anaphor": _spans(answer.anaphor, text),
        "kind": answer.kind,
        "status": answer.kind.status,
        "antecedents": [_spans(mention, text) for mention in answer.antecedents],
        "basis": row.basis,
        "blind": row.blind,
    }


def _sense_json(row: Gold, text: str) -> dict[str, Any]:
    label = label_of(row.decision)
    grounds = {"basis": row.basis, "blind": row.blind, "bulk": row.decision.is_bulk}
    return span_json(label.span, text) | {"lemma": label.lemma, "keys": label.keys} | grounds


def _spans(mention: Mention, text: str) -> list[dict[str, Any]]:
    return [span_json(span, text) for span in mention]
