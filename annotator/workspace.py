"""One folder with the database, trained models and the secret key."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from annotator import collections, guide
from annotator.home import DATABASE_FILE, shipped_folder
from resolver.errors import AnaphoraError

BUSY_SECONDS = 30


class Workspace:
    """Opening one creates or migrates it."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.models, self.releases = home / "models", home / "releases"
        self.transfers = home / "transfers"  # Uploads that wait, and exports to download.
        self.engine = create_engine(
            URL.create("sqlite", database=str(home / DATABASE_FILE)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self._writer = self.engine.execution_options(writes=True)
        self._turn = threading.Lock()
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.models.mkdir(exist_ok=True)
            with FileLock(home / "migration.lock"):
                self._migrate()
                self.secret_key = self._read_secret_key()
        except (OSError, DatabaseError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
            raise AnaphoraError(f"The workspace {home} cannot be opened: {cause}.") from error

    def reading(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Holds the write lock from the start, and commits at the end: keep the work short."""
        # SQLite makes a waiting writer sleep and try again; a lock hands over at once.
        with self._turn, Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def _migrate(self) -> None:
        config = Config()
        folder = shipped_folder(__file__, "migrations")
        config.set_main_option("script_location", str(folder).replace("%", "%%"))
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current is not None and current not in known:
            raise AnaphoraError(
                f"The workspace {self.home} is from a newer release: upgrade to open it."
            )
        if current != known[0]:
            with self._writer.begin() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
                with Session(connection) as session:
                    collections.ensure_main(session)
                    guide.ensure_first(session)
                    session.flush()

    def _read_secret_key(self) -> str:
        path = self.home / "secret.key"
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(32))
        return path.read_text()


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that reads first and writes later fails at once if another wrote in between.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
