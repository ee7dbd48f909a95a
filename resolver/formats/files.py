"""From files and folders to records: the one place that reads input, for every command and page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from resolver.annotations import Annotations
from resolver.document import Node
from resolver.errors import InputError
from resolver.formats.brat import read_brat
from resolver.formats.records import Record, Skipped
from resolver.formats.table import read_table
from resolver.limits import MAX_FILE_BYTES, check_text
from resolver.syntax.treebank import read_trees

_TABLES = (".csv", ".tsv")
_TEXTS = (".txt", ".text")
_STANDOFF = (".ann", ".a2")
_TREEBANKS = (".tree", ".mrg", ".ptb", ".parse")
_COMPANIONS = (*_STANDOFF, ".tree")


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    gold: bool = True  # Whether to read the annotations and trees that lie beside a text.
    complete: bool = False  # See `read_brat`.


@dataclass
class Contents:
    """Of one file: its records and the rows skipped, or else why it was refused."""

    name: str
    records: list[Record] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    error: str | None = None


def read_paths(
    paths: Iterable[Path], options: ReadOptions, label: Callable[[Path], str] = str
) -> Iterator[Contents]:
    """Folders are searched for texts and tables. `label` names a file in messages."""
    seen: set[Path] = set()
    for given in paths:
        files = _files_in(given, (*_TEXTS, *_TABLES)) if given.is_dir() else [_text_beside(given)]
        if not files:
            yield Contents(
                label(given), error=f"{label(given)}: the folder has no .txt or .csv file"
            )
        for path in files:
            if path not in seen:
                seen.add(path)
                yield _Reader(options, label).read(path)


def read_stream(stream: BinaryIO, name: str, encoding: str) -> Contents:
    """Plain text."""
    try:
        text = _decode(stream.read(MAX_FILE_BYTES + 1), encoding)
        check_text(text)
    except InputError as error:
        return Contents(name, error=f"{name}: {error}")
    return Contents(name, [Record(name, text)])


def read_treebank(path: Path) -> Iterator[tuple[str, list[Node]]]:
    """The text and trees of a file, or of each in a folder. The text is the .txt beside it."""
    reader = _Reader(ReadOptions(), str)
    files = _files_in(path, _TREEBANKS) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: the folder has no {', '.join(_TREEBANKS)} file")
    for file in files:
        text = None
        if (beside := _beside(file, _TEXTS)) and beside != file:
            with reader.content(beside) as text:
                pass
        with reader.content(file) as brackets:
            found = read_trees(brackets, text)
        yield found


def _decode(content: bytes, encoding: str) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES // 10**6} MB: split it")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"{encoding!r} is not the name of a text encoding") from error
    except UnicodeError as error:
        raise InputError(
            f"not {encoding.upper()} text: save it as UTF-8, or name its encoding "
            "(--encoding cp1252, or Encoding on the upload form)"
        ) from error
    if "\0" in text:
        raise InputError("not text: it holds zero bytes (if it is UTF-16, name that encoding)")
    return text


@dataclass(frozen=True)
class _Reader:
    options: ReadOptions
    label: Callable[[Path], str]

    def read(self, path: Path) -> Contents:
        name = self.label(path)
        try:
            entries = self._entries(path)
        except InputError as error:
            return Contents(name, error=str(error))
        records = [entry for entry in entries if isinstance(entry, Record)]
        return Contents(name, records, [entry for entry in entries if isinstance(entry, Skipped)])

    def _entries(self, path: Path) -> list[Record | Skipped]:
        suffix = path.suffix.lower()
        if suffix in _COMPANIONS:
            raise InputError(f"{self.label(path)}: needs its text, {path.stem}.txt, beside it")
        if suffix not in (*_TEXTS, *_TABLES, ""):
            raise InputError(
                f"{self.label(path)}: {suffix} is not supported: use .txt, .csv or .tsv"
            )
        with self.content(path) as content:
            if suffix in _TABLES:
                return list(read_table(content, path.stem))
            check_text(content)
        if self.options.gold and not content.strip():
            return [Skipped("whole file", "no text")]
        pmid = re.fullmatch(r"(?i)PMID[-_ ]?(\d+)", path.stem)
        gold = self._gold(path, content) if self.options.gold else {}
        return [Record(path.stem, content, pmid[1] if pmid else None, **gold)]

    def _gold(self, path: Path, text: str) -> dict[str, Any]:
        annotations = Annotations()
        trees: list[Node] = []
        if standoff := _beside(path, _STANDOFF):
            # The BioNLP task leaves most demonstratives unlinked, so an .a2 file is never complete.
            complete = self.options.complete and standoff.suffix.lower() == ".ann"
            with self.content(standoff) as content:
                annotations = read_brat(content, text, complete=complete)
        if brackets := _beside(path, (".tree",)):
            with self.content(brackets) as content:
                _, trees = read_trees(content, text)
        return {"annotations": annotations, "trees": tuple(trees)}

    @contextmanager
    def content(self, path: Path) -> Iterator[str]:
        """Whatever goes wrong with the content is blamed on this file."""
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            yield _decode(content, self.options.encoding)
        except OSError as error:
            raise InputError(f"{self.label(path)}: {error.strerror}") from error
        except InputError as error:
            raise InputError(f"{self.label(path)}: {error}") from error


def _files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def _beside(path: Path, suffixes: Iterable[str]) -> Path | None:
    names = (path.with_suffix(s) for suffix in suffixes for s in (suffix, suffix.upper()))
    return next((name for name in names if name.is_file()), None)


def _text_beside(path: Path) -> Path:
    """Naming an annotation file means its document."""
    return (path.suffix.lower() in _COMPANIONS and _beside(path, _TEXTS)) or path
