import hashlib
import io
import json
import random
import shutil
import threading
import zipfile

import pytest
from sqlalchemy import select

from annotator import backups, releases, storage, versions
from annotator.home import DATABASE_FILE
from annotator.tables import RESOLVER, Document
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError
from resolver.pronouns.models import STARTER
from tests.support import decide, set_rules
from tests.upkeep.operating import ask, contents, refusal, run, until
from tests.webapp.conftest import Visitor
from webapp.app import create_app

MANIFEST = "anaphora-backup.json"
NEXT_MIGRATION = """
from alembic import op
revision, down_revision = "next", "{}"
def upgrade():
    op.execute("CREATE TABLE newcomers (id INTEGER)")
    op.execute("{}")
"""


@pytest.fixture
def used(demo, items):
    """With an answer, a model, a release and a sign-in."""
    decide(demo, "annotator", items[0], "paper")
    shutil.copyfile(STARTER, file := versions.new_file(demo))
    with demo.writing() as session:
        versions.add(session, RESOLVER, file, {"verdict": "too few"})
    releases.make(demo, "first", select(Document.id))
    Visitor(create_app(demo), "admin")
    demo.engine.dispose()
    return demo


@pytest.fixture
def backup(used, tmp_path):
    run(used.home, "backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Makes this release one with a further migration."""

    def become(statement="SELECT 1"):
        config = storage.migration_config()
        folder = shutil.copytree(config.get_main_option("script_location"), tmp_path / "next")
        script = NEXT_MIGRATION.format(storage.revisions()[0], statement)
        (folder / "versions" / "next.py").write_text(script)
        monkeypatch.setattr(storage, "shipped_folder", lambda *_: folder)
        storage.revisions.cache_clear()

    yield become
    storage.revisions.cache_clear()


def rewrite(backup, changes, *, mend_checksums=False, **described):
    with zipfile.ZipFile(backup) as archive:
        files = {name: archive.read(name) for name in archive.namelist()} | changes
    manifest = json.loads(files[MANIFEST]) | described
    if mend_checksums:
        manifest["sha256"] |= {n: hashlib.sha256(c).hexdigest() for n, c in changes.items()}
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in (files | {MANIFEST: json.dumps(manifest)}).items():
            if content is not None:
                archive.writestr(name, content)


def test_everything_comes_back_but_the_sign_ins(used, backup, tmp_path):
    said = run(copy := tmp_path / "new" / "copy", "restore", backup).stdout
    assert "documents: 12, decisions: 1, models: 1, releases: 1" in said
    for (table,) in ask(used.home, "SELECT name FROM sqlite_master WHERE type = 'table'"):
        ours, theirs = (ask(home, f"SELECT * FROM {table}") for home in (used.home, copy))
        assert (ours and not theirs) if table == "sign_ins" else ours == theirs, table
    assert all(contents(used.home / f) == contents(copy / f) for f in ("models", "releases"))
    assert Workspace(copy).secret_key == used.secret_key
    assert not any(path.stat().st_mode & 0o077 for path in (backup, copy, copy / "secret.key"))


def test_a_backup_made_while_people_work_is_of_one_moment(demo, items, tmp_path):
    stop, given = threading.Event(), []

    def work():
        while not stop.is_set():
            given.append(decide(demo, "annotator", items[len(given) % len(items)], "paper").id)

    (thread := threading.Thread(target=work)).start()
    try:
        for number in range(3):
            before = until(lambda n=number: len(given) > 5 * n and len(given))
            backups.back_up(demo.home, tmp_path / "backup.zip")
            backups.restore(tmp_path / "backup.zip", copy := tmp_path / str(number))
            assert ask(copy, "SELECT count(*) FROM decisions")[0][0] >= before
            latest = "SELECT max(id) FROM decisions GROUP BY item_id ORDER BY 1"
            assert ask(copy, "SELECT decision_id FROM standings ORDER BY 1") == ask(copy, latest)
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("missing", "No such file"),
        ("cut short", "is damaged"),
        ("a file changed", "does not match its checksum"),
        ("a file gone", "is damaged"),
        ("a file outside", "other files"),
        ("a broken database", "is damaged"),
        ("a newer format", "newer release"),
        ("a newer database", "newer release"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_written(used, backup, tmp_path, how, cause):
    database = (used.home / DATABASE_FILE).read_bytes
    if how == "missing":
        backup.unlink()
    elif how == "cut short":
        backup.write_bytes(backup.read_bytes()[:-100])
    elif how in {"a file changed", "a file gone"}:
        rewrite(backup, {"secret.key": b"another" if how == "a file changed" else None})
    elif how == "a file outside":
        rewrite(backup, {"models/../../outside": b"here"}, mend_checksums=True)
    elif how == "a broken database":
        rewrite(backup, {DATABASE_FILE: database()[:-8192] + bytes(8192)}, mend_checksums=True)
    elif how == "a newer format":
        rewrite(backup, {}, format=2)
    else:
        ask(used.home, "UPDATE alembic_version SET version_num = '9999'")
        rewrite(backup, {DATABASE_FILE: database()}, mend_checksums=True)
    before = contents(tmp_path)
    for home in (used.home, tmp_path / "new"):
        line = refusal(home, "restore", backup, "--replace")
        assert cause in line and str(backup) in line
    assert contents(tmp_path) == before


def test_no_damaged_byte_gets_into_a_workspace(workspace, tmp_path):
    backups.back_up(workspace.home, file := tmp_path / "backup.zip")
    backups.restore(file, tmp_path / "whole")
    whole, chance, refused = file.read_bytes(), random.Random(0), 0
    places = [*chance.sample(range(len(whole)), 20), *range(len(whole) - 220, len(whole), 3)]
    for at in places:
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :])
        try:
            backups.restore(file, tmp_path / str(at))
        except AnaphoraError as error:
            refused += 1
            assert str(file) in str(error) and not (tmp_path / str(at)).exists()
        else:  # A date, say.
            assert contents(tmp_path / str(at)) == contents(tmp_path / "whole")
            shutil.rmtree(tmp_path / str(at))
    assert refused > 20


