"""The forms in which `resolve` writes documents, to the terminal or to shards."""

import json
from dataclasses import dataclass

from resolver.document import Document
from resolver.formats.expanded import CONFIDENT, expand

SUFFIXES = {"text": ".txt", "jsonl": ".jsonl", "expanded": ".txt", "html": ".html"}


@dataclass(frozen=True)
class Printing:
    """The output is `start()`, each `document()` and `end()`. They end their own lines."""

    form: str
    layers: tuple[str, ...] = ()
    confidence: float = CONFIDENT

    def start(self) -> str:
        from resolver.formats.page import PAGE_START  # Not at the top, so that --help is instant.

        return f"{PAGE_START}\n" if self.form == "html" else ""

    def end(self) -> str:
        from resolver.formats.page import PAGE_END

        return f"{PAGE_END}\n" if self.form == "html" else ""

    def document(self, name: str, document: Document, *, is_first: bool) -> str:
        from resolver.formats.output import to_json, to_text
        from resolver.formats.page import to_html

        if self.form == "expanded":  # An empty line parts the documents.
            lines = "\n" * (not is_first) + expand(document, self.confidence).removesuffix("\n")
        elif self.form == "jsonl":
            lines = json.dumps(to_json(name, document, self.layers))
        else:
            lines = (to_html if self.form == "html" else to_text)(name, document, self.layers)
        return lines + "\n"
