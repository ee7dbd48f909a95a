"""Uploaded and pasted text, read as files on disk are."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.formats.files import Contents, ReadOptions, read_paths
from resolver.formats.records import Record
from resolver.limits import check_text

_LONGEST_NAME_BYTES = 200


def read_uploads(uploads: Sequence[FileStorage], options: ReadOptions) -> Iterator[Contents]:
    """The files share a folder for a moment, so that a text finds its annotations and trees."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for upload in uploads:
            name = re.split(r"[/\\]", upload.filename or "")[-1]
            path = Path(folder, name)
            if (
                not name.strip(".")
                or not name.isprintable()
                or len(name.encode()) > _LONGEST_NAME_BYTES
            ):
                yield Contents(name, error=f"{name[:80]!r}: rename the file and upload it again")
            elif path.exists():
                yield Contents(name, error=f"{name}: two files have this name; the first was read")
            else:
                upload.save(path)
                paths.append(path)
        yield from read_paths(paths, options, label=lambda path: path.name)


def read_pasted(text: str) -> Contents:
    text = from_textarea(text)
    if not text:
        raise InputError("Paste some text first.")
    check_text(text)
    return Contents("pasted text", [Record(f"pasted-{fingerprint(text)[:6]}", text)])


def from_textarea(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").strip()
