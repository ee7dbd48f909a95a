"""Backing up, restoring, checking, and getting ready to work offline."""

import os
import sys
from pathlib import Path

import click

from annotator.home import DATABASE_FILE
from resolver.errors import AnaphoraError
from webapp.commands import options

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file
@click.pass_obj
def backup(home: Path, file: Path) -> None:
    """Write the whole workspace to one zip, while it is in use."""
    from annotator import backups, doctor, storage

    with storage.explaining(home):
        is_new = storage.known_revision(home) is None
    if is_new:  # Any other is left unopened, and so unmigrated: a read-only one is backed up too.
        from annotator.workspace import Workspace

        if file.exists() and not (home / DATABASE_FILE).exists():
            raise AnaphoraError(f"There is no workspace in {home}, so {file} is left as it is.")
        Workspace(home).engine.dispose()
        click.echo(f"There was no workspace in {home}, so an empty one was made.", err=True)
    manifest = backups.back_up(home, file)
    for fault in doctor.faults_of_files(home):
        click.echo(f"Warning: {fault}", err=True)
    click.echo(f"Backed up to {file} ({manifest}).")


@click.command()
@_file
@click.option("--replace", is_flag=True, help="Move aside the workspace that is there.")
@click.pass_obj
def restore(home: Path, file: Path, replace: bool) -> None:
    """Check a backup, then make the workspace from it."""
    from annotator import backups

    manifest, aside = backups.restore(file, home, replace=replace)
    click.echo(f"Restored {home} as of {manifest.made_at:%Y-%m-%d %H:%M} UTC ({manifest}).")
    if aside:
        click.echo(f"What was there is now in {aside}.")


@click.command()
@click.pass_obj
def doctor(home: Path) -> None:
    """Check the workspace, the disk and the models. It changes nothing."""
    from annotator.doctor import BAD, examine

    is_any_bad = False
    for finding in examine(home):
        click.echo(f"{finding.verdict:<7}  {finding.subject}: {finding.detail}")
        is_any_bad |= finding.verdict == BAD
    sys.exit(int(is_any_bad))


@click.command()
@click.option(
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also copy the encoders here, to take to another machine.",
)
@options.parser
def fetch(output: Path | None, parser: str) -> None:
    """Get everything that a machine needs to work offline."""
    from resolver import offline
    from resolver.encoders import FOLDER_SETTING
    from resolver.syntax import stanza_parser
    from resolver.syntax.parsers import check_parser_name

    check_parser_name(parser)
    for name in offline.encoders():
        click.echo(f"{name} is in {offline.fetch_encoder(name, output)}")
    settings = {FOLDER_SETTING: output.absolute()} if output else {}
    if output and parser == "stanza":
        settings[stanza_parser.FOLDER_SETTING] = folder = output.absolute() / "stanza"
        os.environ[stanza_parser.FOLDER_SETTING] = str(folder)
    offline.try_out(parser)  # Which downloads Stanza's models, and compiles WordNet.
    click.echo("Everything is fetched, and works.")
    for setting, folder in settings.items():
        click.echo(f"On the other machine, set {setting} to its copy of {folder}")


COMMANDS = (backup, restore, doctor, fetch)
