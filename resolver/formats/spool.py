"""A list that keeps all but its last few items on disk."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from typing import IO, Any, TypeVar

T = TypeVar("T")

_PAGE_ITEMS = 1_000
_PAGE_SIZE = 2_000_000


class Spool(Sequence[T]):
    """So a file can be checked to its end before any of it is stored, in flat memory.

    The pickles are in a nameless file of this process, which goes when the spool does.
    """

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._pages: list[tuple[int, int]] = []  # The offset and the length of each.
        self._last: list[T] = []
        self._last_size = 0
        self._length = 0

    def append(self, item: T, size: int = 0) -> None:
        self._last.append(item)
        self._last_size += size
        self._length += 1
        if len(self._last) >= _PAGE_ITEMS or self._last_size >= _PAGE_SIZE:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._pages.append((self._file.seek(0, os.SEEK_END), len(self._last)))
            pickle.dump(self._last, self._file)
            self._last, self._last_size = [], 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for offset, _ in self._pages:
            yield from self._page(offset)
        yield from self._last

    def __getitem__(self, index: Any) -> Any:
        wanted = range(self._length)[index]
        if isinstance(wanted, int):
            return self[wanted : wanted + 1][0]
        found: list[T] = []
        first = 0
        for offset, length in [*self._pages, (None, len(self._last))]:
            if here := [n - first for n in range(first, first + length) if n in wanted]:
                page = self._last if offset is None else self._page(offset)
                found += [page[n] for n in here]
            first += length
        return found if wanted.step > 0 else found[::-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def _page(self, offset: int) -> list[T]:
        assert self._file
        self._file.seek(offset)
        return pickle.load(self._file)
