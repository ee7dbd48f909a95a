"""What every reader gives back, and every writer takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from resolver.annotations import Annotations
from resolver.document import Node, Span, fingerprint
from resolver.errors import InputError

NO_ABSTRACT = "no abstract"


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    pmid: str | None = None
    doi: str | None = None
    annotations: Annotations = field(default_factory=Annotations)
    trees: tuple[Node, ...] = ()
    has_all_links: bool = field(default=False, compare=False)  # So a missing one is a negative.
    # The other fields of a line of JSON.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # For writers: on what each answer rests, such as "agreed", by the anaphor's start.
    bases: Mapping[int, str] = field(default_factory=dict, hash=False)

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
    pmid: str | None = None


Entry = Record | Skipped


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    gold: bool = True  # Whether to read annotations and trees, in a file or beside it.
    complete: bool = False  # See `Marks.annotations`.
    format: str | None = None  # One of INPUT_FORMATS; else the content tells.
    # For any of COLUMN_ROLES, its heading or its number from 1; "" for no such column.
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    # Where a text's anaphors start, if not only at the seven words. Other gold stays links.
    triggers: Callable[[str], Sequence[Span]] | None = None


@dataclass
class Contents:
    """Of one file: its records and the rows skipped, or else why it was refused.

    A folder or an archive ends with one of its own, if it has files that were not read.
    The fields from `format` on are for a preview, and are filled in for a refused file too.
    """

    name: str
    records: Sequence[Record] = field(default_factory=list)
    skipped: Sequence[Skipped] = field(default_factory=list)
    error: str | None = None
    unread: list[str] = field(default_factory=list)  # The names of those files.
    format: str | None = None
    headings: list[str] = field(default_factory=list)  # Of a table, or the keys of JSON Lines.
    columns: dict[str, str] = field(default_factory=dict)  # The heading used for each role.
    pmids_to_fetch: list[str] = field(default_factory=list)  # Of a file with no abstracts.

    def unread_line(self) -> str:
        names = ", ".join(self.unread[:3]) + ", ..." * (len(self.unread) > 3)
        return f"{self.name}: {len(self.unread):,} not read, as no kind of document ({names})"


class NoAbstracts(InputError):
    """The file names articles, and PubMed has their text."""

    def __init__(self, cause: str, pmids: Sequence[str]) -> None:
        self.pmids = list(dict.fromkeys(pmids))
        super().__init__(f"{cause}; fetch them from PubMed by PMID ({len(self.pmids):,} found)")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Whatever is wrong with the input is said to be wrong at this place."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
