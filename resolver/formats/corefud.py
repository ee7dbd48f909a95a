"""CoNLL-U with CorefUD's Entity, SplitAnte and Bridge. Spacing is kept, so the text is exact."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from resolver.annotations import Annotations, Kind, Link, Mention
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats import losses
from resolver.formats.chains import Bracketed, BracketReader, Layout, bracket_cells, chains_to_write
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.marks import KIND_TYPES, Marks, relations_of
from resolver.formats.records import Entry, ReadOptions, Record, Skipped, blaming
from resolver.limits import MAX_DOCUMENT_CHARACTERS, check_text

_FIELDS = "eid-etype-head-other"
_ID = re.compile(r"(\d{1,9})(?:-(\d{1,9})|(\.\d+))?")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\(?:[strnp\\]|u(?![dD][89a-fA-F]|0000)[0-9a-fA-F]{4})")
_KIND = re.compile(r"\banaphor:(\w+)")
_RELATIONS = {"SplitAnte": "member", "Bridge": "pointer"}


def read_corefud(
    lines: Iterable[tuple[int, str]], name: str, options: ReadOptions
) -> Iterator[Entry]:
    """Sentences are joined by a space and paragraphs by a newline, unless the file says how."""
    document = _Document(name, 1, _FIELDS, options)
    count = 0
    for number, line in lines:
        key, _, value = (part.strip() for part in line[1:].partition("="))
        if line.startswith("#") and key in {"newdoc", "newdoc id"}:
            if count or document.words:
                yield document.entry()
            count += 1
            document = _Document(value or f"{name}-{count}", number, document.fields, options)
            continue
        try:
            if line.startswith("#"):
                document.add_comment(key, value)
            elif line.strip():
                document.add_row(line.split("\t"), number)
            else:
                document.end_sentence()
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    yield document.entry()


class _Document:
    def __init__(self, name: str, line: int, fields: str, options: ReadOptions) -> None:
        self.name, self.line, self.fields, self.options = name, line, fields, options
        self.pmid: str | None = None
        self.doi: str | None = None
        self.words: list[Span] = []
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""  # What comes before the next word.
        self._is_gap_given = True
        self._token = ""  # What is left of a token of several words,
        self._token_span = Span(0, 0)  # where that lies,
        self._token_last = 0  # and the number of its last word.
        self._brackets = BracketReader(self._entity)
        self._relations: list[tuple[str, str, str, list[Bracketed]]] = []

    def add_comment(self, key: str, value: str) -> None:
        if key == "global.Entity":
            self.fields = value
        elif key == "meta::pmid":
            self.pmid = read_pmid(value)
        elif key == "meta::doi":
            self.doi = find_doi(value)
        elif key in {"newpar", "newpar id"} and not self._is_gap_given:
            self._gap = "\n"

    def end_sentence(self) -> None:
        self._token_last = 0

    def add_row(self, cells: list[str], line: int) -> None:
        if len(cells) != 10 or not (number := _ID.fullmatch(cells[0])) or not cells[1]:
            raise InputError("a row of CoNLL-U needs a number, a word and eight more cells")
        if len(self.words) > MAX_DOCUMENT_CHARACTERS:
            raise InputError("the document is past the limit: split it")
        form = cells[1]
        misc = dict(item.partition("=")[::2] for item in cells[9].strip().split("|"))
        if number[2]:
            self._token, self._token_last = form, int(number[2])
            self._token_span = self._write(form, misc)
            return
        if number[3]:
            self.words.append(Span(self._length, self._length))
        elif int(number[1]) > self._token_last:
            self.words.append(self._write(form, misc))
        elif self._token.startswith(form):  # "Zurbarán's", but not "du" for "de le".
            start = self._token_span.end - len(self._token)
            self.words.append(Span(start, start + len(form)))
            self._token = self._token[len(form) :]
        else:
            self.words.append(self._token_span)
        if self.options.gold:
            opened = self._brackets.add(misc.get("Entity", ""), len(self.words) - 1, line)
            for key in _RELATIONS.keys() & misc.keys():
                for pair in misc[key].split(","):
                    earlier, _, later = pair.partition(":")[0].partition("<")
                    self._relations.append((_RELATIONS[key], earlier, later, opened))

    def entry(self) -> Entry:
        text = "".join(self._pieces) + (self._gap if self._is_gap_given else "")
        if not text.strip():
            return Skipped(f"line {self.line}", "no text")
        mentions = self._brackets.finish()
        with blaming(f"line {self.line}"):
            check_text(text)
            annotations = self._gold(text, mentions) if self.options.gold else Annotations()
        return Record(self.name, text, self.pmid, self.doi, annotations)

    def _entity(self, label: str) -> str:
        """A closing bracket has only the id, which an opening one may have in any field."""
        fields, values = self.fields.split("-"), label.split("-")
        at = next((n for n, name in enumerate(fields) if name in {"eid", "GRP"}), 0)
        return values[at if at < len(values) else 0]

    def _write(self, form: str, misc: dict[str, str]) -> Span:
        before = self._gap + _unescape(misc.get("SpacesBefore", ""))
        self._pieces += [before, form]
        self._length += len(before) + len(form)
        self._is_gap_given = "SpacesAfter" in misc
        usual = "" if misc.get("SpaceAfter") == "No" else " "
        self._gap = _unescape(misc.get("SpacesAfter", usual))
        return Span(self._length - len(form), self._length)

    def _gold(self, text: str, mentions: list[Bracketed]) -> Annotations:
        marks = Marks(text)
        chains: dict[str, list[Mention]] = defaultdict(list)
        for number, mention in enumerate(mentions):
            if spans := mention.spans(self.words):
                kind = (*_KIND.findall(mention.label), "")[0]
                chains[mention.entity].append(marks.add_mention(str(number), kind, spans))
        for chain in chains.values():
            chain.sort()
            marks.add_chain(chain)
        for relation, earlier, later, opened in self._relations:
            here = [m.spans(self.words) for m in opened if m.entity == later]
            own = next(filter(None, [*here, *chains[later][:1]]), None)
            # Bridging that no kind of answer goes with is another phenomenon.
            if own and chains[earlier] and (relation == "member" or own in marks.kinds):
                nearest = chains[earlier][max(bisect_left(chains[earlier], own) - 1, 0)]
                marks.links.append(Link(own, nearest, relation))
        return marks.annotations(complete=self.options.complete, triggers=self.options.triggers)


def write_corefud(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, record in enumerate(records, start=1):
            file.writelines(f"{line}\n" for line in _lines(record, f"d{number}", lost))


def _lines(record: Record, prefix: str, lost: Counter[str]) -> Iterator[str]:
    """`prefix` keeps the ids of entities and sentences apart from those of other documents."""
    reasons = (losses.UNDECIDED, losses.SENSES, losses.TREES, losses.BASES, losses.APPOSITIONS)
    losses.count(record, lost, *reasons)
    text = record.text
    layout, misc = _coreference(record, prefix, lost)
    if not (words := layout.words):
        lost["documents without a word"] += 1
        return
    yield f"# newdoc id = {' '.join(record.id.split())}"
    yield f"# global.Entity = {_FIELDS}"
    known = {"pmid": record.pmid, "doi": record.doi}
    yield from (f"# meta::{key} = {value}" for key, value in known.items() if value)
    ends = [*(word.start for word in words[1:]), len(text)]
    gaps = [text[word.end : end] for word, end in zip(words, ends, strict=True)]
    if words[0].start:
        misc[0].append(f"SpacesBefore={_escape(text[: words[0].start])}")
    for count, sentence in enumerate(layout.sentences, start=1):
        yield f"# sent_id = {prefix}-{count}"
        spaced = "".join(words[n].of(text) + " " * bool(gaps[n]) for n in sentence)
        yield f"# text = {spaced.rstrip()}"
        for position, number in enumerate(sentence, start=1):
            if not gaps[number]:
                misc[number].append("SpaceAfter=No")
            elif gaps[number] != " " or number == len(words) - 1:
                misc[number].append(f"SpacesAfter={_escape(gaps[number])}")
            cell = "|".join(sorted(misc[number])) or "_"
            yield f"{position}\t{words[number].of(text)}\t_\t_\t_\t_\t0\t_\t_\t{cell}"
        yield ""


def _coreference(
    record: Record, prefix: str, lost: Counter[str]
) -> tuple[Layout, dict[int, list[str]]]:
    """With the MISC items of each word."""
    annotations = record.annotations
    kinds = {a.anaphor: KIND_TYPES[a.kind] for a in annotations.answers if a.kind in KIND_TYPES}
    split = {a.anaphor for a in annotations.answers if a.kind is Kind.SAME and a.antecedents[1:]}
    relations = [
        ("Bridge" if name == "RefersTo" else "SplitAnte", later, earlier)
        for name, later, earlier in relations_of(annotations)
        if name in {"RefersTo", "Member"} or (name == "Coref" and later in split)
    ]
    chains = chains_to_write(
        annotations, lost, [*kinds, *(m for _, *pair in relations for m in pair)]
    )
    layout = Layout(record.text, [mention for chain in chains for mention in chain])
    entity_of: dict[Mention, str] = {}
    parts = []
    for number, chain in enumerate(chains, start=1):
        for mention in layout.bracketable(chain, lost):
            entity = entity_of[mention] = f"{prefix}.e{number}"
            runs = layout.runs(mention)
            other = f"-anaphor:{kinds[mention]}" if mention in kinds else ""
            for part, run in enumerate(runs, start=1):
                name = f"{entity}[{part}/{len(runs)}]" if len(runs) > 1 else entity
                parts.append((*run, f"{name}--1{other}", name))  # No type; no head is known.
    misc: dict[int, list[str]] = defaultdict(list)
    for word, cells in bracket_cells(parts).items():
        misc[word].append(f"Entity={''.join(cells)}")
    pairs: dict[tuple[int, str], list[str]] = defaultdict(list)
    for key, later, earlier in relations:
        if later in entity_of and entity_of.get(earlier, entity_of[later]) != entity_of[later]:
            pair = f"{entity_of[earlier]}<{entity_of[later]}"
            pairs[layout.runs(later)[0][0], key].append(pair)
        else:
            lost["links to a part or a clause that lies in the anaphor's own chain"] += 1
    for (word, key), found in pairs.items():
        misc[word].append(f"{key}={','.join(dict.fromkeys(found))}")
    return layout, misc


def _escape(gap: str) -> str:
    def escape(character: str) -> str:
        return f"\\u{ord(character):04X}" if character <= "\uffff" else character

    return "".join(_ESCAPES.get(character) or escape(character) for character in gap)


def _unescape(gap: str) -> str:
    return _ESCAPE.sub(lambda found: _UNESCAPES.get(found[0]) or chr(int(found[0][2:], 16)), gap)
