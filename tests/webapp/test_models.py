import io
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors import safe_open
from safetensors.numpy import save
from sqlalchemy import select, update

from annotator import chains, gold, jobs, model_files, reports, training, versions
from annotator.analysis import Analyser
from annotator.tables import Analysis, Decision, Document, Job, Version
from resolver.errors import InputError
from resolver.pronouns.models import FAST_STARTER, STARTER
from tests.support import agree_with_model, by, judge_all, suggestions, viewer_of
from webapp.commands import main


@pytest.fixture
def answered(demo):
    with demo.writing() as session:
        session.execute(update(Document).values(held_out=Document.id > 8))
    for item, _, anaphor in suggestions(demo):
        agree_with_model(demo, item, anaphor)
    judge_all(demo)


def upload(visitor, content):
    return visitor.post("/admin/versions", file=(io.BytesIO(content), "model.safetensors"))


def changed_starter(change):
    with safe_open(STARTER, "numpy") as file:
        return save({n: change(file.get_tensor(n)) for n in file.keys()}, file.metadata())  # noqa: SIM118


def test_a_version_has_its_page_and_its_file_resolves_and_uploads(demo, visit, answered, tmp_path):
    admin = visit("admin")
    version = training.retrain(demo, grid_search=True)[0]
    page = admin.page(f"/admin/versions/{version.id}")
    assert [row[0].text for row in page.xpath("//*[@id='scores']/tbody/tr")] == [
        *("v1", "starter", "last-np", "hobbs")
    ]
    assert (
        len(page.xpath("//svg[@role='img'][@aria-label]")) == 2 and len(version.report["grid"]) == 4
    )
    assert version.report["curve"]["points"][-1] == [
        version.report["answers"],
        version.report["decisive"][0],
    ]
    file = tmp_path / "downloaded"
    file.write_bytes(admin.get(f"/admin/versions/{version.id}/file").data)
    resolved = CliRunner().invoke(
        main, ["resolve", "-", "--model", str(file)], input="Rats ate. They ran."
    )
    assert "They -> Rats" in resolved.stdout
    assert "v2 was uploaded" in admin.get(upload(admin, file.read_bytes()).location).text
    assert versions.locate(demo, "default") != versions.locate(demo, "v2")


@pytest.mark.parametrize(
    "content",
    [
        lambda: pickle.dumps({"weights": [1.0]}),
        lambda: STARTER.read_bytes()[:-100],
        lambda: changed_starter(lambda array: array * np.nan),
        lambda: changed_starter(lambda array: array[..., :3].copy()),
        lambda: STARTER.with_name("parser.safetensors").read_bytes(),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(demo, visit, content):
    reply = upload(visit("admin"), content())
    assert reply.status_code == 400 and "model.safetensors is refused" in reply.text
    assert not list(demo.models.iterdir())


def test_the_fast_model_is_refused_even_with_no_document_to_try_it_on(workspace):
    with FAST_STARTER.open("rb") as file, pytest.raises(InputError, match="it is a fast model"):
        model_files.add(workspace, file, "fast.safetensors")


def test_a_cancelled_run_changes_nothing(demo, visit, answered):
    admin = visit("admin")
    admin.post("/admin/retrain")
    with demo.reading() as session:
        job = jobs.oldest_open(session, "train")
    assert training.retrain(demo, lambda *_: admin.post("/admin/cancel/train"), job_id=job.id) == []
    assert "was cancelled" in admin.get("/admin").text and not list(demo.models.iterdir())


def test_it_retrains_by_itself_after_every_so_many_answers(demo, visit):
    visit("admin").post("/admin/schedule", every=5)
    runs = []
    for item, _, anaphor in [row for row in suggestions(demo) if not row[1]][:11]:
        agree_with_model(demo, item, anaphor)
        judge_all(demo)
        training.ask_if_due(demo)
        with demo.writing() as session:
            runs.append(len(session.scalars(select(Job).filter_by(kind="train")).all()))
            session.execute(update(Job).values(state="done"))
    assert runs == [0] * 4 + [1] * 5 + [2] * 2


def test_only_the_chosen_collections_train(demo, answered):
    with pytest.raises(InputError, match="no gold answers"):
        training.retrain(demo, collections=[2])


def test_complete_chains_refit_the_chain_model_and_versleys(demo, answered):
    with demo.writing() as session:  # Too few for a learning curve, which would take a minute.
        session.execute(update(Document).values(held_out=Document.id > 11))
    for number in range(1, 13):
        how = by(demo, "annotator")
        with demo.writing() as session:
            document = session.get(Document, number)
            own = chains.seen_by(
                session, viewer_of(session, "annotator"), document, is_ruling=False
            )
            chains.record(session, document, own, how, is_complete=True)
    assert [version.name for version in training.retrain(demo)] == ["v1", "s1", "c1"]
    versley = training.retrain(demo, family="versley")[0]
    with demo.writing() as session:
        before = session.scalars(select(Decision.content)).all()
        versions.activate(session, "resolver", versley.id)
    Analyser(demo, "builtin").predict_some()
    with demo.reading() as session:
        assert set(session.scalars(select(Analysis.chain_model))) == {"v2"}
        assert session.scalars(select(Decision.content)).all() == before
        assert session.get(Version, versley.id).report["family"] == "versley"
        assert gold.rows_of(session, 1, "chains")
    titles = [table.title for table in reports.paper_tables(demo, paper="versley")]
    assert [title.split(":")[0] for title in titles] == [f"Table {n}" for n in range(2, 9)]
