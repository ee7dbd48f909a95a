import openpyxl
import pytest

from resolver.formats.records import Record, Skipped
from tests.resolver.formats.reading import read, read_one


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_sheet_with_text_is_read_below_its_title(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        notes=[["Searched in May"]],
        kept=[
            ["My search"],
            [],
            [None, "PubMed ID", "TITLE", "Abstract"],
            [None, 10071708.0, 1984, "One_x000D_\nline more."],
            [],
            [None, "1.0071709E7", "A letter"],
        ],
        more=[["Text"], ["Two."]],
    )
    [contents] = read(path)
    assert contents.records == [
        Record("10071708", "1984\nOne\nline more.", "10071708"),
        Record("a-more-1", "Two."),
    ]
    assert [(row.where, row.reason) for row in contents.skipped] == [
        ("sheet notes", "no text column"),
        ("sheet kept row 5", "empty row"),
        ("sheet kept row 6", "no abstract"),
    ]
    assert contents.format == "xlsx"
    assert contents.columns == {"abstract": "Abstract", "title": "TITLE", "pmid": "PubMed ID"}


def test_a_broken_row_is_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", only=[["pmid", "abstract"], [1, "A"], ["x", "B"]])
    assert read(path)[0].error == "a.xlsx: row 3: 'x' is not a PMID"


@pytest.fixture(params=["csv", "xlsx"])
def table(request, tmp_path):
    def save(*rows):
        path = tmp_path / f"a.{request.param}"
        if request.param == "xlsx":
            return workbook(path, only=rows)
        path.write_text("\n".join(map(";".join, rows)))
        return path

    return save


def test_a_refused_table_lists_its_headings_so_that_columns_can_be_chosen(table):
    path = table(["Studies"], ["Nr", "Titel", "Inhalt", "Title"], ["7", "T", "It works.", "Dr"])
    [refused] = read(path)
    assert "no text column" in refused.error and "it has Nr, Titel, Inhalt" in refused.error
    assert refused.headings == ["Nr", "Titel", "Inhalt", "Title"]
    [chosen] = read(path, columns={"abstract": "INHALT", "title": "2", "pmid": "Nr"})
    assert chosen.records == [Record("7", "T\nIt works.", "7")]
    assert chosen.columns == {"abstract": "Inhalt", "title": "Titel", "pmid": "Nr"}
    assert read(path, columns={"abstract": "Inhalt", "title": ""})[0].records[0].text == "It works."
    assert "no column 'Body' for the abstract" in read(path, columns={"abstract": "Body"})[0].error


def test_a_table_without_abstracts_gives_its_pmids(table):
    [contents] = read(table(["PMID", "Title"], ["11", "A"], ["", ""], ["1.2E1", "B"], ["11", "A"]))
    assert "no abstracts; fetch them from PubMed by PMID" in contents.error
    assert contents.pmids_to_fetch == ["11", "12"] and not contents.records


def test_tabs_without_quoting_keep_a_title_that_opens_with_a_quote(tmp_path):
    content = 'TI\tAB\n"Dry" eyes\tIt is "common".\t\nWet eyes\t\t\n'
    contents = read_one(tmp_path, "savedrecs.txt", content)
    assert contents.records[0].text == '"Dry" eyes\nIt is "common".'
    assert contents.skipped == [Skipped("line 3", "no abstract")]
