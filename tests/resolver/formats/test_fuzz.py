"""Damaged files are read or refused in one line. FUZZ_ROUNDS=5000 searches for longer."""

import gzip
import io
import json
import os
import random
import re
import zipfile

import pytest

from resolver.errors import InputError
from resolver.formats.writers import WRITERS
from resolver.syntax.treebank import read_trees, write_tree
from tests.resolver.formats.reading import read, read_one
from tests.resolver.formats.test_readers import CONLL, COREFUD, SOURCES
from tests.resolver.formats.test_writers import OTHER, RECORD

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 120))
TREES = (
    "( (S (NP-SBJ-1 (NNS Rats)) (VP (VBD met) (NP (-NONE- *T*-1)) (-LRB- -LRB-) (`` ``))) )\n"
    "(ROOT (S (NP (PRP They)) (VP (VBD ate)) (. .)))\n"
)
TREES_TEXT = 'Rats met ("\nThey ate.'
PLACE = {"start": 0, "end": 4}
OWN_EXPORT = {
    "id": "a",
    "text": "Rats ate. They left.",
    "anaphora_format": 1,
    "gold": [{"anaphor": [{"start": 10, "end": 14}], "kind": "same", "antecedents": [[PLACE]]}],
    "senses": [PLACE | {"lemma": "rat", "keys": ["rat%1:05:00::"]}],
    "links": [{"from": [{"start": 5, "end": 8}], "to": [PLACE], "relation": "member"}],
}
ODD = [
    *(mark.encode() for mark in "()[]{}<>\"'\\,;:|=-#*/&\t\r\n \0\x1c\x85\u2028\ufeff²٣😀"),
    *(b"\xff", b"\\ud800", b"&#0;", b"&amp", b"()", b"(X)", b"null", b"[]", b"{}", b"\n\n", b""),
    *(b"-NONE-", b"(" * 300, b"[" * 3000, b"a" * 140_000),
]
NUMBERS = [b"0", b"-1", b"1", b"7", b"1e999", b"1.5", b"NaN", b"9" * 20, b"9" * 5000, "²".encode()]


def packed(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def damaged(content, chance):
    for _ in range(chance.choice((1, 1, 2, 4))):
        parts = re.split(chance.choice((rb"(\n)", rb"(\W)", rb"(\W)", rb"(?s)(.)")), content)
        at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
        match chance.randrange(8):
            case 0:
                parts[at] = chance.choice(ODD)
            case 1:
                parts[at] += chance.choice(ODD)
            case 2:
                del parts[at : at + chance.choice((1, 2, 3, 8, len(parts)))]
            case 3:
                parts[at], parts[other] = parts[other], parts[at]
            case 4:
                parts[at:at] = parts[other : other + chance.choice((1, 2, 6))]
            case 5:
                parts[at] = chance.randbytes(1)
            case _ if len(parts := re.split(rb"(\d+)", content)) > 1:
                parts[chance.randrange(1, len(parts), 2)] = chance.choice(NUMBERS)
        content = b"".join(parts)
    return content


def sample(kind, folder):
    """Files by name, and how to put them together."""
    if kind.startswith("written "):
        writer = WRITERS[kind.removeprefix("written ")]
        writer.write([RECORD, OTHER], path := folder / f"sample{writer.suffix}")
        if not writer.suffix:
            return {p.name: p.read_bytes() for p in sorted(path.glob("PMID*"))}, dict
        if kind == "written xlsx":
            with zipfile.ZipFile(path) as book:
                parts = {n: book.read(n).replace(b">sentence<", b">text<") for n in book.namelist()}
            return parts, lambda files: {"a.xlsx": packed(files)}
        return {path.name: path.read_bytes().replace(b",sentence", b",text")}, dict
    files = {form: {"a.txt": content} for form, content in SOURCES.items()} | {
        "conll": {"a.conll": CONLL},
        "corefud": {"a.conllu": COREFUD},
        "trees": {"a.mrg": TREES},
        "trees and text": {"a.tree": TREES, "a.txt": TREES_TEXT},
        "own export": {"a.jsonl": json.dumps(OWN_EXPORT)},
        "zip": {
            "a.zip": packed({"in/a.txt": TREES_TEXT, "b.zip": packed({"b.ris": SOURCES["ris"]})})
        },
        "gzip": {"a.xml.gz": gzip.compress(SOURCES["pubmed-xml"].encode(), mtime=0)},
    }
    return {n: c if isinstance(c, bytes) else c.encode() for n, c in files[kind].items()}, dict


def check_tree(node, text):
    assert 0 <= node.span.start < node.span.end <= len(text)
    for before, after in zip(node.children, node.children[1:], strict=False):
        assert before.span.end <= after.span.start
    for child in node.children:
        check_tree(child, text)


def check_record(record):
    """What the database and the screens rely on."""
    gold = record.annotations
    assert record.text.strip() and "\0" not in record.text
    assert f"{record.id}{record.text}{record.pmid}{record.doi}".encode()
    mentions = [m for answer in gold.answers for m in (answer.anaphor, *answer.antecedents)]
    mentions += [m for link in gold.links for m in (link.later, link.earlier)]
    for mention in (*mentions, *((sense.span,) for sense in gold.senses)):
        assert mention and all(0 <= s.start < s.end <= len(record.text) for s in mention)
    for tree in record.trees:
        check_tree(tree, record.text)


KINDS = [*SOURCES, "conll", "corefud", "trees", "trees and text", "own export", "zip", "gzip"]
KINDS += [f"written {form}" for form in WRITERS]


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_read_soundly_or_refused_in_one_line(tmp_path, kind):
    files, assemble = sample(kind, tmp_path)
    (folder := tmp_path / "input").mkdir()  # After a failure, it holds the culprit.
    chance, outcomes = random.Random(kind), set()
    for number in range(ROUNDS):
        name = chance.choice(sorted(files))
        changed = files | {name: damaged(files[name], chance)} if number else files
        for name, content in assemble(changed).items():
            (folder / name).write_bytes(content)
        for contents in read(folder, complete=bool(number % 2)):
            assert number or (contents.records and not contents.error), contents.error
            if contents.error:
                assert contents.error.isprintable() and len(contents.error) < 1000
                assert not contents.records
            for record in contents.records:
                check_record(record)
            outcomes.add(bool(contents.error))
    assert outcomes == {True, False}


def test_damaged_trees_are_refused_or_survive_being_written():
    chance, outcomes = random.Random(0), set()
    for _ in range(3 * ROUNDS):
        brackets = damaged(TREES.encode(), chance).decode(errors="replace")
        try:
            text, trees = read_trees(brackets, chance.choice((None, TREES_TEXT)))
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        for tree in trees:
            check_tree(tree, text)
            words, [again] = read_trees(write_tree(tree, text))
            assert write_tree(again, words).count("(") == write_tree(tree, text).count("(")
    assert outcomes == {"read", "refused"}


def test_a_huge_cell_or_leaf_is_refused_without_being_searched_over_and_over(tmp_path):
    huge = "a" * 2_000_000  # Squared, this would take hours.
    error = read_one(tmp_path, "a.conll", CONLL.replace("(7)", huge, 1)).error
    assert "not a list of mention brackets" in error
    with pytest.raises(InputError, match="where the text has"):
        read_trees(f"(S (NN {huge}))", "Rats")
