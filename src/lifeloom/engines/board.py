"""The board engine: steps every cell of a bounded grid, hundreds to an instruction."""

import math

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells
from lifeloom.cells.forest import Work
from lifeloom.engines import board_pass
from lifeloom.engines.base import Engine, OverBudgetError
from lifeloom.kernels.sweep import sweep_kernel
from lifeloom.native.resources import allocate
from lifeloom.native.team import run_team
from lifeloom.rules import Rule

_CHUNK_BYTES = 16 << 10  # two chunks fit the first-level cache
_FEWEST_CHUNK_ROWS = 32
_CARRIED_BYTES = 256 << 10  # all stages' carried rows fit the second
_WORDS_A_THREAD = 1 << 19  # of words times generations: less does not repay waking a thread
_WORK_A_YIELD = 1 << 31  # words times generations times gates, for each thread


class Board(Engine):
    name = "board"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        return None if rule.grid.box else "it needs a bounded grid, such as B3/S23:T256,256"

    def load(self, cells: Cells) -> None:
        box = self.rule.grid.frame(Box(0, 0, 0, 0))
        if not self.budget.allows(3 * cells.planes * box.area // 8):
            raise OverBudgetError(
                f"a {box.width}x{box.height} board needs more memory than its budget"
            )
        self._bitmap = Bitmap.of(cells, box)
        self._kernel = sweep_kernel(self.rule.transition, True)

    def snapshot(self) -> Bitmap:
        return self._bitmap

    def run(self, generations: int) -> Work[None]:
        transition, box = self.rule.transition, self._bitmap.box
        shape = planes, height, words = self._bitmap.words.shape
        size, reach, pitch = planes * height * words, transition.reach, board_pass.row_pitch(words)
        members = max(
            1,
            min(
                self.budget.threads,
                size * generations // _WORDS_A_THREAD,
                size >> 10,
                height // (64 * reach),
            ),
        )
        band = -(-height // members)
        # Longer passes copy the board less often, and repeat more of the neighbouring bands' work.
        longest = max(
            1,
            min(
                math.isqrt(2 * band // reach),
                _CARRIED_BYTES // (16 * reach * planes * pitch),
                generations,
            ),
        )
        chunk = max(_CHUNK_BYTES // (8 * planes * pitch), _FEWEST_CHUNK_ROWS * reach)
        chunk = min(chunk, band + 2 * reach * longest)
        scratch = allocate(
            members * board_pass.scratch_words(pitch, planes, reach, chunk, longest), np.int64
        )
        spare = allocate(size, np.int64) if generations > longest else scratch
        stride = max(1, _WORK_A_YIELD // (planes * band * pitch * transition.cost))
        while generations:
            count = min(generations, stride)
            result = allocate(size, np.int64)
            run_team(
                members,
                board_pass.run_passes,
                self._bitmap.words.ravel(),
                result,
                spare,
                scratch,
                self._kernel.address,
                planes,
                box.width,
                height,
                pitch,
                reach,
                self.rule.grid.kind == "T",
                chunk,
                longest,
                self.generation & 1,
                count,
            )
            self._bitmap = Bitmap(box, result.reshape(shape))
            self.generation += count
            generations -= count
            yield
