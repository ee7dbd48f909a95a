"""Resolving text, and retraining."""

import threading
import time
from typing import Annotated, Any, Literal

from flask import abort
from msgspec import Meta, Struct
from sqlalchemy import delete
from werkzeug.exceptions import TooManyRequests

from annotator import jobs, training
from annotator.tables import Job
from resolver.document import Status
from resolver.errors import InputError
from resolver.formats.annotated_json import Place, checked
from webapp.access import viewer
from webapp.api.describing import Id, operation
from webapp.api.documents import NO_ZERO, Name
from webapp.context import forget_reads, load, workspace

MOST_AT_ONCE = 4  # Each holds one of the server's threads, and annotators need the others.
LONGEST_WAIT_SECONDS = 120

_POLL_SECONDS = 0.05
_waiting = threading.BoundedSemaphore(MOST_AT_ONCE)


class Text(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=jobs.LONGEST_AWAITED_TEXT, pattern=NO_ZERO)]
    id: Name = "text"
    layers: list[Literal["trees", "acronyms", "senses", "chains"]] = []


class Candidate(Place, kw_only=True):
    hobbs_rank: int
    probability: float


class Anaphor(Place, kw_only=True):
    status: Status
    antecedent: Place | None
    probability: float
    candidates: list[Candidate]
    entity: Place | None = None


class Resolved(Struct, omit_defaults=True):
    """As a line of `anaphora resolve --format jsonl`."""

    id: str
    text: str
    model: str
    anaphors: list[Anaphor]
    sentences: list[dict[str, Any]] | None = None
    acronyms: list[dict[str, str]] | None = None
    senses: list[dict[str, Any]] | None = None
    chains: list[list[dict[str, int]]] | None = None


class Retraining(Struct):
    id: int
    state: Literal["open", "done", "failed", "cancelled"]
    message: str
    done: int
    total: int
    versions: Annotated[list[str], Meta(description="A sentence on each version that it made.")]


@operation("POST", "/resolve", "annotator")
def resolve(body: Text) -> Resolved:
    """Resolves a text with the active models, ahead of any bulk work. It is not stored.

    Closed to anyone who annotates a collection blind.
    """
    if viewer().blind_to:
        abort(403, "You annotate a collection blind, so the model's answers are closed to you.")
    if not _waiting.acquire(blocking=False):
        raise TooManyRequests(f"{MOST_AT_ONCE} texts are being resolved already.", retry_after=2)
    try:
        return _resolve(body)
    finally:
        _waiting.release()


@operation("POST", "/retrainings", "admin", status=202)
def start_retraining() -> Retraining:
    """Does what the Retrain button does. While one run is open, it gives that one."""
    try:
        with workspace().writing() as session:
            return _retraining(training.ask(session))
    except InputError as error:
        abort(409, str(error))


@operation("GET", "/retrainings/<int:job_id>", "admin")
def get_retraining(job_id: Id) -> Retraining:
    """How far a run has come, and what came of it."""
    job = load(Job, job_id)
    return _retraining(job) if job.kind == "train" else abort(404)


def _resolve(body: Text) -> Resolved:
    try:
        with workspace().writing() as session:
            job = jobs.ask_about_text(session, "resolve", body.text, id=body.id, layers=body.layers)
    except InputError as error:
        abort(409, str(error))
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while job.state == "open" and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        forget_reads()
        job = load(Job, job.id)
    with workspace().writing() as session:
        session.execute(delete(Job).filter_by(id=job.id))
    if job.state != "done":
        abort(503, job.message if job.state == "failed" else "The worker did not answer in time.")
    return checked(job.result, Resolved)


def _retraining(job: Job) -> Retraining:
    fields = {name: getattr(job, name) for name in ("id", "state", "message", "done", "total")}
    return Retraining(**fields, versions=(job.result or {}).get("versions", []))
