"""What the worker and the clerk share: child processes, and reporting on a job."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from typing import Any

from annotator import jobs, storage
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError

IDLE_SECONDS = 0.1

_NICENESS = 5  # Added once for the worker, and again for its training child.
_SECONDS_A_REPORT = 0.4
_RETRY_SECONDS = 5

log = logging.getLogger(__name__)


def start_child(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """A low-priority process that ends when this one does, however that happens."""
    process = multiprocessing.get_context("spawn").Process(
        target=_as_child, args=(target, *arguments)
    )
    with _holding_interrupts():
        process.start()
    return process


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot break into its seconds of importing."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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
    threading.excepthook = lambda failure: _log_failure(failure.exc_value)
    try:
        target(*arguments)
    except AnaphoraError as error:
        _log_failure(error)
        sys.exit(1)


def _log_failure(error: BaseException | None) -> None:
    """Only a fault of the program's own gets a traceback."""
    log.error("%s", error, exc_info=None if isinstance(error, AnaphoraError) else error)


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
    except Exception as raised:
        error = storage.explain(workspace.home, raised) or raised
        _log_failure(error)
        name = "" if isinstance(error, AnaphoraError) else f"{type(error).__name__}: "
        try:
            change(workspace, job_id, state="failed", message=f"{name}{error}")
        except storage.StorageError:  # The job stays open, and goes on once there is room.
            time.sleep(_RETRY_SECONDS)


def change(workspace: Workspace, job_id: int, **values: Any) -> None:
    with workspace.writing() as session:
        jobs.change(session, job_id, **values)
