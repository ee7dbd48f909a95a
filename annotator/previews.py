"""What some files would become, shown before any of it is stored."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from annotator.fetching import MOST_PMIDS
from annotator.importing import why_broken
from resolver.formats.records import Contents

_FILES_SHOWN = 20  # Of those that were read, and again of those refused.
_RECORDS_SHOWN = 3
_CHARACTERS_SHOWN = 300
_HEADINGS_OFFERED = 200


def preview(files: Iterable[Contents]) -> dict[str, Any]:
    totals: Counter[str] = Counter()
    shown, unread = [], []
    pmids: dict[str, None] = {}
    headings: dict[str, None] = {}
    for contents in files:
        if contents.unread:
            unread.append(contents.unread_line())
            continue
        error = contents.error or why_broken(contents)
        totals[outcome := "refused" if error else "read"] += 1
        totals["records"] += 0 if error else len(contents.records)
        pmids |= dict.fromkeys(contents.pmids_to_fetch)
        headings |= dict.fromkeys(filter(str.strip, contents.headings))
        if totals[outcome] <= _FILES_SHOWN:
            shown.append(_describe(contents, error))
    return {
        "files": sorted(shown, key=lambda file: not file["error"]),
        "more_files": totals["read"] + totals["refused"] - len(shown),
        "records": totals["records"],
        "refused": totals["refused"],
        "unread": unread[:_FILES_SHOWN],
        "headings": list(headings)[:_HEADINGS_OFFERED],
        "pmids": list(pmids)[: MOST_PMIDS + 1],
    }


def _describe(contents: Contents, error: str | None) -> dict[str, Any]:
    return {
        "name": contents.name,
        "format": contents.format,
        "error": error,
        "columns": contents.columns,
        "records": len(contents.records),
        "skipped": Counter(row.reason for row in contents.skipped),
        "first": [
            {
                "id": record.id,
                "text": record.text[:_CHARACTERS_SHOWN],
                "is_cut": len(record.text) > _CHARACTERS_SHOWN,
                "answers": len(record.annotations.answers) + len(record.annotations.senses),
                "trees": len(record.trees),
            }
            for record in contents.records[:_RECORDS_SHOWN]
        ],
    }
