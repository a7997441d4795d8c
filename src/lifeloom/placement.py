"""Keeps a pattern's cells valid for its rule: within its states, and on its grid."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from lifeloom.cells import Bitmap, Cells, Mosaic, algebra, leaves
from lifeloom.engines.vast import Vast
from lifeloom.errors import LifeloomError, quote
from lifeloom.native.jit import Array
from lifeloom.numerals import spell, whole
from lifeloom.rules import Grid, Rule


def _fits(cells: Cells, grid: Grid) -> bool:
    return (
        grid.is_infinite_plane or not cells.bounds or grid.frame(cells.bounds).holds(cells.bounds)
    )


def checked(cells: Cells, rule: Rule) -> Cells:
    if not _fits(cells, rule.grid) and (box := cells.bounds):
        size, place = f"{spell(box.width)}x{spell(box.height)}", f"({spell(box.x)}, {spell(box.y)})"
        corner = f"({-(rule.grid.width // 2)}, {-(rule.grid.height // 2)})"
        raise LifeloomError(
            f"{size} cells at {place} do not fit the grid of {rule}, which starts at {corner}"
        )
    return cells


def in_working_form(cells: Cells, rule: Rule) -> Cells:
    """A bitmap for a board, since that is what its engine reads."""
    box = rule.grid.box
    return (
        Bitmap.of(cells, box)
        if box and not Vast.suits(rule, cells) and box.area <= 1 << 32
        else cells
    )


def listed(cells: Iterable[Sequence[int]] | Mapping[tuple[int, int], int], rule: Rule) -> Mosaic:
    if not isinstance(cells, Iterable):
        raise LifeloomError(f"cells must be a collection of (x, y), not {quote(cells)}")
    rows: Iterable[Any] = cells
    if isinstance(cells, Mapping):
        rows = ((*c, state) if isinstance(c, tuple) else c for c, state in cells.items())
    states = {}
    for row in rows.tolist() if isinstance(rows, np.ndarray) else rows:
        if not hasattr(row, "__len__") or len(row) not in (2, 3):
            raise LifeloomError(f"a cell is (x, y) or (x, y, state), not {quote(row)}")
        state = whole(row[2], "a state", 0) if len(row) == 3 else 1
        if state >= rule.states:
            raise LifeloomError(f"state {state} is out of range for {rule}")
        states[whole(row[0], "a cell's x"), whole(row[1], "a cell's y")] = state
    return Mosaic.from_map(
        {cell: state for cell, state in states.items() if state}, rule.transition.planes
    )


def adapted(cells: Cells, old: Rule, new: Rule) -> Cells:
    planes = new.transition.planes

    def restate(bits: Array) -> Array:
        if leaves.at_least(bits, new.states).any():
            raise LifeloomError(f"the pattern has states that are out of range for {new}")
        return np.pad(bits[:, :planes], [(0, 0), (0, max(planes - cells.planes, 0)), (0, 0)])

    if new.states < old.states or planes != cells.planes:
        cells = algebra.repaint(cells, restate)
    if not _fits(cells, new.grid) and (box := cells.bounds):
        x, y = box.middle
        cells = cells.moved(-x * bool(new.grid.width), -y * bool(new.grid.height))
    return checked(cells, new)


def translated(cells: Cells, rule: Rule, dx: int, dy: int) -> Cells:
    grid, moved = rule.grid, cells.moved(dx, dy)
    if grid.kind != "T" or not grid.is_plain or _fits(moved, grid):
        return checked(moved, rule)
    across = {dx % grid.width, dx % grid.width - grid.width} if grid.width else {dx}
    down = {dy % grid.height, dy % grid.height - grid.height} if grid.height else {dy}
    assert moved.bounds
    frame = grid.frame(moved.bounds)
    return reduce(
        algebra.union, [algebra.clip(cells.moved(x, y), frame) for x in across for y in down]
    )


def oriented(cells: Cells, rule: Rule, swap: bool, negate_x: bool, negate_y: bool) -> Cells:
    # A side of even length has one more cell before 0 than after it.
    width, height = rule.grid.width, rule.grid.height
    if swap and ((width or 1) + (height or 1)) % 2:
        raise LifeloomError(f"a quarter turn about the middle of {rule} would land between cells")
    dx, dy = negate_x * bool(width) * (width % 2 - 1), negate_y * bool(height) * (height % 2 - 1)
    return checked(algebra.orient(cells, swap, negate_x, negate_y).moved(dx, dy), rule)
