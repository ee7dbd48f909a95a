"""The two chain models, and loading either from its file."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from resolver.arrays import STARTERS, kind_of
from resolver.chains.linking import Chains
from resolver.chains.ranker import ChainRanker
from resolver.document import Document

if TYPE_CHECKING:
    from resolver.chains.versley.model import VersleyModel

CHAIN_STARTER = STARTERS / "chains.safetensors"
VERSLEY_STARTER = STARTERS / "versley.safetensors"
VERSLEY_KIND = "versley"


@runtime_checkable
class ChainModel(Protocol):
    def chains(self, document: Document) -> Chains: ...


def load_chain_model(path: Path) -> "ChainRanker | VersleyModel":
    return load_versley(path) if kind_of(path) == VERSLEY_KIND else ChainRanker.load(path)


def load_versley(path: Path) -> "VersleyModel":
    """The starter stays loaded, since folding its support vectors takes seconds."""
    from resolver.chains.versley.model import VersleyModel  # Its kernels bring scikit-learn.

    return _once(path) if path == VERSLEY_STARTER else VersleyModel.load(path)


@cache
def _once(path: Path) -> "VersleyModel":
    from resolver.chains.versley.model import VersleyModel

    return VersleyModel.load(path)
