"""SIGKILL at random moments. KILLS=100 does it for longer, and KILL_SEED at other moments."""

import os
import random
import signal
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
import requests

from annotator import accounts, doctor
from tests.support import PASSWORD, agree_with_model, suggestions
from tests.upkeep.operating import PATIENCE, Person, Serving, ask, until

KILLS = int(os.environ.get("KILLS", 10))
SEED = int(os.environ.get("KILL_SEED", 0))
ROWS = 400  # Of each upload.


class Annotator(threading.Thread):
    """Answers until the server is gone, and notes what was acknowledged."""

    def __init__(self, person, items, acknowledged, pause):
        super().__init__()
        self.person, self.items, self.acknowledged = person, items, acknowledged
        self.pause, self.refusals = pause, []
        self.start()

    def run(self):
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            while not self.refusals:
                item, kind = random.choice(self.items), random.choice(["paper", "nothing"])
                key, reply = self.person.answer(item, kind)
                if reply.status_code == 200 and "Saved" in reply.text:
                    self.acknowledged.add((key, item, kind))
                else:
                    self.refusals.append(reply.text)
                time.sleep(self.pause)


def count(home, rows):
    return ask(home, f"SELECT count(*) FROM {rows}")[0][0]


def answering(home, admin, chance):
    time.sleep(chance.uniform(0.2, 0.7))


def importing(home, admin, chance):
    number = count(home, "jobs WHERE kind = 'import'")
    table = "id,abstract\n" + "".join(f"u{number}-{n},Note {number}-{n}\n" for n in range(ROWS))
    page = admin.post("/corpus/upload", files={"files": ("notes.csv", table)}).headers["Location"]
    until(lambda: not count(home, "jobs WHERE kind = 'preview' AND state = 'open'"))
    assert admin.post(f"{page}/import").status_code == 302
    stored = chance.randrange(ROWS // 2)
    until(lambda: count(home, f"documents WHERE name LIKE 'u{number}-%'") > stored)


def retraining(home, admin, chance, *, to):
    """An unfinished run is resumed, not started again."""
    files = set((home / "models").iterdir())
    # A killed run's last message would pass for progress.
    ask(home, "UPDATE jobs SET message = 'Starting' WHERE kind = 'train' AND state = 'open'")
    assert admin.post("/admin/retrain").status_code == 302
    [(job,)] = ask(home, "SELECT max(id) FROM jobs WHERE kind = 'train'")
    has_begun = f"jobs WHERE id = {job} AND message NOT IN ('Starting', 'Waiting for the worker')"
    has_got_there = {
        "fitting": lambda: count(home, has_begun),
        "writing": lambda: set((home / "models").iterdir()) - files,
        "going live": lambda: False,
    }[to]
    until(lambda: has_got_there() or count(home, f"jobs WHERE id = {job} AND state != 'open'"))
    time.sleep(chance.uniform(0, 0.01 if to == "writing" else 0.5))


def kill(server, chance):
    """All at once; or the server alone, whose children must follow; or its children first."""
    everyone = psutil.Process(server.process.pid).children(recursive=True)
    how = chance.choice(["all", "all", "server", "children"])
    if how == "all":
        os.killpg(server.process.pid, signal.SIGKILL)
    for child in server.children() if how == "children" else ():
        child.kill()
    server.process.kill()
    until(lambda: not any(map(is_alive, everyone)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def check(home, acknowledged):
    assert ask(home, "PRAGMA integrity_check") == [("ok",)]
    assert ask(home, "PRAGMA foreign_key_check") == []
    assert acknowledged <= set(ask(home, "SELECT request_key, item_id, kind FROM decisions"))
    latest = "SELECT max(id) FROM decisions GROUP BY item_id, user_id ORDER BY 1"
    assert ask(home, "SELECT decision_id FROM standings ORDER BY 1") == ask(home, latest)
    assert doctor.faults_of_files(home) == []  # No version, active or not, has half a file.
    assert ask(home, "SELECT kind, message FROM jobs WHERE state = 'failed'") == []


def test_nothing_that_was_acknowledged_is_lost(demo, tmp_path):
    home, log, chance = demo.home, tmp_path / "log", random.Random(SEED)
    suggested = suggestions(demo)
    for item, _, anaphor in suggested[4:]:  # Gold to train on.
        agree_with_model(demo, item, anaphor)
    accounts.add_user(demo, "second", PASSWORD, "annotator")
    demo.engine.dispose()  # Or the log would never need recovering.
    items, acknowledged, people = [item.id for item, _, _ in suggested[:4]], set(), []
    activities = []
    for stage in ("writing", "going live", "fitting"):
        activities += [answering, importing, answering, partial(retraining, to=stage), importing]
    for number in range(KILLS):
        with Serving(home, log) as server:
            people = people or [Person(server.address, n) for n in ("admin", "annotator", "second")]
            for person in people:
                person.address = server.address
            activity, before = activities[number % len(activities)], len(acknowledged)
            pause = 0 if activity is answering else 0.3  # Which leaves the processor to the jobs.
            team = [Annotator(person, items, acknowledged, pause) for person in people[1:]]
            until(lambda n=before, team=team: len(acknowledged) > n or team[0].refusals)
            activity(home, people[0], chance)
            kill(server, chance)
        for annotator in team:
            annotator.join(PATIENCE)
            assert annotator.refusals == []
        check(home, acknowledged)

    analysed, documents = count(home, "analyses"), "documents WHERE name LIKE 'u%'"
    with Serving(home, log):
        until(lambda: not count(home, "jobs WHERE state = 'open' AND kind IN ('import', 'train')"))
        until(lambda: count(home, "analyses") >= min(analysed + 1, count(home, "documents")))
    check(home, acknowledged)
    assert count(home, documents) == ROWS * count(home, "jobs WHERE kind = 'import'") > 0
    trainings = count(home, "jobs WHERE kind = 'train'")
    assert count(home, "versions WHERE kind = 'resolver'") == trainings > 0
    assert "Traceback" not in log.read_text()
    print(f"{KILLS} kills; all {len(acknowledged):,} acknowledged answers are there")
