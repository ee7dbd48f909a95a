"""Resolving on several cores. Batches do not depend on their number, so neither do results."""

import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from typing import Any

import resolver
from resolver.document import Document


def use_one_core() -> None:
    """Must run before numpy, PyTorch or the tokenizers are imported; child processes inherit it."""
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def resolve_in_processes(texts: Iterable[str], workers: int, **options: Any) -> Iterator[Document]:
    from resolver.pipeline import batch_by_size

    task = partial(_resolve_batch, **options)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    waiting: deque[Future[list[Document]]] = deque()
    try:
        for batch in batch_by_size(texts, len):
            waiting.append(pool.submit(task, batch))
            if len(waiting) > 2 * workers:  # Finished batches must not pile up in memory.
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _resolve_batch(texts: list[str], **options: Any) -> list[Document]:
    return list(resolver.resolve_all(texts, **options))
