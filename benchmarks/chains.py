"""CPU time a word of the chains layer, on full articles as a ratio to that on abstracts.

    python benchmarks/chains.py ARTICLES ABSTRACTS [--words 15000] [--model starter]

Each side is whole documents up to that many words, on one core, with the models already loaded.
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

from resolver.parallel import use_one_core


def first_words(texts: Iterable[str], words: int) -> list[str]:
    taken = []
    for text in texts:
        taken.append(text)
        words -= len(text.split())
        if words <= 0:
            break
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--words", type=int, default=15_000)
    parser.add_argument("--model", default="starter")
    arguments = parser.parse_args()
    use_one_core()
    import resolver
    from resolver.formats.files import ReadOptions, read_paths

    def measure(texts: list[str]) -> float:
        start = time.process_time()
        for _ in resolver.resolve_all(texts, model=arguments.model, layers=["chains"]):
            pass
        return time.process_time() - start

    measure(["Interleukin 2 (IL-2) rose. It is known that IL2 binds its receptor."])
    rates = []
    for path in (arguments.articles, arguments.abstracts):
        files = read_paths([path], ReadOptions(gold=False))
        texts = first_words((r.text for file in files for r in file.records), arguments.words)
        words = sum(len(text.split()) for text in texts)
        rates.append(1000 * measure(texts) / words)
        print(f"{path.name}: {len(texts)} documents, {words} words, {rates[-1]:.2f} ms a word")
    print(f"{rates[0] / rates[1]:.2f} times as long a word in the articles")


if __name__ == "__main__":
    main()
