"""Commands that measure models against gold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webapp.commands import options

if TYPE_CHECKING:
    from resolver.evaluation.coreference import ChainScores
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
    """Score a model on gold files: their anaphors, and their chains and senses if they have any."""
    from tqdm import tqdm

    from resolver.annotations import targets
    from resolver.chains.gold import Labelled
    from resolver.evaluation.coreference import ChainScores
    from resolver.evaluation.metrics import MEASURES, Scores, Share
    from resolver.pipeline import Pipeline, answer
    from resolver.pronouns.examples import analyse_records, examples_of
    from resolver.pronouns.models import load_model
    from resolver.senses.model import SenseModel
    from resolver.senses.training import SENSE_MEASURES, score_senses

    model, sense_model, chain_model = options.locate_models(home, model)
    chosen = load_model(model)
    records = options.read_gold(paths, encoding=encoding, complete=complete)
    is_linked = any(record.annotations.answers or record.annotations.links for record in records)
    needs = chosen.needs | {"chains"} if is_linked else frozenset()
    needs |= {"senses"} if any(record.annotations.senses for record in records) else set()
    pipeline = Pipeline(parser, needs)
    pipeline.sense_model = Path(sense_model or pipeline.sense_model)
    pipeline.chain_model = Path(chain_model or pipeline.chain_model)
    chainer = pipeline.chainer_for(chosen)

    scores, chain_scores, senses = Scores(), ChainScores(), []
    analysed = analyse_records(records, pipeline, gold_trees=gold_trees)
    for record, analysis in tqdm(analysed, total=len(records), unit="doc", delay=2, mininterval=1):
        wanted = targets(record.annotations)
        examples, its_senses = examples_of(record, analysis, wanted)
        senses += its_senses
        if record.annotations.answers or record.annotations.links:
            document = answer(analysis, chosen)
            answers = {anaphor.span: anaphor for anaphor in document.anaphors}
            for example in examples:
                scores.add(answers[example.case.span], example.target)
            scores["answers"] += Share(0, len(wanted) - len(examples))  # Never detected.
            gold = Labelled(document, record.annotations, complete)
            chain_scores.add(gold.gold_spans, chainer.chains(document))

    _print_shares(scores, MEASURES)
    _print_chain_scores(chain_scores)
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
@click.option(
    "--paper", type=click.Choice(["ozyurt", "versley"]), default="ozyurt", show_default=True
)
@options.parser
@options.kernel
@options.encoding
@options.gold_trees
@click.pass_obj
def tables(
    home: Path,
    paths: Sequence[Path],
    paper: str,
    parser: str,
    kernel: str,
    encoding: str,
    gold_trees: bool,
) -> None:
    """Print a paper's tables for gold files or, with none, for the workspace."""
    from resolver.evaluation.ozyurt_tables import make_tables
    from resolver.evaluation.versley_tables import make_versley_tables
    from resolver.pipeline import Pipeline
    from resolver.pronouns.cases import PAPER
    from resolver.senses.model import SENSE_STARTER, SenseModel

    if paths and paper == "versley":
        records = options.read_gold(paths, encoding=encoding, complete=True)
        gold = options.parse_gold(records, Pipeline(parser, {"chains"}), gold_trees=gold_trees)
        made = make_versley_tables(gold)
    elif paths:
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
        made = paper_tables(workspace, paper=paper, kernel=kernel)
    click.echo("\n".join(table.as_markdown() for table in made))


def _print_shares(shares: Mapping[str, "Share"], names: Mapping[str, str]) -> None:
    for name, share in shares.items():
        if share.total:
            low, high = share.interval
            click.echo(
                f"{names[name]:<38}{share.percent:5.1f}%  "
                f"({share.right} of {share.total}; 95% interval {low:.1f} to {high:.1f})"
            )


def _print_chain_scores(scores: "ChainScores") -> None:
    from resolver.evaluation.coreference import CHAIN_MEASURES

    if links := scores["muc"].gold:
        click.echo(f"Chains, with {links:.0f} gold links; any other link counts as wrong")
        for name, score in scores.items():
            click.echo(
                f"{CHAIN_MEASURES[name]:<38}{score.f1:5.1f}   "
                f"(precision {score.precision:.1f}, recall {score.recall:.1f})"
            )
        click.echo(f"{'CoNLL mean':<38}{scores.conll:5.1f}")


COMMANDS = (evaluate, tables)
