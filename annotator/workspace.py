"""One folder with the database, trained models and the secret key."""

import errno
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.orm import Session

from annotator import backups, collections, guide, storage
from annotator.home import DATABASE_FILE, MIGRATION_LOCK, MODELS, RELEASES, SECRET_FILE, TRANSFERS
from resolver.files import replacing


class Workspace:
    """Opening one creates or migrates it. A fault of its disk or files is a `StorageError`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.models, self.releases = home / MODELS, home / RELEASES
        self.transfers = home / TRANSFERS  # Uploads that wait, and exports to download.
        self.engine = create_engine(
            URL.create("sqlite", database=str(home / DATABASE_FILE)),
            connect_args={"timeout": storage.BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        event.listen(self.engine, "handle_error", self._explain)
        self._writer = self.engine.execution_options(writes=True)
        self._turn = threading.Lock()
        with storage.explaining(home):
            storage.known_revision(home)  # Before anything is made, even a lock.
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not storage.is_writable(home):
                raise OSError(errno.EROFS, "read-only")
            with FileLock(home / MIGRATION_LOCK):
                self._migrate(storage.known_revision(home))
                self.models.mkdir(exist_ok=True)
                self.secret_key = self._read_secret_key()

    def reading(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Holds the write lock from the start, and commits at the end: keep the work short."""
        # SQLite makes a waiting writer sleep and try again; a lock hands over at once.
        with self._turn, Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def _explain(self, context: ExceptionContext) -> Exception | None:
        return storage.explain(self.home, context.original_exception)

    def _migrate(self, current: str | None) -> None:
        if current is None:
            self._upgrade()
        elif current != storage.revisions()[0]:
            refusal = f"An older release is serving {self.home}: stop it, so that it can migrate."
            with storage.without_server(self.home, refusal):
                backups.keep_before_migration(self.home, current)
                self._upgrade()

    def _upgrade(self) -> None:
        config = storage.migration_config()
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            with Session(connection) as session:
                collections.ensure_main(session)
                guide.ensure_first(session)
                session.flush()

    def _read_secret_key(self) -> str:
        path = self.home / SECRET_FILE
        if not path.exists() or not path.stat().st_size:
            with replacing(path) as partial:
                partial.touch(mode=0o600)
                partial.write_text(secrets.token_hex(32))
        return path.read_text("ascii", "replace")


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that reads first and writes later fails at once if another wrote in between.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
