"""The process that runs the models: awaited texts first, then training, then the corpus."""

import os
import sys
import time
from base64 import b64encode
from dataclasses import asdict, replace
from multiprocessing.process import BaseProcess
from pathlib import Path

from sqlalchemy import delete
from threadpoolctl import threadpool_limits

from annotator import arranging, jobs, reports, training
from annotator.analysis import Analyser
from annotator.examples import gold_documents
from annotator.packing import pack_acronyms, pack_case, pack_sentences
from annotator.running import IDLE_SECONDS, change, failing, reporter, start_child
from annotator.tables import Analysis, Job
from annotator.workspace import Workspace
from resolver.formats.output import to_json
from resolver.pipeline import answer
from resolver.pronouns.cases import FEATURE_SET


class Worker:
    def __init__(self, workspace: Workspace, parser: str) -> None:
        self.workspace = workspace
        self.analyser = Analyser(workspace, parser)
        self._trainer: tuple[int, BaseProcess] | None = None

    def step(self) -> bool:
        """Does a few seconds of the most urgent work, and says whether there was any."""
        self._check_on_trainer()
        for kind, work in (
            ("resolve", self._resolve),
            ("inspect", self._inspect),
            ("arrange", self._arrange),
            ("train", self._train),
            ("tables", self._train),
            ("analyse", self._analyse),
        ):
            with self.workspace.reading() as session:
                job = jobs.oldest_open(session, kind)
                if job and kind == "analyse" and jobs.is_rush(session):
                    return False
            if job and not (work == self._train and self._trainer):
                with failing(self.workspace, job.id):
                    work(job)
                return True
        return False

    def _resolve(self, job: Job) -> None:
        assert job.request is not None
        key, model = self.analyser.active_model()
        [analysis] = self.analyser.analyse_texts([job.request["text"]])
        document, layers = answer(analysis, model), job.request["layers"]
        if "chains" in layers:
            document = replace(document, chains=self.analyser.chainer()[1].chains(document))
        result = to_json(job.request["id"], document, layers) | {"model": key}
        change(self.workspace, job.id, state="done", result=result)

    def _inspect(self, job: Job) -> None:
        assert job.request is not None
        [analysis] = self.analyser.analyse_texts([job.request["text"]])
        document = analysis.document
        result = {
            "sentences": pack_sentences(document.sentences),
            "acronyms": pack_acronyms(document.acronyms),
            "feature_set": FEATURE_SET,
            "cases": [b64encode(pack_case(case)).decode() for case in analysis.cases],
        }
        change(self.workspace, job.id, state="done", result=result)

    def _arrange(self, _job: Job) -> None:
        arranging.arrange_for(self.workspace, seconds=2)

    def _train(self, job: Job) -> None:
        if left := self.analyser.count_unanalysed(gold_documents()):
            total = max(job.total, left)
            message = "Analysing the gold documents"
            change(self.workspace, job.id, message=message, done=total - left, total=total)
            self.analyser.analyse_some(gold_documents())
        else:
            change(self.workspace, job.id, message="Starting", done=0, total=0)
            self._trainer = job.id, start_child(_run_training, self.workspace.home, job.id)

    def _check_on_trainer(self) -> None:
        if self._trainer is None:
            return
        job_id, process = self._trainer
        with self.workspace.reading() as session:
            if session.get_one(Job, job_id).state == "cancelled":
                process.terminate()
                process.join()
        if not process.is_alive():
            message = f"Training stopped early (exit status {process.exitcode}). Try again."
            change(self.workspace, job_id, state="failed", message=message)  # If it is still open.
            self._trainer = None

    def _analyse(self, job: Job) -> None:
        if self.analyser.predict_some() or self.analyser.analyse_some():
            return
        with self.workspace.writing() as session:  # Under the lock, lest an import slip in.
            stale = self.analyser.stale(session)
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
            time.sleep(IDLE_SECONDS)


def _run_training(home: Path, job_id: int) -> None:
    """On one core, and there only while no request wants it."""
    threadpool_limits(1)
    if sys.platform == "linux":  # Being nice is not enough: a request would wait out its turn.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    workspace = Workspace(home)
    progress = reporter(workspace, job_id)
    with workspace.reading() as session:
        job = session.get_one(Job, job_id)
    with failing(workspace, job_id):
        if job.kind == "tables":
            tables = reports.paper_tables(workspace, progress, **job.request or {})
            change(workspace, job_id, state="done", result={"tables": list(map(asdict, tables))})
        else:
            training.retrain(workspace, progress, job_id=job_id, **job.request or {})
