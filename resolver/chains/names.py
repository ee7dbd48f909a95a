"""The parts of a name: of a person, as HAPNIS tags them, or of a gene, drug or institution."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

MALE_WORDS = frozenset(
    "he him his himself mr sir lord king prince father fr man boy son brother husband uncle".split()
)
FEMALE_WORDS = frozenset(
    (
        "she her hers herself mrs ms miss dame lady queen princess mother woman girl daughter "
        "sister wife aunt"
    ).split()
)
MALE_NAMES = frozenset(
    (
        "adam ahmed alan albert alexander ali andrew anthony antonio arthur benjamin bill bob "
        "brian carl carlos charles christopher daniel david dennis donald douglas edward eric "
        "francis frank friedrich gary george gregory hans harry henry ian ivan jack jacob james "
        "jason jeffrey jim joe johann john jonathan jose joseph joshua juan karl kenneth kevin "
        "larry louis luis martin matthew michael mike mohammed nicholas otto patrick paul peter "
        "philip pierre ralph raymond richard robert roger ronald samuel scott simon stephen steve "
        "steven thomas timothy tom walter william"
    ).split()
)
FEMALE_NAMES = frozenset(
    (
        "alice amanda amy angela ann anna anne barbara betty carol caroline catherine charlotte "
        "christine claire cynthia deborah diana donna dorothy elena elizabeth ellen emily emma eva "
        "fatima hannah helen jane janet jennifer jessica joan judith julia julie karen kate "
        "katherine kathleen laura linda lisa liz louise lucy margaret maria marie martha mary "
        "melissa michelle nancy nicole olivia pamela patricia rachel rebecca ruth sandra sara "
        "sarah sharon sophie stephanie susan victoria"
    ).split()
)
_ROLES = frozenset(
    (
        "mr mrs ms miss dr drs prof professor sir dame lord lady king queen prince princess saint "
        "st pope rev fr father president senator sen governor gov minister judge justice general "
        "gen captain capt colonel col admiral mayor chancellor secretary"
    ).split()
)
_LINKS = frozenset("al bin da de del della den der di du el ibn la le ten ter van von".split())
_SUFFIXES = frozenset("jr sr ii iii iv md phd esq".split())
_COMPANY_SUFFIXES = frozenset("ag co company corp corporation gmbh inc incorporated ltd".split())
_SMALL_WORDS = frozenset("a an and for in of on the to".split())
_GREEK = frozenset("alpha beta gamma delta epsilon zeta eta theta kappa lambda mu sigma".split())
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6", "VII": "7", "VIII": "8"}
MOST_PARTS, MOST_LETTERS = 10, 24  # Of a name, and of a part: they bound a kernel's cost.

_GREEK_LETTER = regex.compile(r"[α-ω]")
_PART = regex.compile(r"[-+−]/[-+−]|\d+|[α-ω]|[^\W\d_α-ω]+(?:['’][^\W\d_]{2,})?")
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}+(?:['’\-]?\p{Lu}?\p{Ll}+)?|\p{Lu}['’]\p{Lu}\p{Ll}+")
_INITIALS = regex.compile(r"\p{Lu}{1,2}")


class Part(NamedTuple):
    tag: str
    word: str  # In lower case; Greek letters are spelt out, and Roman numerals are digits.


@lru_cache(maxsize=20_000)
def tag_name(name: str) -> tuple[Part, ...]:
    """A person's has ROLE, FORENAME, MIDDLE, LINK, SURNAME and SUFFIX.

    Any other has WORD, ACRONYM, LETTER, NUMBER, GREEK, ALLELE, LINK and SUFFIX.
    """
    words = _PART.findall(name)[:MOST_PARTS]
    tags = _tag_person(words) or [_tag_of(word, n > 0) for n, word in enumerate(words)]
    return tuple(
        Part(tag, _ROMAN.get(word, word) if tag == "NUMBER" else plain(word)[:MOST_LETTERS])
        for tag, word in zip(tags, words, strict=True)
    )


def plain(word: str) -> str:
    """Lower case, with Greek letters spelt out."""
    word = word.lower().replace("−", "-")
    return word if word.isascii() else _GREEK_LETTER.sub(_spell_out, word)


def _spell_out(letter: regex.Match) -> str:
    return unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")


def _tag_person(words: list[str]) -> list[str] | None:
    """None unless a role, a known forename, initials or a link show it to be a person's."""
    lower = [word.lower() for word in words]
    start, end = 0, len(words)
    while start < end - 1 and lower[start] in _ROLES and words[start][0].isupper():
        start += 1
    while end - 1 > start and lower[end - 1] in _SUFFIXES:
        end -= 1
    if start == end or not _CAPITALISED.fullmatch(words[end - 1]):
        return None
    before = range(start, end - 1)
    links = {n for n in before if lower[n] in _LINKS and (n > start or words[n].islower())}
    given = [n for n in before if n not in links]
    if not all(_CAPITALISED.fullmatch(words[n]) or _INITIALS.fullmatch(words[n]) for n in given):
        return None
    is_known = lower[start] in MALE_NAMES or lower[start] in FEMALE_NAMES
    has_initials = any(_INITIALS.fullmatch(words[n]) for n in given)
    if not (start or is_known or has_initials or links) or lower[end - 1] in _COMPANY_SUFFIXES:
        return None
    leading = ["LINK" if n in links else "MIDDLE" if n > start else "FORENAME" for n in before]
    last = "FORENAME" if is_known and not before else "SURNAME"
    return [*["ROLE"] * start, *leading, last, *["SUFFIX"] * (len(words) - end)]


def _tag_of(word: str, follows: bool) -> str:
    if word.isdigit() or (follows and word in _ROMAN):
        return "NUMBER"
    if "/" in word:
        return "ALLELE"
    if plain(word) in _GREEK or _GREEK_LETTER.fullmatch(word):
        return "GREEK"
    if follows and word.lower() in _COMPANY_SUFFIXES:
        return "SUFFIX"
    if len(word) == 1:
        return "LETTER"
    if word in _SMALL_WORDS:
        return "LINK"
    return "WORD" if word[1:].islower() else "ACRONYM"
