"""Versions, releases, jobs and settings."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from annotator.tables.base import CHAINS, RESOLVER, SENSES, Table, now


class Version(Table):
    """A retrained model. Only whether it is active ever changes."""

    __tablename__ = "versions"
    __table_args__ = (
        UniqueConstraint("kind", "number"),
        Index(None, "kind", unique=True, sqlite_where=text("is_active")),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    number: Mapped[int]
    file: Mapped[str]
    is_active: Mapped[bool]
    report: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def name(self) -> str:
        return {RESOLVER: "v", SENSES: "s", CHAINS: "c"}[self.kind] + str(self.number)


class Release(Table):
    """A frozen zip in the workspace's `releases` folder."""

    __tablename__ = "releases"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    file: Mapped[str]
    sha256: Mapped[str]
    documents: Mapped[int]
    has_text: Mapped[bool]
    collection_ids: Mapped[list[Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "state"), {"sqlite_autoincrement": True})
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]  # See `Worker.step` and `clerk.WORK`.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # If it is theirs alone.
    state: Mapped[str] = mapped_column(default="open")  # Then "done", "failed" or "cancelled".
    message: Mapped[str] = mapped_column(default="Waiting for the worker")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    request: Mapped[dict[str, Any] | None]
    result: Mapped[dict[str, Any] | None]


class Setting(Table):
    __tablename__ = "settings"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[dict[str, Any]]
