"""Files as PubMed, Embase, Ovid, Zotero, EndNote, BioC and PubTator really write them."""

import pytest

from tests.resolver.formats.reading import read
from tests.support import shared

# The format, and how many records have an abstract, lack one, and have a PMID.
COUNTS = {
    "abstract-text/pubmed_result.txt": ("abstract-text", 35, 5, 35),
    "bioc/collection.json": ("bioc-json", 9, 1, 9),
    "bioc/collection.xml": ("bioc-xml", 9, 1, 9),
    "conll/GUM_academic_art.conll": ("conll", 1, 0, 0),
    "conll/GUM_academic_art.conllu": ("corefud", 1, 0, 0),
    "medline": ("medline", 7, 0, 7),
    "pubmed-xml": ("pubmed-xml", 9, 1, 9),
    "pubtator/cdr.txt": ("pubtator", 10, 0, 10),
    "ris/embase.ris": ("ris", 6, 0, 3),
    "ris/ovid_psycinfo.ris": ("ris", 6, 0, 0),
    "ris/pubmed_endnote.txt": ("ris", 6, 0, 6),
    "ris/pubmed_zotero.ris": ("ris", 6, 0, 0),
}


def records(name):
    return [record for contents in read(shared(f"exports/{name}")) for record in contents.records]


@pytest.mark.parametrize("name", COUNTS)
def test_every_record_is_accounted_for(name):
    files, found = read(shared(f"exports/{name}")), records(name)
    [form] = {contents.format for contents in files}
    skipped = sum(len(contents.skipped) for contents in files)
    assert (form, len(found), skipped, sum(bool(r.pmid) for r in found)) == COUNTS[name]
    assert not any("  " in record.text or " \n" in record.text for record in found)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bioc/abbr.xml", "no text in any of its 10 documents"),
        ("bioc/abbr.json", "no text in any of its 10 documents"),
        ("csv/pubmed-no-abstracts.csv", "no abstracts; fetch them from PubMed by PMID (6 found)"),
    ],
)
def test_a_file_without_text_says_so(name, cause):
    assert cause in read(shared(f"exports/{name}"))[0].error


def test_bioc_reads_alike_from_xml_and_json():
    assert records("bioc/collection.xml") == records("bioc/collection.json")


def test_pubtator_offsets_still_point_at_their_words():
    texts = {record.pmid: record.text for record in records("pubtator")}
    rows = [line.split("\t") for line in shared("exports/pubtator/cdr.txt").read_text().split("\n")]
    entities = [row for row in rows if len(row) > 4]
    assert entities and all(texts[r[0]][int(r[1]) : int(r[2])] == r[3] for r in entities)


def test_corefud_has_the_sentences_that_its_comments_give():
    lines = shared("exports/conll/GUM_academic_art.conllu").read_text().splitlines()
    sentences = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    [record] = records("conll/GUM_academic_art.conllu")
    assert record.text.replace("\n", " ") == " ".join(sentences)


def test_abstract_text_leaves_out_affiliations_and_notices():
    texts = "\n".join(record.text for record in records("abstract-text"))
    assert not any(words in texts for words in ("(1)Department", "©", "Publisher:", "Thieme"))
