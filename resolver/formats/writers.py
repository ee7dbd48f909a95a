"""Every format that annotated documents can be written in, behind one call."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from resolver.formats.bioc import write_bioc_json, write_bioc_xml
from resolver.formats.brat import write_brat_folder
from resolver.formats.conll import write_conll
from resolver.formats.corefud import write_corefud
from resolver.formats.pairs import write_pairs_csv, write_pairs_xlsx
from resolver.formats.records import Record


@dataclass
class Written:
    documents: int = 0
    lost: Counter[str] = field(default_factory=Counter)  # What the format cannot hold, by reason.
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        lost = [f"not held by this format: {what}: {count:,}" for what, count in self.lost.items()]
        return self.notes + lost


@dataclass(frozen=True)
class Writer:
    suffix: str  # Empty for a folder.
    _write: Callable[[Iterable[Record], Path, Counter[str]], None]

    def write(self, records: Iterable[Record], path: Path) -> Written:
        """Holds one record at a time."""
        written = Written()

        def counted() -> Iterator[Record]:
            for record in records:
                written.documents += 1
                yield record

        path.parent.mkdir(parents=True, exist_ok=True)
        self._write(counted(), path, written.lost)
        written.lost = +written.lost
        return written


# By the names in OUTPUT_FORMATS.
WRITERS = {
    "brat": Writer("", write_brat_folder),
    "conll": Writer(".conll", write_conll),
    "corefud": Writer(".conllu", write_corefud),
    "bioc-xml": Writer(".xml", write_bioc_xml),
    "bioc-json": Writer(".json", write_bioc_json),
    "csv": Writer(".csv", write_pairs_csv),
    "xlsx": Writer(".xlsx", write_pairs_xlsx),
}
