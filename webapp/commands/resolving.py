"""Running a model over files, with no need of a workspace."""

import hashlib
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import resolver
from resolver.errors import AnaphoraError, InputError
from resolver.formats.expanded import CONFIDENT
from resolver.formats.printing import SUFFIXES, Printing
from resolver.formats.spool import Spool
from resolver.parallel import resolve_in_processes, use_one_core
from webapp.commands import options

if TYPE_CHECKING:
    from resolver.formats.records import Contents, ReadOptions, Record

SHARD_SIZE = 200


@click.command()
@options.paths
@click.option(
    "--format",
    "form",
    type=click.Choice(list(SUFFIXES)),
    help="Default: text, or jsonl with --scheduler.",
)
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
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
@click.option(
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    help="With --scheduler, the folder for the shards. A rerun skips those that are there.",
)
@click.option(
    "--shard-size",
    type=click.IntRange(1, 100_000),
    default=SHARD_SIZE,
    show_default=True,
    help="The least number of documents in a shard.",
)
@click.pass_obj
def resolve(
    home: Path,
    paths: Sequence[Path],
    form: str | None,
    confidence: float,
    layers: str,
    model: str,
    parser: str,
    encoding: str,
    input_format: str | None,
    columns: dict[str, str],
    workers: int | None,
    scheduler: str | None,
    output: Path | None,
    shard_size: int,
) -> None:
    """Resolve the anaphors in files or folders; - is standard input."""
    if bool(scheduler) != bool(output) or (scheduler and workers):
        raise InputError("--scheduler and --output go together, and in place of --workers.")
    if workers:
        use_one_core()
    from resolver.formats.records import ReadOptions

    wanted = {layer.strip().lower() for layer in layers.split(",")} - {"", "anaphors"}
    model, sense_model, chain_model = options.locate_models(home, model)
    settings: dict[str, Any] = {
        "model": model,
        "parser": parser,
        "layers": sorted(wanted),
        "sense_model": sense_model,
        "chain_model": chain_model,
    }
    reading = ReadOptions(encoding, gold=False, format=input_format, columns=columns)
    source = _Input(paths, reading)
    form = form or ("jsonl" if scheduler else "text")
    printing = Printing(form, tuple(sorted(wanted)), confidence)
    if scheduler and output:
        _on_cluster(source, printing, settings, scheduler, output, shard_size)
    else:
        _here(source, printing, settings, workers or 1)
    sys.exit(int(source.has_errors))


class _Input:
    """The records of the files, each once. What is refused or skipped goes to standard error."""

    def __init__(self, paths: Sequence[Path], reading: "ReadOptions") -> None:
        self.paths, self.reading = paths, reading
        self.has_errors = False

    def __iter__(self) -> Iterator["Record"]:
        seen: set[int] = set()  # Numbers take least room, and PubMed has tens of millions.
        skipped: Counter[str] = Counter()
        for contents in self._files():
            if contents.error:
                self.report(contents.error)
            if contents.unread:
                click.echo(contents.unread_line(), err=True)
            skipped.update(row.reason for row in contents.skipped)
            for record in contents.records:
                both = f"{record.id}\0{record.text}".encode(errors="surrogatepass")
                if (key := int.from_bytes(hashlib.sha256(both).digest()[:11])) in seen:
                    skipped["repeats an earlier row"] += 1
                else:
                    seen.add(key)
                    yield record
        for reason, count in skipped.items():
            click.echo(f"{count} skipped: {reason}", err=True)

    def report(self, error: str) -> None:
        click.echo(f"Error: {error}", err=True)
        self.has_errors = True

    def _files(self) -> Iterator["Contents"]:
        from resolver.formats.files import read_paths, read_stream

        for path in self.paths:
            if str(path) == "-":
                yield read_stream(sys.stdin.buffer, "stdin", self.reading)
            else:
                yield from read_paths([path], self.reading)


def _here(source: _Input, printing: Printing, settings: dict[str, Any], workers: int) -> None:
    """All files are read first, so that a broken one is reported before the long work starts."""
    from tqdm import tqdm

    records: Spool[Record] = Spool()
    for record in source:
        records.append(record, len(record.text))
    texts = (record.text for record in records)
    if workers > 1:
        documents = resolve_in_processes(texts, workers, **settings)
    else:
        documents = resolver.resolve_all(texts, **settings)
    print(printing.start() if records else "", end="")
    # The bar waits a moment, so that a short run or an early error prints nothing else.
    with tqdm(records, unit="doc", delay=2, mininterval=1, smoothing=0) as progress:
        for number, (record, document) in enumerate(zip(progress, documents, strict=True)):
            if sys.stdout.isatty():
                progress.clear()
            print(printing.document(record.id, document, is_first=not number), end="")
    print(printing.end() if records else "", end="")


def _on_cluster(
    source: _Input,
    printing: Printing,
    settings: dict[str, Any],
    scheduler: str,
    output: Path,
    shard_size: int,
) -> None:
    if not find_spec("distributed"):
        raise AnaphoraError("--scheduler needs Dask: pip install 'anaphora-workbench[cluster]'.")
    from tqdm import tqdm

    from resolver.cluster import resolve_to_shards

    # It logs tracebacks of what it also raises, and that is put in one sentence.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    named = ((record.id, record.text) for record in source)
    shards = resolve_to_shards(
        named, scheduler, output, printing, shard_size=shard_size, **settings
    )
    counts: Counter[str] = Counter()
    with tqdm(unit="doc", delay=2, mininterval=1, smoothing=0) as progress:
        for shard in shards:
            for error in shard.errors:
                source.report(error)
            failed = len(shard.errors)
            counts.update(shards=1, there=shard.was_there, documents=shard.documents, failed=failed)
            progress.update(shard.documents)
    click.echo(
        f"{counts['documents'] - counts['failed']:,} resolved, {counts['failed']:,} failed; "
        f"{counts['shards']:,} shards in {output}, of which {counts['there']:d} were there already"
    )


COMMANDS = (resolve,)
