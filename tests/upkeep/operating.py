"""Shorthand for tests that run the real commands and watch real processes."""

import re
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import lxml.html
import psutil
import requests
from click.testing import CliRunner

from annotator.home import DATABASE_FILE
from tests.support import PASSWORD
from webapp.commands import main

ANAPHORA = Path(sys.executable).with_name("anaphora")
PATIENCE = 300  # Seconds. Only a failing test waits so long.


def run(home, *arguments, status=0):
    words = ["--home", *map(str, (home, *arguments))]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def refusal(home, *arguments):
    [line] = run(home, *arguments, status=1).stderr.splitlines()
    return line


def ask(home, query, *values):
    with closing(sqlite3.connect(home / DATABASE_FILE, timeout=PATIENCE)) as database, database:
        return database.execute(query, values).fetchall()


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Serving:
    """`anaphora serve` in a process group of its own, as in a terminal, with its log in a file."""

    def __init__(self, home, log, *options, before=()):
        self.log = log
        with log.open("a") as errors:
            self.process = subprocess.Popen(
                [*before, ANAPHORA, "--home", home, "serve", "--port=0", *options],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            )
        found = re.search(r"http://\S+(?=/,? )", self.process.stdout.readline())
        assert found, log.read_text()
        self.address = found[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)  # The pipe closes with the last child.

    def children(self):
        """The worker and then the clerk, until one of them is restarted."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if "spawn_main" in " ".join(child.cmdline()) else []
        return sorted(found, key=lambda child: (child.create_time(), child.pid))


class Person:
    """Sends what a browser does, over HTTP. A cookie knows no port, so it outlives a server."""

    def __init__(self, address, name):
        self.address, self.http = address, requests.Session()
        self.http.trust_env = False
        self.token = re.search(r'name="csrf_token" value="(.+?)"', self.get("/sign-in").text)[1]
        assert self.post("/sign-in", name=name, password=PASSWORD).status_code == 302

    def get(self, path):
        return self.http.get(self.address + path, timeout=PATIENCE)

    def post(self, path, files=None, headers=None, **form):
        return self.http.post(
            self.address + path,
            {"csrf_token": self.token, **form},
            files=files,
            headers=headers,
            allow_redirects=False,
            timeout=PATIENCE,
        )

    def answer(self, item, kind):
        """Gives the request's key, and the reply."""
        page = lxml.html.fromstring(self.get(f"/annotate/{item}").text)
        form = {f.name: f.value for f in page.xpath("//*[@id='question']//input[@type='hidden']")}
        form |= {"who": page.get_element_by_id("work").get("data-who"), "milliseconds": 900}
        form |= {"kind": kind, "request_key": uuid.uuid4().hex}
        reply = self.post(f"/annotate/{item}", headers={"HX-Request": "true"}, **form)
        return form["request_key"], reply
