"""How the kinds of answer, and numbers, are put to people."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from flask import Flask, request
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from annotator.search import HIT_CLOSES, HIT_OPENS
from resolver.annotations import Kind, Mention
from resolver.document import Acronym
from resolver.evaluation.metrics import Share
from resolver.formats.markup import NOT_IN_XML
from resolver.lexicon.acronyms import uses_of


class Choice(NamedTuple):
    key: str
    name: str
    example: str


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

TASKS = {"anaphor": "Anaphors", "noun": "Senses"}  # By kind of item, as is the next.
SCREENS = {"anaphor": "annotate", "noun": "senses"}

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def init_app(app: Flask) -> None:
    app.jinja_env.globals.update(
        CHOICES=CHOICES,
        Share=Share,
        TASKS=TASKS,
        SCREENS=SCREENS,
        here_with=here_with,
    )
    app.jinja_env.filters.update(
        words=words,
        counted=counted,
        chance=chance,
        spaced=spaced,
        expanded=expanded,
        markdown=markdown,
        with_hits=with_hits,
        in_xml=in_xml,
    )


def words(mention: Mention, text: str) -> str:
    return " … ".join(span.of(text) for span in mention)


def expanded(words: str, text: str, acronyms: Sequence[Acronym]) -> Markup:
    """Some words of the text, with each short form among them explained."""
    parts, done = [], 0
    for span, acronym in uses_of(acronyms, text, words):
        explained = Markup('<abbr title="{}">{}</abbr>').format(
            acronym.long.of(text), span.of(words)
        )
        parts += [escape(words[done : span.start]), explained]
        done = span.end
    return Markup().join([*parts, words[done:]])


def markdown(text: str) -> Markup:
    """HTML in it stays text."""
    return Markup(_MARKDOWN.render(text))


def with_hits(snippet: str) -> Markup:
    hit = f"(?s){HIT_OPENS}(.*?){HIT_CLOSES}"
    return Markup(re.sub(hit, r"<mark>\1</mark>", str(escape(snippet))))


def in_xml(markup: str) -> Markup:
    return Markup(NOT_IN_XML.sub(" ", markup))


def here_with(**changes: object) -> str:
    """This page's address, with some arguments changed."""
    arguments = {k: v for k, v in (request.args.to_dict() | changes).items() if v not in ("", None)}
    return request.script_root + request.path + ("?" + urlencode(arguments) if arguments else "")


def spaced(lemma: str) -> str:
    return lemma.replace("_", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def chance(probability: float) -> str:
    """Never 1.0: no model here is certain."""
    return f"{min(probability, 0.99):.2f}".removeprefix("0")
