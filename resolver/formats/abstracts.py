"""A title and an abstract as one text, laid out alike whichever format they came in."""

import re
import unicodedata
from collections.abc import Iterable

from resolver.document import fingerprint
from resolver.formats.records import NO_ABSTRACT, Entry, Record, Skipped
from resolver.limits import check_text

_HEADING_WORDS = frozenset(
    (
        "abbreviation aim analysis approach background case conclusion context criteria design "
        "diagnosis discussion evidence finding funding goal hypothesis implication importance "
        "interpretation intervention introduction lesson limitation material measure measurement "
        "message method methodology objective observation outcome participant patient point "
        "population presentation procedure purpose question rationale registration relevance "
        "result sample selection setting significance source subject summary synthesis trial"
    ).split()
)
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_LETTERS_OF_AN_ABSTRACT = 60
_LONGEST_LABEL = 80
_LONGEST_ACRONYM = 6
# Anchored at the colon, since most abstracts have few colons and many capitals.
_BEFORE_COLON = re.compile(r"(?:\A|(?<=[.?!)\]\"'”%]) )([A-Z][A-Za-z ,/&'()-]*)\Z")
_BLANKS = re.compile(r"[ \t\r\n]+")
_PLACEHOLDER = re.compile(r"(?i)\[?(?:no abstract(?: is)?(?: available)?|n/?a)\.?\]?\.?")


def abstract_entry(
    title: str,
    sections: Iterable[str],
    *,
    pmid: str | None,
    doi: str | None,
    name: str,
    where: str,
) -> Entry:
    """For formats that wrap and indent their text. `name` serves if there is no other id."""
    abstract = break_at_labels("\n".join(filter(None, map(unwrap, sections))))
    if is_missing(abstract):
        return Skipped(where, NO_ABSTRACT, pmid)
    text = f"{title}\n{abstract}" if (title := unwrap(title)) else abstract
    check_text(text)
    return Record(pmid or doi or name, text, pmid, doi)


def unwrap(text: str) -> str:
    """Thin and non-breaking spaces are the author's, and stay."""
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _BLANKS.sub(" ", text)
    return text.strip()


def is_missing(abstract: str) -> bool:
    return not abstract or bool(_PLACEHOLDER.fullmatch(abstract))


def opens_with_label(abstract: str) -> bool:
    label, colon, _ = abstract[:_LONGEST_LABEL].partition(": ")
    found = _BEFORE_COLON.fullmatch(label) if colon else None
    return bool(found) and _is_label(label, is_structured=True)


def break_at_labels(abstract: str) -> str:
    """The space before METHODS: becomes a newline, so no offset changes."""
    is_structured = opens_with_label(abstract)
    parts = []
    done = 0
    for colon in re.finditer(": ", abstract):
        found = _BEFORE_COLON.search(
            abstract, max(colon.start() - _LONGEST_LABEL, 1), colon.start()
        )
        if found and _is_label(found[1], is_structured=is_structured):
            parts.append(abstract[done : found.start()])
            done = found.start(1)
    return "\n".join([*parts, abstract[done:]])


def likeness(text: str) -> str:
    """A hash that ignores what databases change: spacing, letter case, accents and punctuation.

    EndNote drops a title's full stop, and Embase writes Methods: for METHODS:. Texts too short
    to be abstracts are alike only if they are equal.
    """
    folded = unicodedata.normalize("NFKD", text).casefold()
    letters = folded.encode().translate(None, _ASCII_MARKS).decode()  # Most of them, and quickly.
    letters = letters if letters.isalnum() else re.sub(r"[\W_]+", "", letters)
    return fingerprint(letters if len(letters) >= _LETTERS_OF_AN_ABSTRACT else text)


def _is_label(label: str, *, is_structured: bool) -> bool:
    words = re.findall(r"[a-z]+", label.lower())
    is_known = [word in _HEADING_WORDS or word[:-1] in _HEADING_WORDS for word in words]
    if label.isupper():
        return any(is_known) or (is_structured and max(map(len, words)) > _LONGEST_ACRONYM)
    # "Materials and methods", but not "The results were".
    is_heading = len(words) <= 5 and words[0] not in {"the", "we", "our", "these", "in", "of"}
    return is_structured and is_heading and (is_known[-1] or (is_known[0] and len(words) <= 2))
