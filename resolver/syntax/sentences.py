"""Sentence boundaries. Abbreviations keep their full stop, so a lone one ends a sentence."""

import re
from collections.abc import Iterator, Sequence

from resolver.document import Sentence, Span
from resolver.syntax.tokens import tokenize

MAX_SENTENCE_TOKENS = 200

_WIDEST_WRAPPED_LINE = 132
_STOPS = frozenset({".", "?", "!"})
_CLOSERS = frozenset(")]\"'”’")
_OPENING_WORDS = frozenset(
    (
        "A After All Although An As At Both But By During For However If In It Its No Of On "
        "Our Patients The Their There These They This Those Thus To We When With"
    ).split()
)
_BEFORE_INITIALS = frozenset((". , ( ; by from thank Dr. Drs.").split())
_UNFINISHED = frozenset(
    (", ( - / a an and as at by for from in is of on or than that the to with").split()
)
_SECTIONS = (
    "aim background conclusion context design discussion finding importance interpretation "
    "intervention introduction limitation method objective outcome participant patient purpose "
    "rationale result setting subject summary"
).split()
# A well-known section in any case, or else several words in capitals; "ADHD:" opens a title.
_HEADING = re.compile(
    rf"(?=[A-Z])(?:(?i:(?:{'|'.join(_SECTIONS)})(?:s|\(s\))?)"
    r"|[A-Z]{4,}(?:(?:,? |/| & )[A-Z]{2,}){1,5}|[A-Z]{8,}) ?:"
)


def split_sentences(text: str) -> list[Sentence]:
    """A section label such as METHODS: is a sentence of its own. Time is linear in the text."""
    tokens = tokenize(text)
    width = max(map(len, text.splitlines()), default=0)
    sentences: list[Sentence] = []
    first = 0
    label_end = -1
    for number, token in enumerate(tokens):
        if number == first:
            label = _HEADING.match(text, token.start)
            label_end = label.end() if label else -1
        is_last = number + 1 == len(tokens)
        if is_last or token.end == label_end or _ends_after(text, tokens, number, width):
            sentences += cut_to_length(tokens[first : number + 1])
            first = number + 1
    return sentences


def cut_to_length(tokens: Sequence[Span]) -> Iterator[Sentence]:
    for start in range(0, len(tokens), MAX_SENTENCE_TOKENS):
        yield Sentence(tuple(tokens[start : start + MAX_SENTENCE_TOKENS]))


def is_section_label(sentence: Sentence, text: str) -> bool:
    return bool(_HEADING.fullmatch(text, sentence.span.start, sentence.span.end))


def _ends_after(text: str, tokens: list[Span], number: int, width: int) -> bool:
    token, following = tokens[number], tokens[number + 1]
    word, next_word = token.of(text), following.of(text)
    gap = text[token.end : following.start]
    breaks = len(f".{gap}.".splitlines()) - 1
    if breaks > 1:
        return True
    if word in _STOPS or (word in _CLOSERS and number and tokens[number - 1].of(text) in _STOPS):
        if not gap:  # A space was forgotten: "were treated.The dose".
            return next_word in _OPENING_WORDS and len(next_word) > 1
        return not _continues(text, tokens, number)
    if word.endswith(".") and gap and next_word in _OPENING_WORDS and word.lower() != "vs.":
        return word != "e.g." and word != "i.e." and not word.lower().startswith("fig")
    if gap and (breaks or word.endswith(".")) and _HEADING.match(text, following.start):
        return True
    if not breaks or next_word.islower() or word in _UNFINISHED:
        return False
    return not _is_wrapped(text, token, following, width)


def _continues(text: str, tokens: list[Span], number: int) -> bool:
    """After a full stop that may close an abbreviation which the tokenizer does not know."""
    before, after = tokens[max(number - 1, 0)].of(text), tokens[number + 1].of(text)
    if after in {",", ";", ")"}:
        return True
    if tokens[number].of(text) != ".":
        return after.islower()
    is_initial = len(before) == 1 and before.isalpha()
    if is_initial and after not in _OPENING_WORDS - {"A"}:
        opens_name = number < 2 or tokens[number - 2].of(text) in _BEFORE_INITIALS
        if opens_name or text.startswith(".", tokens[number + 1].start + 1):  # J. R. Hobbs
            return True
    # Names such as p53 and mRNA do open sentences; plain lower-case words after a short one do not.
    return after.isalpha() and after.islower() and len(before) <= 3 and before.isalpha()


def _is_wrapped(text: str, token: Span, following: Span, width: int) -> bool:
    """Whether the line ended only because the next word would not fit."""
    if not 60 <= width <= _WIDEST_WRAPPED_LINE:
        return False
    line_start = text.rfind("\n", 0, token.end) + 1
    is_title = line_start == 0
    return not is_title and token.end - line_start + following.end - following.start + 3 > width
