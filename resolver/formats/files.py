"""From files and folders to records: the one place that reads input, for every command and page."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, BinaryIO

from resolver import limits
from resolver.annotations import Annotations
from resolver.document import Node
from resolver.errors import InputError
from resolver.formats import INPUT_FORMATS, bioc, jsonl, pubmed_xml
from resolver.formats.abstract_text import read_abstract_text
from resolver.formats.brat import read_brat
from resolver.formats.conll import read_conll
from resolver.formats.corefud import read_corefud
from resolver.formats.detection import SUFFIXES, TEXTS, TREEBANKS, detect_format, unsupported
from resolver.formats.identifiers import parse_pmids
from resolver.formats.markup import records_of
from resolver.formats.medline import read_medline
from resolver.formats.pubtator import read_pubtator
from resolver.formats.records import Contents, Entry, NoAbstracts, ReadOptions, Record, Skipped
from resolver.formats.ris import read_ris
from resolver.formats.sources import Input, Source, files_in, members, on_disk, opened, printable
from resolver.formats.spool import Spool
from resolver.formats.table import read_table
from resolver.formats.workbook import read_workbook
from resolver.syntax.treebank import read_trees

__all__ = ["Contents", "ReadOptions", "read_paths", "read_stream", "read_treebank"]

_STANDOFF = (".ann", ".a2")
_COMPANIONS = (*_STANDOFF, *TREEBANKS)
_ARCHIVES = (".zip", ".gz")
_SETTINGS = (".conf", ".a1")  # brat's configuration, and the BioNLP task's proteins.
_ENDS_OF_A_MESSAGE = 400  # Characters.


def read_paths(
    paths: Iterable[Path], options: ReadOptions, label: Callable[[Path], str] = str
) -> Iterator[Contents]:
    """The contents of each file, in folders and archives too. `label` names one in messages."""
    if options.format and options.format not in INPUT_FORMATS:
        raise InputError(
            f"There is no format {options.format!r}: choose from {', '.join(INPUT_FORMATS)}."
        )
    seen: set[PurePath] = set()
    for given in paths:
        if given.is_dir():
            sources = [on_disk(path, label) for path in files_in(given)]
            yield from _read_many(label(given), sources, options, seen)
        elif given.suffix.lower() in _SETTINGS and given.is_file():
            yield Contents(label(given), unread=[given.name])
        else:
            source = on_disk(given, label)
            source = _text_beside(source) or source  # Naming its annotations means the document.
            if source.path not in seen:
                seen.add(source.path)
                yield from _read(source, options)


def read_stream(stream: BinaryIO, name: str, options: ReadOptions) -> Contents:
    """Plain text, unless the options name a format."""
    contents = Contents(name, format=options.format or "text")
    try:
        source = Source(name, PurePath(name), lambda: nullcontext(stream))
        with opened(source, options.encoding) as file:
            _fill(contents, file, options)
    except InputError as error:
        return _refused(contents, error)
    return contents


def read_treebank(path: Path) -> Iterator[tuple[str, list[Node]]]:
    """The text and trees of a file, or of each in a folder. The text is the .txt beside it."""
    paths = (
        [p for p in files_in(path) if p.suffix.lower() in TREEBANKS] if path.is_dir() else [path]
    )
    if not paths:
        raise InputError(f"{path}: the folder has no {', '.join(TREEBANKS)} file")
    for source in (on_disk(found, str) for found in paths):
        text = None
        if (beside := source.beside(TEXTS)) and beside.path != source.path:
            with opened(beside, "utf-8") as file:
                text = file.text()
        with opened(source, "utf-8") as file:
            treebank = read_trees(file.text(), text)
        yield treebank


def _read_many(
    name: str, sources: list[Source], options: ReadOptions, seen: set[PurePath] | None = None
) -> Iterator[Contents]:
    """Of a folder or an archive. Files of other kinds are listed last, as unread."""
    others = []
    is_any_wanted = False
    for source in sources:
        if source.suffix in _SETTINGS or _text_beside(source):
            continue
        is_known = source.suffix in {*SUFFIXES, *_ARCHIVES} - {""}
        if source.suffix in _STANDOFF or not (is_known or options.format):
            others.append(printable(source.path.name))
        else:
            is_any_wanted = True
            if seen is None or source.path not in seen:
                yield from _read(source, options)
            if seen is not None:
                seen.add(source.path)
    if not is_any_wanted:
        yield Contents(name, error=f"{name}: it has no .txt, .csv or other supported file")
    elif others:
        yield Contents(name, unread=others)


def _read(source: Source, options: ReadOptions) -> Iterator[Contents]:
    contents = Contents(source.name)
    try:
        with opened(source, options.encoding) as file:
            if file.start.startswith((b"PK\x03\x04", b"PK\x05\x06")) or source.suffix == ".zip":
                packed = file.seekable()
                archive = zipfile.ZipFile(packed)
                if not _is_workbook(archive, source):
                    yield from _read_many(source.name, members(archive, source), options)
                    return
                contents.format = "xlsx"
                _fill(contents, file, options, packed)
            else:
                contents.format = _format_of(file, options)
                _fill(contents, file, options)
    except InputError as error:
        contents = _refused(contents, error)
        is_guess = source.suffix in TEXTS and not options.format and not contents.pmids_to_fetch
        if is_guess and contents.format and contents.format != "text":
            contents.error = (
                f"{contents.error} (taken for {INPUT_FORMATS[contents.format]}; "
                "--input-format or the upload form names another)"
            )
    yield contents


def _is_workbook(archive: zipfile.ZipFile, source: Source) -> bool:
    names = set(archive.namelist())
    if "xl/workbook.xml" in names or SUFFIXES.get(source.suffix) == "xlsx":
        return True
    if source.suffix != ".zip" and names & {"[Content_Types].xml", "mimetype"}:
        raise unsupported(source.suffix)  # Another office program's file.
    return False


def _format_of(file: Input, options: ReadOptions) -> str:
    source = file.source
    if source.suffix in _STANDOFF:
        raise InputError(f"needs its text, {source.path.stem}.txt, beside it")
    if source.suffix in TEXTS and source.beside(_COMPANIONS):
        return "text"
    return options.format or detect_format(file.head, file.path.suffix.lower(), options.columns)


def _fill(
    contents: Contents, file: Input, options: ReadOptions, packed: IO[bytes] | None = None
) -> None:
    """Only once the whole file has been read."""
    records: Spool[Record] = Spool()
    skipped: Spool[Skipped] = Spool()
    marks_all = contents.format in {"conll", "corefud"} or (
        options.complete and contents.format != "text"
    )
    for number, entry in enumerate(_entries(contents, file, options, packed), start=1):
        if number > limits.MAX_RECORDS:
            raise InputError(f"more than the limit of {limits.MAX_RECORDS:,} records: split it")
        if isinstance(entry, Record):
            if entry.annotations and marks_all:
                entry = replace(entry, has_all_links=True)
            records.append(entry, len(entry.text))
        else:
            skipped.append(entry)
    if not records and not skipped:
        skipped.append(Skipped("whole file", "no records"))
    contents.records, contents.skipped = records, skipped


def _refused(contents: Contents, error: InputError) -> Contents:
    pmids = error.__cause__.pmids if isinstance(error.__cause__, NoAbstracts) else []
    message = str(error)
    if len(message) > 2 * _ENDS_OF_A_MESSAGE:  # It quotes something huge.
        message = f"{message[:_ENDS_OF_A_MESSAGE]}...{message[-_ENDS_OF_A_MESSAGE:]}"
    return replace(contents, error=printable(message), pmids_to_fetch=pmids)


def _entries(
    contents: Contents, file: Input, options: ReadOptions, packed: IO[bytes] | None
) -> Iterable[Entry]:
    name = file.path.stem.encode(errors="replace").decode()  # A file's name need not be Unicode.
    match contents.format:
        case "csv":
            return read_table(file.text(), name, options.columns, contents)
        case "xlsx":
            book = packed or file.seekable()
            return read_workbook(book, name, options.columns, contents, file.source.allowance)
        case "jsonl":
            first_line = file.head.lstrip().partition("\n")[0].strip()
            if first_line == "{" or first_line.startswith("["):
                objects = jsonl.objects_of_array(file.text())
            else:
                objects = jsonl.objects_by_line(file.lines(limits.MAX_STREAMED_BYTES))
            return jsonl.read_jsonl(objects, name, options, contents)
        case "pubmed-xml":
            return pubmed_xml.read_pubmed_xml(records_of(file, pubmed_xml.TAGS), name)
        case "medline":
            return read_medline(file.lines(), name)
        case "abstract-text":
            return read_abstract_text(file.lines(), name)
        case "pmids":
            raise NoAbstracts("a list of PMIDs has no abstracts", parse_pmids(file.text()))
        case "ris":
            return read_ris(file.lines(), name)
        case "bioc-xml":
            return bioc.read_bioc(bioc.documents_of_xml(records_of(file, bioc.TAGS)), name, options)
        case "bioc-json":
            return bioc.read_bioc(bioc.documents_of_json(file.text()), name, options)
        case "pubtator":
            return read_pubtator(file.lines())
        case "conll":
            return read_conll(file.lines(), name, options)
        case "corefud":
            return read_corefud(file.lines(), name, options)
        case "trees":
            text, trees = read_trees(file.text())
            return [_document(name, text, options, trees=trees if options.gold else [])]
        case _:
            return [_document(name, file.text(), options, beside=file.source)]


def _document(
    name: str,
    text: str,
    options: ReadOptions,
    *,
    beside: Source | None = None,
    trees: Iterable[Node] = (),
) -> Entry:
    """A file that is one document."""
    limits.check_text(text)
    if options.gold and not text.strip():
        return Skipped("whole file", "no text")
    annotations, complete = Annotations(), False
    if options.gold and beside:
        if standoff := beside.beside(_STANDOFF):
            # The BioNLP task leaves most demonstratives unlinked, so an .a2 file is never complete.
            complete = options.complete and standoff.suffix == ".ann"
            with opened(standoff, options.encoding) as file:
                annotations = read_brat(
                    file.text(), text, complete=complete, triggers=options.triggers
                )
        if brackets := beside.beside(TREEBANKS):
            with opened(brackets, options.encoding) as file:
                _, trees = read_trees(file.text(), text)
    pmid = re.fullmatch(r"(?i)PMID[-_ ]?(\d+)", name)
    return Record(name, text, pmid[1] if pmid else None, None, annotations, tuple(trees), complete)


def _text_beside(source: Source) -> Source | None:
    return source.beside(TEXTS) if source.suffix in _COMPANIONS else None
