"""PubMed format, once called MEDLINE: .nbib, or .txt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from resolver.errors import InputError
from resolver.formats.abstracts import abstract_entry
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.records import Entry, blaming

_FIELD = re.compile(r"(?=[A-Z0-9 ]{4}-)([A-Z][A-Z0-9]+) *-(?: (.*))?")

_Fields = dict[str, list[list[str]]]  # For a tag, the lines of each of its values.


def read_medline(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Entry]:
    for count, (line, fields) in enumerate(_records(lines), start=1):
        with blaming(f"line {line}"):
            entry = _entry(fields, f"{name}-{count}", f"line {line}")
        yield entry


def _records(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, _Fields]]:
    """A record starts with the tag that the file starts with: PMID, or PMC in PubMed Central's."""
    fields: _Fields = defaultdict(list)
    value: list[str] = []
    first_line, first_tag = 0, ""
    for number, line in lines:
        if field := _FIELD.fullmatch(line):
            first_tag = first_tag or field[1]
            if field[1] == first_tag:
                if fields:
                    yield first_line, fields
                first_line, fields = number, defaultdict(list)
            elif field[1] in {"PMID", "TI"} and field[1] in fields:
                raise InputError(f"line {number}: a second {field[1]} in one record")
            fields[field[1]].append(value := [field[2] or ""])
        elif line[:1].isspace() and fields:
            value.append(line)
        elif line.strip():
            raise InputError(f"line {number}: this is not a line of PubMed format")
    if fields:
        yield first_line, fields


def _entry(fields: _Fields, name: str, where: str) -> Entry:
    def values(*tags: str) -> list[str]:
        return [" ".join(value).strip() for tag in tags for value in fields[tag]]

    pmid = read_pmid(values("PMID")[0]) if fields["PMID"] else None
    dois = (find_doi(value) for value in values("AID", "LID") if value.endswith("[doi]"))
    return abstract_entry(
        next(filter(None, values("TI", "BTI", "TT")), ""),
        values("AB"),
        pmid=pmid,
        doi=next(dois, None),
        name=name,
        where=f"PMID {pmid}" if pmid else where,
    )
