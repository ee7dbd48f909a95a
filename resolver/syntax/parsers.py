"""What a parser is, and how one is chosen by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from resolver.arrays import STARTERS
from resolver.document import Node, Sentence
from resolver.errors import ModelError


class Parser(Protocol):
    """Making one is cheap: its models load on first use."""

    @property
    def key(self) -> str:
        """Changes whenever the trees would."""

    def split(self, text: str) -> list[Sentence]: ...

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Node]:
        """A tree for each (document text, sentence), with a leaf for each token."""


def check_parser_name(name: str) -> None:
    if name not in {"builtin", "stanza"} and not Path(name).is_file():
        raise ModelError(
            f"There is no parser {name!r}: use builtin, stanza or a file from train-parser."
        )


def load_parser(name: str) -> Parser:
    check_parser_name(name)
    if name == "stanza":
        from resolver.syntax.stanza_parser import StanzaParser

        return StanzaParser()
    from resolver.syntax.builtin import BuiltinParser

    return BuiltinParser(STARTERS / "parser.safetensors" if name == "builtin" else Path(name))
