"""What the parser's network is made of, for both its trained and its compiled form."""

from collections.abc import Sequence
from dataclasses import dataclass

MAX_PIECES_A_WORD = 6
SHAPES = 32
WIDTHS = 48


@dataclass(frozen=True)
class NetworkSettings:
    tags: Sequence[str]
    labels: Sequence[str]  # The first is "", for a span that is no phrase.
    treebanks: int = 1
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    adapter_rank: int = 32
    lstm_size: int = 200
    lstm_layers: int = 2
    span_size: int = 192
    product_size: int = 96
    dropout: float = 0.15


def span_number(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


def word_shape(word: str) -> int:
    """What the encoder cannot see, since it ignores case."""
    traits = (
        word[0].isupper(),
        any(character.isupper() for character in word[1:]),
        any(character.islower() for character in word),
        any(character.isdigit() for character in word),
        "-" in word,
    )
    return sum(trait << bit for bit, trait in enumerate(traits))
