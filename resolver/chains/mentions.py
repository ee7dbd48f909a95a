"""The phrases of a document that may be in a chain. Soon et al. call them markables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from resolver.chains.figures import figure_labels
from resolver.chains.names import (
    FEMALE_NAMES,
    FEMALE_WORDS,
    MALE_NAMES,
    MALE_WORDS,
    plain,
    tag_name,
)
from resolver.document import Candidate, Document, Node, Span
from resolver.errors import InputError
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.anaphors import singular
from resolver.syntax.heads import CLAUSES, NOMINALS, NOUN_TAGS, Number, Phrase, noun_phrases
from resolver.syntax.sentences import is_section_label

PRONOUNS = {
    word: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for word in forms.split()
}
FORMS = ("pronoun", "relative", "demonstrative", "definite", "possessed", "indefinite", "bare")
ROLES = ("subject", "object", "oblique", "modifier", "conjunct", "inner", "other")

_DEMONSTRATIVES = frozenset({"this", "these", "that", "those"})
_RELATIVES = frozenset({"which", "who", "whom", "whose"})
_DETERMINER_TAGS = frozenset({"DT", "PDT", "PRP$"})
_MOST_WORDS = 30  # Of a phrase, that are compared.
_PIECE = re.compile(r"[-+]/[-+]|\d+|[^\W\d_]+|\+")


@dataclass(frozen=True, eq=False)
class Markable:
    phrase: Phrase
    sentence: int
    span: Span
    spelling: str  # As written, without determiners.
    form: str  # One of FORMS.
    role: str  # One of ROLES.
    determiner: str
    words: tuple[str, ...]  # Plain and singular, without determiners; "IL-2" is "il", "2".
    following: tuple[str, ...]  # Those after the head: "of relapse".
    head: str
    key: str  # The words as one string, with declared acronyms spelt out.
    is_name: bool
    is_figure: bool  # Or a table. Its key is then the same however it is cited.
    number: Number
    gender: str | None  # "male", "female" or "neuter"
    category: str | None  # WordNet's, such as "noun.person".

    @property
    def is_pronoun(self) -> bool:
        return self.form == "pronoun"

    @property
    def is_third_person(self) -> bool:
        return self.is_pronoun and self.key not in {"i", "we", "you"}


class Reader:
    """Reads the phrases of one document."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self._long_forms = {
            "".join(_pieces(a.short.of(self.text))): "".join(_pieces(a.long.of(self.text)))
            for a in document.acronyms
        }
        self._spelt_out = frozenset(self._long_forms.values())
        self.figures = figure_labels(self.text)

    def markable(self, phrase: Phrase, sentence: int) -> Markable:
        span, text = phrase.span, self.text
        leaves = phrase.widest.leaves()
        own = [leaf for leaf in leaves if span.contains(leaf.span)]
        opening = own[0]
        while len(own) > 1 and own[0].label in _DETERMINER_TAGS:
            own.pop(0)
        tokens = [leaf.span.of(text) for leaf in own if leaf.label != "POS"][-_MOST_WORDS:]
        after = [n for n in leaves if n.span.start >= span.end and n.label not in {"DT", "POS"}]
        head = phrase.head.span.of(text)
        determiner = opening.span.of(text).lower() if opening.label in _DETERMINER_TAGS else ""
        form = _form(opening, determiner, len(own) == 1 and _is_pronoun(head, phrase.head))
        form = "relative" if head in _RELATIVES and len(own) == 1 else form
        if form == "pronoun":
            words: tuple[str, ...] = (PRONOUNS[head.lower()],)
            key = words[0]
        else:
            words = tuple(piece for token in tokens for piece in _pieces(token))
            spelt = ("".join(_pieces(token)) for token in tokens)
            key = self._long_forms.get("".join(words)) or "".join(
                self._long_forms.get(token, token) for token in spelt
            )
        is_name = form != "pronoun" and not phrase.is_coordination and _is_name(own, phrase, text)
        is_name = is_name or key in self._spelt_out
        is_figure = span.end in self.figures and len(own) <= 2
        key = self.figures[span.end] if is_figure else key
        spelling = text[own[0].span.start : span.end]
        return Markable(
            phrase,
            sentence,
            span,
            spelling,
            form,
            _role(phrase),
            determiner,
            words,
            tuple(piece for n in after[:_MOST_WORDS] for piece in _pieces(n.span.of(text))),
            words[0] if form == "pronoun" else "".join(_pieces(head)),
            key,
            is_name and not is_figure,
            is_figure,
            phrase.number(text),
            *_gender_and_category(head, spelling if is_name else "", form == "pronoun"),
        )


def find_markables(document: Document) -> list[Markable]:
    """Names, noun phrases and pronouns, in the order of their heads, inner phrases first."""
    reader, text = Reader(document), document.text
    found: dict[Span, Markable] = {}
    for number, sentence in enumerate(document.sentences):
        if sentence.tree is None:
            raise InputError("Chains need a tree for every sentence.")
        if is_section_label(sentence, text):
            continue
        phrases = noun_phrases(sentence.tree)
        ends = {phrase.span.end for phrase in phrases if not phrase.is_coordination}
        phrases += [p for p in _stray_words(sentence.tree, reader) if p.span.end not in ends]
        for phrase in phrases:
            if phrase.span not in found and _can_refer(phrase, text):
                found[phrase.span] = reader.markable(phrase, number)
    return sorted(found.values(), key=lambda m: (m.phrase.head.span.start, -m.span.start))


