import os
import shutil
import subprocess
import sys
from collections import namedtuple

import pytest
from sqlalchemy import select

from annotator import doctor, releases, versions
from annotator.home import DATABASE_FILE
from annotator.tables import RESOLVER, Document
from resolver import offline
from resolver.encoders import FOLDER_SETTING
from resolver.pronouns.models import STARTER
from tests.support import decide
from tests.upkeep.operating import ANAPHORA, ask, contents, run


@pytest.fixture
def no_encoders(tmp_path, monkeypatch):
    """Without them the models are not tried, which is the slow check."""
    monkeypatch.delenv(FOLDER_SETTING, raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))


def test_what_is_fetched_is_enough_for_a_machine_with_no_network_or_cache(demo, tmp_path):
    folder = tmp_path / "encoders"
    assert f"set {FOLDER_SETTING}" in run(demo.home, "fetch", "--output", folder).stdout
    settings = {FOLDER_SETTING: str(folder), "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run(
        [ANAPHORA, "doctor"], capture_output=True, text=True, env=os.environ | settings, check=False
    )
    shutil.rmtree(folder)
    assert result.returncode == 0, result.stdout + result.stderr
    assert {line.split()[0] for line in result.stdout.splitlines()} == {doctor.GOOD}
    assert "ran on a sentence" in result.stdout and "documents: 12" in result.stdout


def test_a_new_machine_has_no_problem_and_gets_no_workspace(tmp_path, no_encoders):
    said = run(tmp_path / "home", "doctor").stdout
    assert said.count("downloaded on first use") == len(offline.encoders()) > 0
    assert "there is none" in said and contents(tmp_path) == {}


def test_each_fault_is_found_and_nothing_is_changed(demo, items, no_encoders, monkeypatch):
    decide(demo, "annotator", items[0], "paper")
    (model := versions.new_file(demo)).write_bytes(STARTER.read_bytes()[:-1])
    with demo.writing() as session:
        versions.add(session, RESOLVER, model, {"verdict": "too few"})
    releases.path_of(demo, releases.make(demo, "first", select(Document.id))).write_text("other")
    demo.engine.dispose()
    ask(demo.home, "DELETE FROM users WHERE name = 'annotator'")
    (demo.home / "secret.key").chmod(0o644)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(10**6))
    monkeypatch.setenv(FOLDER_SETTING, str(demo.home))
    before = contents(demo.home)
    said = run(demo.home, "doctor", status=1).stdout
    problems = [line for line in said.splitlines() if line.startswith(doctor.BAD)]
    causes = [
        "missing one of users",
        "chmod 600",
        "version 1",
        "release first",
        "1 MB free",
        "lacks",
    ]
    assert all(cause in line for cause, line in zip(causes, problems, strict=True)), said
    assert contents(demo.home) == before
    (demo.home / DATABASE_FILE).write_bytes(before[DATABASE_FILE][:-8192] + bytes(8192))
    assert "is damaged" in run(demo.home, "doctor", status=1).stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "from webapp.commands import main; main(['--help'], standalone_mode=False)",
            {"numpy", "sqlalchemy", "flask", "nltk", "distributed"},
        ),
        ("import webapp.server", {"torch", "transformers", "distributed"}),
    ],
)
def test_help_and_the_web_process_import_nothing_heavy(code, heavy):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "webapp" in loaded and not heavy & {*loaded}
