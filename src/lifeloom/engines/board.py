"""The board engine: steps every cell of a rectangle, hundreds to an instruction.

The rectangle is a bounded grid. Along an unbounded axis it is the pattern's extent, with a margin
that is renewed before the pattern can cross it.
"""

import math

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells
from lifeloom.cells.bitmap import clear_spare_bits, pack
from lifeloom.cells.forest import Work, chunks, complete
from lifeloom.engines import board_pass
from lifeloom.engines.base import Engine, OverBudgetError
from lifeloom.engines.sheets import Sheets
from lifeloom.kernels.sweep import sweep_kernel
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate
from lifeloom.native.team import run_team
from lifeloom.rules import Grid, Transition, Wiring

_CHUNK_BYTES = 16 << 10  # two chunks fit the first-level cache
_FEWEST_CHUNK_ROWS = 32
_CARRIED_BYTES = 256 << 10  # all stages' carried rows fit the second
_WORDS_A_THREAD = 1 << 19  # of words times generations: less does not repay waking a thread
_WORK_A_YIELD = 1 << 31  # words times generations times gates, for each thread
_MARGIN = 64  # cells, at least


def _pipelined(
    wiring: Wiring, grid: Grid, board: Bitmap, first: int, count: int, threads: int
) -> Array:
    shape = planes, height, words = board.words.shape
    size, reach, pitch = planes * height * words, wiring.reach, board_pass.row_pitch(words)
    members = max(
        1, min(threads, size * count // _WORDS_A_THREAD, size >> 10, height // (64 * reach))
    )
    band = -(-height // members)
    # Longer passes copy the board less often, and repeat more of the neighbouring bands' work.
    longest = max(
        1,
        min(math.isqrt(2 * band // reach), _CARRIED_BYTES // (16 * reach * planes * pitch), count),
    )
    chunk = max(_CHUNK_BYTES // (8 * planes * pitch), _FEWEST_CHUNK_ROWS * reach)
    chunk = min(chunk, band + 2 * reach * longest)
    scratch = allocate(
        members * board_pass.scratch_words(pitch, planes, reach, chunk, longest), np.int64
    )
    result = allocate(size, np.int64)
    spare = allocate(size, np.int64) if count > longest else result
    wraps_x, wraps_y = (grid.kind == "T" and side > 0 for side in (grid.width, grid.height))
    kernel = sweep_kernel(wiring, True)
    run_team(
        members,
        board_pass.run_passes,
        board.words.ravel(),
        result,
        spare,
        scratch,
        kernel.address,
        planes,
        board.box.width,
        height,
        pitch,
        reach,
        wraps_x,
        wraps_y,
        chunk,
        longest,
        first & 1,
        count,
    )
    return result.reshape(shape)


def _twisted(
    wiring: Wiring, grid: Grid, board: Bitmap, first: int, count: int, threads: int
) -> Array:
    sheets = Sheets(wiring, grid, 1, threads)
    sheets.packed[0], sheets.generation = board.words, first
    complete(sheets.run(count))
    words: Array = sheets.packed[0].copy()
    clear_spare_bits(words, grid.width)
    return words


def _as_array(transition: Transition, grid: Grid, board: Bitmap, generation: int) -> Work[Array]:
    """One generation of a rule that has no circuit."""
    reach, (height, width) = transition.reach, (states := board.to_array()).shape
    padded = np.pad(states, reach, "wrap" if grid.kind == "T" else "constant")
    for rows in chunks(height, max(_WORK_A_YIELD * 64 // (width * transition.cost), 1)):
        states[rows] = transition.step_array(padded[rows.start : rows.stop + 2 * reach], generation)
        yield
    return pack(states, transition.planes)


class Board(Engine):
    name = "board"

    def load(self, cells: Cells) -> None:
        self._cells = cells

    def snapshot(self) -> Cells:
        return self._cells

    def _board(self, generations: int) -> tuple[Bitmap, int]:
        """The cells as a bitmap, and how many of the generations it has room for."""
        cells, grid = self._cells, self.rule.grid
        if not (box := grid.box):
            box, reach = cells.bounds or Box(0, 0, 1, 1), self.rule.transition.reach
            margin = max(
                _MARGIN, (box.width * (not grid.width) + box.height * (not grid.height)) // 32
            )
            generations = min(generations, max(margin // reach, 1))
            box = grid.frame(box.grown(generations * reach))
        bits_a_cell = 3 * cells.planes if self.rule.transition.has_circuit else 80
        if not self.budget.allows(bits_a_cell * box.height * (box.width + 63) // 8):
            raise OverBudgetError(
                f"the board needs more memory than its budget of {self.budget.memory:,} bytes"
            )
        return Bitmap.of(cells, box), generations

    def run(self, generations: int) -> Work[None]:
        wiring, grid, threads = self.rule.transition, self.rule.grid, self.budget.threads
        step, weight = (_pipelined, 1) if grid.is_plain else (_twisted, 8 * threads)
        while generations:
            board, count = self._board(generations if wiring.has_circuit else 1)
            if wiring.has_circuit:
                work = weight * (board.words.size + 8 * board.box.height) * wiring.cost
                count = min(
                    count, max(1, _WORK_A_YIELD * min(threads, 1 + board.box.height // 256) // work)
                )
                words = step(wiring, grid, board, self.generation, count, threads)
            else:
                words = yield from _as_array(wiring, grid, board, self.generation)
            self._cells = Bitmap(board.box, words)
            self.generation += count
            generations -= count
            yield
