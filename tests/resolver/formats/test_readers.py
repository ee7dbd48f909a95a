import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from resolver.annotations import Answer, Kind
from resolver.formats.abstracts import break_at_labels, likeness
from resolver.formats.records import Record, Skipped
from resolver.syntax.treebank import write_tree
from tests.resolver.formats.reading import read_one
from tests.support import span_of

TITLE = "Veltrapine at D2 receptors."
FIRST, SECOND = "Veltrapine is new, and its α effects are unknown.", "It worked (p<0.05)."
FLAT = f"BACKGROUND AND AIMS: {FIRST} RESULTS: {SECOND}"
TEXT = f"{TITLE}\nBACKGROUND AND AIMS: {FIRST}\nRESULTS: {SECOND}"
WRAPPED = FLAT.replace("and its ", "and its \n")
XML = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">12345</PMID><Article>
<ArticleTitle>Veltrapine at D<sub>2</sub> receptors.</ArticleTitle>
<Abstract><AbstractText Label="BACKGROUND AND AIMS"><i>Veltrapine</i> is new,
    and its α effects are unknown.</AbstractText>
<AbstractText Label="RESULTS">It worked (<math>
  <mi>p</mi> <mo>&lt;</mo></math>0.05).</AbstractText>
<CopyrightInformation>© Nobody</CopyrightInformation></Abstract></Article>
<OtherAbstract><AbstractText>Es wirkte.</AbstractText></OtherAbstract></MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList>
<ArticleIdList><ArticleId IdType="doi">10.5555/ABC</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>12346</PMID><Article><ArticleTitle>A letter.</ArticleTitle>
</Article></MedlineCitation></PubmedArticle>
</PubmedArticleSet>
"""
INDENTED = WRAPPED.replace("\n", "\n      ")
BIOC_PASSAGES = [
    {"infons": {"type": "title"}, "offset": 0, "text": TITLE},
    {"infons": {"type": "abstract"}, "offset": 28, "text": FLAT},
]
BIOC_TITLE = '<passage><infon key="type">title</infon><offset>0</offset><text>{}</text></passage>'
# One abstract, and then a record that has none.
SOURCES = {
    "pubmed-xml": XML,
    "medline": f"\nPMID- 12345\nTI  - {TITLE}\nLID - S1 [pii]\nLID - 10.5555/ABC [doi]\n"
    f"AB  - {INDENTED}\nCI  - (c) Nobody\n\nPMID- 12346\nTI  - A letter.\n",
    "abstract-text": f"1. J Inv. 2020 Apr;1(2):3-4. doi:\n10.5555/ABC.\n\n{TITLE}\n\n"
    "[Article in German]\n\nAbel A(1).\n\nAuthor information: \n(1)Nowhere.\n\n"
    f"Erratum in\n    J Inv. 2021;2:5.\n\n{WRAPPED}\n\nPublisher: Es wirkte.\n\n© 2020 Nobody.\n\n"
    "DOI: 10.5555/ABC \nPMID: 12345  [Indexed for MEDLINE]\n\nConflict of interest statement: None."
    "\n\nPaid by Inv Inc. 2019 only."
    "\n\n\n2. J Inv. 2020;1:5.\n\nA letter.\n\nBaker B.\n\nCopyright © 2020.\n\nPMID: 12346\n",
    "ris": f"1.\nTY  - JOUR\nT1  - {TITLE}\nN2  - {FLAT.replace(' and', '  and')}\nDP  - NLM\n"
    "AN  - 12345\nKW  - one\ntwo\nDO  - https://doi.org/10.5555%2FABC\nER  - \nLink: none\n\n"
    "TY  - JOUR\nTI  - A letter.\nAB  - [No abstract available]\nER  -\n",
    "csv": f"PM\tTI\tAB\tDI\n12345\t{TITLE}\t{FLAT}\t10.5555/ABC\n12346\tA letter.\t\t\n",
    "jsonl": json.dumps({"PMID": 12345, "title": TITLE, "abstract": FLAT, "doi": "10.5555/ABC"})
    + '\n\n{"pmid": 12346, "title": "A letter.", "abstract": null}\n',
    "pubtator": f"12345|t|{TITLE}\n12345|a|{FLAT}\n12345\t0\t10\tVeltrapine\tChemical\n\n"
    "12346|t|A letter.\n12346|a|\n",
    "bioc-xml": "<collection><source>PubMed</source><document><id>12345</id>"
    f"{BIOC_TITLE.format(TITLE)}<passage><offset>28</offset>\n"
    f"<text>{FLAT.replace('<', '&lt;')}</text></passage></document>\n"
    f"<document><id>12346</id>{BIOC_TITLE.format('A letter.')}</document></collection>",
    "bioc-json": json.dumps(
        {
            "source": "PubMed",
            "documents": [
                {"id": "12345", "passages": BIOC_PASSAGES},
                {"id": "12346", "passages": BIOC_PASSAGES[:1]},
            ],
        },
        indent=1,
    ),
}
CONLL = """#begin document (lab/notes); part 001
lab/notes 1 0 Rats   NNS  (TOP(S(NP*) - - - - * (7)
lab/notes 1 1 licked VBD  (VP*        - - - - * -
lab/notes 1 2 their  PRP$ (NP*        - - - - * (8|(7)
lab/notes 1 3 paws   NNS  *))         - - - - * 8)
lab/notes 1 4 /.     .    *))         - - - - * -

