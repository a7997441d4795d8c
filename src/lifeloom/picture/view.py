"""Which cells are on a screen, and where.

The plane has no limits, so the centre is a pair of fixed-point integers, and only distances from
it become floats. Zoomed out, cells are drawn in square blocks of one or two pixels. A hexagonal
rule's rows each lie half a cell left of the one above, which puts its six neighbours around a cell.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from lifeloom import limits
from lifeloom.box import Box

Point = tuple[float, float]

FRACTION_BITS = 16
CLOSEST, FARTHEST = 7.0, -float(limits.TREE_LEVELS)
LEGIBLE_PIXELS = 10
HEXAGON_ROW = math.sqrt(3) / 2

_OFF_SCREEN = 1 << 50  # as good as any greater distance


@dataclass(frozen=True)
class View:
    width: int = 640  # pixels
    height: int = 480
    x: int = 0
    y: int = 0
    zoom: float = 4.0  # a cell is 2^zoom pixels wide
    is_hexagonal: bool = False
    letter_pixels: int | None = None  # in a terminal, the height of a character

    @cached_property
    def block_level(self) -> int:
        """A block is 2^this cells a side."""
        return max(math.ceil(-self.zoom - 1e-9), 0)

    @cached_property
    def block_pixels(self) -> float:
        return 2 ** (self.zoom + self.block_level)

    @property
    def is_coarse(self) -> bool:
        """A terminal's pixels are so large that a cell is kept to a power of two of them."""
        return self.letter_pixels is not None

    @property
    def is_legible(self) -> bool:
        """Whether a cell has room for a digit."""
        return self.block_pixels >= (self.letter_pixels or LEGIBLE_PIXELS)

    @property
    def shear(self) -> Point:
        """How far a step down the rows goes on the screen, in cell widths."""
        return (-0.5, HEXAGON_ROW) if self.is_hexagonal else (0.0, 1.0)

    def _distance(self, across: float, down: float) -> tuple[int, int]:
        """Pixels -> fixed-point cells."""
        rows = down / self.shear[1]
        unit = (1 << FRACTION_BITS) / self.block_pixels
        columns = across - rows * self.shear[0]
        return round(columns * unit) << self.block_level, round(rows * unit) << self.block_level

    def blocks(self, fixed: int) -> float:
        """A fixed-point distance in blocks."""
        near = max(min(fixed >> self.block_level, _OFF_SCREEN), -_OFF_SCREEN)
        return near / (1 << FRACTION_BITS)

    def pixel(self, x: int, y: int) -> Point:
        """Where a cell's top-left corner is."""
        columns = self.blocks((x << FRACTION_BITS) - self.x) * self.block_pixels
        rows = self.blocks((y << FRACTION_BITS) - self.y) * self.block_pixels
        return self.width / 2 + columns + rows * self.shear[0], self.height / 2 + rows * self.shear[
            1
        ]

    def middle(self, x: int, y: int) -> Point:
        left, top = self.pixel(x, y)
        half = 2**self.zoom / 2
        return left + half * (1 + self.shear[0]), top + half * self.shear[1]

    def cell(self, across: float, down: float) -> tuple[int, int]:
        """The cell at a pixel."""
        dx, dy = self._distance(across - self.width / 2, down - self.height / 2)
        x, y = self.x + dx >> FRACTION_BITS, self.y + dy >> FRACTION_BITS
        if not self.is_hexagonal:
            return x, y
        near = [(x + dx, y + dy) for dx in (0, -1, 1) for dy in (0, -1, 1)]
        return min(near, key=lambda cell: math.dist(self.middle(*cell), (across, down)))

    @cached_property
    def window(self) -> Box:
        """The cells that may be on the screen."""
        dx, dy = self._distance(self.width / 2, self.height / 2)
        x, y, more = self.x >> FRACTION_BITS, self.y >> FRACTION_BITS, 1 << self.block_level
        dx, dy = (dx >> FRACTION_BITS) + more, (dy >> FRACTION_BITS) + more
        return Box.between(x - dx, y - dy, x + dx + more, y + dy + more)

    def panned(self, across: float, down: float) -> Self:
        """The cells move by so many pixels."""
        dx, dy = self._distance(across, down)
        return replace(self, x=self.x - dx, y=self.y - dy)

    def zoomed(self, zoom: float, about: Point | None = None) -> Self:
        """What is at one pixel stays there."""
        across, down = (about[0] - self.width / 2, about[1] - self.height / 2) if about else (0, 0)
        centred, zoom = self.panned(-across, -down), math.floor(zoom) if self.is_coarse else zoom
        return replace(centred, zoom=min(max(zoom, FARTHEST), CLOSEST)).panned(across, down)

    def centred(self, box: Box) -> Self:
        x, y = 2 * box.x + box.width, 2 * box.y + box.height
        return replace(self, x=x << FRACTION_BITS - 1, y=y << FRACTION_BITS - 1)

    def fitted(self, box: Box, share: float = 1.0, closest: float = CLOSEST) -> Self:
        """The box in the middle, taking up a share of the screen."""
        width = box.width + box.height // 2 * self.is_hexagonal
        zoom = min(
            math.log2(share * self.width) - math.log2(width),
            math.log2(share * self.height / self.shear[1]) - math.log2(box.height),
        )
        return self.zoomed(min(zoom, closest)).centred(box)

    def sharpened(self, largest: int) -> Self:
        """Zoomed out just enough that a block is a whole number of pixels, up to `largest`."""
        pixels = min(math.floor(self.block_pixels + 1e-9), largest)
        return self.zoomed(math.log2(pixels) - self.block_level)