class MarkableIndex:
    """Finds the pronoun models' phrases among the markables, though some end elsewhere."""

    def __init__(self, markables: Sequence[Markable]) -> None:
        self._by_span = {m.span: m for m in markables}
        self._by_head = {(m.span.start, m.phrase.head.span): m for m in reversed(markables)}
        self._opening = {m.span.start: m for m in reversed(markables) if m.form == "demonstrative"}

    def anaphor(self, span: Span) -> Markable | None:
        """For "these mice and rats", the markable that opens in the same place."""
        return self._by_span.get(span) or self._opening.get(span.start)

    def candidate(self, candidate: Candidate) -> Markable | None:
        """A candidate may run past its head, as in "the protein NFAT1"."""
        opening = (candidate.span.start, candidate.head)
        return self._by_span.get(candidate.span) or self._by_head.get(opening)


def _stray_words(tree: Node, reader: Reader) -> Iterator[Phrase]:
    """Words that can refer without heading a noun phrase: "Bmp7-deficient", "(B)", "CD4+"."""
    stack: list[tuple[Node, ...]] = [(tree,)]
    while stack:
        path = stack.pop()
        for child in path[-1].children:
            if child.children:
                stack.append((*path, child))
            elif (
                child.label in {"PRP", *NOUN_TAGS}
                or child.span.end in reader.figures
                or child.span.of(reader.text) in _RELATIVES
                or (child.label == "JJ" and _is_coded(child.span.of(reader.text)))
            ):
                yield Phrase((child,), path, child, False)


def _is_coded(word: str) -> bool:
    return word[1:] != word[1:].lower() or any(map(str.isdigit, word))


def _can_refer(phrase: Phrase, text: str) -> bool:
    return phrase.head.label != "EX" and any(map(str.isalnum, phrase.head.span.of(text)))


def _is_pronoun(word: str, leaf: Node) -> bool:
    return word.lower() in PRONOUNS and leaf.label.startswith("PRP")


def _form(opening: Node, determiner: str, is_pronoun: bool) -> str:
    if is_pronoun:
        return "pronoun"
    if determiner in _DEMONSTRATIVES:
        return "demonstrative"
    if opening.label == "PRP$":
        return "possessed"
    return "definite" if determiner == "the" else "indefinite" if determiner else "bare"


def _role(phrase: Phrase) -> str:
    parent = phrase.ancestors[-1]
    if parent.label in NOMINALS:
        if any(child.label in {"CC", "CONJP"} for child in parent.children):
            return "conjunct"
        return "inner" if phrase.widest.label == "NP" else "modifier"
    if parent.label in CLAUSES:
        return "subject"
    return {"VP": "object", "PP": "oblique", "ADJP": "modifier"}.get(parent.label, "other")


def _is_name(leaves: Sequence[Node], phrase: Phrase, text: str) -> bool:
    """Parsers tag genes and drugs as common nouns, so their spelling has to tell."""
    head = phrase.head.span.of(text)
    is_numbered = leaves[-1].label == "CD" and leaves[-1] is not phrase.head
    return phrase.head.label.startswith("NNP") or (
        phrase.head.label in NOUN_TAGS
        and (_is_coded(head) or is_numbered or _category(head) is None)
    )


@lru_cache(maxsize=50_000)
def _pieces(token: str) -> tuple[str, ...]:
    if token[-1:] == "s" and token[:-1].isupper():  # "BMPs"
        token = token[:-1]
    elif len(token) > 3 and token[1:].islower():
        token = singular(token)
    return tuple(_PIECE.findall(plain(token)))


@lru_cache(maxsize=50_000)
def _category(noun: str) -> str | None:
    wordnet = load_wordnet()
    lemma = wordnet.noun_lemma(noun)
    return wordnet.senses(lemma)[0].synset.category if lemma else None


def _gender_and_category(head: str, name: str, is_pronoun: bool) -> tuple[str | None, str | None]:
    person = "noun.person"
    parts = tag_name(name)
    cues = {head.lower(), *(part.word for part in parts if part.tag in {"ROLE", "FORENAME"})}
    for gender, words, names in (
        ("male", MALE_WORDS, MALE_NAMES),
        ("female", FEMALE_WORDS, FEMALE_NAMES),
    ):
        if cues & words or (name and cues & names):
            return gender, person
    if is_pronoun:
        return {"it": ("neuter", None), "they": (None, None)}.get(
            PRONOUNS[head.lower()], (None, person)
        )
    category = person if any(part.tag == "SURNAME" for part in parts) else _category(head)
    may_be_animate = category in {None, person, "noun.animal"} or (name and head.istitle())
    return None if may_be_animate else "neuter", category
