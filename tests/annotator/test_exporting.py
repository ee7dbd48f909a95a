import hashlib
import json
import tempfile
import uuid
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from annotator import accounts, corpus, decisions, gold, releases, remarks, undoing
from annotator.exporting import export
from annotator.importing import import_files
from annotator.tables import Document, Item, Source
from annotator.workspace import Workspace
from resolver.annotations import Annotations, Answer, Kind, Link
from resolver.document import Span
from resolver.errors import InputError
from resolver.formats import OUTPUT_FORMATS
from resolver.formats.files import Contents, ReadOptions, read_paths
from resolver.formats.records import Record
from resolver.syntax.tokens import tokenize
from resolver.syntax.treebank import read_trees
from tests.support import agree_with_model, by, decide, set_rules, span_of, suggestions, user_id

ALL = select(Document.id).order_by(Document.id)
TEXT = "Rats 😀 and mice ate.\r\nThey slept, as rats do."
RATS, MICE, THEY, AGAIN = ((span_of(TEXT, word),) for word in ("Rats", "mice", "They", "rats"))
GOLD = Annotations((Answer(THEY, Kind.SAME, (RATS, MICE)),), (Link(AGAIN, RATS),))

WORDS = st.sampled_from(["it", "These", "mice", "😀", "\r\n", "e\u0301", "α\u00a0β", "\u2028", '"'])
ACTS = st.tuples(
    st.sampled_from([*Kind, "same", "undo", "redo", "flagged", "aside", "added", "ruling"]),
    st.sampled_from(["one", "two"]),
    st.integers(0, 99),
)


def lines_of(workspace, answers="gold"):
    export(workspace, ALL, "jsonl", path := workspace.home / "out.jsonl", answers)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_into(workspace, path):
    return import_files(workspace, read_paths([path], ReadOptions()))


def act(workspace, what, name, chance):
    how = by(workspace, name, Source.RULING if what == "ruling" else Source.ANNOTATOR)
    with workspace.writing() as session:
        items = corpus.items_of(session, 1)
        item = items[chance % len(items)]
        tokens = tokenize(item.document.text)
        token = tokens[chance % len(tokens)]
        if what in {"undo", "redo"}:
            getattr(undoing, what)(session, how.user_id, "anaphor", uuid.uuid4().hex)
        elif what in {"flagged", "aside"}:
            remarks.remark(session, item, what, how, "=😀\r\n<b>")
        elif what == "added":
            remarks.add_item(session, item.document, "anaphor", token, how)
        else:
            kind = Kind("same" if what == "ruling" else what)
            linked = ((token,),) if kind in {Kind.SAME, Kind.CLAUSE} else ()
            decisions.record(
                session, item, Answer((Span(item.start, item.end),), kind, linked), how
            )


@settings(max_examples=15)
@given(st.lists(WORDS, max_size=12), st.lists(ACTS, max_size=15), st.integers(1, 2))
def test_json_lines_lose_nothing(words, acts, answers_for_gold):
    with tempfile.TemporaryDirectory() as folder:
        first, second = (Workspace(Path(folder, name)) for name in "ab")
        set_rules(first, answers_for_gold=answers_for_gold)
        import_files(first, [Contents("a", [Record("a", " ".join([" It", *words]))])])
        with first.writing() as session:
            for name in ("one", "two"):
                accounts.stand_in(session, name)
        for step in acts:
            act(first, *step)
        exported = lines_of(first)
        assert read_into(second, first.home / "out.jsonl").added == 1
        assert lines_of(second) == exported
        with first.reading() as one, second.reading() as other:
            assert gold.annotations_of(one, 1) == gold.annotations_of(other, 1)


def test_senses_trees_imported_gold_and_a_blind_collection_come_back(demo, items, tmp_path):
    text, trees = read_trees("(S (NP (PRP It)) (VP (VBZ works)))")
    records = [Record("a", TEXT, "5", "10.1/a", GOLD), Record("t", text, trees=tuple(trees))]
    import_files(demo, [Contents("file", records)])
    set_rules(demo, "annotator", is_blind=True)
    decide(demo, "annotator", items[0], "paper")
    how = by(demo, "annotator")
    with demo.writing() as session:
        uses = session.scalars(select(Item).filter_by(word="dose").limit(3)).all()
        decisions.record_senses(session, uses, "dose%1:06:00::", how, [None] * 3, looked_at=uses[0])
    exported, other = lines_of(demo), Workspace(tmp_path / "other")
    assert read_into(other, demo.home / "out.jsonl").lines() == [
        "14 added, 0 already there, 0 skipped"
    ]
    assert lines_of(other) == exported
    assert [(a["kind"], a["basis"], a["blind"]) for line in exported for a in line["gold"]] == [
        ("paper", "single", True),
        ("same", "imported", True),
    ]
    with other.reading() as session:
        assert not accounts.authenticate(session, "annotator", "")


