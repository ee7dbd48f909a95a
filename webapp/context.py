"""What every view needs: the workspace, a session to read with, and rows by number."""

from dataclasses import dataclass
from typing import TypeVar

from flask import Flask, abort, current_app, g, request
from sqlalchemy.orm import Session

from annotator import arranging
from annotator.tables import Collection, Table
from annotator.workspace import Workspace

ROWS_A_PAGE = 50

Row = TypeVar("Row", bound=Table)


def init_app(app: Flask, workspace: Workspace) -> None:
    app.extensions["workspace"] = workspace
    app.teardown_appcontext(lambda _error: forget_reads())


def workspace() -> Workspace:
    return current_app.extensions["workspace"]


def reading() -> Session:
    """One snapshot of the database, from its first use until `forget_reads`."""
    if "reading" not in g:
        g.reading = workspace().reading()
    return g.reading


def forget_reads() -> None:
    """Call after a write that the rest of the request must see."""
    if session := g.pop("reading", None):
        session.close()


def arrange_soon() -> None:
    """A small collection is done before the next page; the worker finishes a large one."""
    forget_reads()
    arranging.arrange_for(workspace(), seconds=1.5)


def load(table: type[Row], number: int) -> Row:
    row = reading().get(table, number) if 0 <= number < 2**63 else None
    return row or abort(404)


def chosen_collection() -> int | None:
    number = request.values.get("collection", type=int)
    return None if number is None else load(Collection, number).id


@dataclass(frozen=True)
class Page:
    number: int
    last: int
    size: int

    @classmethod
    def requested(cls, rows: int, size: int = ROWS_A_PAGE) -> "Page":
        last = max(-(-rows // size), 1)
        return cls(min(max(request.args.get("page", 1, type=int), 1), last), last, size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size
