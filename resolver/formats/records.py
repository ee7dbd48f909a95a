"""What every reader gives back."""

from dataclasses import dataclass, field

from resolver.annotations import Annotations
from resolver.document import Node, fingerprint


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    pmid: str | None = None
    doi: str | None = None
    annotations: Annotations = field(default_factory=Annotations)
    trees: tuple[Node, ...] = ()

    @property
    def identity(self) -> str:
        if self.pmid:
            return f"pmid:{self.pmid}"
        return f"doi:{self.doi}" if self.doi else f"text:{fingerprint(self.text)}"


@dataclass(frozen=True)
class Skipped:
    """A row or file that holds no document."""

    where: str
    reason: str
