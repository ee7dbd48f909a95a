"""CoNLL-2012, and the shorter rows that other corpora write in its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from resolver.annotations import Annotations, Kind, Mention, extent
from resolver.document import Node, Span
from resolver.errors import InputError
from resolver.formats import losses
from resolver.formats.chains import BracketReader, Layout, bracket_cells, chains_to_write
from resolver.formats.marks import Marks
from resolver.formats.records import Entry, ReadOptions, Record, Skipped, blaming
from resolver.limits import MAX_DOCUMENT_CHARACTERS, check_text
from resolver.syntax.treebank import read_trees

BEGIN = re.compile(r"(?i)# ?begin document\b(.*)")

_END = re.compile(r"(?i)# ?end document")
_NAME = re.compile(r"\s*\(?(.*?)\)?;?(?:\s*part (\d{1,9}))?")
_SPELLINGS = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "/.": ".", "/?": "?", "/-": "-",
}  # fmt: skip

_Row = tuple[int, list[str]]  # A line's number and its cells.


def read_conll(
    lines: Iterable[tuple[int, str]], name: str, options: ReadOptions
) -> Iterator[Entry]:
    """The format has no spacing, so the text is its words between spaces, a sentence a line."""
    sentences: list[list[_Row]] | None = None
    heading, first_line, count = "", 0, 0
    for number, line in lines:
        if begin := BEGIN.match(line):
            if sentences is not None:
                break
            sentences, heading, first_line, count = [[]], begin[1].strip(), number, count + 1
        elif sentences is None:
            if line.strip() and (_END.match(line) or not line.startswith("#")):
                raise InputError(f"line {number}: this is outside #begin document and its end")
        elif _END.match(line):
            own_name = _name(heading) or (name if count == 1 else f"{name}-{count}")
            yield _entry([rows for rows in sentences if rows], own_name, first_line, options)
            sentences = None
        elif number - first_line > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"line {first_line}: the document is past the limit: split it")
        elif not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            sentences[-1].append(
                (number, line.split("\t") if "\t" in line.strip() else line.split())
            )
    if sentences is not None:
        raise InputError(f"line {first_line}: the document has no #end document; is it cut short?")


def write_conll(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    parts: Counter[str] = Counter()
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            name = re.sub(r"[\s()#;]|^$", "_", record.id)
            file.writelines(f"{line}\n" for line in _lines(record, name, parts[name], lost))
            parts[name] += 1


def _name(heading: str) -> str:
    found = _NAME.fullmatch(heading[:500])
    if not found:
        return ""
    return f"{found[1]}-{found[2]}" if int(found[2] or 0) else found[1]


def _entry(sentences: list[list[_Row]], name: str, line: int, options: ReadOptions) -> Entry:
    if not sentences:
        return Skipped(f"line {line}", "no text")
    words: list[Span] = []
    pieces: list[str] = []
    brackets = BracketReader()
    for rows in sentences:
        for number, cells in rows:
            while cells and not cells[-1].strip() and len(cells) > len(rows[0][1]):
                cells.pop()
            with blaming(f"line {number}"):
                word = _word(cells, rows[0][1])
                if options.gold and (cell := cells[-1].strip()) not in {"-", "_", "*", ""}:
                    brackets.add(cell, len(words), number)
            start = words[-1].end + 1 if words else 0
            words.append(Span(start, start + len(word)))
            pieces += [word, " "]
        pieces[-1] = "\n"
    text = "".join(pieces[:-1])
    with blaming(f"line {line}"):
        check_text(text)
    if not options.gold:
        return Record(name, text)
    marks = Marks(text)
    chains: dict[str, list[Mention]] = defaultdict(list)
    for number, mention in enumerate(brackets.finish()):
        chains[mention.entity].append(marks.add_mention(str(number), "", mention.spans(words)))
    for chain in chains.values():
        marks.add_chain(chain)
    annotations = marks.annotations(complete=options.complete, triggers=options.triggers)
    return Record(name, text, annotations=annotations, trees=_trees(sentences, text))


def _word(cells: list[str], first_row: list[str]) -> str:
    """The fourth cell of a full row; in a short one, the cell before the brackets."""
    if len(cells) < 2 or min(len(cells), 5) != min(len(first_row), 5):
        raise InputError(
            "a row needs a word and its coreference cell, in the same columns as others"
        )
    if not (word := cells[3 if len(cells) >= 5 else -2].strip()):
        raise InputError("the row has no word")
    return _SPELLINGS.get(word, word)


def _trees(sentences: list[list[_Row]], text: str) -> tuple[Node, ...]:
    """From the parse bits, if every sentence has them."""
    if not all(len(rows[0][1]) > 6 and rows[0][1][5].startswith("(") for rows in sentences):
        return ()
    lines = []
    for rows in sentences:
        for number, cells in rows:
            if len(cells) <= 6 or cells[5].count("*") != 1:
                raise InputError(f"line {number}: the row has no parse bit")
            tag, word = (
                "".join(cell.split()).replace("(", "-LRB-").replace(")", "-RRB-")
                for cell in (cells[4], _word(cells, cells))
            )
            lines.append(cells[5].replace("(", " (").replace("*", f" ({tag} {word})"))
    with blaming(f"in the parse bits from line {sentences[0][0][0]}, counting words"):
        return tuple(read_trees("\n".join(lines), text)[1])


def _lines(record: Record, name: str, part: int, lost: Counter[str]) -> Iterator[str]:
    reasons = (losses.UNDECIDED, losses.SENSES, losses.TREES, losses.BASES, losses.APPOSITIONS)
    losses.count(record, lost, *reasons, losses.IDENTIFIERS)
    _count_other_answers(record.annotations, lost)
    chains = chains_to_write(record.annotations, lost)
    lost["discontinuous mentions, written with their gaps"] += sum(
        len(mention) > 1 for chain in chains for mention in chain
    )
    layout = Layout(record.text, [mention for chain in chains for mention in chain])
    # One mention to a run of words, and a continuous one has the first claim.
    owners: dict[tuple[int, int], tuple[int, Mention]] = {}
    numbered = [(entity, mention) for entity, chain in enumerate(chains) for mention in chain]
    for entity, mention in sorted(numbered, key=lambda pair: len(pair[1])):
        for run in layout.runs(whole := (extent(mention),)):
            owners.setdefault(run, (entity, whole))
    lost["mentions that have the same words as another"] += len(numbered) - len(owners)
    parts = [
        (*layout.runs(mention)[0], str(entity), str(entity))
        for entity, owned in groupby(sorted(owners.values()), key=lambda owner: owner[0])
        for mention in layout.bracketable([mention for _, mention in owned], lost)
    ]
    cells = bracket_cells(parts)
    sentences = [[layout.words[n].of(record.text) for n in s] for s in layout.sentences]
    lost["documents' own spacing"] += "\n".join(map(" ".join, sentences)) != record.text
    yield f"#begin document ({name}); part {part:03}"
    for numbers, words in zip(layout.sentences, sentences, strict=True):
        for position, (number, word) in enumerate(zip(numbers, words, strict=True)):
            brackets = "|".join(cells.get(number, "-"))
            yield f"{name}\t{part}\t{position}\t{word}\t-\t*\t-\t-\t-\t-\t*\t{brackets}"
        yield ""
    yield "#end document"


def _count_other_answers(annotations: Annotations, lost: Counter[str]) -> None:
    for answer in annotations.answers:
        if answer.kind is Kind.SAME:
            lost["answers with several antecedents"] += len(answer.antecedents) > 1
        elif answer.kind not in {Kind.UNSURE, Kind.SKIPPED}:
            lost[f"answers of the kind {answer.kind}"] += 1
    lost["links to one of several antecedents"] += sum(
        link.relation == "member" for link in annotations.links
    )
