"""A workspace as one zip: the database, models, releases and secret key, with their checksums."""

import errno
import hashlib
import json
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO

import msgspec
from filelock import FileLock

from annotator import storage
from annotator.home import (
    BACKUPS,
    DATABASE_FILE,
    MIGRATION_LOCK,
    MODELS,
    RELEASES,
    SECRET_FILE,
    TRANSFERS,
)
from resolver.errors import AnaphoraError, InputError
from resolver.files import PARTIAL, flush, replacing

FORMAT_VERSION = 1

_MANIFEST = "anaphora-backup.json"
_LONGEST_MANIFEST = 10_000_000
_MEMBER = re.compile(
    rf"{re.escape(DATABASE_FILE)}|{re.escape(SECRET_FILE)}|({MODELS}|{RELEASES})/\w[\w.-]*"
)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError),
    *(KeyError, msgspec.MsgspecError),
)


class Manifest(msgspec.Struct):
    format: int
    release: str
    made_at: datetime
    documents: int
    decisions: int
    sha256: dict[str, str]  # By path in the workspace.

    def __str__(self) -> str:
        folders = [name.partition("/")[0] for name in self.sha256]
        return (
            f"documents: {self.documents:,}, decisions: {self.decisions:,}, "
            f"models: {folders.count(MODELS)}, releases: {folders.count(RELEASES)}"
        )


def back_up(home: Path, file: Path) -> Manifest:
    """The file appears whole or not at all, and takes the place of nothing but a backup."""
    if file.exists() and not (file.is_file() and _is_backup_or_empty(file)):
        raise InputError(f"{file} exists and is not a backup, so it is left: choose another name.")
    try:
        with replacing(file) as partial:
            partial.touch(mode=0o600)  # It holds the secret key and the hashes of passwords.
            with partial.open("wb") as stream:
                return write(home, stream, scratch=file.parent)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AnaphoraError(f"The backup {file} could not be written: {cause}.") from error


def write(home: Path, stream: IO[bytes], *, scratch: Path) -> Manifest:
    """Of one moment, however many people are at work. `scratch` needs room for the database."""
    with tempfile.TemporaryDirectory(PARTIAL, ".", scratch) as folder:
        copy = Path(folder, DATABASE_FILE)
        counts = _snapshot(home, copy)
        # A file is whole before a row names it, and never changes, so listing later misses none.
        others = [home / SECRET_FILE, *home.glob(f"{MODELS}/*"), *home.glob(f"{RELEASES}/*")]
        files = {path.relative_to(home).as_posix(): path for path in others if path.is_file()}
        files = {name: files[name] for name in sorted(files) if _MEMBER.fullmatch(name)}
        files[DATABASE_FILE] = copy
        sums = {name: sha256(path) for name, path in files.items()}
        release, made_at = version("anaphora-workbench"), datetime.now(UTC)
        manifest = Manifest(FORMAT_VERSION, release, made_at, counts[0], counts[1], sums)
        with zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
            for name, path in files.items():
                archive.write(path, name)
    return manifest


def keep_before_migration(home: Path, revision: str) -> None:
    """One for each revision, so that a migration that fails again and again fills no disk."""
    back_up(home, home / BACKUPS / f"before-migrating-from-{revision}.zip")


def kept(home: Path) -> list[Path]:
    """Those in the workspace's own folder, newest first."""
    return sorted(home.glob(f"{BACKUPS}/*.zip"), key=lambda path: -path.stat().st_mtime)


