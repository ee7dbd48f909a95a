"""What the worker and the clerk share: child processes, and reporting on a job."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

from annotator import jobs
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError

IDLE_SECONDS = 0.1

_NICENESS = 5  # Added once for the worker, and again for its training child.
_SECONDS_A_REPORT = 0.4

log = logging.getLogger(__name__)


def start_child(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """A low-priority process that ends when this one does, however that happens."""
    process = multiprocessing.get_context("spawn").Process(
        target=_as_child, args=(target, *arguments)
    )
    process.start()
    return process


def _as_child(target: Callable[..., None], *arguments: Any) -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    # Ctrl-C reaches every process; the parent handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    target(*arguments)


def reporter(workspace: Workspace, job_id: int) -> Callable[[str, int, int], None]:
    """It may be called as often as is convenient."""
    due = 0.0

    def report(message: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due or not total:
            change(workspace, job_id, message=message, done=done, total=total)
            due = time.monotonic() + _SECONDS_A_REPORT

    return report


@contextmanager
def failing(workspace: Workspace, job_id: int) -> Iterator[None]:
    """An error ends the job, with its cause for the page to show, and not the worker."""
    try:
        yield
    except AnaphoraError as error:
        log.error("%s", error)
        change(workspace, job_id, state="failed", message=str(error))
    except Exception as error:
        log.exception("Job %s failed", job_id)
        change(workspace, job_id, state="failed", message=f"{type(error).__name__}: {error}")


def change(workspace: Workspace, job_id: int, **values: Any) -> None:
    with workspace.writing() as session:
        jobs.change(session, job_id, **values)
