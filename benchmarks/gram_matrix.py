"""The Gram matrix of a treebank's trees: compiled against plain Python, and on two threads.

    python benchmarks/gram_matrix.py TREEBANK [--trees 1000] [--kernel stk|ptk] [--no-plain]

The plain version runs the same algorithm: it indexes each tree once, meets only nodes with equal
keys, children first, and computes one triangle. Both are timed from NLTK trees to the matrix.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from nltk import Tree

from resolver.document import Node
from resolver.formats.files import read_treebank
from resolver.kernels import PartialTreeKernel, SyntacticTreeKernel

DECAY = 0.4
REPEATS = 15  # The best is kept, since other work on the machine only ever adds time.

Indexed = tuple[list[tuple[object, list[int]]], dict[object, list[int]]]


def to_nltk(node: Node, text: str) -> Tree:
    return Tree(node.label, [to_nltk(c, text) for c in node.children] or [node.span.of(text)])


def index(tree: Tree, by_production: bool) -> Indexed:
    """Each node's key and children, children first; and the nodes that have each key."""
    nodes: list[tuple[object, list[int]]] = []
    by_key = defaultdict(list)

    def label(node: Tree | str) -> str:
        return node if isinstance(node, str) else node.label()

    def add(node: Tree | str) -> int:
        below = [] if isinstance(node, str) else node
        key = (label(node), *map(label, below)) if by_production else label(node)
        nodes.append((key, list(map(add, below))))
        if below or not by_production:
            by_key[key].append(len(nodes) - 1)
        return len(nodes) - 1

    add(tree)
    return nodes, dict(by_key)


def plain_stk(one: Indexed, other: Indexed) -> float:
    shared: dict[tuple[int, int], float] = {}
    its_nodes, by_key = other
    for n, (key, children) in enumerate(one[0]):
        for k in by_key.get(key, ()):
            value = DECAY
            for pair in zip(children, its_nodes[k][1], strict=True):
                value *= 1 + shared.get(pair, 0)
            shared[n, k] = value
    return sum(shared.values())


def plain_ptk(one: Indexed, other: Indexed) -> float:
    shared: dict[tuple[int, int], float] = {}
    its_nodes, by_key = other
    for n, (key, children) in enumerate(one[0]):
        for k in by_key.get(key, ()):
            value, its_children = DECAY**2, its_nodes[k][1]
            ended = [0.0] * len(its_children)
            for child in children:
                running = diagonal = 0.0
                for j, its_child in enumerate(its_children):
                    here = shared.get((child, its_child), 0) * (1 + DECAY**2 * diagonal)
                    running = running * DECAY + here
                    value += here
                    diagonal = ended[j]
                    ended[j] = DECAY * diagonal + running
            shared[n, k] = value * DECAY
    return sum(shared.values())


def plain_gram(trees: list[Tree], kernel: str) -> np.ndarray:
    indexed = [index(tree, kernel == "stk") for tree in trees]
    value = plain_stk if kernel == "stk" else plain_ptk
    matrix = np.empty((len(trees), len(trees)))
    for row, one in enumerate(indexed):
        values = [value(one, other) for other in indexed[: row + 1]]
        matrix[row, : row + 1] = matrix[: row + 1, row] = values
    norms = np.sqrt(np.diag(matrix))
    return matrix / np.outer(norms, norms)


def timed(work: Callable[[], np.ndarray]) -> tuple[float, float, np.ndarray]:
    """Seconds by the clock and of CPU, and the result."""
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work()
    return time.perf_counter() - start, time.process_time() - cpu_start, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--trees", type=int, default=1000)
    parser.add_argument("--kernel", choices=["stk", "ptk"], default="stk")
    parser.add_argument("--no-plain", action="store_true", help="It takes minutes for ptk.")
    arguments = parser.parse_args()
    every = [(tree, text) for text, trees in read_treebank(arguments.treebank) for tree in trees]
    trees = [to_nltk(*pair) for pair in random.Random(0).sample(every, arguments.trees)]
    kind = SyntacticTreeKernel if arguments.kernel == "stk" else PartialTreeKernel
    kernels = [kind(decay=DECAY, threads=threads) for threads in (1, 2)]
    matrix = kernels[0](trees)  # Compiles, or loads numba's cache.
    runs = [[timed(partial(kernel, trees))[:2] for kernel in kernels] for _ in range(REPEATS)]
    (one, cpu), (two, _) = np.min(runs, axis=0)
    print(f"one thread    {one:8.3f} s")
    print(f"two threads   {two:8.3f} s  {one / two:.2f} times faster; needs two idle cores")
    if not arguments.no_plain:
        _, seconds, expected = timed(partial(plain_gram, trees, arguments.kernel))
        print(f"plain Python  {seconds:8.3f} CPU s  {seconds / cpu:.0f} times one thread's")
        print(f"largest difference {np.abs(matrix - expected).max():.1e}")


if __name__ == "__main__":
    main()
