"""Commands that work on the workspace. None needs a running server."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from annotator.roles import ROLES
from webapp.commands import options

_password_stdin = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@options.parser
@click.pass_obj
def serve(home: Path, host: str, port: int, parser: str) -> None:
    """Start the web app and its worker."""
    from annotator.workspace import Workspace
    from resolver.syntax.parsers import check_parser_name
    from webapp import server

    check_parser_name(parser)
    server.serve(Workspace(home), host, port, parser, click.echo)


@click.command("import")
@options.paths
@options.encoding
@options.complete
@click.pass_obj
def import_(home: Path, paths: Sequence[Path], encoding: str, complete: bool) -> None:
    """Store documents, with any gold annotations and trees beside them."""
    from annotator.importing import import_files
    from annotator.workspace import Workspace
    from resolver.formats.files import ReadOptions, read_paths

    report = import_files(
        Workspace(home), read_paths(paths, ReadOptions(encoding, complete=complete))
    )
    click.echo("\n".join(report.lines()))
    for cause in report.refused:
        click.echo(f"Error: {cause}", err=True)
    sys.exit(int(bool(report.refused)))


@click.command()
@click.option(
    "--format", "form", type=click.Choice(["jsonl", "brat"]), default="jsonl", show_default=True
)
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), help="A file; for brat, a folder."
)
@click.pass_obj
def export(home: Path, form: str, output: Path) -> None:
    """Write the documents and their gold."""
    from annotator.exporting import export_brat, export_jsonl
    from annotator.workspace import Workspace

    with Workspace(home).reading() as session:
        count = (export_brat if form == "brat" else export_jsonl)(session, output)
    click.echo(f"{count} written to {output}")


@click.command()
@options.family
@options.parser
@click.pass_obj
def train(home: Path, family: str, parser: str) -> None:
    """Retrain the resolver and the sense combiner on the workspace's gold, as Retrain does."""
    from annotator import training
    from annotator.workspace import Workspace

    workspace = Workspace(home)
    with workspace.reading() as session:
        training.check_gold(session)
    options.analyse_workspace_gold(workspace, parser)
    for version in training.retrain(workspace, family=family):
        click.echo(training.describe(version))


@click.group()
def user() -> None:
    """Manage the people who can sign in."""


@user.command("add")
@click.argument("name")
@click.option(
    "--role", type=click.Choice(ROLES, case_sensitive=False), default=ROLES[0], show_default=True
)
@_password_stdin
@click.pass_obj
def add_user(home: Path, name: str, role: str, password_stdin: bool) -> None:
    """Add a person."""
    from annotator import accounts
    from annotator.workspace import Workspace

    added = accounts.add_user(Workspace(home), name, _read_password(password_stdin), role)
    click.echo(f"Added {added.name} as {added.role}.")


@user.command("password")
@click.argument("name")
@_password_stdin
@click.pass_obj
def set_password(home: Path, name: str, password_stdin: bool) -> None:
    """Set a person's password, as for an admin who is locked out."""
    from annotator import accounts
    from annotator.workspace import Workspace

    workspace = Workspace(home)
    with workspace.reading() as session:
        person = accounts.named(session, name)
    accounts.change_password(workspace, person.id, _read_password(password_stdin))
    click.echo(f"The password of {person.name} is changed.")


def _read_password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)


COMMANDS = (serve, import_, export, train, user)