#end document
"""


def conllu(*rows):
    cells = (row.split(" ") for row in rows)
    return "".join(
        f"{row[0]}\t{row[1]}\t_\t_\t_\t_\t0\t_\t_\t{row[2]}\n"
        if row[0][:1].isdigit()
        else " ".join(row) + "\n"
        for row in cells
    )


COREFUD = conllu(
    *("# newdoc id = one", "# global.Entity = eid-etype-head-other"),
    *("1 Rats Entity=(e1-animal-1)", "2 met _", "3 mice Entity=(e2-animal-1)|SpaceAfter=No"),
    *("4 . _", "", "# newpar", "1-2 They're _"),
    *("1 They Entity=(e3--1)|SplitAnte=e1<e3,e2<e3", "2 're _", "2.1 _ Entity=(e3--1)", "3 well _"),
)


@pytest.mark.parametrize("form", SOURCES)
@pytest.mark.parametrize("saved", ["plain", "on Windows", "on an old Mac", "gzipped", "as UTF-16"])
def test_one_abstract_has_one_text_whatever_its_source(tmp_path, form, saved):
    content = SOURCES[form]
    name, encoding = "export.txt", "utf-16" if saved == "as UTF-16" else "utf-8"
    if saved == "on Windows":
        content = "\ufeff" + content.replace("\n", "\r\n")
    if saved == "on an old Mac":
        content = content.replace("\n", "\r")
    content = content.encode(encoding)
    if saved == "gzipped":
        name, content = "export.txt.gz", gzip.compress(content)
    contents = read_one(tmp_path, name, content, encoding=encoding)
    assert (contents.error, contents.format) == (None, form)
    doi = None if form.startswith(("bioc", "pubtator")) else "10.5555/abc"
    assert contents.records == [Record("12345", TEXT, "12345", doi)]
    assert [row.reason for row in contents.skipped] == ["no abstract"]


@pytest.mark.parametrize(
    "text",
    [
        "We screened each title, abstract, and full text.\nThen, we read them, twice.\n",
        "1. Introduction\n\nIt was 2020. Nothing happened.\n\nMore.\n",
        "A title\n\nIts abstract.\n\nPMID: 123\n",
        "(A) (B) and (C) differ.",
        "<0.05 was significant, <i>in vivo</i>.",
        "[Article in German] {braces}",
        "# A heading\n\n1\tone\n",
        "2020\n",
    ],
)
def test_prose_is_not_taken_for_another_format(tmp_path, text):
    assert read_one(tmp_path, "a.txt", text).records == [Record("a", text)]


def test_the_format_can_be_named(tmp_path):
    content = SOURCES["ris"][:-9]
    assert "taken for RIS; --input-format" in read_one(tmp_path, "a.txt", content).error
    assert read_one(tmp_path, "a.dat", content, format="text").records == [Record("a", content)]
    assert "line 1: this is not" in read_one(tmp_path, "a.txt", content, format="medline").error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (XML.replace("A letter.</ArticleTitle>", "A letter."), "line 17: the XML is broken"),
        (XML[:-30], "cut short"),
        (XML.replace("12346", "12x"), "record 2: '12x' is not a PMID"),
        (XML.replace("α", "&alpha;"), "record 1: it uses &alpha;"),
        (XML.replace("α", "é").replace("©", "").encode("cp1252"), "not UTF-8 text (line 7)"),
        ('<?xml version="1.0"?><xml><records/></xml>', "its root is <xml>"),
        (SOURCES["medline"] + "stray words\n", "line 12: this is not a line of PubMed format"),
        (SOURCES["medline"].replace("α", "é").encode("cp1252"), "not UTF-8 text (line 7)"),
        (SOURCES["ris"].removesuffix("ER  -\n"), "line 13: record 2 has no ER"),
        (SOURCES["ris"].replace("ER  - \n", ""), "line 2: record 1 has no ER"),
        (SOURCES["abstract-text"].replace("PMID: 12346", ""), "record 2 has no PMID line"),
        (SOURCES["abstract-text"].replace("PMID: 12345", ""), "line 1: record 1 has no PMID"),
        (SOURCES["jsonl"] + '{"text": "cut', "line 4: the JSON is broken"),
        (SOURCES["jsonl"] + "[1]", "line 4: a document must be a JSON object"),
        (SOURCES["jsonl"] + '{"text": ["a"]}', "line 4: text must be a string"),
        (SOURCES["jsonl"] + '{"text": "\\ud800"}', "line 4: text holds a zero, or half"),
        (SOURCES["jsonl"] + "[" * 5000, "line 4: the JSON is broken"),
        ('{"name": "a", "body": "b"}', "no text field"),
        (SOURCES["pubtator"] + "9|a|Whose?\n", "line 7: the abstract of 9 has no title"),
        (SOURCES["bioc-json"].replace('"passages"', '"parts"'), "document 1: it is not shaped"),
        (CONLL.replace("* 8)", "* -"), "line 4: a mention of 8 is never closed"),
        (CONLL.replace("(8|", ""), "line 5: a mention of 8 is closed but was never opened"),
        (CONLL.removesuffix("#end document\n"), "line 1: the document has no #end"),
        (COREFUD + "4\tshort\n", "line 14: a row of CoNLL-U needs"),
        ("(S (NP (NN Rats)) (VP (VBD ate)))\n(S (NP", "line 2: the tree's brackets"),
    ],
    ids=lambda value: value[:25] if len(value) < 60 else "",
)
def test_a_broken_file_names_its_place_and_gives_nothing(tmp_path, content, cause):
    contents = read_one(tmp_path, "a.txt", content)
    assert contents.error.startswith("a.txt: ") and cause in contents.error
    assert not contents.records and not contents.skipped


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(
    st.sampled_from([*SOURCES.values(), CONLL, COREFUD]),
    st.floats(0, 1),
    st.integers(0, 40),
    st.text('\n\t "<>()[]{}|-#.,:0a😀', max_size=3),
)
def test_damage_anywhere_gives_records_or_one_line_of_cause(tmp_path, content, at, cut, added):
    start = int(at * len(content))
    contents = read_one(tmp_path, "a.txt", content[:start] + added + content[start + cut :])
    assert bool(contents.error) != bool(contents.records or contents.skipped)
    assert "\n" not in (contents.error or "")


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY e "from the DTD">')
    (tmp_path / "own.txt").write_text("from a file")
    laughs = "".join(f'<!ENTITY e{"e" * n} "{f"&ee{chr(101) * n};" * 10}">' for n in range(12))
    for doctype in (
        '[<!ENTITY e "inline">]',
        f'[<!ENTITY e SYSTEM "{(tmp_path / "own.txt").as_uri()}">]',
        f'SYSTEM "{(tmp_path / "own.dtd").as_uri()}"',
        f'[{laughs}<!ENTITY {"e" * 13} "ha">]',
    ):
        body = XML[XML.index("<PubmedArticleSet>") :].replace("α", "&e;")
        contents = read_one(tmp_path, "a.xml", f"<!DOCTYPE PubmedArticleSet {doctype}>{body}")
        assert "entities are not expanded" in contents.error


def test_books_and_deletions_in_pubmed_xml(tmp_path):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>{}</PMID><Book><BookTitle>Drugs</BookTitle></Book>"
        '{}<Abstract><AbstractText Label="UNLABELLED">It helps.</AbstractText></Abstract>'
        "</BookDocument></PubmedBookArticle>"
    )
    books = book.format(1, "") + book.format(2, "<ArticleTitle>Lithium</ArticleTitle>")
    deleted = "<DeleteCitation><PMID>3</PMID></DeleteCitation>"
    contents = read_one(tmp_path, "a.xml", f"<PubmedArticleSet>{books}{deleted}</PubmedArticleSet>")
    assert [record.text for record in contents.records] == [
        "Drugs\nIt helps.",
        "Lithium\nIt helps.",
    ]
    assert contents.skipped == [Skipped("PMID 3", "deleted from PubMed")]


def test_a_book_and_a_record_without_authors_in_abstract_text(tmp_path):
    content = (
        "1. Lithium.\n\nAbel A(1).\n\nIn: Drugs [Internet]. Town (XX): Press; 2023 Jan.\n"
        "2022 Aug 8.\n\nAuthor information:\n(1)Nowhere\n\nIt helps.\n\nCopyright © 2023, Press."
        "\n\nPMID: 1\n\n\n"
        "2. J Inv. 1999;1:2.\n\nNews.\n\n[No authors listed]\n\nIt rained.\n\nPMID: 2\n"
    )
    records = read_one(tmp_path, "a.txt", content).records
    assert [record.text for record in records] == ["Lithium.\nIt helps.", "News.\nIt rained."]


@pytest.mark.parametrize(
    ("fields", "pmid"),
    [
        ("DB  - Embase\nDB  - Medline\nAN  - 999\nC5  - 123", "123"),
        ("DB  - Embase\nDB  - Medline\nAN  - 999", None),
        ("DB  - Scopus\nC2  - 123", "123"),
        ("DB  - Ovid MEDLINE(R)\nID  - 123", "123"),
        ("DP  - NLM\nID  - 999", None),
        ("AN  - 999", None),
        ("AN  - MEDLINE:123", "123"),
        ("N1  - Comment in: PMID: 999\nN1  - PMID: 123", "123"),
        ("UR  - https://www.ncbi.nlm.nih.gov/pubmed/123", "123"),
    ],
)
def test_a_number_in_ris_is_a_pmid_only_where_its_database_keeps_one(tmp_path, fields, pmid):
    [record] = read_one(tmp_path, "a.ris", f"TY  - JOUR\nAB  - Text.\n{fields}\nER  -").records
    assert record.pmid == pmid


def test_json_text_is_unchanged_and_other_fields_are_kept(tmp_path):
    lines = [
        {"id": "mine", "pmid": "7", "doi": None, "text": " AIM: A.  RESULTS: 😀\r\n", "gold": [1]},
        {"_id": 8, "title": "T", "text": "Body\u2028more"},
        {"id": "empty", "text": ""},
    ]
    expected = [
        Record("mine", lines[0]["text"], "7", extra={"gold": [1]}),
        Record("8", "T\nBody\u2028more"),
    ]
    content = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    contents = read_one(tmp_path, "a.jsonl", content)
    assert (contents.records, contents.skipped) == (expected, [Skipped("line 3", "no text")])
    assert read_one(tmp_path, "a.json", json.dumps(lines, indent=1)).records == expected
    chosen = read_one(tmp_path, "b.jsonl", '{"body": "B"}', columns={"abstract": "body"})
    assert chosen.records == [Record("b-1", "B")]


def test_conll_gives_chains_and_trees_unless_gold_is_not_wanted(tmp_path):
    text = "Rats licked their paws ."
    [record] = read_one(tmp_path, "a.txt", CONLL).records
    assert (record.id, record.text) == ("lab/notes-001", text)
    their, rats = ((span_of(text, word),) for word in ("their", "Rats"))
    assert record.annotations.answers == (Answer(their, Kind.SAME, (rats,)),)
    assert write_tree(record.trees[0], text).startswith("(ROOT (S (NP (NNS Rats)) (VP (VBD")
    assert read_one(tmp_path, "a.txt", CONLL, gold=False).records == [Record(record.id, text)]


def test_corefud_gives_spacing_and_split_antecedents(tmp_path):
    text = "Rats met mice.\nThey're well"
    [record] = read_one(tmp_path, "a.txt", COREFUD).records
    they, rats, mice = ((span_of(text, word),) for word in ("They", "Rats", "mice"))
    assert record.text == text
    assert record.annotations.answers == (Answer(they, Kind.SAME, (rats, mice)),)
    assert read_one(tmp_path, "a.txt", COREFUD, gold=False).records == [Record("one", text)]


def test_trees_alone_are_a_document(tmp_path):
    trees = "( (S (NP-SBJ (NNS Rats)) (VP (VBD ate) (-NONE- *))))\n(S (NP (PRP It)) (VBD rained))"
    [record] = read_one(tmp_path, "wsj.txt", trees).records
    assert (record.text, len(record.trees)) == ("Rats ate\nIt rained", 2)
    assert read_one(tmp_path, "b.mrg", trees, gold=False).records == [Record("b", record.text)]


def test_a_list_of_pmids_is_offered_for_fetching(tmp_path):
    contents = read_one(tmp_path, "pmid-set.txt", "10071708\r\n10529545\r\n")
    assert "no abstracts" in contents.error and contents.pmids_to_fetch == ["10071708", "10529545"]


@pytest.mark.parametrize(
    "laid_out",
    [
        "AIM: To see. PANSS: a scale.\nDESIGN, SETTING, AND PARTICIPANTS: Few (n=3).\nRESULTS: No.",
        "Background: None.\nMaterials and methods: Some. The results were: poor.",
        "We tried it. Results: poor. ADHD: a review.\nTRIAL REGISTRATION: None.",
    ],
)
def test_only_a_section_label_starts_a_line(laid_out):
    assert break_at_labels(laid_out.replace("\n", " ")) == laid_out


def test_abstracts_are_the_same_if_only_their_typography_differs():
    rest = " It was taken daily by each of forty patients, for as long as they could bear it."
    one = likeness("Sjögren.\nMETHODS: 5 mg." + rest)
    assert one == likeness("Sjogren\nMethods:  5\u00a0mg" + rest)
    assert one != likeness("Sjögren.\nMETHODS: 6 mg." + rest)
    assert likeness("😀.") != likeness("😀!")
