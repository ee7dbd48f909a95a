"""BioC. Its XML is read into, and written from, the plain values of its JSON."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import Any

from lxml import etree

from resolver.annotations import Annotations, extent
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats import losses
from resolver.formats.abstracts import abstract_entry
from resolver.formats.identifiers import find_doi, read_pmid
from resolver.formats.jsonl import json_text, json_values
from resolver.formats.marks import (
    KINDS,
    RELATION_ROLES,
    RELATIONS,
    Marks,
    relations_of,
    sense_keys,
    typed_mentions,
)
from resolver.formats.markup import NOT_IN_XML, Element, text_of
from resolver.formats.records import Entry, ReadOptions, Record, Skipped, blaming
from resolver.limits import check_text

TAGS = ("source", "document")

_SOURCE = "Anaphora Workbench"
_NO_TEXT = "no text"
_LISTS = ("passage", "sentence", "annotation", "location", "relation", "node")
_TITLES = ("title", "front")

Part = dict[str, Any]  # A document, or anything in it.


def documents_of_xml(elements: Iterable[Element]) -> Iterator[tuple[str, Part]]:
    """Each with its collection's source."""
    source = ""
    for element in elements:
        if element.tag == "source":
            source = text_of(element)
        else:
            with blaming(f"line {element.sourceline}"):
                document = _from_xml(element)
            yield source, document


def documents_of_json(content: str) -> Iterator[tuple[str, Part]]:
    """NCBI's services give a collection, a list of them, or documents in a row."""
    for top in json_values(content):
        for value in top if isinstance(top, list) else [top]:
            if not isinstance(value, dict):
                raise InputError("not BioC: a collection must be a JSON object")
            documents = value.get("documents", value.get("PubTator3", [value]))
            if not isinstance(documents, list):
                raise InputError("not BioC: documents must be a list")
            yield from ((str(value.get("source", "")), document) for document in documents)


def read_bioc(
    documents: Iterable[tuple[str, Part]], name: str, options: ReadOptions
) -> Iterator[Entry]:
    number = without_text = 0
    for number, (source, document) in enumerate(documents, start=1):
        with blaming(where := f"document {number}"):
            try:
                entry = _entry(document, source, f"{name}-{number}", where, options)
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise InputError(f"it is not shaped as BioC is ({cause})") from error
        without_text += isinstance(entry, Skipped) and entry.reason == _NO_TEXT
        yield entry
    if without_text == number > 0:
        raise InputError(
            f"no text in any of its {number:,} documents: it holds only annotations, "
            "so import the BioC file that has their text"
        )


def write_bioc_json(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(_header() | {"infons": {}})[:-1] + ', "documents": [')
        for number, record in enumerate(records):
            document = json.dumps(_document(record, lost), ensure_ascii=False)
            file.write(f"{',' if number else ''}\n{document}")
        file.write("\n]}\n")


def write_bioc_xml(records: Iterable[Record], path: Path, lost: Counter[str]) -> None:
    with path.open("wb") as file:
        file.write(b"<?xml version='1.0' encoding='UTF-8'?>\n")
        file.write(b"<!DOCTYPE collection SYSTEM 'BioC.dtd'>\n<collection>\n")
        file.write("".join(f"<{tag}>{text}</{tag}>\n" for tag, text in _header().items()).encode())
        for record in records:
            lost[losses.CONTROL_CHARACTERS] += len(NOT_IN_XML.findall(record.text))
            element = _to_xml("document", _document(record, lost))
            file.write(etree.tostring(element, encoding="utf-8", pretty_print=True))
        file.write(b"</collection>\n")


def _entry(document: Part, source: str, name: str, where: str, options: ReadOptions) -> Entry:
    passages = document["passages"]
    pieces = [
        (str(_infons(passage).get("type", "")).lower(), piece, json_text(piece.get("text"), "text"))
        for passage in passages
        for piece in ([passage] if passage.get("text") else passage.get("sentences") or [passage])
    ]
    if not any(text.strip() for _, _, text in pieces):
        return Skipped(where, _NO_TEXT)
    name = json_text(document.get("id"), "id") or name
    pmid, doi = _identifiers(document, source, name, has_title=pieces[0][0] in _TITLES)
    parts = [document, *passages, *(s for p in passages for s in p.get("sentences") or ())]
    relations = [r for part in parts for r in part.get("relations") or () if _type(r) in RELATIONS]
    if source == _SOURCE or relations:  # Offsets point into the text, so it stays as it is.
        record = Record(name, "\n".join(text for _, _, text in pieces), pmid, doi)
        check_text(record.text)
        if not options.gold:
            return record
        shifts = [(int(piece["offset"]), text) for _, piece, text in pieces]
        return replace(record, annotations=_gold(record.text, shifts, parts, relations, options))
    title, sections = _sections(passages)
    return abstract_entry(title, sections, pmid=pmid, doi=doi, name=name, where=where)


def _sections(passages: list[Part]) -> tuple[str, list[str]]:
    """PubMed Central gives an abstract's labels as passages of their own."""
    title, label, sections = "", "", []
    for number, passage in enumerate(passages):
        sentences = (sentence.get("text") or "" for sentence in passage.get("sentences") or ())
        text = str(passage.get("text") or " ".join(sentences))
        if not number and _type(passage) in _TITLES:
            title = text
        elif _type(passage).startswith("abstract_title"):
            label = f"{text.strip().rstrip(':')}: "
        else:
            sections.append(label + text)
            label = ""
    return title, sections


