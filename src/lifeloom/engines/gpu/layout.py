"""Where each cell of some boards lies in a slab: the GPU's rectangle of 32-bit words.

Each board is cut into 1, 2, ... or 32 horizontal strips, and each strip takes one bit of every word
of a sheet. So a cell's neighbours are the same bit of other words. Sheets lie side by side, each
in a rim that repeats what is beyond its strips, as far as one pass can see:

    +-----------------+-----------------+
    |  +-----------+  |  +-----------+  |     above and below: rows of the neighbouring strips
    |  |  sheet 0  |  |  |  sheet 1  |  |     left and right: the far side of a torus, or nothing
    |  +-----------+  |  +-----------+  |
    +-----------------+-----------------+

Strip s of k starts at row s * height // k. All are equally tall, so some share a row with the
next; the two copies evolve alike. A slab with several planes repeats all this for each.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lifeloom.kernels.cuda.thread import BITS
from lifeloom.native.jit import Array

_ROW_ALIGNMENT = 32  # words: a cache line


@dataclass(frozen=True)
class Layout:
    count: int  # of boards
    width: int
    height: int
    wraps: bool
    rim: int
    strips: int

    @classmethod
    def smallest(cls, count: int, width: int, height: int, wraps: bool, rim: int) -> "Layout":
        cuts = (cls(count, width, height, wraps, rim, 1 << k) for k in range(BITS.bit_length()))
        return min(cuts, key=lambda layout: layout.words)

    @cached_property
    def sheets(self) -> int:
        return -(-self.count * self.strips // BITS)

    @cached_property
    def rows(self) -> int:
        """Less the rim."""
        return -(-self.height // self.strips)

    @cached_property
    def sheet_pitch(self) -> int:
        return self.width + 2 * self.rim

    @cached_property
    def columns(self) -> int:
        return -(-self.sheets * self.sheet_pitch // _ROW_ALIGNMENT) * _ROW_ALIGNMENT

    @cached_property
    def words(self) -> int:
        """In one plane."""
        return self.columns * (self.rows + 2 * self.rim)

    @cached_property
    def _tops(self) -> list[int]:
        return [strip * self.height // self.strips for strip in range(self.strips)]

    def _terms(self, y: int) -> list[tuple[int, int, int]]:
        """A row of the rim, as rows of the sheet, each to be rotated left and masked."""
        first_strips = sum(1 << bit for bit in range(0, BITS, self.strips))
        masks: dict[tuple[int, int], int] = defaultdict(int)
        for strip, top in enumerate(self._tops):
            if self.wraps or 0 <= top + y < self.height:
                row = (top + y) % self.height
                holder = ((row + 1) * self.strips - 1) // self.height
                masks[row - self._tops[holder], (strip - holder) % BITS] |= first_strips << strip
        return [(*source, mask) for source, mask in masks.items()]

    def end_terms(self) -> Array:
        """(rows of the rim, terms, 3), from the top. Terms that are not needed have no mask."""
        rows = [*range(-self.rim, 0), *range(self.rows, self.rows + self.rim)]
        terms = list(map(self._terms, rows))
        most = max(1, *map(len, terms))
        return np.array([row + [(0, 0, 0)] * (most - len(row)) for row in terms], np.uint32)

    def row_masks(self, margin: int) -> Array:
        """The bits that are on a board, in each row from `margin` above to `margin` below."""
        masks = np.full(self.rows + 2 * margin, 2**BITS - 1, np.uint32)
        for y in *range(-margin, 0), *range(self.rows, self.rows + margin):
            masks[margin + y] = sum(mask for *_, mask in self._terms(y))
        return masks
