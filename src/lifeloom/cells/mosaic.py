"""Cells as a flat list of leaves with their places: the form in which the others meet."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import leaves
from lifeloom.cells.base import Cells
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.pairs import distinct
from lifeloom.errors import LifeloomError
from lifeloom.native.instructions import bit_length, trailing_zeros
from lifeloom.native.jit import Array, compiled, wide

CellMap = Mapping[tuple[int, int], int]


def check_leaf_count(count: int) -> None:
    if count > limits.FLAT_LEAVES:
        raise LifeloomError(
            f"the pattern fills more than {limits.FLAT_LEAVES:,} squares of 32x32 cells, the limit "
            "outside HashLife and macrocell (.mc) files"
        )


def require_flat(fits: bool) -> None:
    if not fits:
        raise LifeloomError(
            "the pattern is over 2^60 cells across, the limit outside HashLife and macrocell "
            "(.mc) files"
        )


@compiled
def _edges(places: Array, bits: Array) -> tuple[int, int, int, int]:
    left = top = 1 << 62
    right = bottom = -1 << 62
    words = bits.size // (places.size // 2)
    for leaf in range(places.size // 2):
        x, y, columns = places[2 * leaf] * SIDE, places[2 * leaf + 1] * SIDE, 0
        if left <= x and x + SIDE <= right and top <= y and y + SIDE <= bottom:
            continue
        for word in range(leaf * words, (leaf + 1) * words):
            if bits[word]:
                columns, row = columns | wide(bits[word]), y + (word & SIDE - 1)
                top, bottom = min(top, row), max(bottom, row + 1)
        left, right = min(left, x + trailing_zeros(columns)), max(right, x + bit_length(columns))
    return left, top, right, bottom


def _bounds(places: Array, bits: Array) -> Box:
    return Box.between(*_edges(places, bits.ravel()))


class Mosaic(Cells):
    """Leaf i has its top-left cell at (x, y) + 32 * places[i]. None is empty or repeated.

    `places` is int64, unless the leaves are too far apart for that: then it holds Python integers.
    """

    def __init__(self, x: int, y: int, places: Array, bits: Array) -> None:
        self.x, self.y, self.places, self.bits = x, y, places, bits
        self.planes = bits.shape[1]

    @classmethod
    def empty(cls, planes: int) -> Self:
        return cls(0, 0, np.empty((0, 2), np.int64), np.empty((0, planes, SIDE), np.uint32))

    @classmethod
    def from_points(cls, points: Array, states: Array, planes: int) -> Self:
        """From (count, 2) coordinates and their non-zero states. A repeated cell keeps its last."""
        if not len(points):
            return cls.empty(planes)
        x, y = map(int, points.min(axis=0))
        right, bottom = map(int, points.max(axis=0))
        fits = max(right - x, bottom - y) < limits.FLAT_SPAN
        offsets = (points if fits else points.astype(object)) - np.array([x, y], points.dtype)
        offsets = offsets.astype(np.int64) if fits else offsets
        places, leaf = distinct(offsets >> LEVEL)
        check_leaf_count(len(places))
        column, row = (offsets % SIDE).astype(np.uint32).T
        if planes > 1:
            _, last = np.unique((leaf * np.int64(SIDE**2) + row * SIDE + column)[::-1], True)
            leaf, column, row, states = (array[::-1][last] for array in (leaf, column, row, states))
        bits = np.zeros((len(places), planes, SIDE), np.uint32)
        for plane in range(planes):
            np.bitwise_or.at(bits[:, plane], (leaf, row), (states >> plane & 1) << column)
        return cls(x, y, places, bits)

    @classmethod
    def from_map(cls, cells: CellMap, planes: int) -> Self:
        points = np.array(list(cells), object).reshape(-1, 2)
        return cls.from_points(points, np.array(list(cells.values()), np.uint8), planes)

    def points(self) -> tuple[Array, Array]:
        """The non-zero cells' offsets from (x, y), row by row, and their states."""
        if self.population > limits.LISTED_CELLS:
            raise LifeloomError(f"a list of cells is limited to {limits.LISTED_CELLS:,}")
        leaf, row = np.nonzero(leaves.occupied(self.bits))
        lines = leaves.unpack(self.bits[leaf, :, row, None], SIDE, 1)
        line, column = np.nonzero(lines)
        offsets = self.places[leaf[line]] * SIDE + np.column_stack([column, row[line]])
        order = np.lexsort(offsets.T)
        return offsets[order], lines[line, column][order]

    def to_map(self) -> dict[tuple[int, int], int]:
        offsets, states = self.points()
        xs, ys = (offsets.astype(object) + np.array([self.x, self.y], object)).T.tolist()
        return dict(zip(zip(xs, ys, strict=True), states.tolist(), strict=True))

    def flat_places(self) -> Array:
        """The places as compiled code takes them: int64 x and y in turn."""
        require_flat(self.places.dtype != object)
        return self.places.ravel()

    @cached_property
    def population(self) -> int:
        return int(np.bitwise_count(leaves.occupied(self.bits).view(np.uint64)).sum())

    @cached_property
    def bounds(self) -> Box | None:
        if not len(self.places):
            return None
        if self.places.dtype == object:
            xs, ys = self.places.T
            rim = (xs == xs.min()) | (xs == xs.max()) | (ys == ys.min()) | (ys == ys.max())
            return Box.around(
                _bounds(np.zeros(2, np.int64), leaf[None]).moved(x * SIDE, y * SIDE)
                for (x, y), leaf in zip(self.places[rim], self.bits[rim], strict=True)
            ).moved(self.x, self.y)
        return _bounds(self.places.ravel(), self.bits).moved(self.x, self.y)

    def moved(self, dx: int, dy: int) -> Self:
        return type(self)(self.x + dx, self.y + dy, self.places, self.bits)

    def mosaic(self, window: Box | None = None) -> "Mosaic":
        if window is None or self.bounds is None or window.holds(self.bounds):
            return self
        window = window.overlap(self.bounds).moved(-self.x, -self.y)
        if not window.area:
            return self.empty(self.planes)
        first = np.array([window.x >> LEVEL, window.y >> LEVEL], self.places.dtype)
        last = np.array([window.right - 1 >> LEVEL, window.bottom - 1 >> LEVEL], self.places.dtype)
        inside = ((self.places >= first) & (self.places <= last)).all(axis=1)
        places = self.places[inside] - first
        if max(window.width, window.height) < limits.FLAT_SPAN:
            places = places.astype(np.int64)
        x, y = self.x + int(first[0]) * SIDE, self.y + int(first[1]) * SIDE
        return Mosaic(x, y, places, self.bits if inside.all() else self.bits[inside])
