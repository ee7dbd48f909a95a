import shutil

import pytest
from hypothesis import settings

from annotator import accounts
from annotator.analysis import Analyser
from annotator.importing import DEMO_ABSTRACTS, import_files
from annotator.roles import ROLES
from annotator.workspace import Workspace
from resolver.formats.files import ReadOptions, read_paths
from tests.eutils_server import eutils_server
from tests.support import PASSWORD, set_rules, suggestions
from tests.wikipedia_server import wikipedia_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """No test sees the workspace of whoever runs it."""
    monkeypatch.setenv("ANAPHORA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("ANAPHORA_PARSER", raising=False)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home")


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("demo"))
    set_rules(workspace, order="reading")
    import_files(workspace, read_paths([DEMO_ABSTRACTS], ReadOptions()))
    for role in ROLES:
        accounts.add_user(workspace, role, PASSWORD, role)
    analyser = Analyser(workspace, "builtin")
    while analyser.analyse_some():
        pass
    workspace.engine.dispose()
    return workspace.home


@pytest.fixture
def demo(demo_home, tmp_path):
    """The demo abstracts in reading order, analysed by the real models, and a user a role."""
    return Workspace(shutil.copytree(demo_home, tmp_path / "home"))


@pytest.fixture
def wikipedia(monkeypatch):
    with wikipedia_server() as server:
        monkeypatch.setenv("ANAPHORA_WIKIPEDIA_API", server.api)
        yield server


@pytest.fixture
def pubmed():
    with eutils_server() as server:
        yield server


@pytest.fixture
def items(demo):
    """The demo's anaphors, in reading order."""
    return [item for item, _, _ in suggestions(demo)]
