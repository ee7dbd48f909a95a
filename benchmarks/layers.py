"""What `--layers senses,acronyms` adds to the CPU time of `resolve --layers trees`.

python benchmarks/layers.py ABSTRACTS
"""

import sys

from speed import measure, resolving

if __name__ == "__main__":
    trees, everything = (
        measure(resolving(sys.argv[1], "starter", f"--layers={layers}"))
        for layers in ("trees", "trees,senses,acronyms")
    )
    for name, before, after in zip(
        ("CPU seconds", "peak megabytes"), trees, everything, strict=False
    ):
        print(f"{after / before:.2f} times the {name} ({before:.0f} and {after:.0f})")