def restore(file: Path, home: Path, *, replace: bool = False) -> tuple[Manifest, Path | None]:
    """Also gives the folder that the replaced workspace was moved to, if there was one."""
    _refuse_to_replace(home, replace)
    # On the workspace's own disk, so that moving in is a matter of renaming.
    nearest = storage.nearest_folder(home)
    with storage.explaining(home), tempfile.TemporaryDirectory(PARTIAL, ".", nearest) as name:
        manifest = _unpack(file, checked := Path(name))
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        refusal = f"A server is using {home}: stop it, then restore."
        with storage.without_server(home, refusal), FileLock(home / MIGRATION_LOCK):
            _refuse_to_replace(home, replace)
            aside = _move_aside(home)
            # The database goes last: until it is there, the folder is no workspace.
            for part in sorted(checked.iterdir(), key=lambda path: path.name == DATABASE_FILE):
                part.rename(home / part.name)
            flush(home)
    return manifest, aside


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _snapshot(home: Path, copy: Path) -> list[int]:
    """Gives the numbers of documents and decisions."""
    with storage.explaining(home):
        storage.known_revision(home)
    with storage.looking_at(home / DATABASE_FILE) as live, closing(sqlite3.connect(copy)) as target:
        live.backup(target)  # In one step, which is one read transaction.
    if fault := storage.first_fault(copy):
        raise storage.damaged(home, fault)
    with storage.looking_at(copy) as connection:
        queries = (f"SELECT count(*) FROM {table}" for table in ("documents", "decisions"))
        return [connection.execute(query).fetchone()[0] for query in queries]


def _is_backup_or_empty(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return _MANIFEST in archive.namelist()
    except _DAMAGE:
        return not file.stat().st_size


def _refuse_to_replace(home: Path, replace: bool) -> None:
    if not replace and (home / DATABASE_FILE).exists():
        raise AnaphoraError(
            f"There is already a workspace in {home}: restore into another with --home, "
            "or add --replace, which moves it aside."
        )


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    try:
        stream = file.open("rb")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            yield archive
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # A seek to a wrong offset.
            raise
        raise InputError(f"{file} is damaged, or is not a backup ({error}).") from error


def _unpack(file: Path, folder: Path) -> Manifest:
    """And checks every byte."""
    newer = InputError(f"{file} is from a newer release: upgrade to restore it.")
    with _opened(file) as archive:
        with archive.open(_MANIFEST) as member:
            described = json.loads(member.read(_LONGEST_MANIFEST))
        if isinstance(described, dict) and described.get("format") not in (None, FORMAT_VERSION):
            raise newer
        manifest = msgspec.convert(described, Manifest)
        if DATABASE_FILE not in manifest.sha256 or not all(map(_MEMBER.fullmatch, manifest.sha256)):
            raise ValueError("it lists other files than a workspace has")
        size = sum(archive.getinfo(name).file_size for name in manifest.sha256)
        if size > shutil.disk_usage(folder).free:
            raise InputError(f"{file} unpacks to {size / 1e6:,.0f} MB: free some space first.")
        for name, expected in manifest.sha256.items():
            with replacing(folder / name) as partial, archive.open(name) as member:
                partial.touch(mode=0o600)
                with partial.open("wb") as stream:
                    shutil.copyfileobj(member, stream)
            if sha256(folder / name) != expected:
                raise ValueError(f"{name} does not match its checksum")
        database = folder / DATABASE_FILE
        if fault := storage.first_fault(database):
            raise ValueError(fault)
        if not (revision := storage.revision_of(database)):
            raise ValueError("its database is no workspace's")
    if revision not in storage.revisions():
        raise newer
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM sign_ins")  # Some will have been ended since.
    return manifest


def _move_aside(home: Path) -> Path | None:
    """Its files are moved, not backed up, since they may be damaged. They open with --home."""
    if (database := home / DATABASE_FILE).exists():
        try:  # Leaving WAL mode folds the log in, and fails if anyone else has the file open.
            with closing(sqlite3.connect(database, timeout=0)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise AnaphoraError(f"A command is using {home}: let it finish first.") from error
    others = (home / name for name in (MODELS, RELEASES, TRANSFERS, SECRET_FILE))
    if not (parts := [p for p in (*home.glob(f"{DATABASE_FILE}*"), *others) if p.exists()]):
        return None
    (home / BACKUPS).mkdir(exist_ok=True)
    prefix = f"replaced-{datetime.now(UTC):%Y-%m-%d}-"
    aside = Path(tempfile.mkdtemp(prefix=prefix, dir=home / BACKUPS))
    for part in parts:
        part.rename(aside / part.name)
    flush(aside)
    return aside
