"""A hash table from pairs of int64 to their numbers, for finding squares by their place.

Pair n is `pairs[2n], pairs[2n + 1]`, counting from 1. The table holds those numbers, or 0; its size
is a power of two, and its owner keeps it at most half full.
"""

import numpy as np

from lifeloom.native.instructions import shift_right
from lifeloom.native.jit import Array, compiled, helper
from lifeloom.native.resources import zeros


def new_table(capacity: int) -> Array:
    return zeros(2 << capacity.bit_length(), np.int32)


@helper
def find_slot(table: Array, pairs: Array, x: int, y: int) -> int:
    """The slot that holds this pair's number, or the empty one where it belongs."""
    mixed = x * 0x2545F4914F6CDD1D + y * 0x61C8864680B583EB
    slot = shift_right((mixed ^ shift_right(mixed, 32)) * 0x5851F42D4C957F2D, 32)
    while True:
        slot &= table.size - 1
        number = table[slot]
        if number == 0 or (pairs[2 * number] == x and pairs[2 * number + 1] == y):
            return slot
        slot += 1


@compiled
def number_pairs(table: Array, pairs: Array, given: Array, numbers: Array) -> int:
    """Enter the given pairs in an empty table, note each one's number, and count the distinct."""
    count = 0
    for index in range(numbers.size):
        x, y = given[2 * index], given[2 * index + 1]
        slot = find_slot(table, pairs, x, y)
        if table[slot] == 0:
            count += 1
            table[slot], pairs[2 * count], pairs[2 * count + 1] = count, x, y
        numbers[index] = table[slot] - 1
    return count


def distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows in order of appearance, and the index of each row among them.

    A row is 16 bytes of integers, or Python integers of any size.
    """
    if rows.dtype == object:
        seen: dict[tuple[int, ...], int] = {}
        indices = [seen.setdefault(tuple(row), len(seen)) for row in rows]
        return np.array(list(seen), object).reshape(-1, rows.shape[1]), np.array(indices, np.int32)
    given = np.ascontiguousarray(rows).view(np.int64).ravel()
    pairs, numbers = np.empty(given.size + 2, np.int64), np.empty(len(rows), np.int32)
    count = number_pairs(new_table(len(rows)), pairs, given, numbers)
    return pairs[2 : 2 * count + 2].view(rows.dtype).reshape(count, rows.shape[1]), numbers
