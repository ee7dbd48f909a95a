"""Options that several commands share, and reading the files that they name."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from resolver.errors import InputError

if TYPE_CHECKING:
    from resolver.formats.records import Record

PARSER_SETTING = "ANAPHORA_PARSER"

paths = click.argument(
    "paths",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, allow_dash=True, readable=False),
)
encoding = click.option("--encoding", default="utf-8", show_default=True, help="Of the files.")
complete = click.option(
    "--complete",
    is_flag=True,
    help="The .ann files mark every link, so an unlinked this or these has no antecedent.",
)
model = click.option(
    "--model",
    default="default",
    show_default=True,
    help="default, starter, hobbs, last-np, a stored version such as v1, or a model file.",
)
parser = click.option(
    "--parser",
    default="builtin",
    envvar=PARSER_SETTING,
    show_default=True,
    help="builtin, stanza, or a file from train-parser.",
)
output_file = click.option(
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    help="The file to write.",
)


def read_gold(files: Iterable[Path], *, encoding: str, complete: bool) -> list["Record"]:
    """A broken file stops the command: a score or a model from only the others would mislead."""
    from resolver.formats.files import ReadOptions, read_paths

    records = []
    for contents in read_paths(files, ReadOptions(encoding, complete=complete)):
        if contents.error:
            raise InputError(contents.error)
        records += [record for record in contents.records if record.annotations.answers]
    if not records:
        names = ", ".join(map(str, files))
        raise InputError(f"{names}: no gold answers; each .txt needs its .ann or .a2 beside it.")
    return records
