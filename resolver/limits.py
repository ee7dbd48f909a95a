"""Limits on input. docs/formats.md lists them."""

from resolver.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_DOCUMENT_CHARACTERS = 500_000
MAX_TREE_DEPTH = 200


def check_text(text: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"the text has {len(text):,} characters, past the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,} a document: split it"
        )
