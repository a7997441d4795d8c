"""Steps many small boards at once, one in each bit of a word.

A sheet holds 64 boards: bit b of sheet[plane, y, x] belongs to board b. A cell's neighbours are then
the same bit of other words, so the kernel needs no shifts and no width wastes any bits. Around the
boards runs a border of ghost cells, refreshed each generation from a list of (ghost, source).
"""

import functools

import numpy as np

from lifeloom.kernels.sweep import VECTOR_WORDS, sweep_kernel
from lifeloom.native.instructions import address, atomic_add, call
from lifeloom.native.jit import Array, compiled, helper
from lifeloom.native.resources import allocate
from lifeloom.native.team import meet, run_team, team_size
from lifeloom.rules import Grid, Rule

LANES = 64
_WORK_A_CALL = 1 << 29  # words times generations times gates, for each thread
_WORDS_A_THREAD = 1 << 18


class _Layout:
    def __init__(self, grid: Grid, reach: int) -> None:
        box = grid.box
        assert box
        margin = -(-reach // VECTOR_WORDS) * VECTOR_WORDS
        self.pitch = margin + -(-(box.width + reach) // VECTOR_WORDS) * VECTOR_WORDS
        self.origin = reach * self.pitch + margin
        self.plane_pitch = (box.height + 2 * reach + 1) * self.pitch

        def place(x: int, y: int) -> int:
            return self.origin + (y - box.y) * self.pitch + x - box.x

        # Word 0 is outside the border and stays zero, so it is the source beyond a dead edge.
        pairs = [
            (place(*ghost), place(*source) if source else 0) for ghost, source in grid.border(reach)
        ]
        self.ghosts = np.array(pairs, np.uint32).ravel()


_layout = functools.lru_cache(16)(_Layout)


@helper
def _slice_in(
    sheet: Array, start: int, pitch: int, boards: Array, first: int, plane: int, octets: Array
) -> None:
    """Gather eight boards into a byte a cell, which vectorises well, then bytes into words."""
    count, height, width = boards.shape
    for group in range(8):
        merged = octets[group]
        merged[:] = 0
        for board in range(first + 8 * group, min(first + 8 * group + 8, count)):
            states, read, bit = (
                boards[board].reshape(-1),
                np.uint8(1 << plane),
                np.uint8(1 << (board & 7)),
            )
            for cell in range(merged.size):
                merged[cell] |= bit if states[cell] & read else np.uint8(0)
    for y in range(height):
        row, cells = sheet[start + y * pitch :], octets[:, y * width :]
        for x in range(width):
            word = 0
            for group in range(8):
                word |= np.int64(cells[group, x]) << 8 * group
            row[x] = word
