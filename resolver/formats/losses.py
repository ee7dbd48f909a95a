"""What several formats cannot hold. Each reason reads on from a count: "3 senses of nouns"."""

from collections import Counter
from collections.abc import Callable

from resolver.annotations import Kind
from resolver.formats.records import Record

UNDECIDED = "answers of unsure or skipped"
SENSES = "senses of nouns"
TREES = "trees"
BASES = "answers' bases (ruled, agreed, single or imported)"
APPOSITIONS = "appositions"
IDENTIFIERS = "documents' DOIs, or PMIDs that are not in their names"
CONTROL_CHARACTERS = "control characters, each written as a space"

_COUNTS: dict[str, Callable[[Record], int]] = {
    UNDECIDED: lambda r: sum(a.kind in {Kind.UNSURE, Kind.SKIPPED} for a in r.annotations.answers),
    SENSES: lambda r: len(r.annotations.senses),
    TREES: lambda r: len(r.trees),
    BASES: lambda r: len(r.bases),
    APPOSITIONS: lambda r: sum(k.relation == "apposition" for k in r.annotations.links),
    IDENTIFIERS: lambda r: bool(r.doi) or (r.pmid or "") not in r.id,
}


def count(record: Record, lost: Counter[str], *reasons: str) -> None:
    for reason in reasons:
        lost[reason] += _COUNTS[reason](record)
