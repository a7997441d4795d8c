"""What a bounded grid's edges mean for analysis, which otherwise works on the plane."""

import itertools

import numpy as np

from lifeloom.analysis import points
from lifeloom.box import Box
from lifeloom.native.jit import Array
from lifeloom.rules import Grid


def _wrapping_sides(grid: Grid) -> list[tuple[int, int]]:
    """The axes along which the grid repeats with no twist or shift, and their lengths."""
    sides = enumerate((grid.width, grid.height)) if grid.kind == "T" and grid.is_plain else ()
    return [(axis, side) for axis, side in sides if side]


def allows_drift(grid: Grid, dx: int, dy: int) -> bool:
    """Whether the grid looks the same after this move."""
    wrapping = dict(_wrapping_sides(grid))
    moves = enumerate([(dx, grid.width), (dy, grid.height)])
    return all(axis in wrapping or not (move and side) for axis, (move, side) in moves)


def wrapped(cells: Array, grid: Grid) -> Array:
    cells = cells.copy()
    for axis, side in _wrapping_sides(grid):
        cells[:, axis] = (cells[:, axis] + side // 2) % side - side // 2
    return points.in_order(cells)


def unwrapped(cells: Array, grid: Grid) -> Array:
    """The cells of a torus that is cut open at its widest gaps, and not at its seams."""
    cells = cells.copy()
    for axis, side in _wrapping_sides(grid):
        used = np.unique(cells[:, axis])
        first = used[np.diff(used, prepend=used[-1] - side).argmax()]
        cells[:, axis] = (cells[:, axis] - first) % side + first
    return points.in_order(cells)


def with_margin(cells: Array, grid: Grid, margin: int) -> tuple[Array, Box]:
    """The cells with some of their repeats across the seams, and the box that has each once."""
    frame = grid.frame(points.bounds(cells))
    shifts = [[0], [0]]
    for axis, side in _wrapping_sides(grid):
        shifts[axis] += [-side, side]
    cells = np.concatenate([points.moved(cells, *shift) for shift in itertools.product(*shifts)])
    return points.in_order(points.within(cells, frame.grown(margin))), frame
