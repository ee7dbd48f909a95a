"""How `resolve` grows with ten times the texts, and what a second worker gains.

python benchmarks/growth.py MODEL ABSTRACTS...

The gain is in elapsed time, so it needs two idle cores.
"""

import sys
import tempfile
from pathlib import Path

from speed import measure, read_texts, resolving, write_texts

if __name__ == "__main__":
    model, texts = sys.argv[1], read_texts(sys.argv[2:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tenth = measure(resolving(write_texts(texts[::10], folder / "tenth.jsonl"), model))
        path = write_texts(texts, folder / "all.jsonl")
        one, two = (measure(resolving(path, model, workers=n), folder / str(n)) for n in (1, 2))
        is_same = (folder / "1").read_bytes() == (folder / "2").read_bytes()
    print(
        f"{len(texts)} texts against a tenth: {one.seconds / tenth.seconds:.1f} times the CPU "
        f"time, {one.megabytes / tenth.megabytes:.2f} times the memory"
    )
    print(
        f"Two workers: {one.elapsed / two.elapsed:.2f} times as fast, "
        f"{two.seconds / one.seconds:.2f} times the CPU time, "
        f"{'the same' if is_same else 'ANOTHER'} output"
    )
