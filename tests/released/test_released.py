"""What each release stored opens whole in this one."""

import json
import shutil
from pathlib import Path

import pytest

from annotator import backups, releases, training, versions
from annotator.analysis import Analyser
from annotator.exporting import export
from annotator.importing import import_files
from annotator.tables import CHAINS, RESOLVER, SENSES
from annotator.workspace import Workspace
from resolver.formats.files import ReadOptions, read_paths
from tests.released.make import EVERY_DOCUMENT, answers_of
from tests.webapp.conftest import Visitor
from webapp.app import create_app

RELEASED = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASED, ids=lambda folder: folder.name)
def released(request):
    return request.param


def lines_of(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def as_known_then(value, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return {name: as_known_then(value[name], old) for name, old in then.items()}
    if isinstance(then, list):
        return [as_known_then(*pair) for pair in zip(value, then, strict=True)]
    return value


def assert_holds_all(workspace, released):
    export(workspace, EVERY_DOCUMENT, "jsonl", path := workspace.home / "now.jsonl", "gold")
    then = lines_of(released / "export.jsonl")
    assert as_known_then(lines_of(path), then) == then


def test_the_first_release_is_kept():
    assert RELEASED[0].name == "1"


def test_a_workspace_opens_serves_and_retrains(released, tmp_path):
    shutil.unpack_archive(released / "workspace.zip", tmp_path / "old")
    workspace = Workspace(tmp_path / "old")
    analyser = Analyser(workspace, "builtin")
    while analyser.analyse_some() or analyser.predict_some():
        pass
    assert_holds_all(workspace, released)
    admin = Visitor(create_app(workspace), "admin")
    for address in ("/annotate/1", "/errors", "/chains/1", "/admin", "/admin/versions/1"):
        admin.page(address)
    assert "Our guide" in admin.page("/guide").text_content()
    with workspace.reading() as session:
        for kind in (RESOLVER, SENSES, CHAINS):
            [version] = versions.newest_first(session, kind)
            assert versions.load(workspace, version, kind).description["documents"]
    assert [version.name for version in training.retrain(workspace)] == ["v2", "s2", "c2"]


def test_a_backup_restores_with_its_frozen_release(released, tmp_path):
    backups.restore(released / "backup.zip", tmp_path / "restored")
    assert_holds_all(workspace := Workspace(tmp_path / "restored"), released)
    with workspace.reading() as session:
        frozen = releases.path_of(workspace, releases.find(session, "first"))
    report = import_files(Workspace(tmp_path / "other"), read_paths([frozen], ReadOptions()))
    assert report.added == len(lines_of(released / "export.jsonl"))


def test_an_export_imports(released, workspace):
    import_files(workspace, read_paths([released / "export.jsonl"], ReadOptions()))
    assert_holds_all(workspace, released)


def test_a_model_file_gives_the_same_answers(released):
    then = json.loads((released / "answers.json").read_text())
    assert answers_of(released / "model.safetensors") == then
