"""Commands that make the models which ship in the package."""

from collections.abc import Sequence
from pathlib import Path

import click

from webapp.commands import options


@click.command("train-parser")
@options.paths
@options.output_file
@click.option(
    "--epochs", type=click.IntRange(1), help="Passes over the first treebank.  [default: 5]"
)
def train_parser(paths: Sequence[Path], output: Path, epochs: int | None) -> None:
    """Train the built-in parser on Penn-format treebanks, a file or folder each.

    The first sets the bracketing convention. A stopped run resumes from its checkpoint.
    """
    from resolver.formats.files import read_treebank
    from resolver.syntax import training
    from resolver.syntax.examples import to_example

    output.parent.mkdir(parents=True, exist_ok=True)
    treebanks = [
        [to_example(tree, text) for text, trees in read_treebank(path) for tree in trees]
        for path in paths
    ]
    settings = training.TrainingSettings(epochs=epochs or training.TrainingSettings.epochs)
    training.train_parser(treebanks, output, settings)
    click.echo(f"Wrote {output}; use it with --parser.")


@click.command("train-starter")
@options.paths
@options.output_file
@options.parser
@click.option(
    "--gold-trees", is_flag=True, help="Use .tree files where there are any, not the parser."
)
def train_starter(paths: Sequence[Path], output: Path, parser: str, gold_trees: bool) -> None:
    """Fit a resolver from nothing, on brat files that mark every link."""
    from tqdm import tqdm

    from resolver.pipeline import Pipeline
    from resolver.pronouns.examples import gold_examples, starter_targets
    from resolver.pronouns.training import STARTER_SETTINGS, fit

    output.parent.mkdir(parents=True, exist_ok=True)
    records = options.read_gold(paths, encoding="utf-8", complete=True)
    documents = gold_examples(
        records, Pipeline(parser), gold_trees=gold_trees, targets_of=starter_targets
    )
    progress = tqdm(documents, total=len(records), unit="doc", delay=2, mininterval=1)
    fit([example for examples in progress for example in examples], STARTER_SETTINGS).save(output)
    click.echo(f"Wrote {output}; use it with --model.")


COMMANDS = (train_parser, train_starter)
