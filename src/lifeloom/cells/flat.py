"""Geometry on mosaics. For few leaves, or ones that never repeat, it is quicker than on trees."""

from collections.abc import Callable

import numpy as np

from lifeloom.cells.canvas import Canvas, leaf_start
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.mosaic import Mosaic
from lifeloom.native.jit import Array, compiled, wide

Operation = Callable[[Array, Array], Array]  # on two arrays of leaves


@compiled
def _draw(
    table: Array, places: Array, bits: Array, at: Array, given: Array, dx: int, dy: int, half: int
) -> None:
    """Draw leaves, moved by some cells, on the first or second half of a canvas's planes."""
    count, planes, _ = given.shape
    right, down = dx & SIDE - 1, dy & SIDE - 1
    for leaf in range(count):
        x, y = at[leaf, 0] + (dx >> LEVEL), at[leaf, 1] + (dy >> LEVEL)
        for below in range(1 + (down > 0)):
            first, last = (SIDE - down, SIDE) if below else (0, SIDE - down)
            for beside in range(1 + (right > 0)):
                start = leaf_start(table, places, bits, 2 * planes, x + beside, y + below)
                for plane in range(planes):
                    top = start + (half * planes + plane) * SIDE + down - below * SIDE
                    for row in range(first, last):
                        bits[top + row] |= wide(given[leaf, plane, row]) << right >> beside * SIDE


def combine(first: Mosaic, second: Mosaic, operation: Operation) -> Mosaic:
    canvas = Canvas(2 * first.planes, len(first.places) + 4 * len(second.places))
    for half, each in enumerate((first, second)):
        given = np.ascontiguousarray(each.places), np.ascontiguousarray(each.bits)
        _draw(*canvas.arrays, *given, each.x - first.x, each.y - first.y, half)
    both = canvas.finish(first.x, first.y)
    bits = operation(both.bits[:, : first.planes], both.bits[:, first.planes :])
    kept = bits.any(axis=(1, 2))
    return Mosaic(first.x, first.y, both.places[kept], bits[kept])


def orient(cells: Mosaic, bits: Array, swap: bool, negate_x: bool, negate_y: bool) -> Mosaic:
    """Put leaves that have been turned in their new places."""
    x, y = (cells.y, cells.x) if swap else (cells.x, cells.y)
    places = cells.places[:, :: -1 if swap else 1] * (1 - 2 * negate_x, 1 - 2 * negate_y)
    return Mosaic(1 - SIDE - x if negate_x else x, 1 - SIDE - y if negate_y else y, places, bits)
