"""How much of a phrase is offered: up to its head, unless that would not say what is meant."""

import re

from resolver.document import Node, Span
from resolver.syntax.heads import Phrase, head_child, is_coordination

QUANTITIES = frozenset(
    "% all both each fraction group half majority many most number one percent proportion series "
    "set several some subset total variety".split()
)
_COLLECTIONS = frozenset("class collection family groups kind pair panel pool type types".split())
_GREEK = "alpha|beta|gamma|delta|epsilon|kappa"
# The rest of a name that the tokens or the parse cut short: "NF-kappa B", "I(kappa)B(alpha)".
_REST_OF_NAME = re.compile(rf"(?:\(\w+\)\w*| (?:{_GREEK})\b(?!-)|(?<=kappa) [Bb]\b)+")


def wording(phrase: Phrase, text: str) -> Span:
    span = phrase.span
    end = span.end
    if not phrase.is_coordination and (more := _completion(phrase, text)):
        end = max(end, _first_part(more).span.end)
    is_name = not text[span.start : end].rpartition(" ")[2].islower()
    rest = _REST_OF_NAME.match(text, end) if is_name else None
    return Span(span.start, rest.end() if rest else end)


def _completion(phrase: Phrase, text: str) -> Node | None:
    """The name in "the transcription factor NFAT1", or what is counted in "a number of genes"."""
    after = (c for node in reversed(phrase.nodes) for c in node.children)
    following = next((c for c in after if c.span.start >= phrase.span.end), None)
    if following is None or not following.children:
        return None
    if following.label == "NP":
        return following if text[phrase.span.end : following.span.start] == " " else None
    head = phrase.head.span.of(text).lower()
    is_quantity = head in QUANTITIES or head in _COLLECTIONS or phrase.head.label == "CD"
    opener, *_, whole = *following.children[:1], *following.children
    return whole if is_quantity and opener.span.of(text) == "of" and whole.label == "NP" else None


def _first_part(node: Node) -> Node:
    """Without what follows its head."""
    while node.children and not is_coordination(node):
        node = head_child(node)
    return node
