"""The `anaphora` command. Each imports what it needs when it runs, so --help is instant."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from annotator.home import HOME_SETTING, default_home
from resolver.errors import AnaphoraError
from webapp.commands import building, resolving, scoring, transfers, upkeep, workspace


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except AnaphoraError as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands)
@click.option(
    "--home",
    type=click.Path(path_type=Path),
    envvar=HOME_SETTING,
    default=default_home,
    metavar="DIR",
    help=f"The workspace folder. Default: ${HOME_SETTING}, else your data directory.",
)
@click.version_option(package_name="anaphora-workbench")
@click.pass_context
def main(context: click.Context, home: Path) -> None:
    """Annotate, inspect and resolve anaphora in scientific text."""
    context.obj = home.expanduser().absolute()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Abstracts hold Greek, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


for module in (workspace, upkeep, transfers, resolving, scoring, building):
    for command in module.COMMANDS:
        main.add_command(command)
