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
    print(
        f"{everything[0] / trees[0]:.2f} times the CPU time ({trees[0]:.0f} s and {everything[0]:.0f} s)"
    )
    print(
        f"{everything[1] / trees[1]:.2f} times the memory ({trees[1]:.0f} MB and {everything[1]:.0f} MB)"
    )
