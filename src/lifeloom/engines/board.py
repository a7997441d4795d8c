"""The board engine: steps every cell of a rectangle, hundreds to an instruction.

The rectangle is a bounded grid. Along an unbounded axis it is the pattern's extent, with a margin
that is renewed before the pattern can cross it.
"""

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells
from lifeloom.cells.bitmap import clear_spare_bits, pack
from lifeloom.engines import board_pass
from lifeloom.engines.base import Engine
from lifeloom.engines.sheets import Sheets
from lifeloom.kernels.target import host
from lifeloom.native.jit import Array
from lifeloom.rules import Grid, Transition, Wiring
from lifeloom.work import Work, chunks, complete

_WORK_A_YIELD = 1 << 31  # words times generations times gates, for each thread
_INTERACTIVE_WORK = _WORK_A_YIELD // 8
_MARGIN = 64  # cells, at least


def _twisted(
    wiring: Wiring, grid: Grid, words: Array, width: int, first: int, count: int, threads: int
) -> Array:
    sheets = Sheets(wiring, grid, 1, threads)
    sheets.packed[0], sheets.generation = words, first
    complete(sheets.run(count))
    words = sheets.packed[0].copy()
    clear_spare_bits(words, width)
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
            free_span = box.width * (not grid.width) + box.height * (not grid.height)
            margin = max(_MARGIN, free_span // 32)
            generations = min(generations, max(margin // reach, 1))
            box = grid.frame(box.grown(generations * reach))
        bits_a_cell = 3 * cells.planes if self.rule.transition.has_circuit else 80
        self.budget.require_board(bits_a_cell * box.height * (box.width + 63) // 8)
        return Bitmap.of(cells, box), generations

    def run(self, generations: int) -> Work[None]:
        wiring, grid, threads = self.rule.transition, self.rule.grid, self.budget.threads
        step, weight = (board_pass.advance, 1) if grid.is_plain else (_twisted, 8 * threads)
        allowance = _INTERACTIVE_WORK if self.budget.is_interactive else _WORK_A_YIELD
        allowance = int(allowance / host().slowness)
        while generations:
            board, count = self._board(generations if wiring.has_circuit else 1)
            if wiring.has_circuit:
                work = weight * (board.words.size + 8 * board.box.height) * wiring.cost
                sharing = min(threads, 1 + board.box.height // 256)
                count = min(count, max(1, allowance * sharing // work))
                cells = board.words, board.box.width
                words = step(wiring, grid, *cells, self.generation, count, threads)
            else:
                words = yield from _as_array(wiring, grid, board, self.generation)
            self._cells = Bitmap(board.box, words)
            self.generation += count
            generations -= count
            yield
