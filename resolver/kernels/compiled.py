"""The inner loops. They release the interpreter's lock, and numba caches them on disk.

Each gives a tile of the Gram matrix or, if `paired`, one column: row n with column n.
"""

import numba
import numpy as np

CORES = numba.config.NUMBA_NUM_THREADS

_compile = numba.njit(cache=True, nogil=True)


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
    slots, places = np.full(len(keys), -1), np.zeros_like(labels)
    for node in range(len(keys)):
        if widths[node] or not by_production:  # A word has no production.
            slot = keys[node] & (size - 1)
            while slot_ends[slot + 1] and slot_keys[slot] != keys[node]:
                slot = (slot + 1) & (size - 1)
            slot_keys[slot], slots[node], places[node] = keys[node], slot, slot_ends[slot + 1]
            slot_ends[slot + 1] += 1
    for slot in range(size):
        slot_ends[slot + 1] += slot_ends[slot]
    members = np.zeros_like(labels)
    for node in range(len(keys)):
        if slots[node] >= 0:
            places[node] += slot_ends[slots[node]]
            members[places[node]] = node
    return keys, widths, firsts, owners, starts, slot_keys, slot_ends, members, places


@_compile
def fragments(
    rows: tuple, columns: tuple, paired: bool, partial: bool, decay: float, depth_decay: float
) -> np.ndarray:
    """Each node of a row's tree, children first, meets only the columns' nodes with its key."""
    keys, widths, firsts, _, starts, _, _, _, _ = rows
    its_keys, its_widths, its_firsts, owners, its_starts, slot_keys, ends, members, places = columns
    values = np.zeros((len(starts) - 1, 1 if paired else len(its_starts) - 1))
    lows, highs, shifts = np.zeros_like(keys), np.zeros_like(keys), np.zeros_like(keys)
    shared = np.empty(1024)  # The fragments rooted at two nodes, at shifts[one] + places[other].
    ended = np.empty(len(its_keys) + 1)
    mask, square = len(slot_keys) - 1, decay * decay
    for tree in range(len(starts) - 1):
        pairs = 0
        for node in range(starts[tree], starts[tree + 1]):
            slot = keys[node] & mask
            while ends[slot] < ends[slot + 1] and slot_keys[slot] != keys[node]:
                slot = (slot + 1) & mask
            low, high = ends[slot], ends[slot + 1]
            while paired and low < high and owners[members[low]] < tree:
                low += 1
            while paired and low < high and owners[members[high - 1]] > tree:
                high -= 1
            lows[node], highs[node], shifts[node] = low, high, pairs - low
            pairs += high - low
        if pairs > len(shared):
            shared = np.empty(pairs)

        for node in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
            first, width = firsts[node], widths[node]
            for place in range(lows[node], highs[node]):
                other = members[place]
                its_first = its_firsts[other]
                if partial:
                    # As for strings, with the children as symbols and every length at once.
                    its_width = its_widths[other]
                    value = square
                    is_blank = True
                    for child in range(first, first + width):
                        running = diagonal = 0.0
                        for j in range(its_width):
                            running *= decay
                            if keys[child] == its_keys[its_first + j]:
                                below = shared[shifts[child] + places[its_first + j]]
                                here = below * (1.0 + square * diagonal)
                                running += here
                                value += here
                            diagonal = 0.0 if is_blank else ended[j]
                            ended[j] = decay * diagonal + running
                        is_blank = False
                    value *= depth_decay
                else:
                    value = decay
                    for j in range(width):
                        if widths[first + j] and keys[first + j] == its_keys[its_first + j]:
                            value *= 1.0 + shared[shifts[first + j] + places[its_first + j]]
                shared[shifts[node] + place] = value
                values[tree, 0 if paired else owners[other]] += value
    return values
