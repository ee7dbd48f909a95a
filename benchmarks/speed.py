"""CPU time and peak memory of `anaphora resolve`, as a ratio to spaCy on the same texts.

    python benchmarks/speed.py ABSTRACTS... --spacy-python PATH

PATH is a Python that has spaCy and en_core_web_sm. Each runs on one core, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from resolver.parallel import use_one_core

RUN_SPACY = """
import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
for _ in spacy.load("en_core_web_sm").pipe(texts, batch_size=64):
    pass
"""


def measure(command: list[str | Path], output: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_a_unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--spacy-python", required=True)
    arguments = parser.parse_args()
    use_one_core()
    anaphora = Path(sys.executable).with_name("anaphora")
    with tempfile.TemporaryDirectory() as folder:
        resolved = Path(folder, "resolved.jsonl")
        options = ["--format=jsonl", "--model=starter", "--workers=1"]
        ours = measure([anaphora, "resolve", *arguments.paths, *options], resolved)
        theirs = measure([arguments.spacy_python, "-c", RUN_SPACY, resolved], Path(os.devnull))
        print(f"{len(resolved.read_text().splitlines())} documents")
    for name, (seconds, megabytes) in {"anaphora resolve": ours, "spaCy": theirs}.items():
        ratio = seconds / theirs[0]
        print(f"{name:<18}{seconds:7.0f} CPU s  {ratio:5.1f} x spaCy  {megabytes:6.0f} MB")


if __name__ == "__main__":
    main()
