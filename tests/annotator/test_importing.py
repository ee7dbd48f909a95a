import json

from annotator import corpus, gold
from annotator.exporting import export_brat, export_jsonl
from annotator.importing import import_files, is_held_out
from annotator.workspace import Workspace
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


def test_a_brat_export_imports_to_the_same_gold(workspace, tmp_path):
    store(workspace, Record("../a", TEXT, annotations=GOLD), Record("B", "One"), Record("b", "Two"))
    with workspace.reading() as session:
        export_brat(session, tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").glob("*.txt")) == [
        "B.txt",
        "_._a.txt",
        "b-3.txt",
    ]
    other = Workspace(tmp_path / "other")
    import_files(other, read_paths([tmp_path / "out" / "_._a.txt"], ReadOptions()))
    assert stored_gold(other) == GOLD


def test_a_jsonl_export_has_the_text_and_the_gold(workspace, tmp_path):
    store(workspace, Record("a", TEXT, annotations=GOLD))
    with workspace.reading() as session:
        export_jsonl(session, tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    [answer] = row["gold"]
    assert (row["id"], row["text"], answer["status"], answer["basis"]) == (
        "a",
        TEXT,
        "resolved",
        "imported",
    )
    assert [mention[0]["text"] for mention in answer["antecedents"]] == ["Rats", "mice"]


def test_the_public_abstracts_are_all_accounted_for(workspace):
    report = import_files(workspace, read_paths([shared("abstracts")], ReadOptions()))
    assert (report.added, report.skipped["no abstract"], report.refused) == (2108, 214, [])
    assert report.added + report.already_there + report.skipped.total() == 2642
    with workspace.reading() as session:
        assert corpus.totals(session, [1]).documents == 2108
