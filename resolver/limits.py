"""Limits on input. docs/limits.md lists them."""

import re

from resolver.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_STREAMED_BYTES = 2_000_000_000  # Of XML or JSON Lines, which are read a record at a time.
MAX_RECORD_BYTES = 50_000_000  # Of one such record.
MAX_RECORDS = 2_000_000  # In one file.
MAX_UNPACKED_BYTES = 2_000_000_000  # Of an archive, with the archives inside it.
MAX_ARCHIVE_FILES = 100_000
MAX_ARCHIVE_DEPTH = 3
MAX_DOCUMENT_CHARACTERS = 500_000
MAX_ANAPHORS = 5_000  # In one document; a long article has 200.
MAX_TREE_DEPTH = 200

_ANAPHOR = re.compile(r"\b(?:its?|they|them|their|this|these)\b", re.IGNORECASE)


def check_text(text: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"the text has {len(text):,} characters, past the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,} a document: split it"
        )
    has_room = len(text) > len("it ") * MAX_ANAPHORS
    if has_room and (count := len(_ANAPHOR.findall(text))) > MAX_ANAPHORS:
        raise InputError(
            f"the text has {count:,} anaphors, past the limit of "
            f"{MAX_ANAPHORS:,} a document: split it"
        )
