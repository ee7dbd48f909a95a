"""Large workspaces for the benchmarks of the app, and people to work in them."""

import re
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import requests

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
    """Copies of the seed's rows: analysing that many abstracts would take hours."""
    shutil.copytree(seed_home, home)
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database, database:
        [(items,)] = database.execute("SELECT max(id) FROM items")
        for copy in range(1, documents // SEEDS):
            document, item = f"document_id + {copy * SEEDS}", f"item_id + {copy * items}"
            changes = {
                "documents": {
                    "id": f"id + {copy * SEEDS}",
                    "identity": f"identity || ' {copy}'",
                    "fingerprint": "lower(hex(randomblob(10)))",
                },
                "analyses": {"document_id": document},
                "items": {"id": f"id + {copy * items}", "document_id": document},
                "cases": {"item_id": item},
                "predictions": {"id": "NULL", "item_id": item},
            }
            for table, changed in changes.items():
                names = [column.name for column in Table.metadata.tables[table].columns]
                values = ", ".join(changed.get(name, f'"{name}"') for name in names)
                key = "item_id" if "item_id" in names else names[0]
                last = SEEDS if table in {"documents", "analyses"} else items
                into = f'INSERT INTO {table} ("' + '", "'.join(names) + '")'
                database.execute(f"{into} SELECT {values} FROM {table} WHERE {key} <= {last}")
        database.execute("UPDATE items SET priority = (document_id * 7919 % 100003) / 100003.0")
    return home


@contextmanager
def serving(home):
    command = [Path(sys.executable).with_name("anaphora"), "--home", home, "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[^/]+", server.stdout.readline())[0]
        finally:
            server.terminate()


class Person:
    """Sends what the browser sends."""

    def __init__(self, address, name):
        self.address, self.session = address, requests.Session()
        self.session.trust_env = False
        self.token = re.search(r'csrf_token" value="(.+?)"', self.get("/sign-in"))[1]
        self.post("/sign-in", name=name, password=PASSWORD)
        self.who = re.search(r'data-who="(.+?)"', self.get("/annotate"))[1]
        self.page = ""

    def get(self, path):
        return self.session.get(self.address + path).text

    def post(self, path, headers=None, **form):
        reply = self.session.post(
            self.address + path, form | {"csrf_token": self.token}, headers=headers
        )
        reply.raise_for_status()
        return reply.text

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
