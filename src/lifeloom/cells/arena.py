"""The memory of a forest, and the compiled code that keeps each square in it exactly once.

`words` is uint32, in units of eight words, and a square's id is the number of its first unit:

    leaf (level 5):   its planes, as in leaves.py
    node (level 6+):  NW, NE, SW, SE, RESULT, STAMP, POPULATION, LEAF_COUNT

Id 0 is empty space at every level, and reads as an empty node or leaf. RESULT is HashLife's memo,
valid for the step that STAMP names, if not 0. The last two are counted on demand, and stick at
SATURATED. Nothing else about a square ever changes, so readers need no lock.

`table` is an open-addressed set of (hash, id) slots. A slot's home rises with its hash, so the
table can be enlarged in one sequential pass without touching the squares.

Look-ups mostly miss the cache, so they are made in batches, and their misses overlap: callers
stage candidates in the free space at the top, and `intern_*` keeps those that are new.
"""

import numpy as np

from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.leaves import SIDE
from lifeloom.native.instructions import copy, popcount, prefetch, shift_right
from lifeloom.native.jit import Array, compiled, helper, wide

UNIT = 8
NW, NE, SW, SE, RESULT, STAMP, POPULATION, LEAF_COUNT = range(UNIT)
SATURATED = 0xFFFFFFFF

# After the empty leaf, which has room for eight planes, comes the arena's own record.
TOP, ENTRIES, PLANES = range(8 * SIDE, 8 * SIDE + 3)
FIRST_ID = TOP // UNIT + 2

_NODE_KIND, _LEAF_KIND = 1, 2  # the low bits of a hash
_BATCH = 256
_MULTIPLIERS = np.array([pow(0x5851F42D4C957F2D, n + 1, 1 << 63) for n in range(SIDE)], np.int64)


@helper
def has_room(words: Array, table: Array, units: int, entries: int) -> bool:
    fits = (words[TOP] + units + 1) * UNIT <= words.size
    return fits and 4 * (words[ENTRIES] + entries) <= table.size  # type: ignore[no-any-return]


@helper
def node_stage(words: Array) -> int:
    """Where in `words` to put candidate nodes, a unit each."""
    return wide(words[TOP]) * UNIT


@helper
def leaf_stage(words: Array) -> int:
    """Where in `words` to put candidate leaves: on a cache line."""
    return (wide(words[TOP]) + 1 & ~1) * UNIT


@helper
def _home(table: Array, hashed: int) -> int:
    return (wide(hashed) * (table.size >> 1) >> 32) * 2


@helper
def _hash(words: Array, start: int, length: int, kind: int) -> int:
    mixed = 0
    if kind == _NODE_KIND:
        for word in range(4):
            mixed += wide(words[start + word]) * _MULTIPLIERS[word]
    else:
        for plane in range(start, start + length, SIDE):
            mixed *= 0x2545F4914F6CDD1D
            for row in range(SIDE):
                mixed += wide(words[np.uint64(plane + row)]) * _MULTIPLIERS[row]
    mixed = (mixed ^ shift_right(mixed, 29)) * 0x61C8864680B583EB
    return shift_right(mixed, 32) & ~3 | kind  # type: ignore[no-any-return]


@helper
def _same(words: Array, first: int, second: int, length: int) -> bool:
    difference = 0
    for word in range(length):
        difference |= wide(words[np.uint64(first + word)] ^ words[np.uint64(second + word)])
    return difference == 0


@helper
def _intern(
    words: Array, table: Array, stage: int, size: int, kind: int, ids: Array, first: int, count: int
) -> None:
    length = 4 if kind == _NODE_KIND else size
    top, entries = stage, wide(words[ENTRIES])
    for start in range(0, count, _BATCH):
        end = min(start + _BATCH, count)
        for index in range(start, end):
            hashed = _hash(words, stage + index * size, length, kind)
            ids[first + index] = hashed
            prefetch(table, _home(table, hashed))
        for index in range(start, end):
            hashed = ids[first + index]
            slot = _home(table, hashed)
            likely = wide(table[slot + 1]) * UNIT * (table[slot] == hashed)
            prefetch(words, likely)
            if kind == _LEAF_KIND:
                prefetch(words, likely + 16)
        for index in range(start, end):
            hashed, candidate = ids[first + index], stage + index * size
            slot = _home(table, hashed)
            while not (
                table[slot] == hashed
                and _same(words, wide(table[slot + 1]) * UNIT, candidate, length)
            ):
                if table[slot] == 0:
                    copy(words, top, words, candidate, length)
                    for memo in range(length, size):
                        words[top + memo] = 0
                    table[slot], table[slot + 1] = hashed, top // UNIT
                    top += size
                    entries += 1
                    break
                slot = slot + 2 & table.size - 1
            ids[first + index] = table[slot + 1]
    words[TOP], words[ENTRIES] = top // UNIT, entries


@compiled
def intern_nodes(words: Array, table: Array, ids: Array, first: int, count: int) -> None:
    """Write the ids of `count` staged nodes to ids[first:]."""
    _intern(words, table, node_stage(words), UNIT, _NODE_KIND, ids, first, count)


@compiled
def intern_leaves(words: Array, table: Array, ids: Array, first: int, count: int) -> None:
    """Write the ids of `count` staged leaves to ids[first:]."""
    size = wide(words[PLANES]) * SIDE
    _intern(words, table, leaf_stage(words), size, _LEAF_KIND, ids, first, count)


def empty_slots() -> Array:
    """The slots that make id 0 the empty node and the empty leaf. Zeros hash to just their kind."""
    return np.array([_NODE_KIND, 0, _LEAF_KIND, 0], np.uint32)


@compiled
def rehash(slots: Array, table: Array) -> None:
    for index in range(0, slots.size, 2):
        if slots[index]:
            slot = _home(table, slots[index])
            while table[slot]:
                slot = slot + 2 & table.size - 1
            table[slot], table[slot + 1] = slots[index], slots[index + 1]


@helper
def _leaf_population(words: Array, start: int) -> int:
    total = 0
    for row in range(start, start + SIDE):
        occupied = 0
        for plane in range(wide(words[PLANES])):
            occupied |= wide(words[row + plane * SIDE])
        total += popcount(occupied)
    return total


@compiled
def count_cells(words: Array, root: int, root_level: int, path: Array) -> None:
    """Fill in POPULATION and LEAF_COUNT from a non-empty node down. `path` has a place a level."""
    level = root_level
    path[level] = root
    while level <= root_level:
        node = wide(path[level]) * UNIT
        population, leaf_count, uncounted = 0, 0, 0
        for quadrant in range(4):
            child = wide(words[node + quadrant]) * UNIT
            if child and level == LEAF_LEVEL + 1:
                population += _leaf_population(words, child)
                leaf_count += 1
            elif child and words[child + POPULATION] and words[child + LEAF_COUNT]:
                population += wide(words[child + POPULATION])
                leaf_count += wide(words[child + LEAF_COUNT])
            elif child:
                uncounted = child
        if uncounted:
            level -= 1
            path[level] = uncounted // UNIT
        else:
            words[node + POPULATION] = min(population, SATURATED)
            words[node + LEAF_COUNT] = min(leaf_count, SATURATED)
            level += 1
