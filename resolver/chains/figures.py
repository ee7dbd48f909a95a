"""References to an article's figures and tables: "Fig. 4B", "4A and 4B", and a caption's "(B)"."""

import re

_LABEL = r"S?\d{1,2}[A-Za-z]?\b"
_REFERENCE = re.compile(
    rf"\b(?:([Ff]ig)(?:ure)?|([Tt]able))s?\.?\s({_LABEL}(?:(?:,? and |, ?|[-–]){_LABEL})*)"
)
_CAPTION = re.compile(r"^Fig(?:ure|\.)?\s(S?\d{1,2})\b\.?[ \t]*\r?$", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*")
_PANEL = re.compile(
    r"(?:(?<=[(–])|(?<=, )|(?<=,)|(?<=; )|(?<=and )|(?<=panel ))[A-Za-z](?![\w'’.])"
)


def figure_labels(text: str) -> dict[int, str]:
    """What each label stands for, such as "fig4b", by the offset at which the label ends."""
    found = {}
    captions = list(_CAPTION.finditer(text))
    for caption, end in zip(
        captions, [*(c.start() for c in captions[1:]), len(text)], strict=False
    ):
        for number, paragraph in enumerate(_PARAGRAPH.finditer(text, caption.end(), end)):
            # After the caption's title and text come only paragraphs about its panels.
            if number > 1 and not paragraph[0].startswith("("):
                break
            for panel in _PANEL.finditer(text, *paragraph.span()):
                found[panel.end()] = f"fig{caption[1]}{panel[0]}".lower()
    for reference in _REFERENCE.finditer(text):
        for label in re.compile(_LABEL).finditer(text, *reference.span(3)):
            found[label.end()] = f"{reference[1] or reference[2]}{label[0]}".lower()
    return found
