"""How the kinds of answer, and numbers, are put to people."""

from typing import NamedTuple

from flask import Flask

from resolver.annotations import Kind, Mention
from resolver.evaluation.metrics import MEASURES, Share


class Choice(NamedTuple):
    key: str
    name: str
    example: str


# A change of meaning here needs a new `decisions.GUIDE_VERSION`.
CHOICES = {
    Kind.CLAUSE: Choice("c", "A clause or sentence", "Prolactin rose. This suggests"),
    Kind.PAPER: Choice("p", "The paper or its findings", "this study, these results"),
    Kind.RELATED: Choice("r", "A related thing", "a part, member or substitute"),
    Kind.NOTHING: Choice("x", "Nothing in the text", "to this day"),
    Kind.NON_REFERENTIAL: Choice("n", "Non-referential", "it is likely that"),
    Kind.NOT_ANAPHOR: Choice("w", "Not an anaphor", "IT, the acronym"),
    Kind.UNSURE: Choice("q", "Unsure", ""),
    Kind.SKIPPED: Choice("s", "Skip", ""),
}


def init_app(app: Flask) -> None:
    app.jinja_env.globals.update(CHOICES=CHOICES, MEASURES=MEASURES, Share=Share)
    app.jinja_env.filters.update(words=words, counted=counted, chance=chance)


def words(mention: Mention, text: str) -> str:
    return " … ".join(span.of(text) for span in mention)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def chance(probability: float) -> str:
    """Never 1.0: no model here is certain."""
    return f"{min(probability, 0.99):.2f}".removeprefix("0")
