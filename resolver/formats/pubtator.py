"""PubTator: a title line and an abstract line. Its entities and relations are not ours to keep."""

import re
from collections.abc import Iterable, Iterator

from resolver.errors import InputError
from resolver.formats.abstracts import abstract_entry
from resolver.formats.records import Entry, blaming

_TEXT = re.compile(r"([^|\s]+)\|([ta])\|(.*)")
_ANNOTATION = re.compile(r"[^|\s]+\t.*")


def read_pubtator(lines: Iterable[tuple[int, str]]) -> Iterator[Entry]:
    name, first_line, texts = "", 0, {"t": "", "a": ""}
    for number, line in lines:
        if found := _TEXT.fullmatch(line):
            if found[2] == "t":
                if name:
                    yield _entry(name, texts, first_line)
                name, first_line, texts = found[1], number, {"t": "", "a": ""}
            elif found[1] != name or texts["a"]:
                raise InputError(f"line {number}: the abstract of {found[1]} has no title line")
            texts[found[2]] = found[3]
        elif line.strip() and not _ANNOTATION.fullmatch(line):
            raise InputError(f"line {number}: this is not a line of PubTator")
    if name:
        yield _entry(name, texts, first_line)


def _entry(name: str, texts: dict[str, str], line: int) -> Entry:
    pmid = name if re.fullmatch(r"[1-9][0-9]{0,8}", name) else None
    with blaming(where := f"line {line}"):
        return abstract_entry(texts["t"], [texts["a"]], pmid=pmid, doi=None, name=name, where=where)
