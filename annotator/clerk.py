"""The process for slow work that needs no encoder: imports, exports, and scoring."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import Select, delete, select

from annotator import (
    assessing,
    deleting,
    exporting,
    fetching,
    jobs,
    outcomes,
    previews,
    releases,
    search,
    training,
)
from annotator.examples import gold_documents
from annotator.importing import Report, import_files
from annotator.running import IDLE_SECONDS, change, failing, reporter
from annotator.search import Search
from annotator.tables import Document, Job, User, now
from annotator.viewer import Viewer
from annotator.workspace import Workspace
from resolver.errors import ModelError
from resolver.formats.files import read_paths
from resolver.formats.records import Contents, ReadOptions
from resolver.formats.writers import WRITERS
from resolver.pubmed import PubMed

FILES_KEPT = timedelta(days=7)  # Uploads that were never stored, and exports.

_SECONDS_A_SWEEP = 3600
_SECONDS_A_RETRY = 60
_SECONDS_A_JUDGING = 2  # So that a document is judged once for several answers.

Result = dict[str, Any]


def run_clerk(home: Path) -> None:
    """A thread for each kind of work, so that a preview does not wait for a long import."""
    workspace = Workspace(home)

    def keep_at(kind: str) -> None:
        while True:
            if not step(workspace, kind):
                time.sleep(IDLE_SECONDS)

    def is_rush() -> bool:
        with workspace.reading() as session:
            return jobs.is_rush(session)

    def keep_judging() -> None:
        while True:
            time.sleep(_SECONDS_A_JUDGING)
            try:
                while (
                    not is_rush() and outcomes.refresh_some(workspace) == outcomes.DOCUMENTS_A_STEP
                ):
                    pass
                training.ask_if_due(workspace)
            except ModelError as error:  # Imports and exports need no model, and go on.
                logging.getLogger(__name__).error("%s", error)
                time.sleep(_SECONDS_A_RETRY)

    threads = [threading.Thread(target=keep_at, args=(kind,), daemon=True) for kind in WORK]
    threads.append(threading.Thread(target=keep_judging, daemon=True))
    for thread in threads:
        thread.start()
    due = 0.0
    while all(thread.is_alive() for thread in threads):  # Else it ends, and is started again.
        if time.monotonic() >= due:
            sweep(workspace)
            due = time.monotonic() + _SECONDS_A_SWEEP
        time.sleep(1)


def step(workspace: Workspace, kind: str) -> bool:
    """Does the oldest open job of that kind, and says whether there was one."""
    with workspace.reading() as session:
        job = jobs.oldest_open(session, kind)
    if job:
        with failing(workspace, job.id):
            result = WORK[kind](workspace, job, job.request or {})
            change(workspace, job.id, state="done", result=result)
            if kind == "import":
                shutil.rmtree(folder_of(workspace, job), ignore_errors=True)
    return job is not None


def folder_of(workspace: Workspace, job: Job) -> Path:
    return workspace.transfers / (job.request or {})["folder"]


def sweep(workspace: Workspace) -> None:
    old = Job.kind.in_(WORK), Job.state != "open", Job.created_at < now() - FILES_KEPT
    with workspace.writing() as session:
        session.execute(delete(Job).where(*old))
        requests = session.scalars(select(Job.request).where(Job.kind.in_(WORK)))
        in_use = {request.get("folder") for request in requests if request}
    for folder in workspace.transfers.glob("*"):
        # An upload has its folder before it has its job.
        if folder.name not in in_use and time.time() - folder.stat().st_mtime > _SECONDS_A_SWEEP:
            shutil.rmtree(folder, ignore_errors=True)


def _preview(workspace: Workspace, job: Job, request: Result) -> Result:
    return previews.preview(_uploaded(workspace, job, request))


def _import(workspace: Workspace, job: Job, request: Result) -> Result:
    files, progress = _uploaded(workspace, job, request), reporter(workspace, job.id)
    pmids = (job.result or {}).get("pmids", [])
    report = import_files(workspace, files, request["collection"], progress=progress)
    return {"report": vars(report), "pmids": pmids}


def _uploaded(workspace: Workspace, job: Job, request: Result) -> Iterator[Contents]:
    """In the order of their names, by which alone messages know them."""
    change(workspace, job.id, message="Reading the files", done=0, total=0)
    yield from (Contents("upload", error=cause) for cause in request["refused"])
    paths = sorted(folder_of(workspace, job).iterdir())
    yield from read_paths(paths, ReadOptions(**request["options"]), label=lambda path: path.name)


def _count(workspace: Workspace, job: Job, request: Result) -> Result:
    change(workspace, job.id, message="Asking PubMed")
    return vars(PubMed.from_settings(tries=3, timeout=20).search(request["query"], 0))


def _fetch(workspace: Workspace, job: Job, request: Result) -> Result:
    """The PMIDs are kept, so that a resumed job goes on with the same search."""
    client, result = PubMed.from_settings(), job.result or {}
    if "pmids" not in request:
        found = client.search(request["query"], request["limit"])
        request, result = request | {"pmids": found.pmids, "notes": found.notes}, {}
        change(workspace, job.id, request=request, result=result)
    pmids, done = request["pmids"], result.get("fetched", 0)
    report = Report(**result.get("report", {}))
    change(workspace, job.id, message="Fetching from PubMed", done=done, total=len(pmids))
    for count in fetching.fetch(workspace, client, pmids[done:], request["collection"], report):
        done += count
        change(workspace, job.id, done=done, result={"report": vars(report), "fetched": done})
    return {"report": vars(report), "fetched": done}


def _export(workspace: Workspace, job: Job, request: Result) -> Result:
    form, answers = request["format"], request["answers"]
    name = f"anaphora-{answers if isinstance(answers, str) else 'answers'}-{now():%Y-%m-%d}"
    path = folder_of(workspace, job) / (
        name + (WRITERS[form].suffix if form in WRITERS else ".jsonl")
    )
    documents, progress = _chosen(workspace, job, request), reporter(workspace, job.id)
    written = exporting.export(workspace, documents, form, path, answers, progress)
    if path.is_dir():
        archive = shutil.make_archive(str(path), "zip", path)
        shutil.rmtree(path)
        path = Path(archive)
    return {"file": path.name, "documents": written.documents, "lines": written.lines()}


def _release(workspace: Workspace, job: Job, request: Result) -> Result:
    release = releases.make(
        workspace,
        request["name"],
        _chosen(workspace, job, request),
        with_text=request["with_text"],
        progress=reporter(workspace, job.id),
    )
    return {"release": release.id, "documents": release.documents, "lines": []}


def _compare(workspace: Workspace, job: Job, request: Result) -> Result:
    change(workspace, job.id, message="Comparing")
    ids = gold_documents(request["collections"], held_out=request["held_out"])
    return assessing.compare(workspace, request["models"], request["names"], ids)


def _purge(workspace: Workspace, _job: Job, request: Result) -> Result:
    ids = deleting.deleted_at(datetime.fromisoformat(request["moment"]))
    return {"documents": deleting.purge(workspace, ids)}


def _chosen(workspace: Workspace, job: Job, request: Result) -> Select:
    with workspace.reading() as session:
        user = session.get_one(User, job.user_id)
        viewer = Viewer.load(session, user.id, user.role)
    found = search.document_ids(viewer, Search(**request["search"]))
    return found.where(Document.collection_id.in_(viewer.sees_answers))


WORK: dict[str, Callable[[Workspace, Job, Result], Result]] = {
    "preview": _preview,
    "import": _import,
    "count": _count,
    "fetch": _fetch,
    "export": _export,
    "release": _release,
    "compare": _compare,
    "purge": _purge,
}
