"""Words with exact offsets. Names such as 5-HT2A stay whole; dose-dependent is three tokens."""

import regex

from resolver.document import Span

ABBREVIATIONS = (
    "al approx ca cf co corp dept dr drs eq eqs etc fig figs inc jr ltd mr mrs ms prof "
    "ref refs resp sp spp ssp st subsp suppl viz vol vs"
).split()
_BOUND_PREFIXES = frozenset(
    (
        "anti auto bi cis co counter cross de down ex extra hetero homo hyper hypo inter "
        "intra macro meta micro mid mono multi neo non over pan peri poly post pre pro pseudo "
        "re semi sub super trans tri ultra un under up"
    ).split()
)
_BOUND_SUFFIXES = frozenset("alpha beta gamma delta epsilon zeta kappa lambda fold wise".split())

_TOKEN = regex.compile(
    r"""
      [A-Za-z]++(?=[ ,;)])                            # Most words; the rules below agree.
    | (?:https?://|www\.)[^\s<>()\[\]"]*[^\s<>()\[\]".,;:]
    | (?:\p{L}\.){2,6}(?!\w)                          # i.v.  b.i.d.
    | (?i:\L<abbreviations>)\.(?!\w)
    | [Nn]o\.(?=\ ?\d)
    | \p{Lu}\.(?=\s\p{Ll}{3})                         # E. coli
    | (?i:n['’]t|(?<=\w)['’](?:s|re|ve|ll|d|m))(?!\w)
    | [-+−]/[-+−] | [<>]=| -{2,} | \.{3} | °[CF]
    | (?<![\w.)\]])\.\d+                              # p < .05
    | (?P<word>
        \w(?: (?!n['’]t(?!\w)) \w
            | [-‐‑](?=\w)
            | \.(?=\d) | (?<=\p{Ll})\.(?=\p{Ll})
            | (?<=\d),(?=\d{3}(?!\d))
            | ['’](?=\p{L}{3})
        )*+
        (?:\+{1,2}(?![\w/]))?                         # CD4+
      )
    | (?=\S)\X
    """,
    regex.VERBOSE,
    abbreviations=ABBREVIATIONS,
)
_HYPHENATED = regex.compile(r"(\w*+)([-‐‑])(?=(\p{Ll}{3,}+)(?!\w))|\w++")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}]+")


def tokenize(text: str) -> list[Span]:
    """Every visible character lies in exactly one token. Time is linear in the text."""
    tokens: list[Span] = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        is_plain = match[0].isalnum()
        if not is_plain and _INVISIBLE.fullmatch(match[0]):
            continue
        if not is_plain and match["word"]:
            for hyphen in _hyphens_between_words(text, start, end):
                tokens += [Span(start, hyphen), Span(hyphen, hyphen + 1)]
                start = hyphen + 1
        tokens.append(Span(start, end))
    return tokens


def _hyphens_between_words(text: str, start: int, end: int) -> list[int]:
    hyphens = []
    for match in _HYPHENATED.finditer(text, start, end):
        left, hyphen, right = match.groups()
        if not hyphen or left.lower() in _BOUND_PREFIXES or right in _BOUND_SUFFIXES:
            continue
        # A lone letter or number belongs to the name (c-fos, 5-hydroxytryptamine),
        # unless it ends one (IL-2-induced).
        opens_name = match.start() == start and (len(left) < 2 or left.isdigit())
        if left and not opens_name:
            hyphens.append(match.start(2))
    return hyphens