def _identifiers(
    document: Part, source: str, name: str, *, has_title: bool
) -> tuple[str | None, str | None]:
    infons = _infons(document["passages"][0]) | _infons(document)
    pmid = infons.get("pmid") or infons.get("article-id_pmid") or document.get("pmid")
    is_pubmed = re.search("(?i)pubmed(?! central)|pubtator|medline", source)
    is_likely = not source.strip() and has_title and len(name) > 4
    if not pmid and (is_pubmed or is_likely) and re.fullmatch(r"[1-9][0-9]{0,8}", name):
        pmid = name
    doi = json_text(infons.get("doi") or infons.get("article-id_doi"), "doi")
    return read_pmid(str(pmid)) if pmid else None, find_doi(doi)


def _gold(
    text: str,
    pieces: list[tuple[int, str]],
    parts: list[Part],
    relations: list[Part],
    options: ReadOptions,
) -> Annotations:
    offsets = [offset for offset, _ in pieces]
    starts = [0, *accumulate(len(piece) + 1 for _, piece in pieces)]

    def span(location: Part) -> Span:
        offset = int(location["offset"])
        piece = max(bisect_right(offsets, offset) - 1, 0)
        start = starts[piece] + offset - offsets[piece]
        return Span(start, start + int(location["length"]))

    marks = Marks(text)
    linked = {node["refid"] for relation in relations for node in relation["nodes"]}
    for annotation in (a for part in parts for a in part.get("annotations") or ()):
        name, keys = annotation.get("id", ""), _infons(annotation).get("wordnet", "").split()
        if name in linked or keys or _type(annotation) in {*KINDS, "exp"}:
            with blaming(f"annotation {name}"):
                spans = [span(location) for location in annotation["locations"]]
                words = annotation.get("text") or ""
                mention = marks.add_mention(name, _type(annotation), spans, words)
                for key in keys:
                    marks.add_sense(extent(mention), key)
    for relation in relations:
        nodes = [(node.get("role") or "", node["refid"]) for node in relation["nodes"]]
        is_chain = len(nodes) != 2 and not any(r.lower().startswith("anaphor") for r, _ in nodes)
        with blaming(f"relation {relation.get('id', '')}"):
            marks.add_relation(_type(relation), nodes, is_chain=is_chain)
    return marks.annotations(complete=options.complete, triggers=options.triggers)


def _infons(part: Part) -> Part:
    return part.get("infons") or {}


def _type(part: Part) -> str:
    return str(_infons(part).get("type") or _infons(part).get("relation") or "").lower()


def _header() -> dict[str, str]:
    return {"source": _SOURCE, "date": date.today().strftime("%Y%m%d"), "key": ""}


def _document(record: Record, lost: Counter[str]) -> Part:
    losses.count(record, lost, losses.UNDECIDED, losses.TREES)
    text, annotations = record.text, record.annotations
    types = typed_mentions(annotations)
    ids = {mention: f"T{number}" for number, mention in enumerate(types, start=1)}
    infons = {mention: {"type": kind} for mention, kind in types.items()}
    for noun in annotations.senses:
        infons[noun.span,]["wordnet"] = " ".join(sense_keys(noun))
    for answer in annotations.answers:
        if basis := record.bases.get(answer.anaphor[0].start):
            infons[answer.anaphor]["basis"] = basis

    title, newline, abstract = text.partition("\n")
    # An annotation must lie inside its passage.
    is_split = newline and not any(m[0].start <= len(title) < extent(m).end for m in types)
    sections = [("title", 0, title), ("abstract", len(title) + 1, abstract)]
    passages = [
        {
            "infons": {"type": kind},
            "offset": offset,
            "text": words,
            "sentences": [],
            "annotations": [
                {
                    "id": ids[mention],
                    "infons": infons[mention],
                    "locations": [{"offset": s.start, "length": s.end - s.start} for s in mention],
                    "text": " ".join(span.of(text) for span in mention),
                }
                for mention in types
                if offset <= mention[0].start < offset + len(words)
            ],
            "relations": [],
        }
        for kind, offset, words in (sections if is_split else [("text", 0, text)])
    ]
    relations = [
        {
            "id": f"R{number}",
            "infons": {"type": name},
            "nodes": [
                {"refid": ids[mention], "role": role}
                for mention, role in zip(pair, RELATION_ROLES[name], strict=True)
            ],
        }
        for number, (name, *pair) in enumerate(relations_of(annotations), start=1)
    ]
    known = {key: value for key, value in [("pmid", record.pmid), ("doi", record.doi)] if value}
    return {"id": record.id, "infons": known, "passages": passages, "relations": relations}


def _from_xml(element: Element) -> Part:
    part: Part = {**element.attrib, "infons": {}}
    if element.tag == "document":
        part["passages"] = []
    for child in element:
        if child.tag in _LISTS:
            part.setdefault(f"{child.tag}s", []).append(_from_xml(child))
        elif child.tag == "infon":
            part["infons"][child.get("key")] = text_of(child)
        elif child.tag in {"id", "offset", "text"}:
            part[child.tag] = text_of(child)
    return part


def _to_xml(tag: str, part: Part) -> Element:
    element = etree.Element(tag)
    for key, value in part.items():
        if key == "infons":
            for name, text in value.items():
                etree.SubElement(element, "infon", key=name).text = NOT_IN_XML.sub(" ", text)
        elif isinstance(value, list):
            element.extend(_to_xml(key.removesuffix("s"), child) for child in value)
        elif key == "text" or tag in {"document", "passage"}:
            etree.SubElement(element, key).text = NOT_IN_XML.sub(" ", str(value))
        else:
            element.set(key, str(value))
    return element
