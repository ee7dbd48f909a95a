"""The text with its pronouns spelt out, for tools that read one sentence at a time."""

import re
from bisect import bisect_left

from resolver.document import Document, Span

CONFIDENT = 0.5  # More likely than every other answer together.

_LONGEST_INNER_NAME = 80  # Or names made of names could double at every step.
_POSSESSIVES = {"its", "their"}
_PRONOUNS = {"it", "they", "them", "this", "these", *_POSSESSIVES}
_DETERMINERS = {"a", "an", "the", "this", "these", "our", "some", "many", "most", "all", "both"}
_CONTRACTIONS = {"re": " are", "ve": " have", "ll": " will"}


def expand(document: Document, confidence: float = CONFIDENT) -> str:
    """Phrases such as "these patients" already say what they are, and stay."""
    text = document.text
    capitals = _capitals_by_position(document)
    names: dict[Span, str] = {}
    replaced: list[Span] = []  # In reading order, as the anaphors are.
    for anaphor in document.anaphors:
        pronoun, phrase = anaphor.span.of(text), anaphor.entity or anaphor.antecedent
        if (
            not phrase
            or anaphor.probability < confidence
            or pronoun.lower() not in _PRONOUNS
            or pronoun == "IT"
            or phrase.overlaps(anaphor.span)
            or phrase.of(text).lower() in _PRONOUNS
            or (anaphor.entity and anaphor.antecedent not in names)  # An earlier link is unsure.
        ):
            continue
        # "Its metabolites" is "clozapine's metabolites" by now.
        first, end = (
            bisect_left(replaced, Span(edge, edge)) for edge in (phrase.start, phrase.end)
        )
        inner = {s: names[s] for s in replaced[first:end] if len(names[s]) < _LONGEST_INNER_NAME}
        name = " ".join(_replace(text, phrase, inner).split())
        names[anaphor.span] = _in_place_of(pronoun, name, phrase.start in capitals)
        replaced.append(anaphor.span)
    return _replace(text, Span(0, len(text)), names)


def _in_place_of(pronoun: str, name: str, is_capital_by_position: bool) -> str:
    name = re.sub(r"['’]s$|(?<=s)['’]$", "", name)
    first = re.split(r"[\s-]", name)[0]
    if pronoun[0].isupper() and re.fullmatch("[a-z]+(?:'s?)?", first):
        name = name[0].upper() + name[1:]
    elif pronoun.islower() and (is_capital_by_position or first.lower() in _DETERMINERS):
        name = name[0].lower() + name[1:]
    if pronoun.lower() in _POSSESSIVES:
        name += "'" if pronoun.lower() == "their" and name.endswith("s") else "'s"
    return name


def _capitals_by_position(document: Document) -> set[int]:
    """The sentences' starts that have a word like "Clozapine", and not "Parkinson" or "IL-2"."""
    text = document.text
    elsewhere = {token.of(text) for sentence in document.sentences for token in sentence.tokens[1:]}
    starts = set()
    for sentence in document.sentences:
        word, start = sentence.tokens[0].of(text), sentence.span.start
        is_name = sentence.tree and sentence.tree.path_to(start)[-1].label.startswith("NNP")
        is_common = word.lower() in elsewhere or not (is_name or word in elsewhere)
        if is_common and word.isalpha() and word.istitle() and len(word) > 1:
            starts.add(start)
    return starts


def _replace(text: str, within: Span, names: dict[Span, str]) -> str:
    parts = []
    done = within.start
    for span in sorted(names):
        parts += [text[done : span.start], names[span]]
        done = span.end
        if short := re.compile(r"['’](re|ve|ll)\b").match(text, done, within.end):
            parts.append(_CONTRACTIONS[short[1]])
            done = short.end()
    return "".join([*parts, text[done : within.end]])
