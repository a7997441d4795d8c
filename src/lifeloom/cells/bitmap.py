"""Cells as a dense rectangle of bits: the form of boards and arrays."""

from functools import cached_property
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import leaves
from lifeloom.cells.base import Cells
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.mosaic import Mosaic
from lifeloom.errors import LifeloomError
from lifeloom.native.instructions import popcount
from lifeloom.native.jit import Array, compiled, wide
from lifeloom.native.resources import zeros


@compiled
def _paste(halves: Array, places: Array, bits: Array, dx: int, dy: int) -> None:
    """Draw leaves on (planes, rows, uint32s), with place (0, 0) at (dx, dy)."""
    planes, height, count = halves.shape
    for leaf in range(places.size // 2):
        left, top = dx + places[2 * leaf] * SIDE, dy + places[2 * leaf + 1] * SIDE
        column = left >> 5
        for plane in range(planes):
            for y in range(max(top, 0), min(top + SIDE, height)):
                row = wide(bits[(leaf * planes + plane) * SIDE + y - top]) << (left & 31)
                if 0 <= column < count:
                    halves[plane, y, column] |= row
                if 0 <= column + 1 < count:
                    halves[plane, y, column + 1] |= row >> 32


@compiled
def _count_bits(words: Array) -> int:
    total = 0
    for index in range(words.size):
        total += popcount(words[index])
    return total


def row_words(width: int) -> int:
    return -(-width // 64)


def pack(states: Array, planes: int) -> Array:
    """States shaped (..., width) -> words shaped (planes, ..., words)."""
    width = states.shape[-1]
    if planes == 1 and width % 64 == 0:
        return np.ascontiguousarray(np.packbits(states, -1, "little")).view(np.int64)[None]
    octets = np.zeros((planes, *states.shape[:-1], 8 * row_words(width)), np.uint8)
    for plane in range(planes):
        bits = states if planes == 1 else states & 1 << plane
        octets[plane, ..., : -(-width // 8)] = np.packbits(bits, -1, "little")
    return octets.view(np.int64)


def clear_spare_bits(words: Array, width: int) -> None:
    if width % 64:
        words[..., -1] &= (1 << width % 64) - 1


class Bitmap(Cells):
    """`words[plane, y, x // 64]` has the box's cell (x, y) at bit x % 64. Spare bits are zero."""

    def __init__(self, box: Box, words: Array) -> None:
        self.box, self.words = box, words
        self.planes = len(words)

    @classmethod
    def from_array(cls, states: Array, planes: int, x: int = 0, y: int = 0) -> Self:
        height, width = states.shape
        return cls(Box(x, y, width, height), pack(states, planes))

    @classmethod
    def of(cls, cells: Cells, box: Box) -> "Bitmap":
        """Exactly the cells in the box."""
        if isinstance(cells, Bitmap) and cells.box == box:
            return cells
        shape = cells.planes, box.height, row_words(box.width)
        if 64 * shape[1] * shape[2] > limits.BOARD_CELLS:
            raise LifeloomError("a board that is stored whole is limited to 2^36 cells")
        words = zeros(shape[0] * shape[1] * shape[2], np.int64).reshape(shape)
        mosaic = cells.mosaic(box)
        if len(mosaic.places) and box.area:
            offset = mosaic.x - box.x, mosaic.y - box.y
            _paste(words.view(np.uint32), mosaic.flat_places(), mosaic.bits.ravel(), *offset)
            clear_spare_bits(words, box.width)
        return cls(box, words)

    def to_array(self) -> Array:
        return leaves.unpack(self.words, self.box.width, 0)

    @cached_property
    def _occupied(self) -> Array:
        return self.words[0] if self.planes == 1 else np.bitwise_or.reduce(self.words)

    @cached_property
    def population(self) -> int:
        return _count_bits(self._occupied.ravel())

    @cached_property
    def bounds(self) -> Box | None:
        rows = np.flatnonzero(self._occupied.any(axis=1))
        if not rows.size:
            return None
        columns = int.from_bytes(np.bitwise_or.reduce(self._occupied).tobytes(), "little")
        left, right = (columns & -columns).bit_length() - 1, columns.bit_length()
        return Box.between(left, int(rows[0]), right, int(rows[-1]) + 1).moved(*self.box[:2])

    def moved(self, dx: int, dy: int) -> Self:
        return type(self)(self.box.moved(dx, dy), self.words)

    def mosaic(self, window: Box | None = None) -> Mosaic:
        part = (window or self.box).overlap(self.box).moved(-self.box.x, -self.box.y)
        if not part.area:
            return Mosaic.empty(self.planes)
        left, right = part.x // SIDE, -(-part.right // SIDE)
        top, bottom = part.y // SIDE, -(-part.bottom // SIDE)
        rows = self.words.view(np.uint32)[:, top * SIDE : bottom * SIDE, left:right]
        whole, rest = divmod(rows.shape[1], SIDE)
        squares = rows[:, : whole * SIDE].reshape(self.planes, whole, SIDE, right - left)
        ys, xs = np.nonzero(squares.any(axis=(0, 2)))
        last = np.flatnonzero(rows[:, whole * SIDE :].any(axis=(0, 1)))  # in a band cut short
        bits = np.zeros((xs.size + last.size, self.planes, SIDE), np.uint32)
        bits[: xs.size] = squares.transpose(1, 3, 0, 2)[ys, xs]
        bits[xs.size :, :, :rest] = rows[:, whole * SIDE :, last].transpose(2, 0, 1)
        xs, ys = np.append(xs, last), np.append(ys, np.full_like(last, whole))
        return Mosaic(self.box.x, self.box.y, np.column_stack([xs + left, ys + top]), bits)


def check_array_size(cells: int, remedy: str) -> None:
    if cells > limits.ARRAY_CELLS:
        raise LifeloomError(f"an array is limited to 2^33 cells; ask for {remedy}")


def to_array(cells: Cells, window: Box) -> Array:
    """The states in a window, one byte a cell."""
    check_array_size(max(window.area, window.width, window.height), "a smaller window")
    return Bitmap.of(cells, window).to_array()
