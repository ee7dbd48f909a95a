"""Rows that tell the worker what to do. One stays open until finished, so it survives a crash."""

from datetime import timedelta
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from annotator.tables import Decision, Job, now
from resolver.errors import InputError

RUSH = 15  # Answers a second.
MOST_WAITING_TEXTS = 20
LONGEST_AWAITED_TEXT = 20_000
TEXTS_KEPT = timedelta(days=30)


def ensure_open(session: Session, kind: str, **request: Any) -> Job:
    """For work of which one run at a time is enough."""
    job = oldest_open(session, kind) or Job(kind=kind, request=request)
    session.add(job)
    session.flush()
    return job


def add(session: Session, kind: str, user_id: int | None, **request: Any) -> Job:
    session.add(job := Job(kind=kind, user_id=user_id, request=request))
    session.flush()
    return job


def ask_about_text(session: Session, kind: str, text: str, **request: Any) -> Job:
    """The kind is "inspect" or "resolve"."""
    if not text.strip():
        raise InputError("Paste some text first.")
    if len(text) > LONGEST_AWAITED_TEXT:
        raise InputError(
            f"The text has {len(text):,} characters; up to {LONGEST_AWAITED_TEXT:,} can be "
            "resolved while you wait. Add longer ones to the corpus."
        )
    waiting = select(func.count()).select_from(Job).filter_by(kind=kind, state="open")
    if (session.scalar(waiting) or 0) >= MOST_WAITING_TEXTS:
        raise InputError(f"{MOST_WAITING_TEXTS} texts are waiting already. Try again in a minute.")
    session.execute(delete(Job).where(Job.kind == kind, Job.created_at < now() - TEXTS_KEPT))
    return add(session, kind, None, text=text, **request)


def start_again(session: Session, job_id: int, kind: str, **request: Any) -> None:
    """For a job that goes on in stages. While it is open, as after a double click, it is left."""
    job = session.get_one(Job, job_id)
    if job.state != "open":
        job.kind, job.state, job.message = kind, "open", "Starting"
        job.request = (job.request or {}) | request


def is_rush(session: Session) -> bool:
    """Whether answers come so fast that bulk work should leave them the processor."""
    latest = select(Decision.created_at, Decision.request_key).order_by(Decision.id.desc())
    since = now() - timedelta(seconds=1)
    rows = session.execute(latest.limit(2 * RUSH))
    return sum(bool(key) and moment > since for moment, key in rows) >= RUSH


def oldest_open(session: Session, kind: str) -> Job | None:
    return session.scalar(select(Job).filter_by(kind=kind, state="open").order_by(Job.id).limit(1))


def latest(session: Session, kind: str) -> Job | None:
    return session.scalar(select(Job).filter_by(kind=kind).order_by(Job.id.desc()).limit(1))


def change(session: Session, job_id: int, **values: Any) -> None:
    """A finished job stays as it is."""
    session.execute(update(Job).where(Job.id == job_id, Job.state == "open").values(values))
