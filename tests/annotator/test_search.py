import sqlite3
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator import search
from annotator.search import Search
from resolver.errors import InputError
from tests.support import decide, user_id, viewer_of


def found(workspace, name="reviewer", **filters):
    with workspace.reading() as session:
        query = search.items(viewer_of(session, name), Search(**filters))
        return [item.id for item in session.scalars(query)]


@pytest.fixture(scope="module")
def index():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61')")
    texts = ["Clozapine causes weight gain in rats", "Olanzapine: gain of weight", "IL-2 and p53"]
    database.executemany("INSERT INTO words VALUES (?)", zip(texts))
    ask = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid"
    yield lambda query: [row for (row,) in database.execute(ask, [search.to_match(query)])]
    database.close()


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("WEIGHT gains", [1, 2]),
        ("“weight gain”", [1]),
        ("weight -rat", [2]),
        ("weight NOT rat", [2]),
        ("olanz* OR p53", [2, 3]),
        ("IL-2", [3]),
        ("olanzapine: (gain", [2]),
    ],
)
def test_the_query_language(index, query, rows):
    assert index(query) == rows


@given(st.lists(st.sampled_from([*"\"'*()-:^+{} \0é", "OR", "NOT", "NEAR", "gain"])).map("".join))
def test_nothing_typed_is_a_syntax_error(index, query):
    with suppress(InputError):
        assert set(index(query)) <= {1, 2}


def test_each_filter(demo, items):
    decide(demo, "annotator", items[0], "paper")
    decide(demo, "admin", items[0], "clause")
    decide(demo, "admin", items[1], "paper")
    first, second = items[0].id, items[1].id
    assert found(demo, answer="paper") == [first, second]
    assert found(demo, answer="paper", by=user_id(demo, "admin")) == [second]
    assert found(demo, answer="disputed") == [first]
    assert found(demo, answer="unanswered") == [item.id for item in items[2:]]
    assert found(demo, "annotator", answer="paper") == [first]
    assert found(demo, below=0.5) == [item.id for item in items if item.confidence < 0.5]
    in_first = [item.id for item in items if item.document_id == 1 and item.word == "these"]
    assert found(demo, q="veltrapine", word="These Patients")[0] == in_first[0]
