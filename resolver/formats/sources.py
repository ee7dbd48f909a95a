"""Where bytes come from: files, folders and archives. Nothing is ever unpacked to disk."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from resolver import limits
from resolver.errors import InputError

_HEAD_BYTES = 100_000
_UNDECODED = re.compile("[\udc80-\udcff]")
_DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeError,
)
# zipfile unpacks other methods without a bound, whatever size a member declares.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@dataclass
class Allowance:
    """What one archive may still unpack, shared with every archive inside it."""

    bytes: int = 0
    files: int = 0

    def spend(self, size: int, files: int = 0) -> None:
        self.bytes += size
        self.files += files
        if self.bytes > limits.MAX_UNPACKED_BYTES or self.files > limits.MAX_ARCHIVE_FILES:
            raise InputError(
                f"it unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES // 10**6:,} MB "
                f"or {limits.MAX_ARCHIVE_FILES:,} files: split it"
            )


@dataclass(frozen=True)
class Source:
    name: str  # For messages.
    path: PurePath
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int = 0  # If it is known.
    neighbour: Callable[[PurePath], "Source | None"] = lambda _: None
    allowance: Allowance = field(default_factory=Allowance)
    depth: int = 0  # How many archives it lies in.

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def beside(self, suffixes: Iterable[str]) -> "Source | None":
        spellings = (s for suffix in suffixes for s in (suffix, suffix.upper()))
        paths = (self.path.with_name(self.path.stem + suffix) for suffix in spellings)
        return next(filter(None, map(self.neighbour, paths)), None)


def on_disk(path: Path, label: Callable[[Path], str]) -> Source:
    def neighbour(other: PurePath) -> Source | None:
        return on_disk(Path(other), label) if Path(other).is_file() else None

    try:
        size = path.stat().st_size
    except OSError:
        size = 0  # Opening it will give the cause.
    return Source(label(path), path, lambda: path.open("rb"), size, neighbour)


def files_in(folder: Path) -> list[Path]:
    paths = (path for path in folder.rglob("*") if not _is_hidden(path.relative_to(folder)))
    return sorted(path for path in paths if path.is_file())


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """A true bound, since zipfile gives no more of a member than it declares."""
    if any(info.flag_bits & 1 or info.compress_type not in _METHODS for info in archive.infolist()):
        raise InputError("the archive has a password or an unusual compression: unpack it first")
    return sum(info.file_size for info in archive.infolist())


def members(archive: zipfile.ZipFile, outer: Source) -> list[Source]:
    if outer.depth >= limits.MAX_ARCHIVE_DEPTH:
        raise InputError(f"archives are nested deeper than the limit of {limits.MAX_ARCHIVE_DEPTH}")
    infos = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    outer.allowance.spend(unpacked_size(archive), len(infos))
    by_path: dict[PurePath, Source] = {}
    sources = []
    for info in infos:
        path = PurePosixPath(info.filename.replace("\\", "/").lstrip("/"))
        if path.name and not _is_hidden(path):
            name = printable(f"{outer.name}/{path}")
            opener = partial(archive.open, info)
            depth = outer.depth + 1
            sources.append(
                Source(name, path, opener, info.file_size, by_path.get, outer.allowance, depth)
            )
            by_path.setdefault(path, sources[-1])
    return sorted(sources, key=lambda source: source.path)


class Input:
    """An open file, gunzipped if need be. It is read once, as bytes, text or lines."""

    def __init__(self, source: Source, file: IO[bytes], encoding: str) -> None:
        self.source, self.encoding, self.path = source, encoding, source.path
        self._file = file
        self._counter = _Counter(file, None)
        self._stream = io.BufferedReader(self._counter, _HEAD_BYTES)
        self.is_gzipped = self.start.startswith(b"\x1f\x8b")
        if self.is_gzipped:
            self._counter.limit = limits.MAX_STREAMED_BYTES
            self._counter = _Counter(gzip.GzipFile(fileobj=self._stream), source.allowance)
            self._stream = io.BufferedReader(self._counter, _HEAD_BYTES)
            del self.start
        if self.path.suffix.lower() == ".gz":
            self.path = PurePath(self.path.stem)

    @cached_property
    def start(self) -> bytes:
        return self._stream.peek(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """Enough to tell the format by, with plain line ends."""
        head = self.start.decode(self.encoding, "replace").removeprefix("\ufeff")
        return re.sub(r"\r\n?", "\n", head)

    def stream(self, limit: int | None = None) -> IO[bytes]:
        self._counter.limit = limit or limits.MAX_FILE_BYTES
        self._counter.check(self.source.size)
        return self._stream

    def seekable(self) -> IO[bytes]:
        if self.source.depth == 0 and not self.is_gzipped and self._file.seekable():
            return self._file
        return io.BytesIO(self.stream().read())

    def text(self) -> str:
        """Unchanged but for a byte-order mark."""
        content = self.stream().read()
        try:
            text = content.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self.undecodable(line) from error
        if "\0" in text:
            raise _not_text(text.count("\n", 0, text.index("\0")) + 1)
        return text

    def lines(self, limit: int | None = None) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without their ends."""
        # Bad bytes are let through and then looked for, so that their line is known.
        file = io.TextIOWrapper(self.stream(limit), self.encoding, "surrogateescape")
        number = 0
        try:
            for number, line in enumerate(
                iter(partial(file.readline, limits.MAX_RECORD_BYTES), ""), start=1
            ):
                if len(line) == limits.MAX_RECORD_BYTES:
                    raise record_too_large(f"line {number}")
                if not line.isascii() and _UNDECODED.search(line):
                    raise self.undecodable(number)
                if "\0" in line:
                    raise _not_text(number)
                # Files that were joined have a byte-order mark in the middle.
                yield number, line.removeprefix("\ufeff").removesuffix("\n")
        except UnicodeError as error:
            raise self.undecodable(number + 1) from error

    def undecodable(self, line: int) -> InputError:
        return InputError(
            f"not {self.encoding.upper()} text (line {line}): save it as UTF-8, or name its "
            "encoding (--encoding cp1252, or Encoding on the upload form)"
        )


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[Input]:
    """Whatever goes wrong with the content is blamed on this file."""
    try:
        with ExitStack() as stack:
            try:
                "a".encode(encoding).decode(encoding, "replace")
            except (LookupError, ValueError) as error:
                raise InputError(f"{encoding!r} is not the name of a text encoding") from error
            yield Input(source, stack.enter_context(source.open()), encoding)
    except FileError:
        raise
    except _DAMAGE as error:
        raise FileError(f"{source.name}: the archive is damaged or cut short ({error})") from error
    except OSError as error:
        raise FileError(f"{source.name}: {error.strerror or error}") from error
    except RecursionError as error:
        raise FileError(f"{source.name}: it is nested too deeply") from error
    except InputError as error:
        raise FileError(f"{source.name}: {error}") from error


class FileError(InputError):
    """Its message already names the file."""


def printable(text: str) -> str:
    """Messages quote files, and are one line that a terminal must not obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def record_too_large(where: str) -> InputError:
    limit = limits.MAX_RECORD_BYTES // 10**6
    return InputError(f"{where}: one record is larger than the limit of {limit} MB")


class _Counter(io.RawIOBase):
    """Stops a stream at its limit, whatever size it claimed to have."""

    def __init__(self, file: Any, allowance: Allowance | None) -> None:
        self.file, self.allowance = file, allowance
        self.limit = limits.MAX_FILE_BYTES
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.file.read(len(buffer))
        buffer[: len(block)] = block
        self.count += len(block)
        self.check(self.count)
        if self.allowance:
            self.allowance.spend(len(block))
        return len(block)

    def check(self, size: int) -> None:
        if size > self.limit:
            raise InputError(f"larger than the limit of {self.limit // 10**6:,} MB: split it")


def _not_text(line: int) -> InputError:
    return InputError(
        f"not text: line {line} holds zero bytes (if it is UTF-16, name that encoding)"
    )


def _is_hidden(path: PurePath) -> bool:
    """Or left by macOS, or by Office while a file is open."""
    return any(part != ".." and part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
