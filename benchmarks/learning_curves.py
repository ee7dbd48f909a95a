"""Learning curves for the queue's orders: random documents against least certain first.

python benchmarks/learning_curves.py BASE POOL TEST

Each is a folder of gold files. A model fitted on BASE stands in for the starter, which has seen
the pool. A simulated annotator gives POOL's gold in the queue's order, the model is corrected as
Retrain does, and each correction is scored on TEST and the documents of POOL that the run left out.
"""

import random
import sys
from pathlib import Path
from statistics import mean, stdev

from resolver.formats.files import ReadOptions, read_paths
from resolver.pipeline import Pipeline
from resolver.pronouns.cases import ENCODED
from resolver.pronouns.examples import gold_examples, starter_targets
from resolver.pronouns.training import CORRECTION_SETTINGS, STARTER_SETTINGS, fit

SIZES = (50, 100, 200, 400, 800)
RUNS = 16
POOL_SHARE = 0.7  # Of its documents in each run, so that runs of either order differ.


def read(folder):
    files = read_paths([Path(folder)], ReadOptions(complete=True))
    records = [record for contents in files for record in contents.records]
    found = gold_examples(
        records, Pipeline("builtin", {ENCODED}), gold_trees=True, targets_of=starter_targets
    )
    return [example for examples, _ in found for example in examples]


def accuracy(model, test):
    return 100 * mean(example.target.is_met_by(model.predict(example.case)) for example in test)


def curve(base, pool, test, *, least_certain):
    model, answered, left = base, [], list(pool)
    for size in SIZES:
        if least_certain:
            left.sort(key=lambda example, model=model: model.predict(example.case).probability)
        more = size - len(answered)
        answered, left = answered + left[:more], left[more:]
        model = fit(answered, CORRECTION_SETTINGS, base)
        yield accuracy(model, test)


def compare(base_examples, pool, test):
    base = fit(base_examples, STARTER_SETTINGS)
    print(f"{len(pool)} in the pool; points above the base, which gets {accuracy(base, pool):.1f}")
    documents = sorted({example.case.document for example in pool})
    curves = {False: [], True: []}
    for seed in range(RUNS):
        drawn = random.Random(seed).sample(documents, round(POOL_SHARE * len(documents)))
        shuffled = [e for document in drawn for e in pool if e.case.document == document]
        unseen = test + [e for e in pool if e.case.document not in drawn]
        before = accuracy(base, unseen)
        for least_certain, runs in curves.items():
            scores = curve(base, shuffled, unseen, least_certain=least_certain)
            runs.append([score - before for score in scores])
    print("| answers |", " | ".join(map(str, SIZES)), "|")
    for name, runs in zip(("random", "least certain first"), curves.values(), strict=True):
        cells = (f"{mean(at):+.1f} ± {stdev(at):.1f}" for at in zip(*runs, strict=True))
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    compare(*map(read, sys.argv[1:4]))
