"""Commands that work on the workspace. None needs a running server."""

import sys
from pathlib import Path

import click

from annotator.roles import ROLES
from webapp.commands import options

URL_SETTING = "ANAPHORA_URL"

_password_stdin = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--url",
    envvar=URL_SETTING,
    help="The address that people open, if it has a name, HTTPS or a sub-path.",
)
@click.option(
    "--proxy",
    default="127.0.0.1",
    show_default=True,
    metavar="IP",
    help="With --url, whose X-Forwarded-For header to believe.",
)
@options.parser
@click.pass_obj
def serve(home: Path, host: str, port: int, url: str | None, proxy: str, parser: str) -> None:
    """Start the web app and its worker."""
    from annotator.workspace import Workspace
    from resolver.syntax.parsers import check_parser_name
    from webapp import server
    from webapp.site import Site

    check_parser_name(parser)
    site = Site(host, port, url, proxy)
    server.serve(Workspace(home), site, parser, click.echo)


@click.command()
@click.option(
    "--family",
    type=click.Choice(["default", "ozyurt", "versley"]),
    default="default",
    show_default=True,
    help="The kind of resolver.",
)
@click.option("--grid-search", is_flag=True, help="Choose the SVM's costs by cross-validation.")
@options.parser
@click.pass_obj
def train(home: Path, family: str, grid_search: bool, parser: str) -> None:
    """Retrain the resolver and the sense combiner on the workspace's gold, as Retrain does."""
    from annotator import training
    from annotator.workspace import Workspace

    workspace = Workspace(home)
    with workspace.reading() as session:
        training.check_gold(session)
    options.analyse_workspace_gold(workspace, parser)
    for version in training.retrain(workspace, family=family, grid_search=grid_search):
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
    accounts.change_password(workspace, person.id, _read_password(password_stdin), is_reset=True)
    click.echo(
        f"The password of {person.name} is changed; their sign-ins and API tokens have ended."
    )


@user.command("token")
@click.argument("name")
@click.option("--label", default="command line", show_default=True, help="To know it by.")
@click.pass_obj
def add_token(home: Path, name: str, label: str) -> None:
    """Print a new API token that acts as this person."""
    from annotator import accounts, api_tokens
    from annotator.workspace import Workspace

    with Workspace(home).writing() as session:
        token = api_tokens.issue(session, accounts.named(session, name), label)
    click.echo(token)


def _read_password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)


COMMANDS = (serve, train, user)
