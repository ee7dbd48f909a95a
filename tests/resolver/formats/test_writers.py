import csv
import re
from dataclasses import replace
from unittest import mock

import bioc
import openpyxl
import pytest
import udapi
from bioc import biocjson, biocxml
from bioc.brat import decoder as brat_decoder
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scorch.conll import parse_file

from resolver.annotations import Annotations, Answer, Kind, Link, SenseLabel, extent
from resolver.document import Span
from resolver.formats import OUTPUT_FORMATS, losses
from resolver.formats.records import Record
from resolver.formats.writers import WRITERS
from resolver.pronouns.anaphors import find_triggers
from tests.resolver.formats.reading import read
from tests.support import span_of

TEXT = (
    "Lithium 😀 and oral valproate salts.\r\nThey cost little, and it seems that this matters. "
    "The drug is dose-dependent; its level fell below those of others. =SUM(A1) is these data."
)


def at(*phrases):
    return tuple(span_of(TEXT, words) for words in phrases)


ANSWERS = (
    Answer(at("They"), Kind.SAME, (at("Lithium"), at("oral", "salts"))),
    Answer(at("it"), Kind.NON_REFERENTIAL),
    Answer(at("this"), Kind.CLAUSE, (at("They cost little"),)),
    Answer(at("The drug"), Kind.SAME, (at("Lithium"),)),
    Answer(at("its"), Kind.SAME, (at("The drug"),)),
    Answer(at("those"), Kind.RELATED, (at("its level"),)),
    Answer(at("these data"), Kind.SAME, (at("=SUM(A1)"),)),
)
SENSE = SenseLabel(span_of(TEXT, "level"), "level", ())
RECORD = Record("PMID-7", TEXT, "7", annotations=Annotations(ANSWERS, senses=(SENSE,)))
OTHER = Record("no/gold", "Nothing here.")

some_examples = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60
)


def own_triggers(text):
    """As a group that adds two of its own."""
    added = [Span(*found.span()) for found in re.finditer(r"\b(?:those|The(?= drug))\b", text)]
    return sorted(find_triggers(text) + added)


def write(tmp_path, form, *records):
    path = tmp_path / "out" / f"corpus{WRITERS[form].suffix}"
    written = WRITERS[form].write(iter(records), path)
    assert written.documents == len(records)
    return path, written.lost


def read_back(path):
    files = read(path, triggers=own_triggers)
    assert [contents.error for contents in files if contents.error] == []
    return [record for contents in files for record in contents.records]


def udapi_entities(path):
    document = udapi.Document()
    with mock.patch("gc.collect"):  # It collects after every file, which takes long.
        document.from_conllu_string(path.read_text())
    return document.coref_entities


def words_of(entity):
    return [" ".join(word.form for word in mention.words) for mention in entity.mentions]


def test_every_named_format_can_be_written_empty(tmp_path):
    assert list(WRITERS) == list(OUTPUT_FORMATS)
    for form, writer in WRITERS.items():
        path, lost = write(tmp_path, form)
        assert path.is_dir() == (not writer.suffix) and path.exists() and not lost


@pytest.mark.parametrize("form", ["brat", "bioc-xml", "bioc-json", "corefud"])
def test_every_kind_of_answer_comes_back(tmp_path, form):
    path, lost = write(tmp_path, form, RECORD, OTHER)
    first, second = read_back(path)
    if form == "corefud":
        assert lost == {losses.SENSES: 1}
        assert first == replace(RECORD, annotations=Annotations(ANSWERS))
    else:
        assert (first, lost) == (RECORD, {})
    assert second.text == OTHER.text


def test_without_a_groups_own_triggers_their_links_are_still_kept(tmp_path):
    [contents] = read(write(tmp_path, "bioc-json", RECORD)[0])
    assert contents.records[0].annotations.links == (Link(at("The drug"), at("Lithium")),)


