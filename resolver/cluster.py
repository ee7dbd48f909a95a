"""Resolving on a Dask cluster, into shards. Only this process touches the input and the output."""

import functools
import hashlib
import json
import logging
import re
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, WorkerPlugin, as_completed, get_worker
from distributed.comm import CommClosedError
from filelock import FileLock, Timeout

import resolver
from resolver.arrays import kind_of
from resolver.errors import AnaphoraError, InputError, ModelError
from resolver.files import PARTIAL, replacing
from resolver.formats.printing import SUFFIXES, Printing
from resolver.formats.sources import printable
from resolver.pipeline import batch_by_size

CONNECT_SECONDS = 10

_SHARD_NAME = re.compile(r"(\d{7,})-[0-9a-f]{12}\.(?:jsonl|txt|html)")
_ERRORS = ".errors"
_ONE_AT_A_TIME = threading.Lock()  # A worker may have threads, and a pipeline is not for several.

log = logging.getLogger(__name__)

Named = tuple[str, str]  # A document's id and text.
Result = tuple[list[str], list[str]]  # The printed documents, and a line for each that failed.


@dataclass
class Shard:
    """A finished one."""

    path: Path
    documents: int
    was_there: bool
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Recipe:
    """All that a shard depends on, but for its texts."""

    release: str
    printing: Printing
    settings: dict[str, Any]  # For `resolve_all`.
    files: dict[str, str]  # For each setting that is a file, the hash of its content.


def resolve_to_shards(
    documents: Iterable[Named],
    scheduler: str,
    folder: Path,
    printing: Printing,
    *,
    shard_size: int,
    **settings: Any,
) -> Iterator[Shard]:
    """Each shard, once it is on disk. In the order of their names they make a local run's output.

    Input is read only as fast as the cluster takes it, so memory grows with the workers alone.
    """
    recipe, contents = _recipe(printing, settings)
    with _connected(scheduler, contents) as client, _claimed(folder) as found:
        running: dict[Future, tuple[Shard, list[Named], bool]] = {}
        finished = as_completed(loop=client.loop)

        def finish_one() -> Shard:
            shard, texts, is_first = running.pop(future := next(finished))
            try:
                return _write(shard, future.result(), printing)
            except KilledWorker:
                return _write(shard, _one_by_one(client, recipe, texts, is_first), printing)

        for number, texts in enumerate(_shards(documents, shard_size)):
            digest = hashlib.sha256(json.dumps([asdict(recipe), texts]).encode()).hexdigest()[:12]
            path = folder / f"{number:07}-{digest}{SUFFIXES[printing.form]}"
            if found.pop(number, path) != path:
                raise _another_run(folder)
            if path.exists():
                yield Shard(path, len(texts), True, _read_errors(path))
                continue
            finished.add(future := _submit(client, recipe, texts, not number))
            running[future] = Shard(path, len(texts), False), texts, not number
            # Asked each time, since workers come and go.
            while finished.has_ready() or len(running) > 2 * max(len(client.nthreads()), 1):
                yield finish_one()
        while running:
            yield finish_one()
        if found:
            raise _another_run(folder)


def _recipe(printing: Printing, settings: Mapping[str, Any]) -> tuple[_Recipe, dict[str, bytes]]:
    """Also gives the content of each model file, by its hash."""
    plain, files, contents = {}, {}, {}
    for name, value in settings.items():
        if isinstance(value, str) and Path(value).is_file() and kind_of(Path(value)):
            content = Path(value).read_bytes()
            files[name] = hashlib.sha256(content).hexdigest()
            contents[files[name]] = content
        else:
            plain[name] = value
    return _Recipe(version("anaphora-workbench"), printing, plain, files), contents


def _shards(documents: Iterable[Named], size: int) -> Iterator[list[Named]]:
    """Of whole batches of a local run, since the last digits of a probability depend on them."""
    shard: list[Named] = []
    for batch in batch_by_size(documents, lambda named: len(named[1])):
        shard += batch
        if len(shard) >= size:
            yield shard
            shard = []
    if shard:
        yield shard


