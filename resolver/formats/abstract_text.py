"""PubMed's "Abstract (text)", which is made for people: only their order tells the parts apart.

A record is a citation, a title, authors, notes, the abstract, any translation and copyright,
the identifiers, and perhaps a statement of interests.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from resolver.errors import InputError
from resolver.formats.abstracts import abstract_entry, opens_with_label
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.records import Entry, blaming

CITATION = re.compile(r"[.)] +(?:18|19|20)\d\d(?:[ ;:.-]|$)")
PMID_LINE = re.compile(r"(?m)^PMID: +(\d+)(?: +\[.*\])? *$")

_NUMBER = re.compile(r"(\d{1,9})[.:] +")
_BOOK = re.compile(r"In: |.{0,300}: [^:;]+; (?:19|20)\d\d")
_NOTE = re.compile(
    r"\[Article in |\[No authors listed\]|RETRACTED ARTICLE"
    r"|(?:Author information|Collaborators?(?: \(\d+\))?|Contributors?|Investigators?):"
    r"|[A-Z][A-Za-z ]{3,40} (?:in|on|of|for|from|by):? *\n +\S"  # Comment in, Erratum for...
)
_NOT_THE_ABSTRACT = re.compile(
    r"(?i)(?:publisher|plain[ -]language summary): |copyright\b|\(c\) |©|published by "
    r"|this article is protected|(?:georg )?thieme "
)
_RIGHTS = re.compile(r"(?i)©|all rights reserved|copyright \d")
_LONGEST_NOTICE = 300  # Citations and copyright notices are shorter than abstracts.


def read_abstract_text(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Entry]:
    parts: list[str] = []
    first_line = count = 0
    is_numbered = False
    for line, paragraph in _paragraphs(lines):
        if not parts:
            if count and not _opens_record(paragraph, count + 1, is_numbered):
                continue
            first_line, count, is_numbered = line, count + 1, bool(_NUMBER.match(paragraph))
        elif paragraph.startswith(f"{count + 1}. ") and _is_citation(paragraph):
            break
        if pmid := PMID_LINE.search(paragraph):
            with blaming(f"line {first_line}"):
                entry = _entry(parts, paragraph, read_pmid(pmid[1]), name)
            yield entry
            parts = []
        else:
            parts.append(paragraph)
    if parts:
        raise InputError(
            f"line {first_line}: record {count} has no PMID line to end it; is the file cut short?"
        )


def _paragraphs(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for is_blank, group in groupby(lines, key=lambda line: not line[1].strip()):
        if not is_blank:
            numbers, texts = zip(*group, strict=True)
            yield numbers[0], "\n".join(texts)


def _opens_record(paragraph: str, expected: int, is_numbered: bool) -> bool:
    """As against the statement of interests that follows the record before."""
    if paragraph.startswith("Conflict of interest"):
        return False
    if number := _NUMBER.match(paragraph):
        return int(number[1]) == expected or _is_citation(paragraph)
    return (not is_numbered and _is_citation(paragraph)) or bool(PMID_LINE.search(paragraph))


def _is_citation(paragraph: str) -> bool:
    return len(paragraph) < _LONGEST_NOTICE and bool(CITATION.search(paragraph.replace("\n", " ")))


def _entry(parts: list[str], identifiers: str, pmid: str, name: str) -> Entry:
    if parts and (number := _NUMBER.match(parts[0])):
        parts[0] = parts[0][number.end() :]
    has_authors = not any(part.startswith("[No authors") for part in parts)
    parts = [part for part in parts if not _NOTE.match(part)]
    if len(parts) < 2:
        raise InputError(f"the record of PMID {pmid} lacks its citation or its title")
    if CITATION.search(" ".join(parts[0].split())):
        title, rest = parts[1], parts[2 + has_authors :]
    else:  # A book opens with its title, and names its publisher after any authors.
        publisher = [n for n, p in enumerate(parts[:3]) if n and _BOOK.match(" ".join(p.split()))]
        title, rest = parts[0], parts[(*publisher, 1)[0] + 1 :]
    sections: list[str] = []
    for part in rest:
        is_rights = len(part) < _LONGEST_NOTICE and _RIGHTS.search(part)
        if is_rights or _NOT_THE_ABSTRACT.match(part):
            break
        if sections and not opens_with_label(part):
            break
        sections.append(part)
    doi = re.search(r"(?m)^DOI:\s+(\S+)", identifiers)
    return abstract_entry(
        title,
        sections,
        pmid=pmid,
        doi=find_doi(doi[1]) if doi else None,
        name=name,
        where=f"PMID {pmid}",
    )
