"""Commands that make the models which ship in the package."""

from collections.abc import Sequence
from dataclasses import replace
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
@click.option(
    "--family",
    type=click.Choice(["default", "fast", "ozyurt"]),
    default="default",
    show_default=True,
    help="The kind of resolver.",
)
@options.kernel
@click.option(
    "--selection",
    type=click.Choice(["best-first", "closest-first", "closest-if-near"]),
    default="best-first",
    show_default=True,
    help="How Ozyurt's model chooses among the candidates.",
)
@options.parser
@options.gold_trees
def train_starter(
    paths: Sequence[Path],
    output: Path,
    family: str,
    kernel: str,
    selection: str,
    parser: str,
    gold_trees: bool,
) -> None:
    """Fit a resolver from nothing, on brat files that mark every link."""
    from resolver.pipeline import Pipeline
    from resolver.pronouns.cases import ENCODED, FAST, PAPER
    from resolver.pronouns.examples import starter_targets
    from resolver.pronouns.ozyurt.training import fit_ozyurt
    from resolver.pronouns.training import STARTER_SETTINGS, fit

    output.parent.mkdir(parents=True, exist_ok=True)
    records = options.read_gold(paths, encoding="utf-8", complete=True)
    needs = frozenset([{"default": ENCODED, "fast": FAST, "ozyurt": PAPER}[family]])
    pipeline = Pipeline(parser, needs)
    examples, _ = options.analyse_gold(
        records, pipeline, gold_trees=gold_trees, targets_of=starter_targets
    )
    if family == "ozyurt":
        fit_ozyurt(examples, kernel=kernel, selection=selection).save(output)
    else:
        replace(fit(examples, STARTER_SETTINGS), needs=needs).save(output)
    click.echo(f"Wrote {output}; use it with --model.")


@click.command("train-chains")
@options.paths
@options.output_file
@click.option(
    "--family",
    type=click.Choice(["default", "versley"]),
    default="default",
    show_default=True,
    help="The kind of chain model.",
)
@click.option(
    "--kernel",
    type=click.Choice(["PK", "PK+STK", "PK+STK+WSK"], case_sensitive=False),
    default="PK+STK+WSK",
    show_default=True,
    help="Of Versley's pair classifiers.",
)
@options.parser
@options.gold_trees
def train_chains(
    paths: Sequence[Path], output: Path, family: str, kernel: str, parser: str, gold_trees: bool
) -> None:
    """Fit a chain model from nothing, on files that mark every link."""
    from resolver.chains.ranker_training import fit_ranker
    from resolver.chains.versley.training import fit_versley
    from resolver.pipeline import Pipeline

    output.parent.mkdir(parents=True, exist_ok=True)
    records = options.read_gold(paths, encoding="utf-8", complete=True)
    gold = options.parse_gold(records, Pipeline(parser, {"chains"}), gold_trees=gold_trees)
    if family == "versley":
        fit_versley(gold, kernel=kernel).save(output)
        click.echo(f"Wrote {output}; use it with --model.")
    else:
        fit_ranker(gold).save(output)
        click.echo(f"Wrote {output}; give it to resolver.resolve as chain_model.")


@click.command("train-senses")
@options.paths
@click.option(
    "--topics",
    multiple=True,
    required=True,
    type=click.Path(path_type=Path),
    help="A treebank to fit the thesaurus on; may be repeated.",
)
@options.output_file
def train_senses(paths: Sequence[Path], topics: Sequence[Path], output: Path) -> None:
    """Fit the sense starter, on brat files in which every noun has its sense."""
    from resolver.formats.files import read_treebank
    from resolver.senses.training import fit_sense_starter

    output.parent.mkdir(parents=True, exist_ok=True)
    records = options.read_gold(paths, encoding="utf-8", complete=False)
    fit_sense_starter(records, (text for path in topics for text in read_treebank(path))).save(
        output
    )
    click.echo(f"Wrote {output}.")


COMMANDS = (train_parser, train_starter, train_chains, train_senses)
