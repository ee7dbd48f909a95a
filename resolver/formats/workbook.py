"""Excel workbooks: every sheet that has a text column is a table."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

from resolver import limits
from resolver.errors import InputError
from resolver.formats.columns import find_columns
from resolver.formats.records import Contents, Entry, Skipped
from resolver.formats.sources import Allowance, unpacked_size
from resolver.formats.table import ROWS_ABOVE_HEADER, Row, header_rank, read_rows

_ESCAPED = re.compile(r"_x00([01][0-9A-Fa-f])_")  # How Excel writes a control character.
_MOST_ROWS = 1_048_576  # Excel's own limit.


def read_workbook(
    file: IO[bytes], name: str, chosen: Mapping[str, str], preview: Contents, allowance: Allowance
) -> Iterator[Entry]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with _as_input_error():
        size = unpacked_size(zipfile.ZipFile(file))
        if size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"it unpacks to more than the limit of {limits.MAX_FILE_BYTES // 10**6} MB: "
                "split it, or save it as CSV"
            )
        allowance.spend(size)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        is_alone = len(book.worksheets) == 1
        tables = {sheet.title: _from_header(sheet, chosen, is_alone) for sheet in book.worksheets}
        with_text = [title for title, (roles, _) in tables.items() if "abstract" in roles]
        # With no text anywhere, the likeliest sheet gives the reason.
        wanted = with_text or sorted(tables, key=lambda title: -len(tables[title][0]))[:1]
        for title, (_, rows) in tables.items():
            if title in wanted:
                prefix = f"{name}-{title}" if len(wanted) > 1 else name
                yield from read_rows(rows, prefix, chosen, preview)
            elif next(rows, None):
                yield Skipped(f"sheet {title}", "no text column")


def _from_header(
    sheet: Any, chosen: Mapping[str, str], is_alone: bool
) -> tuple[dict[str, int], Iterator[Row]]:
    rows = _rows(sheet, "row" if is_alone else f"sheet {sheet.title} row")
    first = list(islice(rows, ROWS_ABOVE_HEADER))
    cells = [row for _, row in first]
    above = max(range(len(first)), key=lambda n: header_rank(cells, n, chosen), default=0)
    return find_columns(cells[above], chosen) if first else {}, chain(first[above:], rows)


def _rows(sheet: Any, place: str) -> Iterator[Row]:
    """Without the empty rows at the end, which formatting leaves."""
    sheet.reset_dimensions()  # Some programs write a wrong size.
    values = sheet.iter_rows(values_only=True)
    done = 0
    for number in range(1, _MOST_ROWS + 1):
        with _as_input_error():
            row = next(values, None)
        if row is None:
            return
        if any(value is not None for value in row):
            yield from ((f"{place} {empty}", []) for empty in range(done + 1, number))
            yield f"{place} {number}", [_text(value) for value in row]
            done = number
    if next(values, None) is not None:
        raise InputError(f"sheet {sheet.title} has more than Excel's {_MOST_ROWS:,} rows")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    text = _ESCAPED.sub(lambda code: chr(int(code[1], 16)).strip("\0"), text)
    return re.sub(r"\r\n?", "\n", text)


@contextmanager
def _as_input_error() -> Iterator[None]:
    """openpyxl has no error of its own for a broken file, and warns of styles that we ignore."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error.__cause__ or error).split())[:120]
        raise InputError(f"not a workbook that can be read: save it again ({cause})") from error
