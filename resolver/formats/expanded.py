"""The text with its pronouns spelt out, for tools that read one sentence at a time."""

import re

from resolver.document import Anaphor, Document, Span

CONFIDENT = 0.5  # More likely than every other answer together.

_POSSESSIVES = {"its", "their"}
_PRONOUNS = {"it", "they", "them", "this", "these", *_POSSESSIVES}
_DETERMINERS = {"a", "an", "the", "this", "these", "our", "some", "many", "most", "all", "both"}
_CONTRACTIONS = {"re": " are", "ve": " have", "ll": " will"}


def expand(document: Document, confidence: float = CONFIDENT) -> str:
    """Phrases such as "these patients" already say what they are, and stay."""
    text = document.text
    names: dict[Span, str] = {}
    for anaphor in document.anaphors:
        if anaphor.probability >= confidence and (name := _name(anaphor, document, names)):
            names[anaphor.span] = name
    return _replace(text, Span(0, len(text)), names)


def _name(anaphor: Anaphor, document: Document, names: dict[Span, str]) -> str | None:
    text = document.text
    pronoun = anaphor.span.of(text)
    phrase = anaphor.entity or anaphor.antecedent
    if pronoun.lower() not in _PRONOUNS or not phrase or phrase.overlaps(anaphor.span):
        return None
    if phrase.of(text).lower() in _PRONOUNS or pronoun == "IT":
        return None
    if anaphor.entity and anaphor.antecedent not in names:  # A chain is as sure as its worst link.
        return None
    # "Its metabolites" is "clozapine's metabolites" by now; a name built of names must not grow.
    inner = {span: name for span, name in names.items() if phrase.contains(span) and len(name) < 80}
    name = re.sub(r"['’]s$|(?<=s)['’]$", "", " ".join(_replace(text, phrase, inner).split()))
    first = re.split(r"[\s-]", name)[0]
    if pronoun[0].isupper() and (first.islower() and first.isalpha() and first.isascii()):
        name = name[0].upper() + name[1:]
    elif pronoun.islower() and _is_capital_by_position(first, phrase, document):
        name = name[0].lower() + name[1:]
    if pronoun.lower() in _POSSESSIVES:
        name += "'" if pronoun.lower() == "their" and name.endswith("s") else "'s"
    return name


def _is_capital_by_position(word: str, phrase: Span, document: Document) -> bool:
    """As "Clozapine" is at the start of a sentence, and "Parkinson" and "IL-2" are not."""
    if word.lower() in _DETERMINERS:
        return True
    starts = {sentence.span.start: sentence for sentence in document.sentences}
    if not (word.isalpha() and word.istitle() and len(word) > 1) or phrase.start not in starts:
        return False
    uses = re.finditer(rf"(?i)\b{re.escape(word)}\b", document.text)
    elsewhere = {use[0] for use in uses if use.start() not in starts}
    if elsewhere:
        return word.lower() in elsewhere
    tree = starts[phrase.start].tree
    return not (tree and tree.path_to(phrase.start)[-1].label.startswith("NNP"))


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
