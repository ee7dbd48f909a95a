"""On a real scheduler, with two worker processes."""

import csv
import json
import socket
import subprocess
from types import SimpleNamespace

import psutil
import pytest

from resolver.formats.printing import Printing
from resolver.limits import MAX_ANAPHORS
from resolver.pronouns.models import STARTER
from tests.upkeep.operating import ANAPHORA, PATIENCE, contents, refusal, run, until

distributed = pytest.importorskip("distributed")
from resolver import cluster as clustering  # noqa: E402

# Sentences far from an anaphor are not parsed, so these make a batch long and not slow.
FILLER = "Nothing more was seen in any of the remaining groups. " * 120
DRUGS = ("Clozapine", "Lithium", "Aspirin", "Morphine")
DOCUMENTS = 60  # Six batches.


@pytest.fixture(scope="module")
def cluster():
    local = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=0,
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


def shards(folder):
    return sorted(folder.glob("*.jsonl"))


def test_with_a_worker_killed_midway_the_output_is_a_local_runs(cluster, tmp_path):
    with (table := tmp_path / "abstracts.csv").open("w", newline="") as file:
        texts = (
            f"{DRUGS[n % 4]} helped {n} rats, but it is toxic. {FILLER}" for n in range(DOCUMENTS)
        )
        csv.writer(file).writerows([("id", "abstract"), *enumerate(texts)])
    (broken := tmp_path / "broken.csv").write_text('id,abstract\n1,"Never closed\n')
    home, folder = tmp_path / "home", tmp_path / "shards"
    options = ["--model=hobbs", "--shard-size=1", "--output", folder]
    options += ["--scheduler", cluster.scheduler.address]
    with subprocess.Popen(
        [ANAPHORA, "resolve", broken, table, *options], stderr=subprocess.PIPE, text=True
    ) as process:
        until(lambda: shards(folder) or process.poll() is not None)
        busy = max((tasks := cluster.processing()), key=lambda worker: len(tasks[worker]))
        nannies = {nanny.worker_address: nanny for nanny in cluster.cluster.workers.values()}
        psutil.Process(nannies[busy].pid).kill()
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1 and "broken.csv: line 2" in errors and "Traceback" not in errors
    local = run(home, "resolve", table, "--model=hobbs", "--format=jsonl").stdout
    assert "".join(path.read_text() for path in shards(folder)) == local
    assert len(shards(folder)) == 6 and len(local.splitlines()) == DOCUMENTS

    whole, (*finished, last) = contents(folder), shards(folder)
    last.rename(folder / ".cut-short.partial")
    inodes = [path.stat().st_ino for path in finished]
    assert "of which 5 were there already" in run(home, "resolve", table, *options).stdout
    assert contents(folder) == whole and [path.stat().st_ino for path in finished] == inodes
    assert "shards of other input" in refusal(home, "resolve", table, *options, "--layers=trees")
    assert contents(folder) == whole


def test_a_bad_record_is_reported_again_and_stops_nothing(cluster, tmp_path):
    named = [("a", "Rats ate. They slept."), ("b", "it " * 2 * MAX_ANAPHORS), ("c", "It rains.")]
    arguments = named, cluster.scheduler.address, tmp_path, Printing("jsonl")
    for was_there in (False, True):
        [shard] = clustering.resolve_to_shards(*arguments, shard_size=9, model="hobbs")
        [error] = shard.errors
        assert error.startswith("record b: the text has") and shard.was_there == was_there
        assert [json.loads(line)["id"] for line in shard.path.open()] == ["a", "c"]


def test_a_shard_that_kills_its_workers_loses_only_the_record_at_fault(
    cluster, tmp_path, monkeypatch
):
    """Dask's verdict is staged, since it takes four deaths, each of which reloads the models."""
    submit = clustering._submit

    def give_up():
        raise distributed.KilledWorker("task", SimpleNamespace(address="a worker"), 3)

    def staged(client, recipe, texts, is_first):
        is_deadly = "b" in dict(texts)
        return client.submit(give_up) if is_deadly else submit(client, recipe, texts, is_first)

    monkeypatch.setattr(clustering, "_submit", staged)
    arguments = [(name, "No.") for name in "abc"], cluster.scheduler.address, tmp_path
    [shard] = clustering.resolve_to_shards(
        *arguments, Printing("text"), shard_size=9, model="hobbs"
    )
    assert shard.errors == ["record b: every worker that took it died"]
    assert shard.path.read_text() == "# a\n# c\n"


def test_a_model_file_travels_to_the_workers(cluster, tmp_path):
    (model := tmp_path / "own.safetensors").write_bytes(STARTER.read_bytes())

    def named():
        model.unlink()  # As on a machine that shares no disk with this one.
        yield "a", "No anaphor here."

    arguments = named(), cluster.scheduler.address, tmp_path, Printing("text")
    [shard] = clustering.resolve_to_shards(*arguments, shard_size=1, model=str(model))
    assert shard.path.read_text() == "# a\n"


def test_a_wrong_option_or_address_gets_one_line(cluster, tmp_path, monkeypatch):
    (text := tmp_path / "a.txt").write_text("It rains.")
    asked = tmp_path / "home", "resolve", text, "--output", tmp_path / "shards"
    assert "go together" in refusal(*asked)
    ours = "--scheduler", cluster.scheduler.address
    assert "no model 'oracle'" in refusal(*asked, *ours, "--model=oracle")
    monkeypatch.setattr(clustering, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert "No Dask scheduler answers" in refusal(*asked, "--scheduler", address)
    assert not shards(tmp_path / "shards")
