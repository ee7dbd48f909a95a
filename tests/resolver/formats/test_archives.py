import gzip
import io
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver import limits
from resolver.formats.spool import Spool
from tests.eutils_server import article
from tests.resolver.formats.reading import read, read_one

LINK = "T1\tExp 0 4\tRats\nT2\tExp 10 14\tThey\nR1\tCoref Anaphora:T2 Antecedent:T1\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_zip_reads_as_a_folder_does_and_accounts_for_every_file(tmp_path):
    files = {
        "set/a.txt": b"Rats ate. They slept.",
        "set/a.ann": LINK.encode(),
        "set/annotation.conf": b"[entities]",
        "set/b.csv.gz": gzip.compress(b"abstract\nIt works."),
        "set/broken.ris": b"TY  - JOUR\nAB  - Cut",
        "set/inner.zip": zipped({"c.txt": "Inside."}),
        "set/lone.ann": b"",
        "set/paper.pdf": b"%PDF",
        "__MACOSX/set/._a.txt": b"\0",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    for name, content in files.items():
        (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / name).write_bytes(content)
    for source in ("all.zip", "all"):
        text, table, broken, inner, others = read(tmp_path / source)
        assert len(text.records[0].annotations.answers) == 1
        assert (table.records[0].text, inner.records[0].text) == ("It works.", "Inside.")
        assert "broken.ris: line 1" in broken.error and inner.name.endswith("inner.zip/c.txt")
        assert others.unread_line() == (
            f"{source}: 2 not read, as no kind of document (lone.ann, paper.pdf)"
        )


def test_names_in_a_zip_lead_nowhere(tmp_path):
    (tmp_path / "in").mkdir()
    path = tmp_path / "in" / "a.zip"
    path.write_bytes(zipped({"../up.txt": "One.", f"{tmp_path}/root.txt": "Two."}))
    assert [contents.records[0].id for contents in read(path)] == ["up", "root"]
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"a.txt": "Deep."})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped({"a.txt": "x" * 900_000, "b.txt": "x" * 900_000}), "unpacks to more"),
        ("a.zip", zipped({f"{n}.txt": "x" for n in range(11)}), "10 files"),
        ("a.zip", zipped({"a.jsonl.gz": gzip.compress(b" " * 2_000_000)}), "unpacks to more"),
        ("a.txt.gz", gzip.compress(b"x" * 2_000_000), "larger than the limit"),
        ("a.csv", b"x" * 600_000, "larger than the limit"),
        ("a.xml", b"<PubmedArticleSet>" + b"<a/>" * 100_000, "record 1: one record is larger"),
        ("a.jsonl", b'{"text": "' + b"x" * 300_000, "line 1: one record is larger"),
        ("a.csv", b"abstract\n" + b"x\n" * 101, "limit of 100 records"),
        ("a.zip", zipped({"a.txt": "Text."}, zipfile.ZIP_BZIP2), "unusual compression"),
        ("a.zip", nested(3), "nested deeper"),
        ("a.zip", zipped({"a.txt": "Text."})[:-30], "damaged or cut short"),
        ("a.xml.gz", gzip.compress(b"<PubmedArticleSet/>")[:-9], "damaged or cut short"),
        ("a.zip", zipped({"a.pdf": ""}), "no .txt, .csv or other supported file"),
        ("a.docx", zipped({"[Content_Types].xml": ""}), ".docx is not supported"),
        ("a.xlsx", zipped({"a.txt": ""}), "not a workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "save it as .xlsx"),
    ],
    ids=range(16),
)
def test_what_is_damaged_or_past_a_limit_is_refused(tmp_path, monkeypatch, name, content, cause):
    lowered = {"UNPACKED_BYTES": 10**6, "FILE_BYTES": 500_000, "RECORD_BYTES": 200_000}
    for limit, value in (lowered | {"ARCHIVE_FILES": 10, "RECORDS": 100}).items():
        monkeypatch.setattr(limits, f"MAX_{limit}", value)
    if b"gz" in content[:50]:
        monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 10**7)
    contents = read_one(tmp_path, name, content)
    assert contents.error.startswith(name) and cause in contents.error


def test_records_wait_on_disk_and_one_broken_at_the_end_refuses_them_all(tmp_path):
    long = "word " * 8_000
    articles = "".join(article(str(n)).replace("diary", long) for n in range(1, 401))
    (tmp_path / "a.xml").write_text(f"<PubmedArticleSet>{articles}</PubmedArticleSet>")
    tracemalloc.start()
    [contents] = read(tmp_path / "a.xml")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [record.pmid for record in contents.records] == [str(n) for n in range(1, 401)]
    assert held < len(articles) / 5
    broken = read_one(tmp_path, "b.xml", f"<PubmedArticleSet>{articles}<Pubmed")
    assert broken.error and not broken.records


@given(st.lists(st.sampled_from([0, 10**6, 10**7]), max_size=12), st.slices(14))
def test_a_spool_is_a_list(sizes, part):
    spool, items = Spool(), list(range(len(sizes)))
    for item, size in enumerate(sizes):
        spool.append(item, size)
    assert list(zip(spool, spool, strict=True)) == list(zip(items, items, strict=True))
    assert spool[part] == items[part] and [spool[-n] for n in items] == [items[-n] for n in items]
