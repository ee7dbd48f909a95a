"""Whether Suspect gold finds planted mistakes, and how the review pages grow with the gold.

    python benchmarks/review.py GOLD_FOLDER [SEED_FOLDER]

The folder's trees are not used.
"""

import random
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import mean

from sqlalchemy import select
from workspaces import PASSWORD, analysed, copy_documents

from annotator import accounts, caches, decisions, gold, outcomes, training
from annotator.home import DATABASE_FILE
from annotator.mentions import answer_of
from annotator.tables import Gold, Outcome
from annotator.workspace import Workspace
from resolver.annotations import Kind, targets
from resolver.evaluation.causes import suspicion
from resolver.formats.files import ReadOptions, read_paths
from webapp.app import create_app

SWITCHED = 0.05
TRIALS = 20
PAGE_RUNS = 15
PAGES = (
    "/errors /errors?view=suspects /errors?cause=outranked&word=it /errors?view=all&page=40 "
    "/inspect/{item}?view=errors /inspect/{item}?view=suspects /adjudicate /team /team/agreement "
    "/admin /admin/versions/1 /admin/collections /admin/people /admin/guide /admin/export "
    "/admin/tables /admin/bin /admin/settings"
).split()


def judged(workspace):
    while outcomes.refresh_some(workspace):
        pass
    return workspace


def planted(documents, chance):
    """The share of the switched links that are in the first fifth of all answers."""
    links = [
        (n, a) for n, (own, _) in enumerate(documents) for a in own.answers if a.kind is Kind.SAME
    ]
    chosen, ranking = set(chance.sample(links, round(SWITCHED * len(links)))), []
    for number, (own, predicted) in enumerate(documents):
        answers, switched, before = [], set(), targets(own)
        for answer in own.answers:
            start = answer.anaphor[0].start
            if (number, answer) in chosen:
                offered = predicted[start].candidates
                others = [
                    c
                    for c, is_right in zip(offered, before[start].matches(offered), strict=True)
                    if not is_right
                ]
                if others:
                    answer = replace(answer, antecedents=((chance.choice(others).span,),))
                    switched.add(start)
            answers.append(answer)
        for start, target in targets(replace(own, answers=tuple(answers))).items():
            ranking.append((suspicion(predicted[start], target), start in switched))
    order = [was_switched for _, was_switched in sorted(ranking, key=lambda row: -row[0])]
    return sum(order[: len(order) // 5]) / sum(order)


def answer_twice(workspace):
    """So that the Team pages have something to count. The answers repeat the gold."""
    with workspace.writing() as session:
        people = [accounts.stand_in(session, name).id for name in ("one", "two")]
        for row in session.scalars(select(Gold)).all():
            item, answer = row.decision.item, answer_of(row.decision)
            for person in people:
                how = decisions.Circumstances(person, str(item.id), 500 + item.start * 7)
                decisions.record(session, item, answer, how)
    judged(workspace)


def signed_in(seed, home, answers):
    """A client of a copy of the workspace, grown to that many gold answers."""
    with Workspace(seed).reading() as session:
        have = len(session.scalars(select(Outcome.item_id)).all())
    shutil.copytree(seed, home)
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database, database:
        copy_documents(database, round(answers / have) - 1)
        database.execute("DELETE FROM unjudged")
    app = create_app(Workspace(home))
    app.config["WTF_CSRF_ENABLED"] = False
    client = app.test_client()
    client.post("/sign-in", data={"name": "admin", "password": PASSWORD})
    return client


def page_times(clients, address):
    """Each client's best time. They take turns, so that a slow spell of the machine hits both."""
    runs = []
    for client in clients * PAGE_RUNS:
        start = time.process_time()
        assert client.get(address, follow_redirects=True).status_code == 200, address
        runs.append(time.process_time() - start)
    return [min(runs[turn :: len(clients)]) for turn in range(len(clients))]


def main():
    source, *kept = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seed = Path(*kept) if kept else folder / "seed"
        if not seed.exists():
            files = read_paths([Path(source)], ReadOptions())
            records = [replace(record, trees=()) for found in files for record in found.records]
            accounts.add_user(analysed(seed, records), "admin", PASSWORD, "admin")
        workspace = judged(Workspace(shutil.copytree(seed, seed := folder / "copy")))
        with workspace.reading() as session:
            documents = [
                (
                    gold.annotations_of(session, n),
                    {a.span.start: a for a in caches.predicted(session, n).values()},
                )
                for n in session.scalars(gold.document_ids()).all()
            ]
        found = [planted(documents, random.Random(trial)) for trial in range(TRIALS)]
        print(f"Switched links in the first fifth: mean {mean(found):.1%}, worst {min(found):.1%}")
        training.retrain(workspace)
        answer_twice(workspace)
        with workspace.reading() as session:
            item = session.scalar(select(Outcome.item_id).where(Outcome.is_suspect).limit(1))
        workspace.engine.dispose()
        clients = [signed_in(seed, folder / str(n), n) for n in (5_000, 50_000)]
        for page in PAGES:
            few, many = (1000 * took for took in page_times(clients, page.format(item=item)))
            print(f"{page:<36}{few:6.1f} ms{many:6.1f} ms{many / few:6.2f} times")


if __name__ == "__main__":
    main()
