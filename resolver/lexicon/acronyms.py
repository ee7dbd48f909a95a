"""Ozyurt's acronym detector: a pattern finds a declaration, a walk leftwards over the tree's
leaves collects words, and backtracking rebuilds the short form from them.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from math import inf

from resolver.document import Acronym, Node, Sentence, Span

_BRACKETED = re.compile(r"[(\[]\s*((?:[^()\[\]]|\([^()]{1,12}\)){1,120}?)\s*[)\]]")
_SHORT_FORM = re.compile(r"(?=.*[^\W\d])\w[\w\-/+.&'(),]{0,14}(?: [\w\-/.]{1,7})?")
_NOT_SHORT = re.compile(
    r"[ivx]+|[a-z]|e\.g\.?|i\.e\.?|(?:[Ff]ig|[Tt]able|see|n|p)\b.*|\d[\d.,-]* .*|\d[a-z]|[a-z]+ \d+"
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_INELIGIBLE_TAGS = frozenset("EX MD PRP PRP$ VBP VBZ WDT WP WRB .".split())
_INELIGIBLE_WORDS = frozenset("; was were had been be that than but".split())
_FUNCTION_WORDS = frozenset("a an and as at by for from in of on or per s the to with".split())
_DIGITS = {
    "one": "1", "first": "1", "two": "2", "second": "2", "three": "3", "third": "3", "four": "4",
    "five": "5", "six": "6",
}  # fmt: skip

# What each liberty in spelling out a short form costs; a word's initial is free.
_NEXT_LETTER, _LATER_LETTER, _ENTER_INSIDE_WORD = 0.3, 0.6, 1.0
_SKIP_SMALL_WORD, _SKIP_WORD = 0.25, 0.9
_DROP_PLURAL, _DROP_DIGIT, _DROP_LETTER = 0.1, 0.8, 2.4


def may_declare(sentence: Sentence, text: str) -> bool:
    """Only such sentences need a tree."""
    return any(
        _is_short_form(part)
        or _is_short_form(_last_word(text, sentence.span.start, match.start()).of(text))
        for match in _BRACKETED.finditer(text, sentence.span.start, sentence.span.end)
        for part in re.split(r"[,;] ", match[1])
    )


def find_acronyms(text: str, sentences: Sequence[Sentence]) -> tuple[Acronym, ...]:
    """The first declaration of each short form."""
    found: dict[str, Acronym] = {}
    for sentence in sentences:
        if sentence.tree:
            for acronym in _declarations(text, sentence.tree):
                found.setdefault(acronym.short.of(text), acronym)
    return tuple(found.values())


def uses_of(
    acronyms: Sequence[Acronym], text: str, excerpt: str | None = None
) -> list[tuple[Span, Acronym]]:
    """Wherever a short form stands in the text, or in an excerpt of it, singular or plural."""
    by_form = {
        re.sub(r"(?<=[A-Z])s$", "", a.short.of(text)): a
        for a in acronyms
        if len(a.short.of(text)) > 1
    }
    if not by_form:
        return []
    forms = "|".join(map(re.escape, sorted(by_form, key=len, reverse=True)))
    return [
        (Span(*m.span()), by_form[m[1]])
        for m in re.finditer(rf"(?<!\w)({forms})s?(?!\w)", text if excerpt is None else excerpt)
    ]


def _declarations(text: str, tree: Node) -> Iterator[Acronym]:
    leaves = tree.leaves()
    for match in _BRACKETED.finditer(text, tree.span.start, tree.span.end):
        if match.start() == tree.span.start or not text[match.start() - 1].isspace():
            continue
        inside, before = Span(*match.span(1)), _walk_left(text, leaves, match.start())
        parts = [
            Span(*m.span())
            for m in re.compile(r"(?:[^,;\s]|[,;]\S)(?:[^,;]|[,;]\S)*").finditer(
                text, inside.start, inside.end
            )
        ]
        if not parts:
            continue
        readings = [(parts[0], before)]  # "body mass index (BMI)"
        readings += zip(parts[1:2], parts, strict=False)  # "(body mass index, BMI)"
        readings.append(
            (_last_word(text, tree.span.start, match.start()), inside)
        )  # "BMI (body ...)"
        for number, (short, words) in enumerate(readings):
            if _is_short_form(short.of(text)) and (long := _expansion(text, short.of(text), words)):
                is_marked = sum(map(str.isupper, short.of(text))) > 1
                if number == 0 or (is_marked and long.start == words.start):
                    yield Acronym(short, long)
                    break


def _is_short_form(word: str) -> bool:
    return bool(_SHORT_FORM.fullmatch(word)) and not _NOT_SHORT.fullmatch(word)


def _last_word(text: str, earliest: int, before: int) -> Span:
    start = max(earliest, before - 40)
    stretch = text[start:before].rstrip()
    return Span(start + len(stretch) - len((stretch.split() or [""])[-1]), start + len(stretch))


def _walk_left(text: str, leaves: list[Node], bracket: int) -> Span:
    """The words before the bracket, back to the first that no name could hold."""
    earlier = [leaf for leaf in leaves if leaf.span.end <= bracket]
    start, depth = bracket, 0
    for steps, leaf in enumerate(reversed(earlier)):
        word = leaf.span.of(text)
        depth += (word in {")", "]"}) - (word in {"(", "["})
        # A tagger often takes the last noun of a name for a verb, so that word always counts.
        if depth < 0 or word in _INELIGIBLE_WORDS or (steps and leaf.label in _INELIGIBLE_TAGS):
            break
        start = leaf.span.start
    return Span(start, earlier[-1].span.end if earlier and start < bracket else bracket)


def _expansion(text: str, short: str, within: Span) -> Span | None:
    letters = [character for character in short.lower() if character.isalnum()]
    found = list(_WORD.finditer(text, within.start, within.end))[-(2 * len(letters) + 4) :]
    words = [word[0].lower() for word in found]

    @cache
    def cost(letter: int, word: int, position: int) -> float:
        """Of spelling the rest, where the word's first `position` characters are used up."""
        if word == len(words) and letter == len(letters):
            return 0.0
        options = [inf]
        if word < len(words) and (letter or position):
            is_small = (
                words[word] in _FUNCTION_WORDS or len(words[word]) < 2 or words[word].isdigit()
            )
            skip = 0 if position else _SKIP_SMALL_WORD if is_small else _SKIP_WORD
            options.append(skip + cost(letter, word + 1, 0))
        if letter == len(letters):
            return min(options)
        wanted = letters[letter]
        if letter or wanted.isdigit():
            is_plural = short.endswith("s") and letter == len(letters) - 1
            drop = _DROP_PLURAL if is_plural else _DROP_DIGIT if wanted.isdigit() else _DROP_LETTER
            options.append(drop + cost(letter + 1, word, position))
        if word < len(words):
            if not position and _DIGITS.get(words[word]) == wanted:
                options.append(cost(letter + 1, word + 1, 0))
            if (at := words[word].find(wanted, position)) >= 0 and (letter or not at):
                inside = _NEXT_LETTER if at == position else _LATER_LETTER
                price = inside if position else _ENTER_INSIDE_WORD if at else 0
                options.append(price + cost(letter + 1, word, at + 1))
        return min(options)

    starts = [
        n for n, word in enumerate(words) if word not in _FUNCTION_WORDS or found[n][0].isupper()
    ]
    first = min(reversed(starts), key=lambda n: cost(0, n, 0), default=None)
    if first is None or cost(0, first, 0) > _allowance(short, len(letters)):
        return None
    start = found[first].start()
    # "6-cyano-7-nitroquinoxaline" is one name, wherever its initials begin.
    start -= len(re.split(r"\s|/|--|[—–]", text[within.start : start])[-1])
    long = text[start : within.end]
    is_longer = len(long) > len(short) + 1 and short not in long.split()
    return Span(start, within.end) if is_longer and _is_one_name(long) else None


def _is_one_name(words: str) -> bool:
    """Not a stretch that opens inside brackets, or runs through another item's."""
    return words.count("(") == words.count(")") and "), " not in words and not words.startswith("(")


def _allowance(short: str, letters: int) -> float:
    """An ordinary word in brackets, or a single letter, must fit closely to be believed."""
    if letters == 1:
        return 0.0
    is_marked = any(character.isupper() or character.isdigit() for character in short[1:])
    return 1.0 + 0.5 * letters if is_marked else 0.4 * min(letters, 4)
