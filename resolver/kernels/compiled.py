"""The inner loops. They release the interpreter's lock, and numba caches them on disk.

Each gives a tile of the Gram matrix or, if `paired`, one column: row n with column n.
"""

import numba
import numpy as np

CORES = numba.config.NUMBA_NUM_THREADS

_compile = numba.njit(cache=True, nogil=True)
_index = np.uint64


@_compile
def subsequences(
    row_symbols: np.ndarray,
    row_starts: np.ndarray,
    column_symbols: np.ndarray,
    column_starts: np.ndarray,
    paired: bool,
    decay: float,
    shortest: int,
    longest: int,
) -> np.ndarray:
    rows, columns = len(row_starts) - 1, len(column_starts) - 1
    values = np.zeros((rows, 1 if paired else columns))
    widest = 0
    for column in range(columns):
        widest = max(widest, column_starts[column + 1] - column_starts[column])
    longest = min(longest, widest)
    # ended[k, j]: the shared subsequences of length k that end before position j, and in a symbol
    # of the row already read, decayed up to here.
    ended = np.empty((longest + 1, widest + 1))
    for row in range(rows):
        for column in range(row, row + 1) if paired else range(columns):
            first = column_starts[column]
            width = column_starts[column + 1] - first
            total = 0.0
            reached = 0  # No longer subsequence has been met, so longer ones are not computed.
            for i in range(row_starts[row], row_starts[row + 1]):
                symbol = row_symbols[i]
                matches = 0
                for j in range(width):
                    matches += column_symbols[first + j] == symbol
                if matches and reached < longest:
                    reached += 1
                    for j in range(width + 1):
                        ended[reached, j] = 0.0
                for length in range(reached, 0, -1):
                    running = 0.0
                    for j in range(width):
                        running *= decay
                        if column_symbols[first + j] == symbol:
                            here = decay * decay * (ended[length - 1, j] if length > 1 else 1.0)
                            running += here
                            total += here if length >= shortest else 0.0
                        ended[length, j + 1] = decay * ended[length, j + 1] + running
            values[row, 0 if paired else column] = total
    return values


@_compile
def index_forest(
    labels: np.ndarray, widths: np.ndarray, starts: np.ndarray, by_production: bool
) -> tuple:
    """Adds each node's key, first child and tree, and an index of the nodes by key."""
    keys = labels.copy()
    firsts, owners = np.empty_like(labels), np.empty_like(labels)
    for tree in range(len(starts) - 1):
        child = starts[tree] + 1
        for node in range(starts[tree], starts[tree + 1]):
            firsts[node], owners[node] = child, tree
            for _ in range(widths[node]):
                if by_production:
                    mixed = keys[node] * 6364136223846793005
                    keys[node] = (mixed ^ (mixed >> 29)) * 2862933555777941757 + labels[child]
                child += 1

    # An open hash table from key to group. A group's members are listed in the order of the nodes,
    # so sums do not depend on the hashes, which differ from one process to the next.
    size = 2
    while size < 2 * len(keys):
        size *= 2
    slot_keys, slot_ends = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    slots, places = np.full(len(keys), -1), np.full(len(keys), -1)
    for node in range(len(keys)):
        if widths[node] or not by_production:  # A word has no production.
            slot = keys[node] & (size - 1)
            while slot_ends[slot + 1] and slot_keys[slot] != keys[node]:
                slot = (slot + 1) & (size - 1)
            slot_keys[slot], slots[node], places[node] = keys[node], slot, slot_ends[slot + 1]
            slot_ends[slot + 1] += 1
    for slot in range(size):
        slot_ends[slot + 1] += slot_ends[slot]
    members = np.zeros((3, slot_ends[size]), np.uint32)  # Each one's tree, first child and width.
    for node in range(len(keys)):
        if slots[node] >= 0:
            places[node] += slot_ends[slots[node]]
            place = places[node]
            members[0, place], members[1, place] = owners[node], firsts[node]
            members[2, place] = widths[node]
    return keys, widths, firsts, starts, slot_keys, slot_ends, members, places


@_compile
def fragments(
    rows: tuple, columns: tuple, paired: bool, partial: bool, decay: float, depth_decay: float
) -> np.ndarray:
    """Each node of a row's tree, children first, meets only the columns' nodes with its key."""
    keys, widths, firsts, starts, _, _, _, _ = rows
    its_keys, _, _, its_starts, slot_keys, ends, members, places = columns
    owners, its_firsts, its_widths = members[0], members[1], members[2]
    values = np.zeros((len(starts) - 1, 1 if paired else len(its_starts) - 1))
    lows, highs, shifts = np.zeros_like(keys), np.zeros_like(keys), np.zeros_like(keys)
    # The fragments rooted at two nodes, at shifts[one] + places[other]. The first stays zero.
    shared = np.zeros(1024)
    ended = np.empty(len(its_keys) + 1)
    mask, square = len(slot_keys) - 1, decay * decay
    for tree in range(len(starts) - 1):
        pairs = 1
        for node in range(starts[tree], starts[tree + 1]):
            if not partial and not widths[node]:
                continue
            slot = keys[node] & mask
            while ends[slot] < ends[slot + 1] and slot_keys[slot] != keys[node]:
                slot = (slot + 1) & mask
            low, high = ends[slot], ends[slot + 1]
            if paired:
                low = _first_from(owners, low, high, tree)
                high = _first_from(owners, low, high, tree + 1)
            lows[node], highs[node], shifts[node] = low, high, pairs - low
            pairs += high - low
        if pairs > len(shared):
            shared = np.zeros(2 * pairs)

        sums = values[tree]
        for node in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
            first, width = firsts[node], widths[node]
            # Unsigned indices spare numba its test for counting from the end.
            low, count = _index(lows[node]), _index(highs[node] - lows[node])
            out = _index(shifts[node] + lows[node])
            if partial:
                for n in range(count):
                    # As for strings, with the children as symbols and every length at once.
                    its_first, its_width = np.int64(its_firsts[low + n]), its_widths[low + n]
                    value = square
                    for child in range(first, first + width):
                        running = diagonal = 0.0
                        for j in range(np.int64(its_width)):
                            running *= decay
                            if keys[child] == its_keys[its_first + j]:
                                below = shared[shifts[child] + places[its_first + j]]
                                here = below * (1.0 + square * diagonal)
                                running += here
                                value += here
                            diagonal = 0.0 if child == first else ended[j]
                            ended[j] = decay * diagonal + running
                    shared[out + n] = value * depth_decay
            elif count:
                for n in range(count):
                    shared[out + n] = decay
                # A child at a time and without branches, which could not be predicted.
                for j in range(width):
                    least, most, shift = lows[first + j], highs[first + j], shifts[first + j]
                    for n in range(count if least < most else _index(0)):
                        place = places[_index(its_firsts[low + n]) + _index(j)]
                        is_match = (least <= place) & (place < most)
                        shared[out + n] *= 1.0 + shared[_index((shift + place) * is_match)]
            for n in range(count):
                sums[_index(0) if paired else _index(owners[low + n])] += shared[out + n]
    return values


@_compile
def _first_from(ordered: np.ndarray, low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low
