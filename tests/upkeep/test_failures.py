"""Each gives one sentence, and damages nothing."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import event

from annotator import jobs, running
from annotator.home import DATABASE_FILE
from annotator.workspace import Workspace
from resolver.files import sweep_partial
from tests.upkeep.operating import (
    ANAPHORA,
    PATIENCE,
    Person,
    Serving,
    ask,
    contents,
    refusal,
    until,
)
from tests.webapp.conftest import Visitor
from webapp.app import create_app


class SmallDisk:
    """A real file system of 20 MB, which only commands that start with `enter` see."""

    def __init__(self, path, holder):
        self.path = path
        self.enter = [
            "nsenter",
            f"--target={holder}",
            "--mount",
            "--user",
            "--preserve-credentials",
        ]
        self.from_outside = Path(f"/proc/{holder}/root{path}")

    def run(self, *command):
        return subprocess.run([*self.enter, *command], capture_output=True, text=True, check=False)

    def refusal(self, *arguments):
        result = self.run(ANAPHORA, "--home", self.path / "home", *arguments)
        [line] = result.stderr.splitlines()
        assert result.returncode == 1
        return line

    def fill(self):
        self.run("dd", "if=/dev/zero", f"of={self.path}/filler", "bs=4k")


@pytest.fixture
def disk(demo, tmp_path):
    """With the demo workspace on it."""
    (path := tmp_path / "disk").mkdir()
    demo.engine.dispose()
    script = 'mount -t tmpfs -o size=20m disk "$0" && cp -r "$1" "$0/home" && echo ready && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path, demo.home]
    try:
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("this system has no unshare")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no test mount a file system of its own")
        yield SmallDisk(path, holder.pid)


def test_a_full_disk_acknowledges_nothing_and_work_goes_on_once_there_is_room(
    disk, items, tmp_path
):
    home, log, saved = disk.path / "home", tmp_path / "log", []
    with Serving(home, log, before=disk.enter) as server:
        admin = Person(server.address, "admin")
        disk.fill()
        for item in items:  # The log of the database may have some room of its own.
            key, reply = admin.answer(item.id, "paper")
            if reply.status_code != 200:
                break
            saved.append(key)
        upload = admin.post("/corpus/upload", files={"files": ("a.txt", "It is. " * 9999)})
        for refused in (reply, upload, admin.post("/admin/backups")):
            assert refused.status_code == 503 and "full disk" in refused.text
        assert admin.get("/").status_code == 200
        assert "full" in disk.refusal("user", "token", "admin")
        assert "full" in disk.refusal("backup", disk.path / "backup.zip")
        (disk.from_outside / "filler").unlink()
        key, reply = admin.answer(item.id, "paper")
        assert reply.status_code == 200
    assert "full disk" in log.read_text() and "Traceback" not in log.read_text()
    disk.run("cp", "-r", home, after := tmp_path / "after")
    assert ask(after, "SELECT request_key FROM decisions ORDER BY id") == [
        (k,) for k in [*saved, key]
    ]
    assert ask(after, "PRAGMA integrity_check") == [("ok",)]


def test_a_read_only_workspace_is_refused_but_can_be_backed_up(disk, tmp_path):
    assert not disk.run("mount", "-o", "remount,bind,ro", disk.path).returncode
    assert "is read-only" in disk.refusal("user", "token", "admin")
    done = disk.run(ANAPHORA, "--home", disk.path / "home", "backup", tmp_path / "backup.zip")
    assert "documents: 12" in done.stdout, done.stderr


@pytest.mark.parametrize("how", ["overwritten", "cut short", "emptied", "deleted"])
def test_a_damaged_workspace_is_left_as_it_is(demo, how):
    demo.engine.dispose()
    whole = (database := demo.home / DATABASE_FILE).read_bytes()
    left = {"overwritten": b"?" * 5000, "cut short": whole[: len(whole) // 2], "emptied": b""}
    database.write_bytes(left[how]) if how in left else database.unlink()
    before = contents(demo.home)
    assert "is damaged" in refusal(demo.home, "serve", "--port=0")
    assert contents(demo.home) == before


def test_damage_that_is_met_later_is_named_too(demo, tmp_path):
    admin = Visitor(create_app(demo), "admin")
    [(page,)] = ask(demo.home, "SELECT rootpage FROM sqlite_master WHERE name = 'documents'")
    demo.engine.dispose()
    with (demo.home / DATABASE_FILE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    reply = admin.get("/")
    assert reply.status_code == 503 and reply.text.startswith("The workspace is damaged")
    assert "is damaged" in refusal(demo.home, "export", "--output", tmp_path / "out.jsonl")


def test_a_job_whose_failure_cannot_be_written_stays_open(workspace, monkeypatch, caplog):
    monkeypatch.setattr(running, "_RETRY_SECONDS", 0)
    with workspace.writing() as session:
        job = jobs.ensure_open(session, "analyse")
    workspace.engine.dispose()
    event.listen(workspace.engine, "connect", lambda new, _: new.execute("PRAGMA query_only = 1"))
    with running.failing(workspace, job.id):
        running.change(workspace, job.id, done=1)
    assert ask(workspace.home, "SELECT state, done FROM jobs") == [("open", 0)]
    assert "is read-only" in caplog.text and "Traceback" not in caplog.text


def test_a_port_in_use_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [ANAPHORA, "serve", f"--port={port}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and f"Cannot listen on 127.0.0.1 port {port}" in line


def test_a_second_server_a_dead_worker_and_ctrl_c(workspace, tmp_path):
    workspace.engine.dispose()
    with Serving(workspace.home, log := tmp_path / "log") as server:
        assert "Another server is already using" in refusal(workspace.home, "serve", "--port=0")
        worker, clerk = until(lambda: len(found := server.children()) == 2 and found)
        worker.kill()
        until(lambda: set(server.children()) - {worker, clerk})
        children = server.children()
        os.killpg(server.process.pid, signal.SIGINT)  # The new worker is still importing.
        server.process.wait(PATIENCE)
    assert server.process.returncode == 0 and not any(child.is_running() for child in children)
    assert log.read_text() == "The worker stopped (exit status -9) and is being restarted.\n"


def test_many_can_make_one_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Workspace, [tmp_path / "home"] * 8))
    assert len({workspace.secret_key for workspace in opened}) == 1


def test_only_what_a_killed_process_left_long_ago_is_swept(tmp_path):
    (tmp_path / ".old.partial").mkdir()
    for name in (".old.partial/copy", ".older.partial", ".new.partial", "old.safetensors"):
        (tmp_path / name).touch()
    for path in tmp_path.glob("*old*"):
        os.utime(path, (0, 0))
    sweep_partial(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".new.partial", "old.safetensors"}
