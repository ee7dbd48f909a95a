from datetime import timedelta

from sqlalchemy import select, update

from annotator import corpus, jobs
from annotator.importing import import_files
from annotator.packing import unpack_sentences
from annotator.tables import Analysis, Decision, Document, Job
from annotator.worker import Worker
from resolver.formats.files import Contents
from resolver.formats.records import Record
from resolver.syntax.treebank import read_trees
from tests.support import decide

TEXT = "Rats ate. They slept."


def store(workspace, *records):
    import_files(workspace, [Contents("file", list(records))])


def finish(worker):
    while worker.step():
        pass


def test_pasted_text_is_served_before_the_corpus(workspace):
    store(workspace, Record("a", TEXT))
    with workspace.writing() as session:
        job = jobs.ask_about_text(session, "inspect", "Mice ran. They fell.")
    worker = Worker(workspace, "builtin")
    worker.step()
    with workspace.reading() as session:
        assert (session.get(Job, job.id).state, corpus.totals(session, [1]).analysed) == ("done", 0)
    finish(worker)
    with workspace.reading() as session:
        assert (jobs.latest(session, "analyse").state, corpus.totals(session, [1]).analysed) == (
            "done",
            1,
        )


def test_imported_trees_are_used_and_the_rest_is_parsed(workspace):
    _, trees = read_trees("(OWN (NP (NNS Rats)) (VBD ate) (. .))", TEXT)
    store(workspace, Record("a", TEXT, trees=tuple(trees)))
    finish(Worker(workspace, "builtin"))
    with workspace.reading() as session:
        sentences = unpack_sentences(session.get(Analysis, 1).sentences)
    assert [sentence.tree.children[0].label for sentence in sentences] == ["OWN", "S"]


def test_a_document_that_fails_costs_the_others_nothing(workspace):
    store(workspace, Record("a", TEXT), Record("b", "Mice ran. They fell."))
    with workspace.writing() as session:
        session.get(Document, 1).text = "x" * 600_000
    finish(Worker(workspace, "builtin"))
    with workspace.reading() as session:
        errors = session.scalars(select(Analysis.error).order_by(Analysis.document_id)).all()
    assert "past the limit" in errors[0] and errors[1] is None


def test_a_missing_encoder_fails_the_job_with_its_cause_and_a_retry_works(
    workspace, tmp_path, monkeypatch
):
    store(workspace, Record("a", TEXT))
    worker = Worker(workspace, "builtin")
    with monkeypatch.context() as patch:
        patch.setenv("ANAPHORA_ENCODERS", str(tmp_path))
        finish(worker)
    with workspace.writing() as session:
        job = jobs.latest(session, "analyse")
        assert job.state == "failed" and "ANAPHORA_ENCODERS is set, but" in job.message
        jobs.ensure_open(session, "analyse")
    finish(worker)
    with workspace.reading() as session:
        assert session.get(Analysis, 1).error is None


def test_the_corpus_waits_while_answers_pour_in(demo, items, monkeypatch):
    store(demo, Record("a", TEXT))
    for item in items[: jobs.RUSH]:
        latest = decide(demo, "annotator", item, "paper").created_at
    with demo.writing() as session:
        session.execute(update(Decision).values(created_at=latest))
    worker = Worker(demo, "builtin")
    for seconds_later, works in ((0.5, False), (1.5, True)):
        monkeypatch.setattr(jobs, "now", lambda s=seconds_later: latest + timedelta(seconds=s))
        assert worker.step() == works
