"""Stores what today's version writes, for every later one to open.

    python -m tests.released.make NUMBER

Run it once for each release that changes a format. Never change or remove an older folder.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from sqlalchemy import select, update

from annotator import (
    accounts,
    backups,
    chains,
    decisions,
    guide,
    releases,
    remarks,
    training,
    undoing,
    versions,
)
from annotator.analysis import Analyser
from annotator.exporting import export
from annotator.importing import DEMO_ABSTRACTS, import_files
from annotator.roles import ROLES
from annotator.tables import NOUN, Document, Item, Source
from annotator.workspace import Workspace
from resolver import resolve
from resolver.formats.files import Contents, ReadOptions, read_paths
from resolver.lexicon.wordnet import load_wordnet
from tests.support import PASSWORD, agree_with_model, by, decide, judge_all, suggestions, viewer_of

EVERY_DOCUMENT = select(Document.id).order_by(Document.id)
SAMPLE = "The rats were given veltrapine. They slept, though it is a stimulant."


def fill(workspace):
    """Every kind of decision, model-labelled, and the models trained on them."""
    [demo] = read_paths([DEMO_ABSTRACTS], ReadOptions())
    import_files(workspace, [Contents("demo", list(demo.records)[:4])])
    for role in ROLES:
        accounts.add_user(workspace, role, PASSWORD, role)
    analyser = Analyser(workspace, "builtin")
    while analyser.analyse_some():
        pass
    with workspace.writing() as session:
        session.execute(update(Document).values(held_out=Document.id == 4))
    (disputed, _, _), (undone, _, _), *_ = answered = suggestions(workspace)
    for item, _, anaphor in answered:
        agree_with_model(workspace, item, anaphor)
    decide(workspace, "reviewer", disputed, "unsure")
    decide(workspace, "admin", disputed, "paper", source=Source.RULING)
    decide(workspace, "reviewer", undone, "clause")
    flagging, labelling, chaining, undo = (
        by(workspace, name) for name in ("annotator", "annotator", "annotator", "reviewer")
    )
    with workspace.writing() as session:
        undoing.undo(session, undo.user_id, "anaphor", undo.request_key)
        remarks.remark(session, session.get(Item, undone.id), "flagged", flagging, "α 😀\r\n<b>")
        noun = session.scalar(select(Item).filter_by(kind=NOUN, document_id=1))
        key = load_wordnet().senses(noun.word)[0].key
        decisions.record_senses(session, [noun], key, labelling, [None], looked_at=noun)
        document, viewer = session.get(Document, 1), viewer_of(session, "annotator")
        suggested = chains.seen_by(session, viewer, document, is_ruling=False)
        chains.record(session, document, suggested, chaining, is_complete=True)
        guide.revise(session, "# Our guide", "Shorter", undo.user_id, based_on=1)
    training.retrain(workspace)
    analyser.predict_some()
    judge_all(workspace)
    releases.make(workspace, "first", EVERY_DOCUMENT)


def answers_of(model):
    anaphors = resolve(SAMPLE, model=str(model)).anaphors
    return [anaphor.antecedent and anaphor.antecedent.of(SAMPLE) for anaphor in anaphors]


def store(workspace, folder):
    export(workspace, EVERY_DOCUMENT, "jsonl", folder / "export.jsonl", "gold")
    model = shutil.copyfile(versions.locate(workspace, "v1"), folder / "model.safetensors")
    (folder / "answers.json").write_text(json.dumps(answers_of(model)) + "\n")
    backups.back_up(workspace.home, folder / "backup.zip")
    workspace.engine.dispose()
    shutil.make_archive(folder / "workspace", "zip", workspace.home)


if __name__ == "__main__":
    (target := Path(__file__).with_name(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as home:
        fill(made := Workspace(Path(home)))
        store(made, target)
