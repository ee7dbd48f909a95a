"""Options and first steps that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.home import DATABASE_FILE
from resolver.errors import InputError
from resolver.formats import COLUMN_ROLES, INPUT_FORMATS

if TYPE_CHECKING:
    from sqlalchemy import Select

    from annotator.analysis import Analyser
    from annotator.workspace import Workspace
    from resolver.chains.gold import GoldDocument
    from resolver.formats.records import Record
    from resolver.pipeline import Pipeline
    from resolver.pronouns.training import Example
    from resolver.senses.training import SenseExample

PARSER_SETTING = "ANAPHORA_PARSER"


def _by_role(
    _context: click.Context, _option: click.Parameter, given: Iterable[str]
) -> dict[str, str]:
    chosen = {}
    for choice in given:
        role, equals, heading = (part.strip() for part in choice.partition("="))
        role = "abstract" if role.lower() == "text" else role.lower()
        if not equals or role not in COLUMN_ROLES:
            raise InputError(
                f"--column {choice}: write ROLE=HEADING, with one of {', '.join(COLUMN_ROLES)}."
            )
        chosen[role] = heading
    return chosen


paths = click.argument(
    "paths",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, allow_dash=True, readable=False),
)
encoding = click.option("--encoding", default="utf-8", show_default=True, help="Of the files.")
input_format = click.option(
    "--input-format",
    type=click.Choice(list(INPUT_FORMATS), case_sensitive=False),
    help="Of the files, if their content is taken for another.",
)
columns = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADING",
    callback=_by_role,
    help=f"A table's column, by heading or number, for one of {', '.join(COLUMN_ROLES)}.",
)
complete = click.option(
    "--complete",
    is_flag=True,
    help="The annotations mark every link, so an unlinked this or these has no antecedent.",
)
model = click.option(
    "--model",
    default="default",
    show_default=True,
    help="default, starter, fast, ozyurt, versley, hobbs, last-np, a stored version such as v1, "
    "or a model file.",
)
parser = click.option(
    "--parser",
    default="builtin",
    envvar=PARSER_SETTING,
    show_default=True,
    help="builtin, stanza, or a file from train-parser.",
)
gold_trees = click.option(
    "--gold-trees", is_flag=True, help="Use .tree files where there are any, not the parser."
)
kernel = click.option(
    "--kernel",
    type=click.Choice(["rbf", "poly"]),
    default="rbf",
    show_default=True,
    help="Of Ozyurt's SVM.",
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
        records += [record for record in contents.records if record.annotations]
    if not records:
        names = ", ".join(map(str, files))
        raise InputError(
            f"{names}: no gold answers; each .txt needs its .ann or .a2 beside it, "
            "or give CoNLL-2012, CorefUD or BioC files with links."
        )
    return records


def analyse_gold(
    records: list["Record"], pipeline: "Pipeline", **options: Any
) -> tuple[list["Example"], list["SenseExample"]]:
    from tqdm import tqdm

    from resolver.pronouns.examples import gold_examples

    documents = gold_examples(records, pipeline, **options)
    found = list(tqdm(documents, total=len(records), unit="doc", delay=2, mininterval=1))
    return [e for links, _ in found for e in links], [e for _, senses in found for e in senses]


def parse_gold(
    records: list["Record"], pipeline: "Pipeline", *, gold_trees: bool
) -> list["GoldDocument"]:
    """For chains. The files are taken to mark every link."""
    from tqdm import tqdm

    from resolver.chains.gold import GoldDocument
    from resolver.pronouns.examples import analyse_records

    analysed = analyse_records(records, pipeline, gold_trees=gold_trees)
    return [
        GoldDocument(analysis.document, record.annotations, is_complete=True)
        for record, analysis in tqdm(
            analysed, total=len(records), unit="doc", delay=2, mininterval=1
        )
    ]


def locate_models(home: Path, name: str) -> tuple[str, str | None, str | None]:
    """The resolver of that name, the sense model and the chain model, as any workspace has them."""
    if name == "starter" or not (home / DATABASE_FILE).exists():
        return name, None, None
    from annotator.versions import locate, locate_chains, locate_senses
    from annotator.workspace import Workspace

    workspace = Workspace(home)
    return locate(workspace, name), str(locate_senses(workspace)), str(locate_chains(workspace))


def analyse_workspace_gold(workspace: "Workspace", parser: str) -> None:
    from annotator.examples import gold_documents

    analyse_documents(workspace, parser, gold_documents())


def analyse_documents(workspace: "Workspace", parser: str, ids: "Select") -> "Analyser":
    from tqdm import tqdm

    from annotator.analysis import Analyser

    analyser = Analyser(workspace, parser)
    waiting = analyser.count_unanalysed(ids)
    with tqdm(desc="Analysing", total=waiting, unit="doc", delay=2, mininterval=1) as progress:
        while count := analyser.analyse_some(ids):
            progress.update(count)
    return analyser
