"""Checks of the workspace, the disk and the models. None changes or downloads anything."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from annotator import backups, storage
from annotator.home import DATABASE_FILE, MODELS, RELEASES, SECRET_FILE
from resolver.errors import AnaphoraError

GOOD, NOTE, BAD = "ok", "note", "PROBLEM"
LEAST_FREE_BYTES = 200_000_000


class Finding(NamedTuple):
    verdict: str
    subject: str
    detail: str


Verdicts = Iterator[tuple[str, str]]


def examine(home: Path) -> Iterator[Finding]:
    """A check that fails does not stop the others."""
    checks: dict[str, Callable[[], Verdicts]] = {
        "workspace": lambda: _workspace(home),
        "disk": lambda: _disk(home),
        "models": _models,
    }
    for subject, check in checks.items():
        try:
            yield from (Finding(verdict, subject, detail) for verdict, detail in check())
        except (AnaphoraError, OSError) as error:
            yield Finding(BAD, subject, " ".join(str(error).split()))


def faults_of_files(home: Path) -> list[str]:
    """Of the trained models and the releases that the database names."""
    with storage.explaining(home), storage.looking_at(home / DATABASE_FILE) as database:
        models = database.execute("SELECT kind, number, file FROM versions").fetchall()
        releases = database.execute("SELECT name, file, sha256 FROM releases").fetchall()
    faults = []
    for kind, number, file in models:
        try:
            with safe_open(home / MODELS / file, "numpy"):  # It checks the header and the length.
                pass
        except (OSError, SafetensorError):
            faults.append(f"{kind} version {number} is missing or damaged ({MODELS}/{file})")
    for name, file, expected in releases:
        if not (path := home / RELEASES / file).is_file() or backups.sha256(path) != expected:
            faults.append(f"the release {name} is missing or changed ({RELEASES}/{file})")
    return faults


def _workspace(home: Path) -> Verdicts:
    database, secret = home / DATABASE_FILE, home / SECRET_FILE
    with storage.explaining(home):
        if (revision := storage.known_revision(home)) is None:
            yield NOTE, f"there is none in {home} yet; `anaphora serve` makes it"
            return
        if fault := storage.first_fault(database):
            raise storage.damaged(home, fault)
        with storage.looking_at(database) as connection:
            if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
                yield BAD, f"a row of {orphan[0]} points to a missing one of {orphan[2]}"
            [documents] = connection.execute("SELECT count(*) FROM documents").fetchone()
            [decisions] = connection.execute("SELECT count(*) FROM decisions").fetchone()
    counts = f"documents: {documents:,}, decisions: {decisions:,}"
    yield GOOD, f"{database} passes SQLite's integrity check ({counts})"
    if revision != storage.revisions()[0]:
        yield NOTE, "it is from an older release; the next command backs it up and migrates it"
    if os.name == "posix" and secret.exists() and secret.stat().st_mode & 0o077:
        yield BAD, f"other users can read the secret key: chmod 600 {secret}"
    faults = faults_of_files(home)
    yield from ((BAD, f"{fault}: copy it from a backup") for fault in faults)
    if not faults:
        yield GOOD, "the files of its trained models and releases are whole"


def _disk(home: Path) -> Verdicts:
    nearest = storage.nearest_folder(home)
    if not storage.is_writable(nearest):
        yield BAD, f"{nearest} is read-only for this user"
    free, database = shutil.disk_usage(nearest).free, home / DATABASE_FILE
    # The backup before a migration holds a copy of the database and its zip at once.
    needed = LEAST_FREE_BYTES + (2 * database.stat().st_size if database.exists() else 0)
    room = f"{free / 1e6:,.0f} MB free, and work and upgrades need {needed / 1e6:,.0f} MB"
    yield GOOD if free >= needed else BAD, room


def _models() -> Verdicts:
    from resolver import offline  # Slow, and `backup` uses this module too.
    from resolver.arrays import STARTERS, kind_of

    if unreadable := [path.name for path in STARTERS.glob("*.safetensors") if not kind_of(path)]:
        yield BAD, f"the shipped {', '.join(unreadable)} cannot be read: install the package again"
        return
    folders = {name: offline.local_encoder(name) for name in offline.encoders()}
    for name, folder in folders.items():
        missing = f"{name} is downloaded on first use; `anaphora fetch` does it now"
        yield (GOOD, f"{name} is in {folder}") if folder else (NOTE, missing)
    if all(folders[name] for name in offline.encoders(of_default=True)):
        offline.try_out()
        yield GOOD, "the parser, the resolver, the senses and the chains ran on a sentence"
