"""Which heading holds what, and a row of named cells as a record."""

import re
from collections.abc import Mapping, Sequence

from resolver.errors import InputError
from resolver.formats import COLUMN_ROLES
from resolver.formats.abstracts import break_at_labels, is_missing, opens_with_label
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.records import NO_ABSTRACT, Entry, Record, Skipped
from resolver.limits import check_text

# In order of preference, in lower case and without spaces or punctuation.
_USUAL_NAMES = {
    "abstract": ("abstract", "abstractnote", "abstracttext", "abstracts", "ab", "text"),
    "title": ("title", "articletitle", "primarytitle", "documenttitle", "itemtitle", "ti"),
    "pmid": ("pmid", "pubmedid", "medlinepmid", "pubmed"),
    "doi": ("doi", "itemdoi"),
    "id": ("id", "recordid", "key"),
}
_WEB_OF_SCIENCE = {"pm": "pmid", "di": "doi"}  # Beside its AB; elsewhere they mean other things.
_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})


def find_columns(header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """The position of each role that the header has; a role in `chosen` is looked for only so."""
    if unknown := set(chosen) - set(COLUMN_ROLES):
        raise InputError(f"a column is one of {', '.join(COLUMN_ROLES)}, not {min(unknown)!r}")
    names = [_plain(cell) for cell in header]
    found = {}
    for role, wanted in chosen.items():
        if wanted and wanted in header:
            found[role] = header.index(wanted)
        elif _plain(wanted) and _plain(wanted) in names:
            found[role] = names.index(_plain(wanted))
        elif re.fullmatch(r"[0-9]{1,5}", wanted) and 0 < int(wanted) <= len(header):
            found[role] = int(wanted) - 1
    if "ab" in names:
        names = [_WEB_OF_SCIENCE.get(name, name) for name in names]
    for role, usual in _USUAL_NAMES.items():
        positions = (names.index(name) for name in usual if name in names)
        free = [position for position in positions if position not in found.values()]
        if free and role not in chosen:
            found[role] = free[0]
    return found


def check_chosen(
    header: Sequence[str], found: Mapping[str, int], chosen: Mapping[str, str]
) -> None:
    for role, wanted in chosen.items():
        if wanted and role not in found:
            raise InputError(f"no column {wanted!r} for the {role}; {list_headings(header)}")


def list_headings(header: Sequence[str]) -> str:
    shown = [" ".join(cell.split())[:30] for cell in header if cell.strip()]
    return f"it has {', '.join(shown[:12]) or 'no headings'}{', ...' * (len(shown) > 12)}"


def filled(cells: Mapping[str, str]) -> dict[str, str]:
    stripped = {role: cell.strip() for role, cell in cells.items()}
    return {role: cell for role, cell in stripped.items() if cell.lower() not in _NO_VALUE}


def row_entry(cells: Mapping[str, str], name: str, where: str) -> Entry:
    """Cells keep their own spacing, since other columns may count offsets in them."""
    cells = filled(cells)
    if is_missing(abstract := cells.get("abstract", "")):
        pmid = cells.get("pmid", "")
        return Skipped(where, NO_ABSTRACT, pmid if pmid.isdecimal() else None)
    if opens_with_label(abstract):
        abstract = break_at_labels(abstract)
    text = f"{cells['title']}\n{abstract}" if "title" in cells else abstract
    check_text(text)
    found_pmid, doi = identifiers(cells)
    return Record(found_pmid or cells.get("id") or doi or name, text, found_pmid, doi)


def identifiers(cells: Mapping[str, str]) -> tuple[str | None, str | None]:
    """Of filled cells. Some exports write 0 where there is no PMID."""
    has_pmid = cells.get("pmid", "0") not in {"0", "0.0"}
    return read_pmid(cells["pmid"]) if has_pmid else None, find_doi(cells.get("doi", ""))


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading[:200]).lower()
