"""Large workspaces for the benchmarks of the app, and people to work in them."""

import re
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from annotator import accounts
from annotator.analysis import Analyser
from annotator.home import DATABASE_FILE
from annotator.importing import import_files
from annotator.tables import Table
from annotator.workspace import Workspace
from resolver.formats.files import ReadOptions, read_paths
from resolver.formats.records import Contents

PASSWORD = "benchmark password"
ANNOTATORS = 20
SEEDS = 70
COPIED = (
    "documents analyses items cases predictions mentions decisions links standings gold outcomes"
).split() + ["team_counts"]


def analysed(home, records):
    workspace = Workspace(home)
    import_files(workspace, [Contents("benchmark", records)])
    analyser = Analyser(workspace, "builtin")
    while analyser.analyse_some():
        pass
    return workspace


def seed(home, abstracts):
    """Real abstracts, really analysed. An existing folder is used as it is."""
    if not home.exists():
        workspace = analysed(
            home, next(read_paths([Path(abstracts)], ReadOptions())).records[:SEEDS]
        )
        accounts.add_user(workspace, "admin", PASSWORD, "admin")
        for number in range(ANNOTATORS):
            accounts.add_user(workspace, f"a{number}", PASSWORD, "annotator")
        workspace.engine.dispose()
    return home


def grown(seed_home, home, documents):
    shutil.copytree(seed_home, home)
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database, database:
        copy_documents(database, documents // SEEDS - 1)
        database.execute("UPDATE items SET priority = (document_id * 7919 % 100003) / 100003.0")
        database.execute("DELETE FROM unjudged")
    return home


def copy_documents(database, copies):
    """With all their rows: analysing that many abstracts would take hours."""
    tables = [table for table in Table.metadata.sorted_tables if table.name in COPIED]
    last = {
        t.name: database.execute(f"SELECT max(rowid) FROM {t.name}").fetchone()[0] for t in tables
    }

    def value(column, copy):
        name = f'"{column.name}"'
        owner = next((key.column.table.name for key in column.foreign_keys), None)
        owner = {"id": column.table.name, "document_id": "documents"}.get(column.name, owner)
        if owner in last:
            return f"{name} + {copy * (last[owner] or 0)}"
        if column.name in {"identity", "request_key"}:
            return f"{name} || ' {copy}'"
        return "lower(hex(randomblob(10)))" if column.name == "fingerprint" else name

    for copy in range(1, copies + 1):
        for table in (table for table in tables if last[table.name]):
            names = ", ".join(f'"{column.name}"' for column in table.c)
            values = ", ".join(value(column, copy) for column in table.c)
            rows = f"SELECT {values} FROM {table.name} WHERE rowid <= {last[table.name]}"
            database.execute(f"INSERT INTO {table.name} ({names}) {rows}")


@contextmanager
def serving(home):
    command = [Path(sys.executable).with_name("anaphora"), "--home", home, "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[^/]+", server.stdout.readline())[0]
        finally:
            server.terminate()


class Person:
    """Sends what the browser sends, at little cost, since it shares the server's processor."""

    def __init__(self, address, name):
        self.connection, self.cookie = HTTPConnection(address.removeprefix("http://")), ""
        self.token = re.search(r'csrf_token" value="(.+?)"', self.send("GET", "/sign-in"))[1]
        self.post("/sign-in", name=name, password=PASSWORD)
        page = self.send("GET", "/annotate")
        self.who, self.token = (re.search(f'data-{n}="(.+?)"', page)[1] for n in ("who", "csrf"))
        self.page = ""

    def send(self, method, path, body=None, headers=None):
        self.connection.request(method, path, body, {"Cookie": self.cookie, **(headers or {})})
        reply = self.connection.getresponse()
        self.cookie = reply.getheader("Set-Cookie", self.cookie).partition(";")[0]
        assert reply.status < 400, (path, reply.status)
        return reply.read().decode()

    def post(self, path, headers=None, **form):
        headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
        return self.send("POST", path, urlencode(form | {"csrf_token": self.token}), headers)

    def answer(self):
        """With the first candidate. Gives the seconds until the next item had arrived."""
        self.page = self.page or self.post("/annotate/next", {"HX-Request": "true"})
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', self.page))
        first = re.search(r'data-antecedent="(.+?)"', self.page)
        form |= {"kind": "same", "antecedent": first[1]} if first else {"kind": "nothing"}
        form |= {"who": self.who, "request_key": uuid.uuid4().hex, "milliseconds": 500}
        path, start = re.search(r'data-address="(.+?)"', self.page)[1], time.perf_counter()
        self.page = self.post(path, {"HX-Request": "true"}, **form)
        return time.perf_counter() - start
