"""JSON Lines: an object a document, with `text`, or with `title` and `abstract`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from resolver.errors import InputError
from resolver.formats import annotated_json
from resolver.formats.columns import (
    check_chosen,
    filled,
    find_columns,
    identifiers,
    list_headings,
    row_entry,
)
from resolver.formats.records import Contents, Entry, ReadOptions, Record, Skipped, blaming
from resolver.limits import check_text

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_BLANK = re.compile(r"\s*")


def read_jsonl(
    objects: Iterable[tuple[str, Any]], name: str, options: ReadOptions, preview: Contents
) -> Iterator[Entry]:
    """Each object comes with its place. Fields that are not used go to `Record.extra`."""
    chosen = options.columns
    keys: list[str] = []
    columns: dict[str, int] = {}
    for count, (where, fields) in enumerate(objects, start=1):
        with blaming(where):
            if not isinstance(fields, dict):
                raise InputError("a document must be a JSON object")
            if keys != (keys := list(fields)):
                verbatim = {"abstract": "text"} if "text" in fields else {}
                columns = find_columns(keys, verbatim | dict(chosen))
            names = {role: keys[at] for role, at in columns.items()}
            if "abstract" not in preview.columns and (count == 1 or "abstract" in names):
                preview.headings, preview.columns = keys, names
            is_ours = annotated_json.is_ours(fields)
            entry = _entry(fields, names, f"{name}-{count}", where)
            if is_ours and options.gold and isinstance(entry, Record):
                gold = annotated_json.read_annotations(fields, entry.text)
                entry = replace(entry, annotations=gold)
        yield entry
    if preview.headings and "abstract" not in preview.columns:
        check_chosen(preview.headings, find_columns(preview.headings, chosen), chosen)
        raise InputError(
            "no text field: one must be named text or abstract, or choose it "
            f"(--column abstract=NAME); {list_headings(preview.headings)}"
        )


def objects_by_line(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[str, Any]]:
    for number, line in lines:
        for value in json_values(line, number):
            yield f"line {number}", value


def objects_of_array(content: str) -> Iterator[tuple[str, Any]]:
    values = (v for top in json_values(content) for v in (top if isinstance(top, list) else [top]))
    return ((f"record {number}", value) for number, value in enumerate(values, start=1))


def json_values(content: str, first_line: int = 1) -> Iterator[Any]:
    """One, or several in a row."""
    decoder = json.JSONDecoder()
    position = 0
    while (blank := _BLANK.match(content, position)) and blank.end() < len(content):
        try:
            value, position = decoder.raw_decode(content, blank.end())
        except (ValueError, RecursionError) as error:
            line = first_line + getattr(error, "lineno", 1) - 1
            cause = getattr(error, "msg", "too long a number, or too deep").removesuffix(" at")
            raise InputError(f"line {line}: the JSON is broken or cut short ({cause})") from error
        yield value


def json_text(value: Any, name: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        raise InputError(f"{name} must be a string")
    if _NOT_TEXT.search(text := str(value)):
        raise InputError(f"{name} holds a zero, or half of a surrogate pair")
    return text


def _entry(fields: dict[str, Any], names: dict[str, str], name: str, where: str) -> Entry:
    cells = {role: json_text(fields[key], key) for role, key in names.items()}
    extra = {key: value for key, value in fields.items() if key not in names.values()}
    pmid, doi = identifiers(filled(cells))
    name = cells.get("id") or pmid or doi or name
    if names.get("abstract", "").lower() != "text":
        entry = row_entry(cells, name, where)
        return entry if isinstance(entry, Skipped) else replace(entry, id=name, extra=extra)
    text, title = cells["abstract"], cells.get("title", "").strip()
    if not text.strip():
        return Skipped(where, "no text")
    if not text.lstrip().startswith(title):
        text = f"{title}\n{text}"
    check_text(text)
    return Record(name, text, pmid, doi, extra=extra)
