from annotator import corpus, gold
from annotator.importing import import_files, is_held_out
from annotator.tables import Document
from resolver.annotations import Annotations, Answer, Kind, Link
from resolver.formats.files import Contents, ReadOptions, read_paths
from resolver.formats.records import Record
from tests.support import shared, span_of

TEXT = "Rats 😀 and mice ate.\r\nThey slept, as rats do."
RATS, MICE, THEY, AGAIN = ((span_of(TEXT, word),) for word in ("Rats", "mice", "They", "rats"))
GOLD = Annotations((Answer(THEY, Kind.SAME, (RATS, MICE)),), (Link(AGAIN, RATS),))


def store(workspace, *records):
    return import_files(workspace, [Contents("file", list(records))])


def stored_gold(workspace):
    with workspace.reading() as session:
        return gold.annotations_of(session, 1)


def test_a_document_is_its_pmid_else_its_doi_else_its_text(workspace):
    report = store(
        workspace,
        Record("1", "One", pmid="1", doi="10.1/a"),
        Record("1", "One", pmid="1"),
        Record("2", "One", pmid="2"),
        Record("copy", "One"),
        Record("doi", "One, reworded", doi="10.1/a"),
        Record("1", "Another text", pmid="1"),
        Record("copy", "Two"),
    )
    assert (report.added, report.already_there, report.skipped.total()) == (3, 2, 2)
    assert "another text" in report.lines()[-1]


def test_gold_that_arrives_later_is_attached_but_never_replaced(workspace):
    store(workspace, Record("a", TEXT))
    assert store(workspace, Record("a", TEXT, annotations=GOLD)).given_gold == 1
    again = store(workspace, Record("a", TEXT, annotations=GOLD))
    assert (again.already_there, again.given_gold) == (1, 0)
    other = Annotations((Answer(THEY, Kind.SAME, (MICE,)),))
    assert store(workspace, Record("a", TEXT, annotations=other)).skipped.total() == 1
    assert stored_gold(workspace) == GOLD


def test_a_fifth_is_held_out():
    assert 900 < sum(is_held_out(f"pmid:{number}") for number in range(5000)) < 1100


def test_one_abstract_from_two_sources_is_one_document(workspace):
    rest = " Forty patients took it daily for a year, and kept a diary of their sleep."
    report = store(
        workspace,
        Record("endnote", "Veltrapine\nMethods:" + rest),
        Record("7", "Veltrapine.\nMETHODS:" + rest, pmid="7"),
        Record("7", "VELTRAPINE.\nMETHODS:" + rest, pmid="7", doi="10.1/a"),
        Record("8", "Veltrapine.\nMETHODS:" + rest, pmid="8"),
        Record("7", "Veltrapine.\nMETHODS:" + rest, pmid="7", annotations=GOLD),
    )
    assert (report.added, report.already_there, report.skipped.total()) == (2, 2, 1)
    with workspace.reading() as session:
        first = session.get(Document, 1)
        assert (first.pmid, first.doi, first.text[:12]) == ("7", "10.1/a", "Veltrapine\nM")


def test_the_public_abstracts_are_all_accounted_for(workspace):
    report = import_files(workspace, read_paths([shared("abstracts")], ReadOptions()))
    assert (report.added, report.skipped["no abstract"], report.refused) == (2108, 214, [])
    assert report.added + report.already_there + report.skipped.total() == 2642
    with workspace.reading() as session:
        assert corpus.totals(session, [1]).documents == 2108