def test_a_workspace_is_replaced_only_when_asked_and_unused_and_is_kept(used, items, backup):
    decide(used, "reviewer", items[1], "nothing")
    assert "add --replace" in refusal(used.home, "restore", backup)
    with storage.without_server(used.home, ""):
        assert "A server is using" in refusal(used.home, "restore", backup, "--replace")
    assert "A command is using" in refusal(used.home, "restore", backup, "--replace")
    used.engine.dispose()
    run(used.home, "restore", backup, "--replace")
    [aside] = (used.home / "backups").iterdir()
    assert [len(ask(home, "SELECT id FROM decisions")) for home in (used.home, aside)] == [1, 2]
    assert Workspace(aside).secret_key == used.secret_key and any((aside / "models").iterdir())


def test_a_damaged_workspace_spoils_no_backup_and_is_mended_by_one(used, backup):
    database, good = used.home / DATABASE_FILE, backup.read_bytes()
    database.write_bytes(database.read_bytes()[:-8192] + bytes(8192))
    assert "is damaged" in refusal(used.home, "backup", backup) and backup.read_bytes() == good
    database.write_text("not a database, " * 100)
    run(used.home, "restore", backup, "--replace")
    assert len(ask(used.home, "SELECT id FROM decisions")) == 1


def test_a_backup_overwrites_only_a_backup_and_warns_of_what_is_missing(used, backup, tmp_path):
    for other in (used.home / DATABASE_FILE, next(used.releases.iterdir()), tmp_path):
        assert "is not a backup" in refusal(used.home, "backup", other)
    assert "There is no workspace" in refusal(tmp_path / "mistyped", "backup", backup)
    next(used.models.iterdir()).unlink()
    result = run(used.home, "backup", backup)
    assert "models: 0" in result.stdout and "resolver version 1 is missing" in result.stderr


def test_a_migration_waits_for_the_server_and_is_backed_up_first(used, tmp_path, next_release):
    old = storage.revisions()[0]
    next_release("DELETE FROM standings")
    with storage.without_server(used.home, ""), pytest.raises(AnaphoraError, match="older release"):
        Workspace(used.home)
    Workspace(used.home)
    [kept] = backups.kept(used.home)
    backups.restore(kept, copy := tmp_path / "copy")
    state = "SELECT version_num, (SELECT count(*) FROM standings) FROM alembic_version"
    assert (ask(used.home, state), ask(copy, state)) == ([("next", 0)], [(old, 1)])


def test_without_that_backup_there_is_no_migration(used, next_release):
    next_release()
    (used.home / "backups").write_text("in the way")
    assert "could not be written" in refusal(used.home, "user", "token", "admin")
    assert not ask(used.home, "SELECT 1 FROM sqlite_master WHERE name = 'newcomers'")


def test_a_newer_workspace_is_refused_untouched(used, tmp_path):
    ask(used.home, "UPDATE alembic_version SET version_num = '9999'")
    (used.home / "migration.lock").unlink(missing_ok=True)
    before = contents(used.home)
    for command in (["serve", "--port=0"], ["train"], ["backup", tmp_path / "backup.zip"]):
        assert "newer release" in refusal(used.home, *command)
    assert contents(used.home) == before


def test_an_admin_downloads_backups_unless_blind(used, tmp_path):
    backups.keep_before_migration(used.home, "0001")
    admin = Visitor(create_app(used), "admin")
    [link] = admin.page("/admin/backups").xpath("//*[@id='kept']//a/@href")
    for number, reply in enumerate((admin.post("/admin/backups"), admin.get(link))):
        assert zipfile.is_zipfile(io.BytesIO(reply.data)) and reply.content_length == len(
            reply.data
        )
        (file := tmp_path / "downloaded.zip").write_bytes(reply.data)
        assert "decisions: 1" in run(tmp_path / str(number), "restore", file).stdout
    assert admin.get("/admin/backups/..%2Fsecret.key").status_code == 404
    set_rules(used, "admin", is_blind=True)
    assert [r.status_code for r in (admin.post("/admin/backups"), admin.get(link))] == [403, 403]
    assert "Ask another admin" in admin.get("/admin/backups").text
