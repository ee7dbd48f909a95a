"""Which part of a full article an offset is in, by the usual headings."""

import re
from bisect import bisect_right
from collections.abc import Iterable

_HEADINGS = {
    "introduction": "background|introduction",
    "results": "results|discussion|conclusion",
    "methods": "(?:materials and |experimental )?(?:methods|procedures)",
    "captions": "figure|table",
    "credits": "acknowledg|abbreviations|authors?['’]? contrib|competing|supporting|supplementary",
}
SECTIONS = tuple(_HEADINGS)

_NAMED = "|".join(f"(?P<{name}>{words})" for name, words in _HEADINGS.items())
_HEADING = re.compile(rf"^(?:{_NAMED})[\w ]{{0,20}}\r?$", re.MULTILINE | re.IGNORECASE)


def sections_at(offsets: Iterable[int], text: str) -> list[str | None]:
    """One of SECTIONS for each; None before the first heading, and so in an abstract."""
    headings = list(_HEADING.finditer(text))
    starts, names = [h.start() for h in headings], [None, *(h.lastgroup for h in headings)]
    return [names[bisect_right(starts, offset)] for offset in offsets]
