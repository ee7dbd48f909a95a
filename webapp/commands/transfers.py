"""Commands that move documents into and out of the workspace."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from resolver.errors import InputError
from resolver.formats import OUTPUT_FORMATS
from webapp.commands import options

if TYPE_CHECKING:
    from sqlalchemy import Select

    from annotator.importing import Report
    from annotator.workspace import Workspace
    from resolver.formats.records import Contents, ReadOptions

_from_collection = click.option("--collection", metavar="NAME", help="Only this one's documents.")
_search = click.option("--search", default="", metavar="QUERY", help="Only those with these words.")


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, allow_dash=True, readable=False))
@click.option("--pubmed", metavar="QUERY", help="Import what this PubMed search finds.")
@click.option("--limit", type=click.IntRange(1), help="Of that search. Default: 2000.")
@click.option("--fetch", is_flag=True, help="From PubMed, for files with PMIDs but no abstracts.")
@click.option("--collection", metavar="NAME", help="It is made if need be.")
@options.encoding
@options.input_format
@options.columns
@options.complete
@click.pass_obj
def import_(
    home: Path,
    paths: Sequence[Path],
    pubmed: str | None,
    limit: int | None,
    fetch: bool,
    collection: str | None,
    encoding: str,
    input_format: str | None,
    columns: dict[str, str],
    complete: bool,
) -> None:
    """Store documents, with any gold annotations and trees; - is standard input."""
    from annotator import collections
    from annotator.fetching import USUAL_LIMIT
    from annotator.importing import import_files
    from annotator.workspace import Workspace
    from resolver.formats.records import ReadOptions
    from resolver.pubmed import PubMed

    if not paths and pubmed is None:
        raise click.UsageError("Name some files, or give --pubmed QUERY.")
    if limit and pubmed is None:
        raise click.UsageError("--limit is for --pubmed.")
    workspace, collection_id = Workspace(home), None
    if collection is not None:
        with workspace.writing() as session:
            collection_id = collections.find_or_add(session, collection).id
    pmids: list[str] = []
    reading = ReadOptions(encoding, complete=complete, format=input_format, columns=columns)
    report = import_files(
        workspace, _files(paths, reading, pmids if fetch else None), collection_id
    )
    for cause in report.refused:
        click.echo(f"Error: {cause}", err=True)
    try:
        if pubmed is not None:
            found = PubMed.from_settings().search(pubmed, limit or USUAL_LIMIT)
            counted = f"PubMed has {found.count:,} matches; importing {len(found.pmids):,}."
            click.echo("\n".join([counted, *found.notes]), err=True)
            pmids += found.pmids
        _fetch(workspace, list(dict.fromkeys(pmids)), collection_id, report)
    finally:  # What was stored stays, and a rerun fetches only the rest.
        click.echo("\n".join(report.lines()))
    sys.exit(int(bool(report.refused)))


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", *OUTPUT_FORMATS], case_sensitive=False),
    default="jsonl",
    show_default=True,
)
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), help="A file; for brat, a folder."
)
@_from_collection
@_search
@click.option("--annotator", metavar="NAME", help="This person's answers, in place of the gold.")
@click.option("--predictions", is_flag=True, help="The active models' answers, in its place.")
@options.parser
@click.pass_obj
def export(
    home: Path,
    form: str,
    output: Path,
    collection: str | None,
    search: str,
    annotator: str | None,
    predictions: bool,
    parser: str,
) -> None:
    """Write the documents and their gold."""
    from annotator import accounts, exporting
    from annotator.workspace import Workspace

    if annotator and predictions:
        raise click.UsageError("Give --annotator or --predictions, not both.")
    workspace = Workspace(home)
    documents = _chosen(workspace, collection, search)
    answers: str | int = exporting.PREDICTIONS if predictions else exporting.GOLD
    if annotator:
        with workspace.reading() as session:
            answers = accounts.named(session, annotator).id
    if predictions:
        analyser = options.analyse_documents(workspace, parser, documents)
        while analyser.predict_some():
            pass
    written = exporting.export(workspace, documents, form, output, answers)
    click.echo(f"{written.documents} written to {output}")
    for line in written.lines():
        click.echo(line, err=True)


@click.command()
@click.argument("name")
@options.output_file
@_from_collection
@_search
@click.option("--without-text", is_flag=True, help="Offsets only, without the publishers' text.")
@click.pass_obj
def release(
    home: Path, name: str, output: Path, collection: str | None, search: str, without_text: bool
) -> None:
    """Freeze the gold as a zip for a paper. With only a name that exists, copy that release."""
    from annotator import releases
    from annotator.workspace import Workspace

    workspace = Workspace(home)
    with workspace.reading() as session:
        found = releases.find(session, name)
    if found and not (collection or search) and found.has_text != without_text:
        click.echo(
            f"{found.name} was frozen on {found.created_at.date()}; this is a copy.", err=True
        )
    else:
        documents = _chosen(workspace, collection, search)
        found = releases.make(workspace, name, documents, with_text=not without_text)
    output.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(releases.path_of(workspace, found), output)
    click.echo(f"{found.documents} written to {output}; SHA-256 {found.sha256}")


def _files(
    paths: Sequence[Path], reading: "ReadOptions", to_fetch: list[str] | None
) -> Iterator["Contents"]:
    from resolver.formats.files import read_paths, read_stream

    if Path("-") in paths:
        yield read_stream(sys.stdin.buffer, "stdin", reading)
    for contents in read_paths([path for path in paths if path != Path("-")], reading):
        if contents.pmids_to_fetch and to_fetch is not None:
            to_fetch += contents.pmids_to_fetch
            continue
        if contents.pmids_to_fetch:
            contents.error = f"{contents.error}, with --fetch"
        yield contents


def _fetch(
    workspace: "Workspace", pmids: Sequence[str], collection_id: int | None, report: "Report"
) -> None:
    from tqdm import tqdm

    from annotator.fetching import MOST_PMIDS, fetch
    from resolver.pubmed import PubMed

    if len(pmids) > MOST_PMIDS:
        raise InputError(f"Up to {MOST_PMIDS:,} PMIDs are fetched at a time: split the list.")
    with tqdm(desc="Fetching", total=len(pmids), unit="doc", delay=2) as progress:
        for count in fetch(workspace, PubMed.from_settings(), pmids, collection_id, report):
            progress.update(count)


def _chosen(workspace: "Workspace", collection: str | None, query: str) -> "Select":
    from annotator import collections, search
    from annotator.viewer import Viewer

    with workspace.reading() as session:
        number = collections.named(session, collection).id if collection else None
        wanted = search.Search(q=query, collection=number)
        return search.document_ids(Viewer.operator(session), wanted)


COMMANDS = (import_, export, release)
