"""A table with a row for each anaphor and antecedent, for spreadsheets and statistics."""

import csv
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from resolver.annotations import Mention, extent
from resolver.errors import InputError
from resolver.formats import losses
from resolver.formats.markup import NOT_IN_XML
from resolver.formats.records import Record
from resolver.syntax.sentences import split_sentences

HEADINGS = (
    "document pmid doi kind status basis anaphor anaphor_start anaphor_end anaphor_spans "
    "antecedent antecedent_start antecedent_end antecedent_spans sentence"
).split()

_OPENS_FORMULA = ("=", "+", "-", "@")
_LONGEST_CELL = 32_767  # Excel's limits.
_MOST_ROWS = 1_048_576

Cell = str | int | None


def guarded(cell: Cell) -> Cell:
    """CSV has no types, so text that a spreadsheet would run gets an apostrophe in front."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_OPENS_FORMULA)
    return f"'{cell}" if is_formula else cell


def write_pairs_csv(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
        csv.writer(file).writerows(map(guarded, row) for row in _rows(records, lost))


def write_pairs_xlsx(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    from openpyxl import Workbook  # Slow to import, and seldom needed.
    from openpyxl.cell import WriteOnlyCell

    def typed(value: Cell) -> Any:
        if not isinstance(value, str):
            return value
        value, count = NOT_IN_XML.subn(" ", value)
        lost[losses.CONTROL_CHARACTERS] += count
        lost[f"cells' text past {_LONGEST_CELL:,} characters"] += len(value) > _LONGEST_CELL
        cell = WriteOnlyCell(sheet, value[:_LONGEST_CELL])
        cell.data_type = "s"
        if value.startswith(_OPENS_FORMULA):
            cell.quotePrefix = True  # So that it stays text when it is edited, too.
        return cell

    with path.open("wb") as file:
        book = Workbook(write_only=True)
        sheet = book.create_sheet("pairs")
        sheet.freeze_panes = "A2"
        for number, row in enumerate(_rows(records, lost), start=1):
            if number > _MOST_ROWS:
                raise InputError(f"A sheet holds {_MOST_ROWS:,} rows: export CSV instead.")
            sheet.append([typed(value) for value in row])
        book.save(file)


def _rows(records: Iterable[Record], lost: Counter[str]) -> Iterator[list[Cell]]:
    yield list(HEADINGS)
    for record in records:
        losses.count(record, lost, losses.SENSES, losses.TREES)
        text, annotations = record.text, record.annotations
        pairs: list[tuple[Mention, Mention, list[Cell]]] = [
            (a.anaphor, antecedent, [a.kind.value, status, record.bases.get(a.anaphor[0].start)])
            for a in annotations.answers
            for status in [a.kind.status and a.kind.status.value]
            for antecedent in a.antecedents or [()]
        ]
        pairs += [(k.later, k.earlier, [k.relation, None, None]) for k in annotations.links]
        lost["documents without an answer or a link"] += not pairs
        sentences = [sentence.span for sentence in split_sentences(text)] if pairs else []
        for later, earlier, answer in sorted(pairs, key=lambda pair: pair[0]):
            number = max(bisect_right(sentences, later[0].start, key=lambda s: s.start) - 1, 0)
            yield [
                *(record.id, record.pmid, record.doi, *answer),
                *_mention(later, text),
                *_mention(earlier, text),
                sentences[number].of(text) if sentences else None,
            ]


def _mention(mention: Mention, text: str) -> list[Cell]:
    """The spans are listed only if there are several."""
    if not mention:
        return [None] * 4
    spans = "; ".join(f"{s.start} to {s.end}" for s in mention) if len(mention) > 1 else None
    whole = extent(mention)
    return [" ... ".join(span.of(text) for span in mention), whole.start, whole.end, spans]
