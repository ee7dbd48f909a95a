"""RIS, from databases and reference managers. Each keeps the PMID in another field.

rispy would drop a last record that is cut short without a word, and gives no line numbers.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from resolver.errors import InputError
from resolver.formats.abstracts import abstract_entry
from resolver.formats.identifiers import PUBMED_LINK, find_doi
from resolver.formats.records import Entry, blaming

_FIELD = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?:\s(.*))?")
_NAMED_PMID = re.compile(r"(?im)^(?:PMID|PubMed(?: ID)?|MEDLINE)[: ]+(\d{1,12})\s*$")
# A bare number is a PMID only in the field where its database keeps one.
_PMID_TAGS = {
    "embase": ("C5",),
    "scopus": ("C2",),
    "ovid medline|[?&]d=(?:med|mes|prem|pmnm)": ("AN", "ID"),
    r"\bnlm\b|pubmed|medline|\bcmedm\b": ("AN",),
}

_Fields = dict[str, list[list[str]]]  # For a tag, the lines of each of its values.


def read_ris(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Entry]:
    """What lies between records, such as Ovid's numbers and links, is passed over."""
    fields: _Fields | None = None
    value: list[str] = []
    first_line = count = 0
    for number, line in lines:
        field = _FIELD.fullmatch(line)
        tag = field[1] if field else None
        if fields is None:
            if tag in {"ER", "AB", "N2", "TI", "T1"}:
                raise InputError(f"line {number}: {tag} is outside a record, which starts with TY")
            if tag == "TY":
                fields, value, first_line, count = defaultdict(list), [], number, count + 1
        elif tag == "TY":
            break
        elif tag == "ER":
            with blaming(f"line {first_line}"):
                entry = _entry(fields, f"{name}-{count}", f"line {first_line}")
            yield entry
            fields = None
        elif field:
            fields[field[1]].append(value := [field[2] or ""])
        else:
            value.append(line)
    if fields is not None:
        raise InputError(
            f"line {first_line}: record {count} has no ER line to end it; is the file cut short?"
        )
    if not count:
        raise InputError("no RIS record: each starts with a TY line")


def _entry(fields: _Fields, name: str, where: str) -> Entry:
    dois = _values(fields, "DO", "DI")
    dois += [value for value in _values(fields, "L2", "L3", "UR") if "doi.org/" in value]
    dois += [value for value in _values(fields, "M3") if value.startswith(("10.", "doi", "http"))]
    return abstract_entry(
        (*_values(fields, "TI", "T1", "CT", "BT"), "")[0],
        dict.fromkeys(_values(fields, "AB") or _values(fields, "N2")),
        pmid=_pmid(fields),
        doi=next(filter(None, map(find_doi, dois)), None),
        name=(*_values(fields, "ID"), name)[0],
        where=where,
    )


def _pmid(fields: _Fields) -> str | None:
    origin = " ".join(_values(fields, "DB", "DP"))
    origin += " ".join(re.findall(r"[?&]D=\w+", " ".join(_values(fields, "L2", "UR"))))
    tags = next((tags for name, tags in _PMID_TAGS.items() if re.search(name, origin, re.I)), ())
    found = [value for value in _values(fields, "PM", *tags) if re.fullmatch(r"\d{1,9}", value)]
    found += _NAMED_PMID.findall("\n".join(_values(fields, "AN", "N1", "M2", "U1", "U2", "C2")))
    found += PUBMED_LINK.findall("\n".join(_values(fields, "UR", "L2")))
    return next((str(int(pmid)) for pmid in found if int(pmid)), None)


def _values(fields: _Fields, *tags: str) -> list[str]:
    values = ("\n".join(value).strip() for tag in tags for value in fields[tag])
    return [value for value in values if value]
