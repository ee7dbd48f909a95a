"""The two chain models, and loading either from its file."""

from functools import cache
from pathlib import Path

from resolver.arrays import STARTERS, kind_of
from resolver.chains.ranker import ChainRanker
from resolver.chains.versley.model import KIND, VersleyModel

CHAIN_STARTER = STARTERS / "chains.safetensors"
VERSLEY_STARTER = STARTERS / "versley.safetensors"

ChainModel = ChainRanker | VersleyModel


def load_chain_model(path: Path) -> ChainModel:
    return load_versley(path) if kind_of(path) == KIND else ChainRanker.load(path)


def load_versley(path: Path) -> VersleyModel:
    """The starter stays loaded, since folding its support vectors takes a second or two."""
    return _versley_starter() if path == VERSLEY_STARTER else VersleyModel.load(path)


@cache
def _versley_starter() -> VersleyModel:
    return VersleyModel.load(VERSLEY_STARTER)
