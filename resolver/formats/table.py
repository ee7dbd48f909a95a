"""CSV and its tab- or semicolon-separated kin, a row an abstract."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from resolver.errors import InputError
from resolver.formats.columns import (
    check_chosen,
    filled,
    find_columns,
    identifiers,
    list_headings,
    row_entry,
)
from resolver.formats.records import Contents, Entry, NoAbstracts, Skipped, blaming
from resolver.limits import MAX_FILE_BYTES

ROWS_ABOVE_HEADER = 20

_SEPARATORS = ",;\t|"
_HEADER_CHARACTERS = 100_000
_LONGEST_HEADING = 60

Row = tuple[str, list[str]]  # Where it is, and its cells.

csv.field_size_limit(MAX_FILE_BYTES)


def read_table(
    content: str,
    name: str,
    chosen: Mapping[str, str] | None = None,
    preview: Contents | None = None,
) -> Iterator[Entry]:
    """`name` gives ids to rows that have none. `preview` is told the headings and the columns."""
    chosen = chosen or {}
    separator, above, _ = _find_separator(content, chosen)
    rows = islice(_checked_rows(content, separator, above), above, None)
    return read_rows(rows, name, chosen, preview or Contents(name))


def looks_like_table(head: str, chosen: Mapping[str, str]) -> bool:
    """Prose can hold "title, abstract," too, but not above a line with as many commas."""
    _, above, rows = _find_separator(head, chosen)
    header, *below = [row for row in rows[above:] if any(row)] or [[]]
    columns = find_columns(header, chosen)
    return (
        bool(columns.keys() & {"abstract", "pmid"})
        and len(columns) > 1
        and max(map(len, header)) <= _LONGEST_HEADING
        and any(len(row) - len(header) in {0, 1} for row in below[:1])
    )


def header_rank(
    rows: Sequence[list[str]], number: int, chosen: Mapping[str, str]
) -> tuple[int, ...]:
    """The header names the most known columns; failing any, it is the first of the widest rows."""
    row = rows[number]
    columns = find_columns(row, chosen)
    width = sum(bool(cell.strip()) for cell in row)
    is_headings = max(map(len, row), default=0) <= _LONGEST_HEADING
    fits = any(len(below) == len(row) for below in rows[number + 1 : number + 3])
    return len(columns), "abstract" in columns, is_headings and width > 1, fits, width, -number


def read_rows(
    rows: Iterator[Row], name: str, chosen: Mapping[str, str], preview: Contents
) -> Iterator[Entry]:
    """The first row is the header."""
    _, header = next(rows, ("", []))
    columns = find_columns(header, chosen)
    if "abstract" not in preview.columns:  # Of several sheets, the first that has text.
        preview.headings = [cell.strip() for cell in header]
        preview.columns = {role: header[at].strip() for role, at in columns.items()}
    check_chosen(header, columns, chosen)
    named = (
        (where, row, {role: row[at] for role, at in columns.items() if at < len(row)})
        for where, row in rows
        if row != header
    )
    if "abstract" not in columns:
        listed = ((where, cells) for where, _, cells in named) if "pmid" in columns else ()
        raise _without_text(header, listed)
    count = 0
    for where, row, cells in named:
        if any(cell.strip() for cell in row):
            count += 1
            with blaming(where):
                entry = row_entry(cells, f"{name}-{count}", where)
            yield entry
        else:
            yield Skipped(where, "empty row")


def _without_text(header: list[str], rows: Iterable[tuple[str, dict[str, str]]]) -> InputError:
    pmids = []
    for where, cells in rows:
        with blaming(where):
            pmids.append(identifiers(filled(cells))[0])
    if any(pmids):
        cause = "no text column: like PubMed's CSV, it has no abstracts"
        return NoAbstracts(cause, [pmid for pmid in pmids if pmid])
    return InputError(
        "no text column: one heading must be Abstract or Text, or choose the column "
        f"(--column abstract=HEADING); {list_headings(header)}"
    )


def _reader(content: str, separator: str, **dialect: Any) -> Any:
    lines = io.StringIO(content, newline=None)  # CRLF inside a cell becomes LF too.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect)


def _find_separator(content: str, chosen: Mapping[str, str]) -> tuple[str, int, list[list[str]]]:
    """With the number of rows above the header, and the first rows."""
    head = content[:_HEADER_CHARACTERS]
    tables = {s: list(islice(_reader(head, s), ROWS_ABOVE_HEADER + 2)) for s in _SEPARATORS}
    separator, above = max(
        ((s, n) for s, rows in tables.items() for n in range(min(len(rows), ROWS_ABOVE_HEADER))),
        key=lambda found: header_rank(tables[found[0]], found[1], chosen),
        default=(",", 0),
    )
    return separator, above, tables[separator]


def _checked_rows(content: str, separator: str, above: int) -> Iterator[Row]:
    quoting = csv.QUOTE_NONE if _is_unquoted_tsv(content, separator, above) else csv.QUOTE_MINIMAL
    reader = _reader(content, separator, strict=True, quoting=quoting)
    line, width = 1, 0
    try:
        for number, row in enumerate(reader):
            if number == above:
                width = len(row)
            elif number > above and any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"line {line}: {len(row)} cells under {width} headings; "
                    f"put quotes around text that holds {separator!r}"
                )
            yield f"line {line}", row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is unmatched ({error})") from error


def _is_unquoted_tsv(content: str, separator: str, above: int) -> bool:
    """Web of Science and many scripts write a line a row, and a title may open with a quote."""
    if separator != "\t" or '"' not in content:
        return False
    try:
        deque(_reader(content, separator, strict=True), maxlen=0)
    except csv.Error as error:
        lines = islice(io.StringIO(content, newline=None), above, None)
        header, *rows = [line.count("\t") for line in lines if line.strip()] or [0]
        is_a_line_a_row = set(rows) in ({header}, {header + 1})  # A row may end with a tab.
        return is_a_line_a_row and "end of data" not in str(error)
    return False
