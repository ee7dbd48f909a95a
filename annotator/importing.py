"""Storing records, and accounting for every one of them."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from annotator import arranging, jobs, restoring
from annotator.imported_gold import add_gold, has_other_gold
from annotator.restoring import History
from annotator.tables import BIN, MAIN_COLLECTION, Collection, Document, Item
from annotator.workspace import Workspace
from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.formats.abstracts import likeness
from resolver.formats.records import Contents, Record

DEMO_ABSTRACTS = Path(__file__).with_name("demo_abstracts.csv")
HELD_OUT_ONE_IN = 5

_TITLE_LENGTH = 300
_PLACES_NAMED = 3
_RECORDS_A_BATCH = 200
_CHARACTERS_A_BATCH = 500_000
_SECONDS_A_TRANSACTION = 0.05  # Annotators wait behind it.

_ALIKE = (
    select(Document.id, Document.pmid, Document.doi, Document.fingerprint, Document.likeness)
    .add_columns(Document.collection_id)
    .where(
        (Document.pmid == bindparam("pmid"))
        | (Document.doi == bindparam("doi"))
        | (Document.likeness == bindparam("likeness"))
    )
    .order_by(Document.id)
)
_ADD_DOCUMENT, _ADD_ITEMS = insert(Document), insert(Item)


@dataclass
class Report:
    added: int = 0
    already_there: int = 0
    given_gold: int = 0  # Of those already there.
    skipped: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.skipped = Counter(self.skipped)  # A job keeps a report as JSON.

    def skip(self, place: str, reason: str) -> None:
        self.skipped[reason] += 1
        if self.skipped[reason] <= _PLACES_NAMED:
            self.places.setdefault(reason, []).append(place)

    def lines(self) -> list[str]:
        found = f"{self.added} added, {self.already_there} already there"
        lines = [f"{found}, {self.skipped.total()} skipped"]
        if self.already_there:
            lines.append(f"{self.already_there} already there: they repeat a PMID, DOI or text")
        if self.given_gold:
            lines.append(f"{self.given_gold} of those gained annotations or trees")
        for reason, count in self.skipped.items():
            more = ", ..." if count > _PLACES_NAMED else ""
            lines.append(f"{count} skipped: {reason} ({', '.join(self.places[reason])}{more})")
        return lines + self.unread


class Outcome(NamedTuple):
    document_id: int
    is_new: bool
    why_skipped: str | None = None
    gained_gold: bool = False


class _Prepared(NamedTuple):
    """All that can be worked out before the write lock is taken."""

    record: Record
    history: History | None
    row: dict[str, Any]
    items: list[dict[str, object]]


def import_files(
    workspace: Workspace,
    files: Iterable[Contents],
    collection_id: int | None = None,
    report: Report | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Report:
    """Without a collection, an exported document goes to its own and any other to the first.

    Transactions are short, so annotators keep working; a rerun adds only what is missing.
    """
    report = report or Report()
    for contents in files:
        if error := contents.error or why_broken(contents):
            report.refused.append(error)
            continue
        name = Path(contents.name).name
        report.unread += [contents.unread_line()] if contents.unread else []
        for skipped in contents.skipped:
            report.skip(f"{name} {skipped.where}", skipped.reason)
        outcomes = store(workspace, contents.records, collection_id)
        for done, (record, outcome) in enumerate(outcomes):
            if outcome.why_skipped:
                report.skip(record.id, outcome.why_skipped)
            else:
                report.added += outcome.is_new
                report.already_there += not outcome.is_new
                report.given_gold += outcome.gained_gold and not outcome.is_new
            progress(f"Storing {name}", done, len(contents.records))
    return report


def why_broken(contents: Contents) -> str | None:
    """The readers do not know of decisions, so these are checked here, before any is stored."""
    for number, record in enumerate(contents.records if contents.format == "jsonl" else (), 1):
        try:
            restoring.read_history(record)
        except InputError as error:
            return f"{contents.name}: record {number} ({record.id[:40]}): {error}"
    return None


def store(
    workspace: Workspace, records: Iterable[Record], collection_id: int | None
) -> Iterator[tuple[Record, Outcome]]:
    """An outcome is given once it is committed."""
    for batch in _batches(workspace, records, collection_id):
        while batch:
            outcomes = []
            with workspace.writing() as session:
                stop = time.monotonic() + _SECONDS_A_TRANSACTION
                while batch and time.monotonic() < stop:
                    outcomes.append((batch[0].record, _store(session, batch.pop(0))))
                jobs.ensure_open(session, "analyse")
            yield from outcomes


def is_held_out(identity: str) -> bool:
    return int(fingerprint(identity), 16) % HELD_OUT_ONE_IN == 0


def _batches(
    workspace: Workspace, records: Iterable[Record], collection_id: int | None
) -> Iterator[list[_Prepared]]:
    homes: dict[str | None, Collection] = {}
    batch, size = [], 0
    for record in records:
        history = restoring.read_history(record)
        own = history.collection if history and collection_id is None else None
        if (name := own.name if own else None) not in homes:
            with workspace.writing() as session:
                number = restoring.collection_for(session, own) if own else collection_id
                homes[name] = session.get_one(Collection, number or MAIN_COLLECTION)
        batch.append(_prepare(record, history, homes[name]))
        size += len(record.text)
        if len(batch) >= _RECORDS_A_BATCH or size >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _prepare(record: Record, history: History | None, collection: Collection) -> _Prepared:
    identity = record.identity
    row = {
        "collection_id": collection.id,
        "identity": identity,
        "name": record.id,
        "pmid": record.pmid,
        "doi": record.doi,
        "title": record.text.strip().partition("\n")[0].strip()[:_TITLE_LENGTH],
        "text": record.text,
        "fingerprint": fingerprint(record.text),
        "likeness": likeness(record.text),
        "held_out": history.held_out if history else is_held_out(identity),
    }
    items = arranging.first_items(Document(collection=collection, **row))
    return _Prepared(record, history, row, items)


def _store(session: Session, prepared: _Prepared) -> Outcome:
    record, history, row, items = prepared
    # Offsets fit only the very text that they were made for.
    needs_exact_text = bool(history or record.annotations or record.trees)
    connection = session.connection()
    found = _match(connection.execute(_ALIKE, row).all(), row, needs_exact_text)
    if found is None:
        number = connection.execute(_ADD_DOCUMENT, row).lastrowid
        if items:
            connection.execute(_ADD_ITEMS, [item | {"document_id": number} for item in items])
    else:
        number, key = found.id, "fingerprint" if needs_exact_text else "likeness"
        if found.collection_id == BIN:
            return Outcome(number, False, "it is in the bin: put it back, or erase it first")
        if getattr(found, key) != row[key]:
            return Outcome(
                number, False, "its id is already there with another text, which is kept"
            )
        learnt = {n: func.coalesce(getattr(Document, n), row[n]) for n in ("pmid", "doi") if row[n]}
        if any(getattr(found, name) is None for name in learnt):
            connection.execute(update(Document).filter_by(id=number).values(learnt))
    if not needs_exact_text:
        return Outcome(number, found is None)
    document = session.get_one(Document, number)
    if history:
        if restoring.has_other_history(session, document, history):
            return Outcome(number, False, "already there with other decisions, which are kept")
        return Outcome(number, found is None, None, restoring.restore(session, document, history))
    if record.annotations and has_other_gold(session, document, record.annotations):
        reason = "already there with other imported annotations, which are kept"
        return Outcome(number, False, reason)
    return Outcome(number, found is None, None, add_gold(session, document, record))


def _match(alike: Iterable[Row], row: dict[str, Any], needs_exact_text: bool) -> Row | None:
    """Two PMIDs are two documents, even if a journal printed one abstract twice."""
    others = [d for d in alike if not row["pmid"] or d.pmid in (None, row["pmid"])]
    keys = ("pmid", "doi", "fingerprint") + (() if needs_exact_text else ("likeness",))
    return next(
        (d for key in keys for d in others if row[key] and getattr(d, key) == row[key]), None
    )
