"""The database as a file, whatever its tables: its revision, its health, and its failures."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from alembic.config import Config
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout

from annotator.home import DATABASE_FILE, SECRET_FILE, SERVE_LOCK, shipped_folder
from resolver.errors import AnaphoraError

BUSY_SECONDS = 30

_FULL = "is on a full disk, so nothing more can be saved: free some space"
_READ_ONLY = "is read-only for this user: mend its permissions or its mount"
_DAMAGED = "is damaged and cannot be opened: {}; `anaphora restore --replace` puts a backup back"
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: f"has been locked by another program for {BUSY_SECONDS} seconds: stop it",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened ({}): check its permissions and its disk",
    sqlite3.SQLITE_IOERR: "cannot be read or written ({}): check that its disk is not full",
}
_BY_ERRNO = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: _READ_ONLY,
    errno.EACCES: _READ_ONLY,
}


class StorageError(AnaphoraError):
    """The workspace's files are at fault, not what was asked: it may work later."""

    def __init__(self, home: Path, trouble: str) -> None:
        super().__init__(f"The workspace {home} {trouble}.")
        self.without_path = f"The workspace {trouble}."


def damaged(home: Path, cause: str) -> StorageError:
    return StorageError(home, _DAMAGED.format(cause))


def explain(home: Path, error: BaseException) -> StorageError | None:
    """None for an error that is not the storage's, such as a broken constraint."""
    if isinstance(error, OSError):
        trouble = _BY_ERRNO.get(error.errno or 0)
    else:  # An extended code has the primary one in its low byte.
        trouble = _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    return StorageError(home, trouble.format(error)) if trouble else None


@contextmanager
def explaining(home: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise explain(home, error) or StorageError(home, f"cannot be opened ({cause})") from error


@contextmanager
def looking_at(database: Path) -> Iterator[sqlite3.Connection]:
    """A connection that changes no byte and leaves no file, and so works on a read-only disk."""
    if Path(f"{database}-wal").exists():
        mode = "mode=ro"  # Or closing it would fold the log into the database.
    elif os.access(database.parent, os.W_OK) and os.access(database, os.W_OK):
        mode = "mode=rw"  # Only such a connection removes the log that it makes.
    else:
        mode = "immutable=1"
    address = f"{database.absolute().as_uri()}?{mode}"
    with closing(sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS)) as connection:
        connection.execute("PRAGMA query_only = ON")
        yield connection


def is_writable(home: Path) -> bool:
    return all(os.access(p, os.W_OK) for p in (home, home / DATABASE_FILE) if p.exists())


def nearest_folder(home: Path) -> Path:
    """The workspace's or, before that is made, the one that it will be in."""
    return next(folder for folder in (home, *home.parents) if folder.is_dir())


def revision_of(database: Path) -> str | None:
    """None if there is no database, or it has no tables yet."""
    if not database.exists() or not database.stat().st_size:
        return None
    with looking_at(database) as connection:
        has_table = "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
        if not connection.execute(has_table).fetchone():
            return None
        return connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]


def known_revision(home: Path) -> str | None:
    """None for a workspace yet to be made. Refuses one from a newer release."""
    was_made = (home / SECRET_FILE).exists()  # The key is made last.
    revision = revision_of(home / DATABASE_FILE)
    if revision is None and was_made:  # Starting afresh would hide the loss.
        raise damaged(home, f"{DATABASE_FILE} is missing or empty")
    if revision is not None and revision not in revisions():
        raise StorageError(home, "is from a newer release: upgrade to open it")
    return revision


def first_fault(database: Path) -> str | None:
    """By SQLite's integrity check, which reads the whole file."""
    try:
        with looking_at(database) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}:
            raise
        return str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


@contextmanager
def without_server(home: Path, refusal: str) -> Iterator[None]:
    """Keeps any server out meanwhile. The system lets go of the lock if the process is killed."""
    lock = FileLock(home / SERVE_LOCK, timeout=0)
    with explaining(home):
        try:
            lock.acquire()
        except Timeout as error:
            raise AnaphoraError(refusal) from error
    try:
        yield
    finally:
        lock.release()


def migration_config() -> Config:
    config = Config()
    folder = shipped_folder(__file__, "migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


@cache
def revisions() -> tuple[str, ...]:
    """Those that this release knows, newest first."""
    scripts = ScriptDirectory.from_config(migration_config())
    return tuple(script.revision for script in scripts.walk_revisions())
