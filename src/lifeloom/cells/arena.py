"""The memory of a forest, and the compiled code that keeps each square in it exactly once.

`words` is uint32, in units of eight words, and a square's id is the number of its first unit:

    leaf (level 5):   its planes, as in leaves.py
    node (level 6+):  NW, NE, SW, SE, RESULT, STAMP, POPULATION, LEAF_COUNT

Id 0 is empty space at every level, and reads as an empty node or leaf. RESULT is HashLife's memo,
valid for the step that STAMP names, if not 0. The last two are counted on demand, and stick at
SATURATED. Nothing else about a square ever changes, so readers need no lock.

`table` is a hash set in buckets of one cache line: eight hashes, which one instruction searches,
and their eight ids. A full bucket overflows into the next. A square's home bucket rises with its
hash, so the table can be enlarged in one sequential pass without touching the squares.

Look-ups mostly miss the cache, so they are made in batches, and their misses overlap: callers
stage candidates in free space, and `intern_*` keeps those that are new. A `cursor` is two words:
where that space starts, and a count of the squares added. The arena's own is `words[TOP:]`.

Threads may intern at once, each with its own cursor and space. A square is written first, then its
id takes a free slot atomically, and its hash makes it visible.
"""

import numpy as np

from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.leaves import SIDE
from lifeloom.native.instructions import (
    copy,
    equal_runs,
    fence,
    fill_if_zero,
    matches,
    popcount,
    prefetch,
    shift_right,
    trailing_zeros,
)
from lifeloom.native.jit import Array, compiled, helper, wide
from lifeloom.native.resources import zeros

UNIT = 8
NW, NE, SW, SE, RESULT, STAMP, POPULATION, LEAF_COUNT = range(UNIT)
SATURATED = 0xFFFFFFFF

# A STAMP is the node's level, above 16 bits that name the step, and a flag for a result that has
# been of use again since the last collection.
LEVEL_SHIFT, REUSED = 16, 1 << 31

# After the empty leaf, which has room for eight planes, comes the arena's own record.
TOP, ENTRIES, PLANES = range(8 * SIDE, 8 * SIDE + 3)
FIRST_ID = TOP // UNIT + 2

_NODE_KIND, _LEAF_KIND = 1, 2  # the low bits of a hash
_SLOTS, BUCKET_WORDS = 8, 16
WORDS_AN_ENTRY = 3  # at least, so that few buckets overflow
_BATCH = 64
_MULTIPLIERS = np.array([pow(0x5851F42D4C957F2D, n + 1, 1 << 63) for n in range(SIDE)], np.int64)


@helper
def has_room(words: Array, table: Array, units: int, entries: int) -> bool:
    fits = (words[TOP] + units + 1) * UNIT <= words.size
    return fits and WORDS_AN_ENTRY * (words[ENTRIES] + entries) <= table.size


@helper
def node_stage(cursor: Array) -> int:
    """Where in `words` to put candidate nodes, a unit each."""
    return wide(cursor[0]) * UNIT


@helper
def leaf_stage(cursor: Array) -> int:
    """Where in `words` to put candidate leaves: on a cache line."""
    return (wide(cursor[0]) + 1 & ~1) * UNIT


@helper
def _home(table: Array, hashed: int) -> int:
    return (wide(hashed) * (table.size >> 4) >> 32) * BUCKET_WORDS


@helper
def _hash(words: Array, start: int, length: int, kind: int) -> int:
    mixed = 0
    if kind == _NODE_KIND:
        for word in range(4):
            mixed += wide(words[start + word]) * _MULTIPLIERS[word]
    else:
        for plane in range(start, start + length, SIDE):
            mixed = (mixed ^ shift_right(mixed, 32)) * 0x2545F4914F6CDD1D
            for row in range(SIDE):
                mixed += wide(words[plane + row]) * _MULTIPLIERS[row]
    return shift_right(mixed, 32) & ~3 | kind


@helper
def _same(words: Array, square: int, candidate: int, length: int, kind: int) -> bool:
    if kind == _NODE_KIND:
        return equal_runs(words, wide(square) * UNIT, candidate, 4)
    same = True
    for plane in range(0, length, SIDE):
        same &= equal_runs(words, wide(square) * UNIT + plane, candidate + plane, SIDE)
    return same


@helper
def _likely(table: Array, hashed: int) -> int:
    """The first square in the home bucket that has this hash, or else 0."""
    bucket = _home(table, hashed)
    found = matches(table, bucket, hashed, _SLOTS)
    return wide(table[bucket + _SLOTS + (trailing_zeros(found) & _SLOTS - 1)]) * (found != 0)


