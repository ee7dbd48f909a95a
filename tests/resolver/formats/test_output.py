import json

import lxml.html
import pytest
from click.testing import CliRunner

from resolver.document import Anaphor, Candidate, Document, Status
from resolver.formats.expanded import expand
from resolver.formats.output import to_json, to_text
from resolver.syntax.sentences import split_sentences
from tests.support import span_of
from webapp.commands import main


def resolved(text, *links, **layers):
    """A link is an anaphor, its antecedent, the probability, and any entity behind that."""
    anaphors = []
    for word, antecedent, probability, *entity in links:
        span = span_of(text, antecedent)
        candidates = (Candidate(span, span, span, 1, "hobbs", True, probability),)
        behind = span_of(text, entity[0]) if entity else None
        anaphors.append(Anaphor(span_of(text, word), Status.RESOLVED, candidates, entity=behind))
    return Document(text, tuple(split_sentences(text)), tuple(anaphors), **layers)


@pytest.mark.parametrize(
    ("text", "links", "expanded"),
    [
        ("Clozapine and its use", [("its", "Clozapine", 0.9)], "Clozapine and clozapine's use"),
        ("Clozapine and its use", [("its", "Clozapine", 0.3)], "Clozapine and its use"),
        ("We fed rats. Their fur", [("Their", "rats", 1)], "We fed rats. Rats' fur"),
        ("We saw mice and their fur", [("their", "mice", 1)], "We saw mice and mice's fur"),
        ("IL-2 rose as it does", [("it", "IL-2", 1)], "IL-2 rose as IL-2 does"),
        ("We cut mRNA. It fell", [("It", "mRNA", 1)], "We cut mRNA. mRNA fell"),
        ("Ohio, as it is in Ohio", [("it", "Ohio", 1)], "Ohio, as Ohio is in Ohio"),
        ("A\r\n😀 drug, so it", [("it", "A\r\n😀 drug", 1)], "A\r\n😀 drug, so a 😀 drug"),
        ("See rats; they're fed", [("they", "rats", 1)], "See rats; rats are fed"),
        ("See rats; these pets", [("these pets", "rats", 1)], "See rats; these pets"),
        ("See zinc in its salt", [("its", "zinc in its salt", 1)], "See zinc in its salt"),
        (
            "See zinc: it and its salts, as they say",
            [("it", "zinc", 1), ("its", "it", 1, "zinc"), ("they", "its salts", 1)],
            "See zinc: zinc and zinc's salts, as zinc's salts say",
        ),
        (
            "See zinc: it and its salts",
            [("it", "zinc", 0.2), ("its", "it", 1, "zinc")],
            "See zinc: it and its salts",
        ),
    ],
)
def test_confident_pronouns_are_spelt_out(text, links, expanded):
    assert expand(resolved(text, *links)) == expanded


def test_a_notebook_shows_overlapping_links_and_text_stays_text():
    text = "<script>x</script> zinc & its salts;\nthey 😀"
    document = resolved(text, ("its", "zinc", 0.9), ("they", "zinc & its salts", 0.8))
    page = lxml.html.fromstring(document._repr_html_())
    assert page.find(".//p").text_content() == text and page.find(".//script") is None
    assert "".join(page.xpath("//u[contains(@class, 'n2')]/text()")) == "zinc & its salts"
    assert page.xpath("//tr[@class='n1']/td/text()") == ["1", "its", "zinc", "0.90"]


def test_chains_are_written_when_they_are_asked_for():
    text = "Zinc and it"
    document = resolved(text, chains=((span_of(text, "Zinc"), span_of(text, "it")),))
    assert to_json("a", document, {"chains"})["chains"] == [
        [{"start": 0, "end": 4}, {"start": 9, "end": 11}]
    ]
    assert to_text("a", document, {"chains"}) == "# a\n     0  Zinc = it"
    assert "chains" not in to_json("a", document, ()) and to_text("a", document, ()) == "# a"


def resolve(*arguments, **options):
    return CliRunner().invoke(main, ["resolve", "--model=hobbs", *map(str, arguments)], **options)


def test_the_command_reads_chosen_columns_and_writes_each_format(tmp_path):
    path = tmp_path / "a.dat"
    path.write_text('Nr,Body\n<b>,"Clozapine is effective, but its use is limited."\n2,No more.\n')
    arguments = (path, "--input-format=csv", "--column", "text=body", "--column=id=1", "--format")
    assert resolve(*arguments, "expanded").stdout == (
        "Clozapine is effective, but clozapine's use is limited.\n\nNo more.\n"
    )
    page = lxml.html.document_fromstring(resolve(*arguments, "html").stdout)
    assert page.xpath("//h2/text()") == ["<b>", "2"] and page.xpath("//mark/text()") == ["its"]
    assert page.xpath("//script | //link | //*[@src or @href]") == []
    wrong = resolve(path, "--column", "Body")
    assert wrong.exit_code == 1 and "write ROLE=HEADING" in wrong.stderr


def test_standard_input_is_plain_text_unless_a_format_is_named():
    ris = "TY  - JOUR\nAB  - No more.\nER  -\n"
    for named, text in [((), ris), (("--input-format", "ris"), "No more.")]:
        assert json.loads(resolve("-", "--format=jsonl", *named, input=ris).stdout)["text"] == text
