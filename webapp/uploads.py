"""Uploaded files and pasted text."""

import re
from collections.abc import Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.formats.records import Contents, Record
from resolver.limits import check_text

_LONGEST_NAME_BYTES = 200


def save_uploads(uploads: Sequence[FileStorage], folder: Path) -> list[str]:
    """Into one folder, so that a text finds its annotations and trees. Says what was refused."""
    folder.mkdir(parents=True, exist_ok=True)
    refused = []
    for upload in uploads:
        name = re.split(r"[/\\]", upload.filename or "")[-1]
        is_short = name.isprintable() and len(name.encode()) <= _LONGEST_NAME_BYTES
        if not name.strip(".") or not is_short:
            refused.append(f"{name[:80]!r}: rename the file and upload it again")
        elif (folder / name).exists():
            refused.append(f"{name}: two files have this name; the first was read")
        else:
            upload.save(folder / name)
    return refused


def read_pasted(text: str) -> Contents:
    text = from_textarea(text)
    if not text:
        raise InputError("Paste some text first.")
    check_text(text)
    return Contents("pasted text", [Record(f"pasted-{fingerprint(text)[:6]}", text)])


def from_textarea(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").strip()
