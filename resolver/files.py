"""Writing a file so that a crash leaves either the old one or the whole new one."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".partial"  # Ends the name of what is still being written.

_ABANDONED_SECONDS = 86_400


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the path to write to. Once that is on disk, it takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
        flush(path.parent)
    finally:
        with suppress(OSError):  # On a read-only disk this fails too, and would hide the cause.
            partial.unlink()


def flush(folder: Path) -> None:
    """A new name is on disk only once its folder is."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sweep_partial(folder: Path) -> None:
    """Removes what killed processes left. A recent one may be another process's, so it stays."""
    for path in folder.glob(f".*{PARTIAL}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
