"""Uploaded and pasted text, read as files on disk are."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.formats.files import read_paths
from resolver.formats.records import Contents, ReadOptions, Record
from resolver.limits import check_text

_LONGEST_NAME_BYTES = 200


def read_uploads(uploads: Sequence[FileStorage], options: ReadOptions) -> Iterator[Contents]:
    with tempfile.TemporaryDirectory() as folder:
        yield from save_uploads(uploads, Path(folder))
        yield from read_saved(Path(folder), options)


def save_uploads(uploads: Sequence[FileStorage], folder: Path) -> list[Contents]:
    """Into one folder, so that a text finds its annotations and trees. Gives the files refused.

    A preview keeps the folder, and reads it again to store it.
    """
    folder.mkdir(parents=True, exist_ok=True)
    refused = []
    for upload in uploads:
        name = re.split(r"[/\\]", upload.filename or "")[-1]
        if (
            not name.strip(".")
            or not name.isprintable()
            or len(name.encode()) > _LONGEST_NAME_BYTES
        ):
            refused.append(
                Contents(name, error=f"{name[:80]!r}: rename the file and upload it again")
            )
        elif (folder / name).exists():
            refused.append(
                Contents(name, error=f"{name}: two files have this name; the first was read")
            )
        else:
            upload.save(folder / name)
    return refused


def read_saved(folder: Path, options: ReadOptions) -> Iterator[Contents]:
    """In the order of their names, by which alone messages know them."""
    return read_paths(sorted(folder.iterdir()), options, label=lambda path: path.name)


def read_pasted(text: str) -> Contents:
    text = from_textarea(text)
    if not text:
        raise InputError("Paste some text first.")
    check_text(text)
    return Contents("pasted text", [Record(f"pasted-{fingerprint(text)[:6]}", text)])


def from_textarea(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").strip()
