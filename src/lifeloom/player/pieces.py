"""Changes to a pattern's cells, as the editor and the rule book make them."""

from typing import NamedTuple, Self

import numpy as np

from lifeloom import placement
from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells, Mosaic, algebra, leaves
from lifeloom.cells.bitmap import pack, row_words
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.pattern import Pattern, document_of
from lifeloom.rules import Rule
from lifeloom.work import chunks

_CELLS_A_DRAW = 1 << 22


def cells_of(pattern: Pattern) -> Cells:
    return document_of(pattern).cells


def with_cells(pattern: Pattern, cells: Cells) -> Pattern:
    return Pattern(*document_of(pattern)._replace(cells=cells))


def empty(rule: Rule) -> Pattern:
    return Pattern(Mosaic.empty(rule.transition.planes), rule)


def restated(cells: Cells, old: Rule, new: Rule) -> Cells:
    """For another rule. If that lacks some of their states, only the live cells stay."""
    old, new = Rule.of(old.transition), Rule.of(new.transition)
    try:
        return placement.adapted(cells, old, new)
    except LifeloomError:
        live = np.array([old.transition.is_counted(state) for state in range(256)], np.uint8)

        def paint(bits: Array) -> Array:
            return leaves.from_states(live[leaves.to_states(bits)], new.transition.planes)

        return algebra.repaint(cells, paint)


def converted(pattern: Pattern, rule: Rule) -> Pattern:
    """Under another rule, less the cells that are off its grid."""
    document = document_of(pattern)
    cells = restated(document.cells, document.rule, rule)
    if not rule.grid.is_infinite_plane and cells.bounds:
        cells = algebra.clip(cells, rule.grid.frame(cells.bounds))
    return Pattern(*document._replace(cells=cells, rule=rule))


def soup(box: Box, planes: int, density: float, seed: int) -> Bitmap:
    random = np.random.default_rng(seed)
    words = np.zeros((planes, box.height, row_words(box.width)), np.int64)
    for rows in chunks(box.height, _CELLS_A_DRAW // box.width + 1):
        draws = random.integers(0, 1 << 16, (rows.stop - rows.start, box.width), np.uint16)
        words[0, rows] = pack(draws < round(density * (1 << 16)), 1)[0]
    return Bitmap(box, words)


class Piece(NamedTuple):
    """Some cells, and the rectangle that they were cut from."""

    cells: Cells
    box: Box

    @classmethod
    def cut(cls, cells: Cells, box: Box) -> Self:
        return cls(algebra.clip(cells, box), box)

    def at(self, x: int, y: int) -> Self:
        dx, dy = x - self.box.x, y - self.box.y
        return type(self)(self.cells.moved(dx, dy), self.box.moved(dx, dy))

    def turned(self, swap: bool, negate_x: bool, negate_y: bool) -> Self:
        """About its middle. Rounding is towards zero, so that four quarter turns come home."""
        x, y, width, height = self.box
        cells = algebra.orient(self.at(0, 0).cells, swap, negate_x, negate_y)
        if swap:
            shift = abs(width - height) // 2 * (1 if width > height else -1)
            x, y, width, height = x + shift, y - shift, height, width
        box = Box(negate_x * (1 - width), negate_y * (1 - height), width, height)
        return type(self)(cells, box).at(x, y)

    def kept_on(self, rule: Rule) -> Self:
        """Moved as little as puts it all on the grid."""
        box, frame = self.box, rule.grid.frame(self.box)
        if box.width > frame.width or box.height > frame.height:
            raise LifeloomError(f"{box.width:,} x {box.height:,} cells do not fit on this board")
        x = min(max(box.x, frame.x), frame.right - box.width)
        return self.at(x, min(max(box.y, frame.y), frame.bottom - box.height))
