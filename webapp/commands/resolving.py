"""Running a model over files, with no need of a workspace."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import resolver
from resolver.document import fingerprint
from resolver.formats.expanded import CONFIDENT, expand
from resolver.formats.spool import Spool
from resolver.parallel import resolve_in_processes, use_one_core
from webapp.commands import options

if TYPE_CHECKING:
    from resolver.formats.records import Contents, ReadOptions, Record

_FORMATS = ("text", "jsonl", "expanded", "html")


@click.command()
@options.paths
@click.option("--format", "form", type=click.Choice(_FORMATS), default="text", show_default=True)
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1),
    default=CONFIDENT,
    show_default=True,
    help="The least probability at which --format expanded replaces a pronoun.",
)
@click.option(
    "--layers", default="", metavar="L,...", help=f"More to print: {', '.join(resolver.LAYERS)}."
)
@options.model
@options.parser
@options.encoding
@options.input_format
@options.columns
@click.option("--workers", type=click.IntRange(1, 256), help="Processes, of one core each.")
@click.pass_obj
def resolve(
    home: Path,
    paths: Sequence[Path],
    form: str,
    confidence: float,
    layers: str,
    model: str,
    parser: str,
    encoding: str,
    input_format: str | None,
    columns: dict[str, str],
    workers: int | None,
) -> None:
    """Resolve the anaphors in files or folders; - is standard input."""
    if workers:
        use_one_core()
    from tqdm import tqdm

    from resolver.formats.output import to_json, to_text
    from resolver.formats.page import PAGE_END, PAGE_START, to_html
    from resolver.formats.records import ReadOptions

    wanted = {layer.strip().lower() for layer in layers.split(",")} - {"", "anaphors"}
    model, sense_model = options.locate_models(home, model)
    settings: dict[str, Any] = {
        "model": model,
        "parser": parser,
        "layers": sorted(wanted),
        "sense_model": sense_model,
    }
    reading = ReadOptions(encoding, gold=False, format=input_format, columns=columns)
    records, is_any_refused = _read_records(paths, reading)
    texts = (record.text for record in records)
    if workers and workers > 1:
        documents = resolve_in_processes(texts, workers, **settings)
    else:
        documents = resolver.resolve_all(texts, **settings)
    if form == "html" and records:
        print(PAGE_START)
    # The bar waits a moment, so that a short run or an early error prints nothing else.
    with tqdm(records, unit="doc", delay=2, mininterval=1, smoothing=0) as progress:
        for number, (record, document) in enumerate(zip(progress, documents, strict=True)):
            if form == "jsonl":
                line = json.dumps(to_json(record.id, document, wanted))
            elif form == "html":
                line = to_html(record.id, document, wanted)
            elif form == "expanded":  # An empty line parts the documents.
                line = "\n" * bool(number) + expand(document, confidence).removesuffix("\n")
            else:
                line = to_text(record.id, document, wanted)
            if sys.stdout.isatty():
                progress.clear()
            print(line)
    if form == "html" and records:
        print(PAGE_END)
    sys.exit(int(is_any_refused))


def _read_records(paths: Sequence[Path], reading: "ReadOptions") -> tuple[Sequence["Record"], bool]:
    """All files are read first, so that a broken one is reported before the long work starts."""
    records: Spool[Record] = Spool()
    seen = set()
    skipped: Counter[str] = Counter()
    is_any_refused = False
    for contents in _read_files(paths, reading):
        if contents.error:
            click.echo(f"Error: {contents.error}", err=True)
            is_any_refused = True
        if contents.unread:
            click.echo(contents.unread_line(), err=True)
        skipped.update(row.reason for row in contents.skipped)
        for record in contents.records:
            if (key := (record.id, fingerprint(record.text))) in seen:
                skipped["repeats an earlier row"] += 1
            else:
                seen.add(key)
                records.append(record, len(record.text))
    for reason, count in skipped.items():
        click.echo(f"{count} skipped: {reason}", err=True)
    return records, is_any_refused


def _read_files(paths: Sequence[Path], reading: "ReadOptions") -> Iterator["Contents"]:
    from resolver.formats.files import read_paths, read_stream

    for path in paths:
        if str(path) == "-":
            yield read_stream(sys.stdin.buffer, "stdin", reading)
        else:
            yield from read_paths([path], reading)


COMMANDS = (resolve,)
