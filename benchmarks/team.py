"""How fast the app answers: alone, in a team while it retrains, and in a large corpus.

    python benchmarks/team.py ABSTRACTS ARTICLE [SEED_FOLDER]

Times run from sending an answer to having the next item, so waiting for a thread counts.
"""

import random
import shutil
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from numpy import percentile
from playwright.sync_api import sync_playwright
from workspaces import ANNOTATORS, PASSWORD, SEEDS, Person, analysed, grown, seed, serving

from annotator.home import DATABASE_FILE
from resolver.formats.files import ReadOptions, read_paths

SECONDS_AN_ANSWER = 0.5
ANSWERS = 60
GOLD = 600  # Answers given beforehand, so that there is something to retrain on.

PRESS_TO_PAINT = """key => new Promise(resolve => {
  const start = performance.now();
  const stop = () => resolve(performance.now() - start);
  const painted = () => requestAnimationFrame(() => setTimeout(stop));
  document.addEventListener("htmx:afterSettle", painted, { once: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code: key, bubbles: true }));
})"""


def ask(home, query):
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database:
        return database.execute(query).fetchone()[0]


def work(person, seed=0):
    """Half a second apart on average. People do not keep time with each other."""
    chance, times, due = random.Random(seed), [], time.monotonic()
    for _ in range(ANSWERS):
        due += chance.uniform(0.5, 1.5) * SECONDS_AN_ANSWER
        time.sleep(max(due - time.monotonic(), 0))
        times.append(person.answer())
    return times


def under_load(home):
    """The 95th percentile for one annotator, and for all while a retrain runs."""
    with serving(home) as address, ThreadPoolExecutor(ANNOTATORS) as pool:
        admin, *people = (
            Person(address, n) for n in ("admin", *map("a{}".format, range(ANNOTATORS)))
        )
        for _ in range(GOLD):
            admin.answer()
        alone = work(people[0])
        admin.post("/admin/retrain")
        shares = [pool.submit(work, person, n) for n, person in enumerate(people)]
        while not all(share.done() for share in shares):
            if not ask(home, "SELECT count(*) FROM jobs WHERE kind = 'train' AND state = 'open'"):
                admin.post("/admin/retrain")
            time.sleep(0.5)
        together = [seconds for share in shares for seconds in share.result()]
    lost = GOLD + len(alone) + len(together) - ask(home, "SELECT count(*) FROM standings")
    failed = ask(home, "SELECT count(*) FROM jobs WHERE state = 'failed'")
    one, team = (1000 * percentile(times, 95) for times in (alone, together))
    print(
        f"{ask(home, 'SELECT count(*) FROM documents'):,} documents: one annotator {one:.0f} ms; "
        f"{ANNOTATORS} during a retrain {team:.0f} ms, {team / one:.2f} times that; "
        f"{lost} answers lost, {failed} jobs failed"
    )
    return one, team


def in_chromium(home, article):
    analysed(home, next(read_paths([Path(article)], ReadOptions(gold=False))).records)
    items = "SELECT min(id) + count(*) / 2 FROM items WHERE kind = 'anaphor' AND document_id = {}"
    abstract, long = (ask(home, items.format(n)) for n in (2, "(SELECT max(id) FROM documents)"))
    with serving(home) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}/sign-in")
        page.fill("[name=name]", "a0")
        page.fill("[name=password]", PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for screen in ("annotate", "senses"):
            page.goto(f"{address}/{screen}")
            page.wait_for_selector("#asked")
            times = [
                page.wait_for_timeout(100) or page.evaluate(PRESS_TO_PAINT, "Enter")
                for _ in range(100)
            ]
            print(f"/{screen}: key to paint, 95th percentile {percentile(times, 95):.0f} ms")
        opening = {abstract: [], long: []}
        for item in [abstract, long] * 20:
            page.goto(f"{address}/annotate/{item}")
            opening[item].append(
                page.evaluate("performance.getEntriesByType('navigation')[0].domComplete")
            )
        ratio = median(opening[long]) / median(opening[abstract])
        print(f"An article opens in {ratio:.2f} times an abstract's time")


def main():
    abstracts, article, *kept = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = seed(Path(*kept) if kept else folder / "seed", abstracts)
        in_chromium(grown(source, folder / "few", 3 * SEEDS), article)
        small, large = (under_load(grown(source, folder / str(n), n)) for n in (2_100, 21_000))
    alone, team = (more / fewer for more, fewer in zip(large, small, strict=True))
    print(f"Ten times the documents: {alone:.2f} times alone, {team:.2f} in the team")


if __name__ == "__main__":
    main()
