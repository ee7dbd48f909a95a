import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resolver.errors import InputError
from resolver.formats.records import Record, Skipped
from resolver.formats.table import read_table

EXPECTED = [Record("10071708", "A title\nIt works, mostly.", pmid="10071708")]


def records(content):
    return [entry for entry in read_table(content, "file") if isinstance(entry, Record)]


@pytest.mark.parametrize(
    "content",
    [
        'pmid,title,abstract\n10071708,A title,"It works, mostly."\n',
        "PubMed ID;TITLE;Abstract Note\r\n10071708;A title;It works, mostly.\r\n",
        "abstract\tpubmedID\ttitle\rIt works, mostly.\t10071708.0\t A title \r",
        'My search,,\n\n PMID ,Title,Abstract\n,,\n1.0071708E7,A title,"It works, mostly.",,\n',
        "sep=;\npmid;title;abstract\n1,0071708E+07;A title;It works, mostly.",
        'pmid,title,abstract\n"10,071,708",A title,"It works, mostly."\npmid,title,abstract\n',
        'pmid, title, abstract\n10071708, "A title", "It works, mostly."\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert records(content) == EXPECTED


def test_a_plain_id_is_a_name_and_not_a_pmid():
    [record] = records("id,abstract\n7,Some text\n")
    assert (record.id, record.pmid) == ("7", None)
    assert record.identity.startswith("text:")


def test_a_doi_identifies_a_row_without_a_pmid():
    [record] = records("doi,pmid,abstract\nhttps://doi.org/10.1000/ABC,NA,Some text\n")
    assert record.identity == "doi:10.1000/abc"


def test_rows_without_an_abstract_are_accounted_for():
    entries = list(read_table('title,abstract\n"Two\nlines",\n\nC,Text\n', "file"))
    assert entries == [
        Skipped("line 2", "no abstract"),
        Skipped("line 4", "empty row"),
        Record("file-2", "C\nText"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pmid,title,authors\n1,A,B\n", "no text column"),
        ("", "no text column"),
        ('id,abstract\n1,Fine\n2,"Never closed\n3,Swallowed\n', "line 3: a quotation mark"),
        ("id,abstract\n1,Commas, unquoted\n", "line 2: 3 cells under 2 headings"),
        ("pmid,abstract\n1.01E+07,Text\n", "line 2: the PMID 1.01E.07 has lost digits"),
        ("pmid,abstract\nPMC123,Text\n", "line 2: 'PMC123' is not a PMID"),
        ("id,abstract\n1," + "x" * 500_001, "line 2: the text has 500,001 characters"),
    ],
    ids=range(7),
)
def test_a_broken_file_names_its_line_and_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        records(content)


@given(
    st.lists(st.text('ab ,;"\t\nβ😀=', max_size=12), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(abstracts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [("id", "abstract"), *enumerate(f"x{a}x" for a in abstracts)]
    )
    assert [record.text for record in records(file.getvalue())] == [f"x{a}x" for a in abstracts]