def test_brat_is_read_by_another_reader_and_its_configuration_names_every_type(tmp_path):
    plain = replace(RECORD, annotations=Annotations(ANSWERS))
    folder, _ = write(
        tmp_path, "brat", plain, *(Record(name, "A") for name in ["../a", "../A"] * 2)
    )
    document = brat_decoder.loads_ann((folder / "PMID-7.ann").read_text())
    for entity in document.entities:
        assert " ".join(TEXT[s.begin : s.end] for s in sorted(entity.locations)) == entity.text
    assert len(document.relations) == 7 and all(len(r.arguments) == 2 for r in document.relations)
    configured = {line.split("\t")[0] for line in (folder / "annotation.conf").open()}
    assert {a.type for a in document.annotations} <= {name.strip() for name in configured}
    assert len({path.name.lower() for path in folder.glob("*.txt")}) == 5


@pytest.mark.parametrize(("form", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_bioc_is_valid_for_the_bioc_library(tmp_path, form, library):
    path, _ = write(tmp_path, form, replace(RECORD, bases={at("it")[0].start: "agreed"}), OTHER)
    with path.open("rb") as file:
        document, _ = library.load(file).documents
    assert "\n".join(passage.text for passage in document.passages) == TEXT
    found = {a.id: a for passage in document.passages for a in passage.annotations}
    for annotation in found.values():
        assert " ".join(TEXT[s.offset : s.end] for s in annotation.locations) == annotation.text
    assert [found[node.refid].text for node in document.relations[1].nodes] == [
        "They",
        "oral salts",
    ]
    assert [a.text for a in found.values() if a.infons.get("basis") == "agreed"] == ["it"]
    continuous = replace(RECORD, annotations=Annotations(ANSWERS[1:]))  # All that it can check.
    with write(tmp_path, form, continuous)[0].open("rb") as file:
        bioc.validate(library.load(file))


def test_corefud_is_read_by_udapi(tmp_path):
    entities = udapi_entities(write(tmp_path, "corefud", RECORD, RECORD)[0])
    assert [words_of(entity) for entity in entities].count(["Lithium", "The drug", "its"]) == 2
    they = next(entity for entity in entities if words_of(entity) == ["They"])
    assert [words_of(part)[0] for part in they.split_ante] == ["Lithium", "oral salts"]
    [those] = next(entity.mentions for entity in entities if words_of(entity) == ["those"])
    assert [words_of(link.target) for link in those.bridging] == [["its level"]]


def test_conll_is_read_by_scorch_and_says_what_it_lost(tmp_path):
    path, lost = write(tmp_path, "conll", RECORD, OTHER, OTHER)
    documents = dict(parse_file(path.read_text().splitlines()))
    assert list(documents) == ["PMID-7-000", "no/gold-000", "no/gold-001"]
    assert documents["PMID-7-000"]["0"] == [(0, "0", "0"), (2, "0", "1"), (2, "7", "7")]
    assert lost == {
        losses.SENSES: 1,
        "answers with several antecedents": 1,
        "answers of the kind non-referential": 1,
        "answers of the kind clause": 1,
        "answers of the kind related": 1,
        "documents' own spacing": 3,
    }


def test_pairs_are_the_same_in_csv_and_xlsx_and_no_text_is_a_formula(tmp_path):
    record = replace(RECORD, id="=1+1", bases={at("They")[0].start: "ruled"})
    path, lost = write(tmp_path, "xlsx", record, OTHER)
    cells = list(openpyxl.load_workbook(path).active.rows)
    assert {cell.data_type for row in cells for cell in row} == {"s", "n"}
    headings, *rows = ([cell.value for cell in row] for row in cells)
    pairs = [dict(zip(headings, row, strict=True)) for row in rows]
    assert len(pairs) == 8 and pairs[-1]["antecedent"] == "=SUM(A1)"
    shown = ("document", "anaphor", "antecedent", "antecedent_spans", "status", "basis", "sentence")
    assert [pairs[1][key] for key in shown] == [
        *("=1+1", "They", "oral ... salts", "14 to 18; 29 to 34", "resolved", "ruled"),
        "They cost little, and it seems that this matters.",
    ]
    assert lost == {losses.SENSES: 1, "documents without an answer or a link": 1}
    with write(tmp_path, "csv", record)[0].open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [
            [re.sub("^=", "'=", "" if cell is None else str(cell)) for cell in row] for row in rows
        ]


@pytest.mark.parametrize("form", ["bioc-xml", "xlsx"])
def test_what_xml_cannot_hold_is_counted(tmp_path, form):
    unsure = Annotations((Answer((Span(0, 2),), Kind.UNSURE),))
    _, lost = write(tmp_path, form, Record("a", "It\x01 is", annotations=unsure))
    undecided = {losses.UNDECIDED: 1} if form == "bioc-xml" else {}
    assert lost == {losses.CONTROL_CHARACTERS: 1} | undecided


WORDS = ["Rats", "😀", "é", "(", ")", "_", "#", "|", "\\s", "=1", "<a>&", ".", "dose-dependent"]
GAPS = [" ", " ", "  ", "\r\n", "\n\n", "\t", "\u00a0", " \u200b", "\r", "\u2028"]


@st.composite
def documents(draw):
    """Each anaphor has antecedents of its own, so that no format has a choice to make."""
    text, anaphors, others = draw(st.sampled_from(["", " ", "\r\n"])), [], []
    for word in draw(st.lists(st.sampled_from([*WORDS, "it", "those", "These"]), min_size=1)):
        (others if word in WORDS else anaphors).append(Span(len(text), len(text) + len(word)))
        text += word + draw(st.sampled_from(GAPS))
    text = draw(st.sampled_from([text, text.rstrip()]))
    others = draw(st.permutations(others))
    answers = []
    for anaphor in anaphors:
        kind = draw(st.sampled_from([Kind.SAME, Kind.SAME, Kind.RELATED, Kind.NON_REFERENTIAL]))
        sizes = draw(st.lists(st.integers(1, 2), min_size=1, max_size=2))
        if kind is Kind.NON_REFERENTIAL or sum(sizes) > len(others):
            answers.append(Answer((anaphor,), Kind.NON_REFERENTIAL))
            continue
        antecedents = tuple(tuple(sorted(others.pop() for _ in range(n))) for n in sizes)
        if (
            kind is Kind.SAME
            and len(antecedents) == 1
            and extent(antecedents[0]).end > anaphor.start
        ):
            kind = Kind.RELATED  # A chain cannot say that a demonstrative points forwards.
        answers.append(Answer((anaphor,), kind, antecedents))
    return Record("doc", text, annotations=Annotations(tuple(answers)))


@pytest.mark.parametrize("form", ["brat", "bioc-xml", "bioc-json", "corefud"])
@some_examples
@given(documents())
def test_text_and_answers_survive_a_round_trip(tmp_path, form, record):
    path, lost = write(tmp_path, form, record)
    assert (read_back(path), lost) == ([record], {})


@pytest.mark.parametrize("form", ["conll", "corefud"])
@some_examples
@given(documents(), st.data())
def test_any_chains_are_bracketed_so_that_other_readers_agree(tmp_path, form, record, data):
    text = record.text
    visible = [
        n for n, character in enumerate(text) if character.isprintable() and character != " "
    ]
    spans = st.tuples(*[st.sampled_from(visible)] * 2).map(lambda p: (Span(min(p), max(p) + 1),))
    pairs = data.draw(st.lists(st.lists(spans, min_size=2, max_size=2, unique=True), max_size=5))
    links = tuple(Link(max(pair), min(pair)) for pair in pairs)
    path, lost = write(tmp_path, form, Record("doc", text, annotations=Annotations(links=links)))
    if form == "corefud":
        found = [words for entity in udapi_entities(path) for words in words_of(entity)]
    else:
        blocks = [b.split("\n") for b in path.read_text().partition("\n")[2].split("\n\n")]
        [(_, chains)] = parse_file(path.read_text().split("\n"))
        found = [
            " ".join(row.split("\t")[3] for row in blocks[block][int(first) : int(last) + 1])
            for chain in chains.values()
            for block, first, last in chain
        ]

    def squeezed(words):
        return re.sub(r"[\s\u200b]", "", words)

    mentions = {mention for pair in pairs for mention in pair}
    assert {*map(squeezed, found)} <= {squeezed(mention[0].of(text)) for mention in mentions}
    dropped = sum(count for reason, count in lost.items() if reason.startswith("mentions that"))
    assert len(found) + dropped == len(mentions)
    assert squeezed(read_back(path)[0].text) == squeezed(text)
