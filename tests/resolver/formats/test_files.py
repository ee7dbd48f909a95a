import pytest

from tests.resolver.formats.reading import read


@pytest.fixture
def annotated(tmp_path):
    (tmp_path / "PMID-12.txt").write_bytes("\ufeffRats ate.\r\nThey slept.\n".encode())
    (tmp_path / "PMID-12.ann").write_text(
        "T1\tExp 0 4\tRats\nT2\tExp 11 15\tThey\nR1\tCoref Anaphora:T2 Antecedent:T1\n"
    )
    (tmp_path / "PMID-12.tree").write_text("(S (NP (NNS Rats)) (VP (VBD ate)) (. .))")
    return tmp_path


def test_a_text_is_unchanged_but_for_its_byte_order_mark_and_finds_its_gold(annotated):
    [contents] = read(annotated, *annotated.iterdir())
    [record] = contents.records
    assert (record.id, record.pmid, record.text) == ("PMID-12", "12", "Rats ate.\r\nThey slept.\n")
    assert (len(record.annotations.answers), len(record.trees)) == (1, 1)


def test_gold_is_not_even_opened_when_it_is_not_wanted(annotated):
    (annotated / "PMID-12.ann").write_text("broken")
    assert read(annotated)[0].error.startswith("PMID-12.ann: line 1")
    [record] = read(annotated, gold=False)[0].records
    assert not record.annotations and not record.trees


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    (tmp_path / "a.txt").write_bytes("Sjögren".encode("cp1252"))
    assert "a.txt: not UTF-8 text" in read(tmp_path)[0].error
    assert read(tmp_path, encoding="cp1252")[0].records[0].text == "Sjögren"
    assert "not the name of a text encoding" in read(tmp_path, encoding="klingon")[0].error


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"a\0b", "zero bytes"),
        ("a.pdf", b"%PDF\xff", "not supported"),
        ("a.ann", b"", "needs its text, a.txt"),
        ("a.txt", b"x" * 500_001, "past the limit"),
        ("a.txt", b"it " * 5001, "5,001 anaphors"),
        ("gone.txt", None, "No such file"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    [contents] = read(tmp_path / name)
    assert contents.error.startswith(f"{name}: ") and cause in contents.error
    assert contents.records == []
