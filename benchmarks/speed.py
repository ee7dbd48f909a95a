"""Accuracy, CPU time and peak memory of every model, beside spaCy on the same texts.

    python benchmarks/speed.py ABSTRACTS... --spacy-python PATH [--gold FOLDER]... [--every N]

PATH is a Python that has spaCy and en_core_web_sm. Each runs on one core, start-up included.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from resolver.parallel import use_one_core

MODELS = "starter,fast,ozyurt,versley,hobbs,last-np"
ANAPHORA = [sys.executable, "-c", "from webapp.commands import main; main()"]
RUN_SPACY = """
import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
for _ in spacy.load("en_core_web_sm").pipe(texts, batch_size=64):
    pass
"""
PROFILED_TEXTS = 20


class Cost(NamedTuple):
    seconds: float  # Of CPU time, with that of its workers.
    megabytes: float
    elapsed: float


def measure(command, output=Path(os.devnull)):
    started = time.monotonic()
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(usage.ru_utime + usage.ru_stime, megabytes, time.monotonic() - started)


def resolving(path, model, *more, workers=1):
    options = ["--format=jsonl", f"--model={model}", f"--workers={workers}", *more]
    return [*ANAPHORA, "resolve", path, *options]


def read_texts(paths):
    from resolver.formats.files import ReadOptions, read_paths

    files = read_paths(map(Path, paths), ReadOptions(gold=False))
    return [text for _, text in {(r.id, r.text): None for f in files for r in f.records}]


def write_texts(texts, path):
    rows = (json.dumps({"id": f"t{n}", "text": text}) + "\n" for n, text in enumerate(texts))
    path.write_text("".join(rows))
    return path


def accuracy(name, folder):
    """The share of the gold links that are found, as `anaphora evaluate` counts it."""
    from resolver.evaluation.metrics import score
    from resolver.formats.files import ReadOptions, read_paths
    from resolver.pipeline import Pipeline
    from resolver.pronouns.examples import gold_examples
    from resolver.pronouns.models import load_model

    model = load_model(name)
    records = [r for file in read_paths([Path(folder)], ReadOptions()) for r in file.records]
    found = gold_examples(records, Pipeline("builtin", model.needs), gold_trees=False)
    answers = ((model.predict(e.case), e.target) for examples, _ in found for e in examples)
    return score(answers)["links"].percent


def share_of_products(name, texts, folder):
    """Of the time after start-up, by ONNX Runtime's profiler. Its LSTM counts as products."""
    import onnxruntime

    from resolver import graphs
    from resolver.pipeline import Pipeline
    from resolver.pronouns.models import load_model

    sessions, real_session, real_run = [], onnxruntime.InferenceSession, graphs.Network.run
    in_networks = []

    def profiled(model, options, providers):
        options.enable_profiling = True
        options.profile_file_prefix = f"{folder}/{name}{len(sessions)}"
        sessions.append(real_session(model, options, providers))
        return sessions[-1]

    def timed(network, inputs):
        started = time.process_time()
        results = real_run(network, inputs)
        in_networks.append(time.process_time() - started)
        return results

    model = load_model(name)
    onnxruntime.InferenceSession, graphs.Network.run = profiled, timed
    try:
        pipeline = Pipeline("builtin", model.needs)
        list(pipeline.resolve_all(texts, model))
        events = [e for s in sessions for e in json.loads(Path(s.end_profiling()).read_text())]
        in_networks.clear()  # Timed again, with the models loaded and the profiler off.
        started = time.process_time()
        list(pipeline.resolve_all(texts, model))
        total = time.process_time() - started
    finally:
        onnxruntime.InferenceSession, graphs.Network.run = real_session, real_run
    nodes = [(e["args"]["op_name"], e["dur"]) for e in events if e["cat"] == "Node"]
    products = sum(t for kind, t in nodes if kind.endswith(("MatMul", "Gemm", "LSTM")))
    return 100 * products / sum(t for _, t in nodes) * sum(in_networks) / total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--spacy-python", required=True)
    parser.add_argument("--gold", action="append", default=[], help="Score the models on it.")
    parser.add_argument("--every", type=int, default=1, help="Time only every Nth text.")
    parser.add_argument("--models", default=MODELS)
    arguments = parser.parse_args()
    use_one_core()
    texts, names = read_texts(arguments.paths)[:: arguments.every], arguments.models.split(",")
    with tempfile.TemporaryDirectory() as folder:
        path = write_texts(texts, Path(folder, "texts.jsonl"))
        spacy = measure([arguments.spacy_python, "-c", RUN_SPACY, path])
        # All before this process loads a model, since a child's peak starts at its parent's.
        costs = [measure(resolving(path, name)) for name in names]
        print(f"{len(texts)} documents")
        print(
            "| model | CPU s | x spaCy | peak MB | % in products |",
            *(f"{g} |" for g in arguments.gold),
        )
        print(f"| spaCy | {spacy.seconds:.0f} | 1 | {spacy.megabytes:.0f} | |")
        for name, cost in zip(names, costs, strict=True):
            cells = [
                f"{cost.seconds:.0f}",
                f"{cost.seconds / spacy.seconds:.2f}",
                f"{cost.megabytes:.0f}",
                f"{share_of_products(name, texts[:PROFILED_TEXTS], folder):.0f}",
                *(f"{accuracy(name, gold):.1f}" for gold in arguments.gold),
            ]
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
