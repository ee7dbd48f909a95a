import lxml.html
import pytest

from annotator import export_lines, gold
from annotator.tables import Document, Item
from resolver.annotations import chains_of
from tests.support import decide, set_rules, span_of
from webapp.answering.forms import run_id
from webapp.wording import words

ADDRESS = "/chains/1"


class Editor:
    def __init__(self, visitor, text, address=ADDRESS):
        self.visitor, self.text, self.address = visitor, text, address
        self.page = visitor.page(address)

    def press(self, action, *selected, status=200):
        ids = [run_id(self.text, span_of(self.text, *where)) for where in selected]
        reply = self.visitor.key(self.address, self.page, do=action, antecedent=ids)
        assert reply.status_code == status, reply.text
        if status == 200:
            self.page = self.visitor.page(reply.headers["HX-Replace-Url"])
        return reply.text

    def chains(self):
        return [row.text_content() for row in self.page.find_class("words")]


@pytest.fixture
def text(demo):
    with demo.reading() as session:
        return session.get(Document, 1).text


@pytest.fixture
def blind(demo, visit, text):
    set_rules(demo, "annotator", "admin", is_blind=True)
    return Editor(visit("annotator"), text)


def gold_chains(workspace, text):
    with workspace.reading() as session:
        return [[words(m, text) for m in c] for c in chains_of(gold.annotations_of(session, 1))]


def three_words(text):
    return [(word,) for word in dict.fromkeys(w for w in text.split() if w.isalpha())][:3]


def test_suggested_chains_are_gold_only_once_called_complete(demo, visit, text):
    editor = Editor(visit("annotator"), text)
    assert editor.chains()[0].startswith("Veltrapine") and gold_chains(demo, text) == []
    editor.press("complete")
    assert gold_chains(demo, text)[0][0] == "Veltrapine"
    with demo.reading() as session:
        line = export_lines.gold_line(session, session.get(Document, 1))
    assert line["chains_basis"] == "single" and line["links"] and line["decisions"][0]["chains"]


def test_joining_splitting_correcting_and_undoing(demo, blind, text):
    (one,), (two,), (three,) = a, b, c = three_words(text)
    assert blind.chains() == []
    blind.press("focus", b)
    blind.press("join", a, c)
    assert blind.chains() == [f"{one} · {two} · {three}"] and gold_chains(demo, text) == []
    blind.press("split")
    assert blind.chains() == [f"{two} · {three}"]
    blind.press("join", a)
    blind.press("remove")
    assert blind.chains() == [f"{one} · {three}"]
    blind.press("focus", c)
    blind.press("replace", b)
    blind.press("complete")
    assert gold_chains(demo, text) == [[one, two]]
    blind.visitor.key(f"{ADDRESS}/undo", blind.page)
    assert gold_chains(demo, text) == []


def test_an_anaphor_follows_its_answer_and_never_welds_chains(demo, blind, items, text):
    (one,), (two,), (three,) = a, b, c = three_words(text)
    decide(demo, "annotator", items[0], "same", span_of(text, one))
    blind.press("focus", a)
    blind.press("join", b)
    blind.press("complete")
    assert gold_chains(demo, text) == [[one, two, items[0].word]]
    blind.press("focus", (items[0].word,))
    assert "follows its answer" in blind.press("remove", status=400)
    decide(demo, "annotator", items[0], "same", span_of(text, three))
    assert gold_chains(demo, text) == [[one, two], [three, items[0].word]]


def test_a_second_tab_is_told_and_differing_chains_go_to_a_reviewer(demo, blind, visit, text):
    a, b, c = three_words(text)
    other_tab, second = Editor(blind.visitor, text), Editor(visit("admin"), text)
    for editor, word in ((blind, b), (second, c)):
        editor.press("focus", a)
        editor.press("join", word)
        editor.press("complete")
    assert "another tab" in other_tab.press("complete")
    assert gold_chains(demo, text) == []
    reviewer = visit("reviewer")
    page = reviewer.page("/adjudicate")
    first = (
        lxml.html.tostring(page.find_class("accept")[0]).decode().split("uphold=")[1].split('"')[0]
    )
    reviewer.key(page.get_element_by_id("question").get("data-address"), page, uphold=first)
    assert gold_chains(demo, text) == [[*a, *b]]
    with demo.reading() as session:
        assert not session.query(Item).filter_by(needs_ruling=True).count()
