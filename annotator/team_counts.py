"""What the Team pages show, kept as counts so that they need not read every answer."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import literal, select
from sqlalchemy.orm import Session

from annotator import agreement, progress
from annotator.agreement import Labelled
from annotator.tables import ANAPHOR, NOUN, Document, TeamTotal


def rows_of(session: Session, document: Document) -> Iterator[dict[str, Any]]:
    counts = progress.counts_in(session, document.id)
    for kind in {key[1] for key in counts if key[0] == "answers"} & {ANAPHOR, NOUN}:
        labelled = agreement.labels_in(session, kind, select(literal(document.id)))
        counts.update(("labels", *labels) for labels in labelled)
    place = {"document_id": document.id, "collection_id": document.collection_id}
    return (place | {"key": json.dumps(key), "size": size} for key, size in counts.items())


def totals(session: Session, collection_ids: Sequence[int]) -> list[tuple[int, tuple, int]]:
    """The collection, key and size of each."""
    query = select(TeamTotal.collection_id, TeamTotal.key, TeamTotal.size)
    rows = session.execute(
        query.where(TeamTotal.collection_id.in_(collection_ids), TeamTotal.size > 0)
    )
    return [(number, tuple(json.loads(key)), size) for number, key, size in rows]


def labelled(session: Session, collection_ids: Sequence[int]) -> Counter[Labelled]:
    found: Counter[Labelled] = Counter()
    for _, (topic, *rest), size in totals(session, collection_ids):
        if topic == "labels":
            found[Labelled(rest[0], rest[1], tuple(map(tuple, rest[2])))] += size
    return found
