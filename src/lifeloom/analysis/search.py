"""Finds a small pattern within a large one."""

from typing import NamedTuple

import numpy as np

from lifeloom.analysis import points
from lifeloom.analysis.symmetry import SQUARE
from lifeloom.native.jit import Array


class Match(NamedTuple):
    """The box of an occurrence. It shows the pattern flipped, or not, and then rotated."""

    x: int
    y: int
    width: int
    height: int
    quarter_turns: int
    flipped: bool


def _demands(shape: Array, isolated: bool) -> dict[int, int]:
    """The state wanted at each key, counted from the shape's first cell."""
    wanted = {(y << 32) + x: state for x, y, state in (shape - shape[0] * (1, 1, 0)).tolist()}
    for key in list(wanted) if isolated else ():
        for offset in ((dy << 32) + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1)):
            wanted.setdefault(key + offset, 0)
    return wanted


def corners(cells: Array, shape: Array, isolated: bool) -> list[tuple[int, int]]:
    """The top-left of each place where a shape occurs, unturned."""
    keys, firsts = points.keys(cells, max(points.bounds(shape)[2:]) + 2), np.arange(len(cells))
    for offset, state in _demands(shape, isolated).items():
        wanted = keys[firsts] + offset
        at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        if not (firsts := firsts[cells[at, 2] * (keys[at] == wanted) == state]).size:
            break
    return [(x - int(shape[0, 0]), y) for x, y, _ in cells[firsts].tolist()]


def find(cells: Array, shape: Array, isolated: bool) -> list[Match]:
    matches, seen = [], set()
    for number, turned in enumerate(points.turned(shape, SQUARE)):
        if turned.tobytes() not in seen:
            seen.add(turned.tobytes())
            _, _, width, height = points.bounds(turned)
            for x, y in corners(cells, turned, isolated):
                matches.append(Match(x, y, width, height, number % 4, number >= 4))
    return sorted(matches, key=lambda match: (match.y, match.x))
