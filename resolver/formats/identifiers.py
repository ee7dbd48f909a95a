"""PMIDs and DOIs, however they were written."""

import re
from decimal import Decimal
from urllib.parse import unquote

from resolver.errors import InputError

PUBMED_LINK = re.compile(
    r"(?i)(?:https?://)?(?:www\.)?"
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|pubmed\.gov)/(\d{1,12})\b\S*"
)


def find_doi(value: str) -> str | None:
    """In lower case, since DOIs ignore it."""
    found = re.search(r"10\.\d+(?:\.\d+)*/\S+", unquote(value) if "doi.org/" in value else value)
    return found[0].lower() if found else None


def read_pmid(cell: str) -> str:
    """Undoes what spreadsheets do to a long number, unless they have dropped digits."""
    plain = re.sub(r"(?i)^(?:'|pmid:?\s*)", "", PUBMED_LINK.sub(r"\1", cell))
    plain = re.sub(r'^="(.*)"$', r"\1", plain)
    if re.fullmatch(r"\d{1,3}(?:[,.\s'’]\d{3})+(?:[.,]00?)?", plain):
        plain = re.sub(r"[.,]00?$|\D", "", plain)
    if not re.fullmatch(r"(?i)\d{1,12}(?:[.,]\d{1,18})?(?:e\+?\d\d?)?", plain):
        raise InputError(f"{cell[:40]!r} is not a PMID")
    number = Decimal(plain.replace(",", "."))
    if number != int(number) or not 0 < number < 10**12:
        raise InputError(f"{cell!r} is not a PMID")
    # Java writes every digit but trailing zeros (1.007171E7); Excel rounds, and writes E+07.
    if "+" in plain and len(number.as_tuple().digits) < len(str(int(number))):
        raise InputError(
            f"the PMID {cell} has lost digits: format that column as text and save again"
        )
    return str(int(number))


def parse_pmids(pasted: str) -> list[str]:
    """Each once, in order: numbers or PubMed links, between spaces, commas or semicolons."""
    pmids: list[str] = []
    for number, line in enumerate(pasted.removeprefix("\ufeff").splitlines(), start=1):
        line = re.sub(r"(?i)\[(?:uid|pmid)\]|\b(?:pmids?(?![a-z]):?|or\b)", " ", line)
        try:
            if re.fullmatch(r"\s*\d{1,3}(?:,\d{3})+\s*", line):
                raise InputError(f"{line.strip()!r} may be one PMID or several: drop the commas")
            pmids += map(read_pmid, re.findall(r"[^\s,;\"']+", line))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    return list(dict.fromkeys(pmids))
