"""brat standoff (.ann), and the BioNLP coreference task's variant of it (.a2)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from resolver.annotations import Annotations, Mention, extent
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats import losses
from resolver.formats.marks import (
    MENTION_TYPES,
    RELATION_ROLES,
    Marks,
    relations_of,
    sense_keys,
    typed_mentions,
)
from resolver.formats.records import Record

_MENTION = re.compile(r"(T\S+)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+([^\t]*).*)?")
_SENSE = re.compile(r"N\S+\s+Reference (T\S+) (?i:wordnet):([^\s%]+%(?:1:\S+|none))(?:\s.*)?")
_RELATION = re.compile(r"(?:R\S+|\*)\s+(\S+)((?: +(?:\S+:)?T\S+){2,})(?:\s.*)?")
_LONGEST_FILE_NAME = 100


def read_brat(
    standoff: str,
    text: str,
    *,
    complete: bool = False,
    triggers: Callable[[str], Sequence[Span]] | None = None,
) -> Annotations:
    marks = Marks(text)
    lines = list(enumerate((line.strip() for line in re.split(r"\r\n?|\n", standoff)), start=1))
    # Mentions first, since a relation may come before those that it names.
    for number, line in sorted(lines, key=lambda numbered: not numbered[1].startswith("T")):
        try:
            if line.startswith("T"):
                _read_mention(line, marks)
            elif line.startswith(("R", "*")):
                _read_relation(line, marks)
            elif sense := _SENSE.fullmatch(line):
                marks.add_sense(extent(marks.named(sense[1])), sense[2])
            elif line and not re.match(r"[AEMN#]\d*\s", line):
                raise InputError("this is not a line of brat standoff")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    return marks.annotations(complete=complete, triggers=triggers)


def write_brat(annotations: Annotations, text: str) -> str:
    """One two-argument R line a link."""
    types = typed_mentions(annotations)
    ids = {mention: f"T{number}" for number, mention in enumerate(types, start=1)}
    lines = []
    for mention, kind in types.items():
        parts = _within_lines(mention, text)
        offsets = ";".join(f"{part.start} {part.end}" for part in parts)
        words = " ".join(part.of(text) for part in parts)
        lines.append(f"{ids[mention]}\t{kind} {offsets}\t{words}")
    for number, (name, later, earlier) in enumerate(relations_of(annotations), start=1):
        roles = RELATION_ROLES[name]
        lines.append(f"R{number}\t{name} {roles[0]}:{ids[later]} {roles[1]}:{ids[earlier]}")
    senses = [(noun, key) for noun in annotations.senses for key in sense_keys(noun)]
    for number, (noun, key) in enumerate(senses, start=1):
        lines.append(f"N{number}\tReference {ids[noun.span,]} WordNet:{key}\t{noun.lemma}")
    return "".join(line + "\n" for line in lines)


def write_brat_folder(records: Iterable[Record], folder: Path, lost: Counter[str]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "annotation.conf").write_bytes(_configuration().encode())
    taken: Counter[str] = Counter()
    for record in records:
        # Names come from users' files: they may hold slashes, or differ only in case.
        name = re.sub(r"[^\w.-]|^\.|^$", "_", record.id, flags=re.ASCII)[:_LONGEST_FILE_NAME]
        while repeats := taken[name.lower()]:
            taken[name.lower()] += 1
            name += f"-{repeats + 1}"
        taken[name.lower()] = 1
        text, annotations = record.text, record.annotations
        (folder / f"{name}.txt").write_bytes(text.encode())
        (folder / f"{name}.ann").write_bytes(write_brat(annotations, text).encode())
        losses.count(record, lost, losses.UNDECIDED, losses.TREES, losses.BASES, losses.IDENTIFIERS)
        lost["mentions cut in two at a line break or tab"] += sum(
            _within_lines(mention, text) != mention for mention in typed_mentions(annotations)
        )


def _configuration() -> str:
    relations = [
        f"{name}\t{later}:<ENTITY>, {earlier}:<ENTITY>"
        for name, (later, earlier) in RELATION_ROLES.items()
    ]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = ["[entities]", *MENTION_TYPES, "", "[relations]", *relations, overlap]
    return "\n".join([*sections, "", "[events]", "", "[attributes]", ""])


def _within_lines(mention: Mention, text: str) -> Mention:
    """A standoff line cannot hold a line break or a tab, so the spans are cut at them."""
    line = re.compile(r"[^\t-\r\x1c-\x1e\x85\u2028\u2029]+")
    return tuple(
        Span(*part.span()) for s in mention for part in line.finditer(text, s.start, s.end)
    )


def _read_mention(line: str, marks: Marks) -> None:
    if not (match := _MENTION.fullmatch(line)):
        raise InputError("a mention needs an id, a type, and start and end offsets")
    name, kind, offsets, words = match.groups()
    spans = [Span(*map(int, pair.split())) for pair in offsets.split(";")]
    marks.add_mention(name, kind, spans, words or "")


def _read_relation(line: str, marks: Marks) -> None:
    match = _RELATION.fullmatch(line)
    if not match:
        if line.startswith("R") and re.fullmatch(r"\S+\s+\S+(?: +\S+:[TE]\S+){2,}\s*", line):
            return  # Between events, which are no concern of ours.
        raise InputError("a relation needs an id, a type and two mentions")
    arguments = [argument.rpartition(":")[::2] for argument in match[2].split()]
    marks.add_relation(match[1], arguments, is_chain=line.startswith("*"))