@helper
def _find_or_add(
    words: Array, table: Array, hashed: int, candidate: int, size: int, kind: int, new: int
) -> int:
    """The id of a square equal to the candidate. If there is none, it is copied to `new`."""
    bucket, length = _home(table, hashed), 4 if kind == _NODE_KIND else size
    while True:
        free = matches(table, bucket, 0, _SLOTS)
        fence()  # a square that another thread adds after this takes the slot, so it is noticed
        found = matches(table, bucket, hashed, _SLOTS)
        while found:
            square = wide(table[bucket + _SLOTS + trailing_zeros(found)])
            if _same(words, square, candidate, length, kind):
                return square
            found &= found - 1
        if not free:
            bucket = bucket + BUCKET_WORDS & table.size - 1
            continue
        copy(words, new * UNIT, words, candidate, length)
        for memo in range(length, size):
            words[new * UNIT + memo] = 0
        slot = bucket + trailing_zeros(free)
        if fill_if_zero(table, slot + _SLOTS, new):
            fence()
            table[slot] = hashed
            return new


@helper
def _intern(
    words: Array, table: Array, cursor: Array, kind: int, ids: Array, first: int, count: int
) -> None:
    size = UNIT if kind == _NODE_KIND else wide(words[PLANES]) * SIDE
    length = 4 if kind == _NODE_KIND else size
    stage = node_stage(cursor) if kind == _NODE_KIND else leaf_stage(cursor)
    top, entries = stage >> 3, wide(cursor[1])
    for index in range(count):
        hashed = _hash(words, stage + index * size, length, kind)
        ids[first + index] = hashed
        if index < _BATCH:
            prefetch(table, _home(table, hashed))
    for start in range(0, count, _BATCH):
        end = min(start + _BATCH, count)
        for index in range(start, end):
            likely = _likely(table, ids[first + index]) * UNIT
            prefetch(words, likely)
            if kind == _LEAF_KIND:
                prefetch(words, likely + 16)
        for index in range(end, min(end + _BATCH, count)):
            prefetch(table, _home(table, ids[first + index]))
        # Whether a square is known is a toss-up, so the known are settled first, without a branch.
        unsettled = 0
        for index in range(start, end):
            hashed = wide(ids[first + index])
            likely = _likely(table, hashed)
            is_known = _same(words, likely, stage + index * size, length, kind)
            ids[first + index] = hashed ^ (hashed ^ likely) * is_known
            unsettled |= wide(not is_known) << index - start
        while unsettled:
            index = start + trailing_zeros(unsettled)
            unsettled &= unsettled - 1
            candidate = stage + index * size
            square = _find_or_add(words, table, ids[first + index], candidate, size, kind, top)
            ids[first + index] = square
            if square == top:
                top, entries = top + (size >> 3), entries + 1
    cursor[0], cursor[1] = top, entries


@compiled
def intern_nodes(
    words: Array, table: Array, cursor: Array, ids: Array, first: int, count: int
) -> None:
    """Write the ids of `count` staged nodes to ids[first:]."""
    _intern(words, table, cursor, _NODE_KIND, ids, first, count)


@compiled
def intern_leaves(
    words: Array, table: Array, cursor: Array, ids: Array, first: int, count: int
) -> None:
    """Write the ids of `count` staged leaves to ids[first:]."""
    _intern(words, table, cursor, _LEAF_KIND, ids, first, count)


@compiled
def reused_nodes(words: Array, buckets: Array, found: Array) -> int:
    """List the nodes in part of the table whose results were reused, and count them."""
    count = 0
    for slot in range(buckets.size):
        if not slot & _SLOTS and buckets[slot] & _NODE_KIND:
            found[count] = buckets[slot + _SLOTS]
            count += words[wide(found[count]) * UNIT + STAMP] >= REUSED
    return count


def new_table() -> Array:
    """A table in which id 0 is the empty node and the empty leaf. Zeros hash to just their kind."""
    table = zeros(32 * BUCKET_WORDS, np.uint32)
    table[:2] = _NODE_KIND, _LEAF_KIND
    return table


@compiled
def rehash(buckets: Array, table: Array) -> None:
    for slot in range(buckets.size):
        if not slot & _SLOTS and buckets[slot]:
            bucket = _home(table, buckets[slot])
            while table[bucket + _SLOTS - 1]:
                bucket = bucket + BUCKET_WORDS & table.size - 1
            free = bucket + trailing_zeros(matches(table, bucket, 0, _SLOTS))
            table[free], table[free + _SLOTS] = buckets[slot], buckets[slot + _SLOTS]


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
