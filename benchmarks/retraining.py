"""What Retrain costs beside one RBF SVC, and what it gains from few links.

python benchmarks/retraining.py LARGE_GOLD SMALL_GOLD

It is timed on the first folder. Links to train on are drawn, by document, from the second, which
the starter must not have seen, and the rest of that folder scores the result.
"""

import multiprocessing
import random
import signal
import sys
import time
from pathlib import Path
from statistics import mean

from resolver.parallel import use_one_core

use_one_core()

import numpy as np  # noqa: E402
from sklearn.svm import SVC  # noqa: E402

from resolver.formats.files import ReadOptions, read_paths  # noqa: E402
from resolver.pipeline import Pipeline  # noqa: E402
from resolver.pronouns import training  # noqa: E402
from resolver.pronouns.examples import gold_examples  # noqa: E402
from resolver.pronouns.models import load_model  # noqa: E402

SIZES = (20, 100, 300)
SPLITS = 20
PATIENCE = 11  # The SVC is stopped after this many times Retrain's CPU time.


def read(folder, model, *, complete):
    files = read_paths([Path(folder)], ReadOptions(complete=complete))
    records = [record for contents in files for record in contents.records]
    found = gold_examples(records, Pipeline("builtin", model.needs), gold_trees=False)
    return [example for examples, _ in found for example in examples]


def time_against_svc(examples, starter):
    started = time.process_time()
    training.fit(examples, training.CORRECTION_SETTINGS, starter)
    ours = time.process_time() - started
    linked = [example for example in examples if example.right.any()]
    print(f"Retrain on {len(examples)} anaphors: {ours:.1f} CPU s", flush=True)

    def fit_svc():
        rows = np.vstack([starter.scaling.pairs(example.case) for example in linked])
        signal.setitimer(signal.ITIMER_PROF, PATIENCE * ours)  # Its signal ends the process.
        started = time.process_time()
        SVC().fit(rows, np.concatenate([example.right for example in linked]))
        print(f"One SVC: {(time.process_time() - started) / ours:.1f} times as long")

    child = multiprocessing.get_context("fork").Process(target=fit_svc)
    child.start()
    child.join()
    if child.exitcode == -signal.SIGPROF:
        pairs = sum(len(example.right) for example in linked)
        print(f"One SVC on {pairs} pairs: stopped unfinished at {PATIENCE} times as long")


def accuracy(model, examples):
    return 100 * mean(e.target.is_met_by(model.predict(e.case)) for e in examples)


def gains(examples, starter, size, settings=training.CORRECTION_SETTINGS):
    for seed in range(SPLITS):
        documents = sorted({example.case.document for example in examples})
        random.Random(seed).shuffle(documents)
        place = {document: number for number, document in enumerate(documents)}
        taught = sorted(examples, key=lambda example: place[example.case.document])[:size]
        model = training.fit(taught, settings, starter)
        rest = [e for e in examples if e.case.document not in model.trained_on]
        yield accuracy(model, rest) - accuracy(starter, rest)


if __name__ == "__main__":
    starter = load_model("starter")
    few = read(sys.argv[2], starter, complete=False)
    for size in SIZES:
        found = list(gains(few, starter, size))
        print(f"{size} links: {mean(found):+.1f} points, and {min(found):+.1f} at worst")
    time_against_svc(read(sys.argv[1], starter, complete=True), starter)
