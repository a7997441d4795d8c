"""A mosaic under construction, which compiled code paints in any order.

Its arrays are `table` and `places` (see pairs.py) and `bits`, the leaves' words. Leaves count from
1, and `places[0]` is how many there are.
"""

import numpy as np

from lifeloom.cells.leaves import SIDE
from lifeloom.cells.mosaic import Mosaic, check_leaf_count
from lifeloom.cells.pairs import find_slot, new_table, number_pairs
from lifeloom.native.jit import Array, helper
from lifeloom.native.resources import allocate


@helper
def free_leaves(places: Array) -> int:
    return places.size // 2 - 1 - places[0]


@helper
def leaf_start(table: Array, places: Array, bits: Array, planes: int, x: int, y: int) -> int:
    """Where in `bits` the leaf at this place begins. A missing one is added, so have one free."""
    slot = find_slot(table, places, x, y)
    if table[slot] == 0:
        places[0] += 1
        number = places[0]
        table[slot], places[2 * number], places[2 * number + 1] = number, x, y
        for word in range(planes * SIDE):
            bits[number * planes * SIDE + word] = 0
    return table[slot] * planes * SIDE


class Canvas:
    def __init__(self, planes: int, capacity: int) -> None:
        self.planes = planes
        self.places = np.zeros(2, np.int64)
        self.bits = np.empty(0, np.uint32)
        self._reserve(capacity)

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.table, self.places, self.bits

    def grow(self) -> None:
        check_leaf_count(int(self.places[0]))
        self._reserve(self.places.size)

    def _reserve(self, capacity: int) -> None:
        count, places, bits = int(self.places[0]), self.places, self.bits
        self.table = new_table(capacity)
        self.places = allocate(2 * capacity + 2, np.int64)
        self.places[0] = count
        self.bits = allocate((capacity + 1) * self.planes * SIDE, np.uint32)
        self.bits[: bits.size] = bits
        if count:
            number_pairs(self.table, self.places, places[2:], np.empty(count, np.int32))

    def finish(self, x: int, y: int) -> Mosaic:
        """The leaves so far, all of which must have been painted, with place (0, 0) at (x, y)."""
        used = slice(1, int(self.places[0]) + 1)
        bits = self.bits.reshape(-1, self.planes, SIDE)[used]
        return Mosaic(x, y, self.places.reshape(-1, 2)[used], bits)
