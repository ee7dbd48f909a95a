"""Commands that measure models against gold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.commands import options

if TYPE_CHECKING:
    from resolver.evaluation.metrics import Share


@click.command()
@options.paths
@options.model
@options.parser
@options.encoding
@options.complete
@options.gold_trees
@click.pass_obj
def evaluate(
    home: Path,
    paths: Sequence[Path],
    model: str,
    parser: str,
    encoding: str,
    complete: bool,
    gold_trees: bool,
) -> None:
    """Score a model on gold files: their anaphors, and their senses if they have any."""
    from resolver.evaluation.metrics import MEASURES, score
    from resolver.pipeline import Pipeline
    from resolver.pronouns.models import load_model
    from resolver.senses.model import SenseModel
    from resolver.senses.training import SENSE_MEASURES, score_senses

    model, sense_model = options.locate_models(home, model)
    chosen = load_model(model)
    records = options.read_gold(paths, encoding=encoding, complete=complete)
    needs = chosen.needs if any(record.annotations.answers for record in records) else frozenset()
    needs |= {"senses"} if any(record.annotations.senses for record in records) else set()
    pipeline = Pipeline(parser, needs)
    pipeline.sense_model = Path(sense_model or pipeline.sense_model)
    examples, senses = options.analyse_gold(records, pipeline, gold_trees=gold_trees)

    _print_shares(score((chosen.predict(e.case), e.target) for e in examples), MEASURES)
    for name, nouns in {
        "All nouns": senses,
        "Nouns with several senses": [e for e in senses if e.is_ambiguous],
    }.items():
        if nouns:
            click.echo(name)
            _print_shares(
                score_senses(SenseModel.load(pipeline.sense_model), nouns), SENSE_MEASURES
            )


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@options.parser
@options.kernel
@options.encoding
@options.gold_trees
@click.pass_obj
def tables(
    home: Path, paths: Sequence[Path], parser: str, kernel: str, encoding: str, gold_trees: bool
) -> None:
    """Print the tables of Ozyurt's paper for gold files or, with none, for the workspace."""
    from resolver.evaluation.ozyurt_tables import make_tables
    from resolver.pipeline import Pipeline
    from resolver.pronouns.cases import PAPER
    from resolver.senses.model import SENSE_STARTER, SenseModel

    if paths:
        records = options.read_gold(paths, encoding=encoding, complete=False)
        examples, senses = options.analyse_gold(
            records, Pipeline(parser, {PAPER}), gold_trees=gold_trees
        )
        made = make_tables(
            examples, senses, SenseModel.load(SENSE_STARTER).thesaurus, kernel=kernel
        )
    else:
        from annotator.reports import paper_tables
        from annotator.workspace import Workspace

        workspace = Workspace(home)
        options.analyse_workspace_gold(workspace, parser)
        made = paper_tables(workspace, kernel=kernel)
    click.echo("\n".join(table.as_markdown() for table in made))


def _print_shares(shares: Mapping[str, "Share"], names: Mapping[str, str]) -> None:
    for name, share in shares.items():
        if share.total:
            low, high = share.interval
            click.echo(
                f"{names[name]:<38}{share.percent:5.1f}%  "
                f"({share.right} of {share.total}; 95% interval {low:.1f} to {high:.1f})"
            )


COMMANDS = (evaluate, tables)
