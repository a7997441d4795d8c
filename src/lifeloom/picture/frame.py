"""Everything that a screen shows of the cells at one moment. Each kind of screen draws it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lifeloom.box import Box
from lifeloom.native.jit import Array
from lifeloom.picture.view import FRACTION_BITS, View

Rectangle = tuple[float, float, float, float]  # left, top, width and height, in blocks

BORN, DIES, STAYS = 1, 2, 3  # in the layer of fates
_MARGIN = 1 << 12  # blocks beyond the screen at which a rectangle is cut off


class Layer(NamedTuple):
    """A byte for each block, from a column and a row on. 0 draws nothing."""

    values: Array
    column: int = 0
    row: int = 0

    def trimmed(self) -> Self:
        """Less its empty margins."""
        rows = np.flatnonzero(self.values.max(axis=1, initial=0))
        if not rows.size:
            return type(self)(self.values[:0, :0])
        band = self.values[rows[0] : rows[-1] + 1]
        columns = np.flatnonzero(band.max(axis=0))
        left, right = int(columns[0]), int(columns[-1]) + 1
        return type(self)(band[:, left:right], self.column + left, self.row + int(rows[0]))


@dataclass
class Frame:
    """Positions count blocks from the cell (x, y), which is just off the screen."""

    view: View
    x: int
    y: int
    palette: bytes
    # "cells" has shades; "held" is not 0 under a pattern about to be placed; "counts" has the live
    # neighbours; and "fates" has BORN, DIES or STAYS.
    layers: dict[str, Layer]
    boxes: dict[str, Rectangle] = field(default_factory=dict)  # "board", "selection", "cursor"...
    labels: list[tuple[Rectangle, str]] = field(default_factory=list)

    @cached_property
    def corner(self) -> tuple[float, float]:
        """The pixel that positions count from."""
        return self.view.pixel(self.x, self.y)

    def colour(self, shade: int) -> tuple[int, ...]:
        return tuple(self.palette[3 * shade : 3 * shade + 3])

    @property
    def is_dark(self) -> bool:
        return sum(self.colour(0)) < 3 * 128

    def rectangle(self, box: Box) -> Rectangle:
        left, top, right, bottom = (
            min(max(self.view.blocks(edge << FRACTION_BITS), -_MARGIN), 4 * _MARGIN)
            for edge in (box.x - self.x, box.y - self.y, box.right - self.x, box.bottom - self.y)
        )
        return left, top, right - left, bottom - top

    def layer(self, values: Array, x: int, y: int) -> Layer:
        """For blocks that start at a cell."""
        level = self.view.block_level
        return Layer(values, x - self.x >> level, y - self.y >> level).trimmed()