@contextmanager
def _connected(scheduler: str, contents: dict[str, bytes]) -> Iterator[Client]:
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AnaphoraError(
            f"No Dask scheduler answers at {scheduler}: give its address, as tcp://HOST:8786."
        ) from error
    with client:
        name = f"anaphora-{secrets.token_hex(4)}"
        try:
            client.register_plugin(_ModelFiles(contents), name=name)
            if not client.nthreads():
                log.warning("The scheduler has no workers yet: waiting for one.")
            yield client
        except ImportError as error:
            raise AnaphoraError(
                f"The cluster lacks {error.name or error}: install anaphora-workbench[cluster] "
                "for the scheduler and every worker."
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise AnaphoraError(
                f"The scheduler at {scheduler} was lost. Finished shards are kept: run this again."
            ) from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):  # The scheduler may have just gone.
                    client.unregister_worker_plugin(name)


@contextmanager
def _claimed(folder: Path) -> Iterator[dict[int, Path]]:
    """Gives the shards that are there, by number."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise AnaphoraError(f"Another run is writing to {folder}.") from error
    with lock:
        for left in folder.glob(f".*{PARTIAL}"):
            left.unlink()
        names = ((_SHARD_NAME.fullmatch(path.name), path) for path in folder.iterdir())
        yield {int(name[1]): path for name, path in names if name}


def _another_run(folder: Path) -> InputError:
    return InputError(
        f"{folder} holds shards of other input, options or models: choose another --output."
    )


def _write(shard: Shard, result: Result, printing: Printing) -> Shard:
    printed, shard.errors = result
    beside = shard.path.with_suffix(_ERRORS)
    beside.unlink(missing_ok=True)
    if shard.errors:  # First, since the shard is what marks the work as done.
        _write_text(beside, "".join(f"{line}\n" for line in shard.errors))
    _write_text(shard.path, "".join([printing.start(), *printed, printing.end()]))
    return shard


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(text.encode("utf-8", "backslashreplace"))


def _read_errors(shard: Path) -> list[str]:
    path = shard.with_suffix(_ERRORS)
    return path.read_text("utf-8").splitlines() if path.exists() else []


def _submit(client: Client, recipe: _Recipe, texts: list[Named], is_first: bool) -> Future:
    # Dask searches a task's arguments for keys and calls; a partial's are passed as they are.
    task = functools.partial(_resolve, recipe, texts, is_first)
    return client.submit(task, key=f"anaphora-{secrets.token_hex(8)}")


def _one_by_one(client: Client, recipe: _Recipe, texts: list[Named], is_first: bool) -> Result:
    """For a shard that has killed several workers, as by using up their memory."""
    printed: list[str] = []
    errors: list[str] = []
    for named in texts:
        future = _submit(client, recipe, [named], is_first and not printed)
        try:
            its_lines, its_errors = future.result()
        except KilledWorker:
            its_lines, its_errors = [], [_blame(named, "every worker that took it died")]
        printed += its_lines
        errors += its_errors
    return printed, errors


def _blame(named: Named, cause: str) -> str:
    return printable(f"record {named[0]}: {cause}")


class _ModelFiles(WorkerPlugin):
    """Copies stored versions to every worker, those that join later too."""

    def __init__(self, contents: dict[str, bytes]) -> None:
        self.contents = contents

    def setup(self, worker: Any) -> None:
        for digest, content in self.contents.items():
            with replacing(Path(worker.local_directory, digest)) as partial:
                partial.write_bytes(content)


def _resolve(recipe: _Recipe, texts: list[Named], is_first: bool) -> Result:
    """Runs on a worker, where the parser and the encoders stay loaded from shard to shard."""
    if (own := version("anaphora-workbench")) != recipe.release:
        raise ModelError(f"A worker has release {own}, not {recipe.release}: install the same one.")
    folder = Path(get_worker().local_directory)
    settings = recipe.settings | {name: str(folder / file) for name, file in recipe.files.items()}
    printed: list[str] = []
    errors: list[str] = []

    def attempt(batch: list[Named]) -> None:
        # Outside the try, since a wrong setting is no record's fault.
        documents = resolver.resolve_all([text for _, text in batch], **settings)
        try:
            lines = [
                recipe.printing.document(name, done, is_first=is_first and not (printed or n))
                for n, ((name, _), done) in enumerate(zip(batch, documents, strict=True))
            ]
        except (ModelError, OSError, ImportError):
            raise
        except Exception as error:
            if len(batch) == 1:
                name = "" if isinstance(error, AnaphoraError) else f"{type(error).__name__}: "
                errors.append(_blame(batch[0], f"{name}{error}"))
            else:
                attempt(batch[: len(batch) // 2])
                attempt(batch[len(batch) // 2 :])
        else:
            printed.extend(lines)

    with _ONE_AT_A_TIME:
        attempt(texts)
    return printed, errors