def test_a_later_export_continues_a_history_but_never_replaces_one(demo, items, tmp_path):
    other, file = Workspace(tmp_path / "other"), demo.home / "out.jsonl"
    for kind in ("paper", "clause"):
        decide(demo, "annotator", items[0], kind)
        exported = lines_of(demo)
        read_into(other, file)
        assert lines_of(other) == exported
    assert read_into(other, file).given_gold == 0
    decide(other, "annotator", items[0], "nothing")
    decide(demo, "annotator", items[0], "related")
    lines_of(demo)
    assert "other decisions, which are kept" in read_into(other, file).lines()[-1]
    assert lines_of(other)[0]["gold"][0]["kind"] == "nothing"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"anaphora_format": 1', '"anaphora_format": 2', "line 2: it was written by a newer"),
        ("Rats \\ud83d", "Cats \\ud83d", "line 2: offsets 0 to 4 hold 'Cats'"),
        ('"retracts": null', '"retracts": 7', "record 2 (a): decision 1 retracts none"),
        ('"source": "import"', '"source": "flag"', "decision 1 is of no known kind"),
        ('"trees": []', '"trees": [["S", 4, 2]]', "a tree is malformed"),
        ('"is_bulk": false', '"is_bulk": "no"', "$.decisions[0].is_bulk"),
    ],
)
def test_a_damaged_export_names_its_record_and_stores_nothing(workspace, tmp_path, old, new, cause):
    import_files(
        workspace, [Contents("f", [Record("b", "One"), Record("a", TEXT, None, None, GOLD)])]
    )
    first, second = map(json.dumps, lines_of(workspace))
    (tmp_path / "bad.jsonl").write_text(f"{first}\n{second.replace(old, new)}")
    report = read_into(Workspace(tmp_path / "other"), tmp_path / "bad.jsonl")
    assert report.added == 0 and cause in report.refused[0]


def test_a_brat_export_imports_to_the_same_gold(workspace, tmp_path):
    import_files(workspace, [Contents("file", [Record("../a", TEXT, annotations=GOLD)])])
    export(workspace, ALL, "brat", tmp_path / "out")
    read_into(other := Workspace(tmp_path / "other"), tmp_path / "out")
    with other.reading() as session:
        assert gold.annotations_of(session, 1) == GOLD


def test_predictions_and_one_persons_answers_never_come_back_as_gold(demo, items, tmp_path):
    decide(demo, "annotator", items[0], "paper")
    decide(demo, "reviewer", items[0], "clause")
    own = lines_of(demo, user_id(demo, "reviewer"))[0]
    assert [answer["kind"] for answer in own["answers"]["anaphors"]] == ["clause"]
    predicted = lines_of(demo, "predictions")[0]["predictions"]
    assert predicted["anaphors"][0]["antecedents"][0][0]["text"] == "Veltrapine"
    assert predicted["senses"] and 0 < predicted["anaphors"][0]["probability"] <= 1
    read_into(other := Workspace(tmp_path / "other"), demo.home / "out.jsonl")
    assert [line["gold"] for line in lines_of(other)] == [[]] * 12


@pytest.mark.parametrize("form", OUTPUT_FORMATS)
def test_every_format_says_what_it_leaves_out(demo, items, tmp_path, form):
    how = by(demo, "annotator")
    with demo.writing() as session:
        remarks.remark(session, session.get(Item, items[0].id), "aside", how)
    written = export(demo, ALL, form, tmp_path / "out", "predictions")
    assert written.documents == 11 and "1 left out" in written.lines()[0]


@pytest.mark.parametrize("with_text", [True, False])
def test_a_release_is_frozen_split_checked_and_nameless(demo, tmp_path, with_text):
    accounts.add_user(demo, "Second Reader", "a long password", "annotator")
    for item, _, anaphor in suggestions(demo):
        agree_with_model(demo, item, anaphor)
    decide(demo, "Second Reader", item, "related")
    how = by(demo, "Second Reader")
    with demo.writing() as session:
        remarks.remark(session, session.get(Item, 1), "flagged", how, "Second Reader was here")
    release = releases.make(demo, "psych-1.0", ALL, with_text=with_text)
    with zipfile.ZipFile(releases.path_of(demo, release)) as archive:
        files = {Path(name).name: archive.read(name) for name in archive.namelist()}
    sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    splits = {s: list(map(json.loads, files[f"{s}.jsonl"].splitlines())) for s in releases.SPLITS}
    assert len({line["id"] for lines in splits.values() for line in lines}) == 12
    assert splits["test"] and all(line["held_out"] for line in splits["test"])
    assert not any(line["held_out"] for line in splits["train"] + splits["dev"])
    everything, readme = b"".join(files.values()), files["README.md"].decode()
    assert b"Second Reader" not in everything and b'"by": "annotator-' in everything
    assert (b"eltrapine" in everything) == with_text and "guide-1.md" in files
    assert f"| documents | {len(splits['train'])} |" in readme and "| Status | 1 |" in readme
    with pytest.raises(InputError, match="is frozen"):
        releases.make(demo, "Psych-1.0", ALL)
    if with_text:
        assert read_into(Workspace(tmp_path / "other"), releases.path_of(demo, release)).added == 12
