"""The process that does slow work: pasted text first, then retraining, then the corpus."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from sqlalchemy import delete

from annotator import arranging, jobs, reports, training, versions
from annotator.analysis import Analyser, answered_by_another
from annotator.packing import pack_acronyms, pack_anaphor, pack_sentences
from annotator.tables import RESOLVER, SENSES, Analysis, Job
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError
from resolver.pipeline import answer

_IDLE_SECONDS = 0.2
_NICENESS = 5  # Added once for the worker, and again for its training child.

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, workspace: Workspace, parser: str) -> None:
        self.workspace = workspace
        self.analyser = Analyser(workspace, parser)
        self._trainer: tuple[int, BaseProcess] | None = None

    def step(self) -> bool:
        """Does a few seconds of the most urgent work, and says whether there was any."""
        self._check_on_trainer()
        for kind, work in (
            ("inspect", self._inspect),
            ("arrange", self._arrange),
            ("train", self._train),
            ("tables", self._train),
            ("analyse", self._analyse),
        ):
            with self.workspace.reading() as session:
                job = jobs.oldest_open(session, kind)
            if job and not (work == self._train and self._trainer):
                with _failing(self.workspace, job.id):
                    work(job)
                return True
        return False

    def _inspect(self, job: Job) -> None:
        assert job.request is not None
        key, model = self.analyser.active_model()
        [analysis] = self.analyser.analyse_texts([job.request["text"]])
        document = answer(analysis, model)
        result = {
            "model": key,
            "sentences": pack_sentences(document.sentences),
            "acronyms": pack_acronyms(document.acronyms),
            "paper": [case.paper for case in analysis.cases],
            "anaphors": [pack_anaphor(anaphor) for anaphor in document.anaphors],
        }
        _change(self.workspace, job.id, state="done", result=result)

    def _arrange(self, _job: Job) -> None:
        arranging.arrange_for(self.workspace, seconds=2)

    def _train(self, job: Job) -> None:
        if left := self.analyser.count_unanalysed(only_gold=True):
            total = max(job.total, left)
            message = "Analysing the gold documents"
            _change(self.workspace, job.id, message=message, done=total - left, total=total)
            self.analyser.analyse_some(only_gold=True)
        else:
            _change(self.workspace, job.id, message="Starting", done=0, total=0)
            self._trainer = job.id, start_child(_run_training, self.workspace.home, job.id)

    def _check_on_trainer(self) -> None:
        if self._trainer and not self._trainer[1].is_alive():
            job_id, process = self._trainer
            message = f"Training stopped early (exit status {process.exitcode}). Try again."
            _change(self.workspace, job_id, state="failed", message=message)  # If it is still open.
            self._trainer = None

    def _analyse(self, job: Job) -> None:
        if self.analyser.predict_some() or self.analyser.analyse_some():
            return
        with self.workspace.writing() as session:  # Under the lock, lest an import slip in.
            keys = (versions.key_of(versions.active(session, k), k) for k in (RESOLVER, SENSES))
            stale = answered_by_another(*keys)
            if not any(session.scalar(q.limit(1)) for q in (self.analyser.unanalysed(), stale)):
                jobs.change(session, job.id, state="done")


def run_worker(home: Path, parser: str) -> None:
    workspace = Workspace(home)
    with workspace.writing() as session:  # The parser, the starter or the code may have changed.
        session.execute(delete(Analysis).where(Analysis.error.is_not(None)))
        for kind in ("arrange", "analyse"):
            jobs.ensure_open(session, kind)
    worker = Worker(workspace, parser)
    while True:
        if not worker.step():
            time.sleep(_IDLE_SECONDS)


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

    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # Ctrl-C reaches every process; the parent handles it.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    target(*arguments)


def _run_training(home: Path, job_id: int) -> None:
    workspace = Workspace(home)

    def progress(message: str, done: int, total: int) -> None:
        _change(workspace, job_id, message=message, done=done, total=total)

    with workspace.reading() as session:
        job = session.get_one(Job, job_id)
    with _failing(workspace, job_id):
        if job.kind == "tables":
            tables = reports.paper_tables(workspace, progress)
            _change(workspace, job_id, state="done", result={"tables": list(map(asdict, tables))})
        else:
            training.retrain(workspace, progress, job_id=job_id, **job.request or {})


@contextmanager
def _failing(workspace: Workspace, job_id: int) -> Iterator[None]:
    """An error ends the job, with its cause for the page to show, and not the worker."""
    try:
        yield
    except AnaphoraError as error:
        log.error("%s", error)
        _change(workspace, job_id, state="failed", message=str(error))
    except Exception as error:
        log.exception("Job %s failed", job_id)
        _change(workspace, job_id, state="failed", message=f"{type(error).__name__}: {error}")


def _change(workspace: Workspace, job_id: int, **values: Any) -> None:
    with workspace.writing() as session:
        jobs.change(session, job_id, **values)
