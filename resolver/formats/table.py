"""CSV and its tab- or semicolon-separated kin, a row an abstract."""

import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from resolver.errors import InputError
from resolver.formats.records import Record, Skipped
from resolver.limits import MAX_FILE_BYTES, check_text

# In order of preference, in lower case and without spaces or punctuation.
_COLUMN_NAMES = {
    "abstract": ("abstract", "abstractnote", "abstracttext", "ab", "text"),
    "title": ("title", "articletitle", "primarytitle", "ti"),
    "pmid": ("pmid", "pubmedid", "pubmed"),
    "doi": ("doi",),
    "id": ("id", "recordid", "key"),
}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_HEADER_CHARACTERS = 100_000
_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

csv.field_size_limit(MAX_FILE_BYTES)


def read_table(content: str, name: str) -> Iterator[Record | Skipped]:
    """`name` gives ids to rows that have none."""
    separator, header_row, header = _find_header(content)
    columns = _columns(header)
    reader = _rows(content, separator, strict=True)
    line = 1
    count = 0
    try:
        for number, row in enumerate(reader):
            if number > header_row and row != header:
                count += any(cell.strip() for cell in row)
                if any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(
                        f"{len(row)} cells under {len(header)} headings; "
                        f"put quotes around text that holds {separator!r}"
                    )
                cells = {
                    key: row[at].strip() if at < len(row) else "" for key, at in columns.items()
                }
                if any(cell.strip() for cell in row):
                    yield _record(cells, f"{name}-{count}", f"line {line}")
                else:
                    yield Skipped(f"line {line}", "empty row")
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is unmatched ({error})") from error
    except InputError as error:
        raise InputError(f"line {line}: {error}") from error


def _rows(content: str, separator: str, *, strict: bool) -> Any:
    lines = io.StringIO(content, newline=None)  # CRLF inside a cell becomes LF too.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(content: str) -> tuple[str, int, list[str]]:
    """The row that names the most known columns, a text column among them."""
    headers = [
        (separator, number, row)
        for separator in _SEPARATORS
        for number, row in enumerate(
            islice(
                _rows(content[:_HEADER_CHARACTERS], separator, strict=False),
                _ROWS_ABOVE_HEADER,
            )
        )
        if "abstract" in _columns(row)
    ]
    if not headers:
        raise InputError("no text column: one heading must be Abstract or Text")
    return max(headers, key=lambda header: (len(_columns(header[2])), -header[1]))


def _columns(header: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    found = {
        key: [names.index(name) for name in known if name in names]
        for key, known in _COLUMN_NAMES.items()
    }
    return {key: positions[0] for key, positions in found.items() if positions}


def _record(cells: dict[str, str], fallback_id: str, where: str) -> Record | Skipped:
    cells = {key: cell for key, cell in cells.items() if cell.lower() not in _NO_VALUE}
    if "abstract" not in cells:
        return Skipped(where, "no abstract")
    text = "\n".join(cells[key] for key in ("title", "abstract") if key in cells)
    check_text(text)
    pmid = _pmid(cells["pmid"]) if "pmid" in cells else None
    found = re.search(r"10\.\d+/\S+", cells.get("doi", ""))
    doi = found[0].lower() if found else None
    return Record(pmid or cells.get("id") or doi or fallback_id, text, pmid, doi)


def _pmid(cell: str) -> str:
    """Undoes what spreadsheets do to a long number, unless they have dropped digits."""
    plain = re.sub(r"(?i)^(?:'|pmid:?\s*)", "", cell)
    if re.fullmatch(r"\d{1,3}(?:[,.\s']\d{3})+", plain):
        plain = re.sub(r"\D", "", plain)
    if not re.fullmatch(r"(?i)\d{1,12}(?:[.,]\d{1,12})?(?:e\+?\d\d?)?", plain):
        raise InputError(f"{cell[:40]!r} is not a PMID")
    number = Decimal(plain.replace(",", "."))
    if number != int(number):
        raise InputError(f"{cell!r} is not a PMID")
    # Java writes every digit but trailing zeros (1.007171E7); Excel rounds, and writes E+07.
    if "+" in plain and len(number.as_tuple().digits) < len(str(int(number))):
        raise InputError(
            f"the PMID {cell} has lost digits: format that column as text and save again"
        )
    return str(int(number))
