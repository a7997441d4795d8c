"""Wolfram's 256 elementary rules, on one row."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeloom.cells.bitmap import check_array_size
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array, compiled
from lifeloom.numerals import whole
from lifeloom.states import as_states, wraps

_CELLS_A_CALL = 1 << 26


@compiled
def _fill(rows: Array, number: int, wrap: int) -> None:
    """Compute each row after the first from the one above."""
    last, table = rows.shape[1] - 1, np.uint8(number)
    for y in range(1, rows.shape[0]):
        above, row = rows[y - 1], rows[y]
        for x in range(1, last):
            west, centre, east = above[x - 1], above[x], above[x + 1]
            # Choosing halves of the table vectorises, where a shift by the case would not.
            half = np.uint8(table >> 4) if west else table
            quarter = np.uint8(half >> 2) if centre else half
            row[x] = (np.uint8(quarter >> 1) if east else quarter) & 1
        for x in (0, last):
            west = above[x - 1] if x else above[last] & wrap
            east = above[x + 1] if x < last else above[0] & wrap
            row[x] = number >> np.int64(4 * west + 2 * above[x] + east) & 1


def elementary(n: int, row: ArrayLike, generations: int, edges: str = "wrap") -> NDArray[np.uint8]:
    """The space-time array of rule `n`, shaped (generations + 1, width), with `row` first.

    >>> elementary(30, [0, 0, 1, 0, 0], 2).tolist()
    [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0], [1, 1, 0, 0, 1]]
    """
    if (n := whole(n, "the rule number", 0)) > 255:
        raise LifeloomError("the rule number must be from 0 to 255")
    first, generations = as_states(row, 2, (1,)), whole(generations, "the number of generations", 0)
    wrap = int(wraps(edges))
    check_array_size((generations + 1) * max(first.size, 1), "fewer generations")
    rows = np.empty((generations + 1, first.size), np.uint8)
    rows[0] = first
    if first.size:
        stride = _CELLS_A_CALL // (first.size + 16) + 1
        for start in range(0, generations, stride):
            _fill(rows[start : start + stride + 1], n, wrap)
    return rows
