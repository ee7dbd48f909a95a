"""What `--layers senses,acronyms` adds to the CPU time of `resolve --layers trees`.

python benchmarks/layers.py ABSTRACTS...
"""

import os
import sys
from pathlib import Path

from speed import measure

if __name__ == "__main__":
    anaphora = Path(sys.executable).with_name("anaphora")
    command = [
        anaphora,
        "resolve",
        *sys.argv[1:],
        "--format=jsonl",
        "--model=starter",
        "--workers=1",
    ]
    trees, everything = (
        measure([*command, f"--layers={layers}"], Path(os.devnull))
        for layers in ("trees", "trees,senses,acronyms")
    )
    for name, before, after in zip(
        ("CPU seconds", "peak megabytes"), trees, everything, strict=True
    ):
        print(f"{after / before:.2f} times the {name} ({before:.0f} and {after:.0f})")
