"""A resolved document as HTML that needs no other file and no script."""

from collections import defaultdict
from collections.abc import Collection
from html import escape
from itertools import pairwise

from resolver.document import Anaphor, Document, Span, Status
from resolver.syntax.treebank import write_tree

# Colours are translucent, so they suit a light or a dark notebook.
_STYLE = """\
.anaphora { max-width: 70ch; font: 1rem/1.7 system-ui, sans-serif; }
.anaphora p { white-space: pre-wrap; overflow-wrap: anywhere; }
.anaphora mark { color: inherit; font-weight: 600; background: #e9a40040; border-radius: 2px; }
.anaphora u { text-decoration: underline dotted; text-underline-offset: .2em; }
.anaphora [data-number]::after {
  content: attr(data-number); font: 400 .7em/0 system-ui; vertical-align: super; padding: 0 .15em;
}
.anaphora table { border-collapse: collapse; width: 100%; margin-bottom: 1.5rem; font-size: .9em; }
.anaphora th, .anaphora td {
  padding: .15em .8em .15em 0; border-bottom: 1px solid #8886;
  text-align: left; vertical-align: top;
}
.anaphora pre { white-space: pre-wrap; font-size: .8em; }"""
_MOST_HIGHLIGHTED = 200  # A rule each, which browsers try on every move of the pointer.
_STATUSES = {Status.NON_REFERENTIAL: "not referential", Status.NO_ANTECEDENT: "no antecedent"}


def _style(anaphors: int) -> str:
    selectors = ",".join(
        f".anaphora:has(.n{n}:hover) .n{n}" for n in range(1, min(anaphors, _MOST_HIGHLIGHTED) + 1)
    )
    return _STYLE + (f"\n{selectors} {{ background: #3b82f650; }}" if selectors else "")


PAGE_START = f"""\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Resolved anaphors</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 70ch; margin: 2rem auto; padding: 0 1rem; font-family: system-ui, sans-serif; }}
{_style(_MOST_HIGHLIGHTED)}
</style>
</head>
<body>
<main>
<h1>Resolved anaphors</h1>
<p>Anaphors are marked and numbered, and antecedents underlined. Point at one for its link.</p>"""
PAGE_END = "</main>\n</body>\n</html>"


def to_notebook(document: Document) -> str:
    section = to_html("", document, ("acronyms", "chains"))
    return f"<style>\n{_style(len(document.anaphors))}\n</style>\n{section}"


def to_html(name: str, document: Document, layers: Collection[str]) -> str:
    """One section, for between PAGE_START and PAGE_END."""
    text = document.text

    def words(span: Span) -> str:
        return escape(" ".join(span.of(text).split()))

    def answer(anaphor: Anaphor) -> str:
        if not anaphor.antecedent:
            return f"<i>{_STATUSES[anaphor.status]}</i>"
        return words(anaphor.antecedent) + (f" = {words(anaphor.entity)}" if anaphor.entity else "")

    answers = [
        [str(number), words(anaphor.span), answer(anaphor), f"{anaphor.probability:.2f}"]
        for number, anaphor in enumerate(document.anaphors, start=1)
    ]
    parts = [
        f"<h2>{escape(name)}</h2>" if name else "",
        f"<p>{_marked(document)}</p>",
        _table(["No.", "Anaphor", "Refers to", "Probability"], answers, linked=True),
    ]
    if "chains" in layers:
        parts.append(_table(["Chain"], [[" = ".join(map(words, c))] for c in document.chains]))
    if "acronyms" in layers:
        acronyms = [[words(a.short), words(a.long)] for a in document.acronyms]
        parts.append(_table(["Acronym", "Stands for"], acronyms))
    if "senses" in layers:
        senses = [[words(s.span), escape(s.key), f"{s.probability:.2f}"] for s in document.senses]
        parts.append(_table(["Noun", "Sense", "Probability"], senses))
    if "trees" in layers:
        trees = "\n".join(write_tree(s.tree, text) for s in document.sentences if s.tree)
        parts.append(f"<pre>{escape(trees)}</pre>")
    return "\n".join(['<section class="anaphora">', *filter(None, parts), "</section>"])


def _marked(document: Document) -> str:
    """Phrases overlap, so the text is cut at every edge and each piece names those it lies in."""
    opening: dict[int, list[tuple[str, int, Span]]] = defaultdict(list)
    for number, anaphor in enumerate(document.anaphors, start=1):
        opening[anaphor.span.start].append(("mark", number, anaphor.span))
        if anaphor.antecedent:
            opening[anaphor.antecedent.start].append(("u", number, anaphor.antecedent))
    ends = {span.end for phrases in opening.values() for _, _, span in phrases}
    pieces = []
    inside: list[tuple[str, int, Span]] = []
    for start, end in pairwise(sorted({0, len(document.text), *opening, *ends})):
        inside = [phrase for phrase in inside if phrase[2].end > start] + opening[start]
        piece = escape(document.text[start:end])
        if referring := [f"n{number}" for tag, number, _ in inside if tag == "u"]:
            piece = f'<u class="{" ".join(referring)}">{piece}</u>'
        for _, number, span in (phrase for phrase in reversed(inside) if phrase[0] == "mark"):
            label = f' data-number="{number}"' if span.end == end else ""
            piece = f'<mark class="n{number}"{label}>{piece}</mark>'
        pieces.append(piece)
    return "".join(pieces)


def _table(headings: list[str], rows: list[list[str]], *, linked: bool = False) -> str:
    lines = ["<table>", "<tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>"]
    for number, row in enumerate(rows, start=1):
        start = f'<tr class="n{number}">' if linked else "<tr>"
        lines.append(start + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>")
    return "\n".join([*lines, "</table>"]) if rows else ""
