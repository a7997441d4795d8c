"""Runs a bounded grid that is far larger than the pattern on it.

Until the pattern could touch an edge, the grid might as well be the infinite plane. At an edge, a
grid of moderate size is handed to the board engine. On a larger one, the reference engine steps
the rim a generation at a time while the plane's engines step the rest.
"""

from lifeloom.cells import Cells, algebra
from lifeloom.cells.forest import Work
from lifeloom.engines.auto import Auto
from lifeloom.engines.base import Engine
from lifeloom.engines.board import Board
from lifeloom.engines.reference import Reference
from lifeloom.rules import Rule

_SMALL_AREA = 1 << 24  # a board of this size is always cheap enough
_MODERATE_AREA = 1 << 31
_CELLS_A_LIVE_CELL = 1 << 12  # a sparser pattern runs faster on the plane


class Vast(Engine):
    name = "auto"

    @staticmethod
    def suits(rule: Rule, cells: Cells) -> bool:
        box = rule.grid.box
        if not box or box.area <= _SMALL_AREA or Auto.objection(Rule.of(rule.transition)):
            return False
        return box.area > _CELLS_A_LIVE_CELL * cells.population

    def load(self, cells: Cells) -> None:
        self._plane = Rule.of(self.rule.transition)
        self._engine: Engine = Auto(self._plane, cells, self.generation, self.budget)

    def snapshot(self) -> Cells:
        return self._engine.snapshot()

    @property
    def working_name(self) -> str:
        return self._engine.working_name

    def run(self, generations: int) -> Work[None]:
        target, grid, reach = (
            self.generation + generations,
            self.rule.grid.box,
            self.rule.transition.reach,
        )
        assert grid
        while left := target - self.generation:
            if (box := self.bounds) and not isinstance(self._engine, Board):
                gap = min(
                    box.x - grid.x, box.y - grid.y, grid.right - box.right, grid.bottom - box.bottom
                )
                if (
                    gap < 64 * reach
                    and grid.area <= _MODERATE_AREA
                    and self.budget.allows(grid.area)
                ):
                    self._engine = Board(self.rule, self.snapshot(), self.generation, self.budget)
                elif gap < reach:
                    yield from self._step_at_edge()
                    continue
                else:
                    left = min(left, gap // reach)
            yield from self.follow(self._engine, left)

    def _step_at_edge(self) -> Work[None]:
        cells, grid, reach = self.snapshot(), self.rule.grid.box, self.rule.transition.reach
        assert grid
        near_edges = algebra.difference(cells, algebra.clip(cells, grid.grown(-2 * reach)))
        rim = Reference(self.rule, near_edges, self.generation, self.budget)
        plane = Auto(self._plane, cells, self.generation, self.budget)
        yield from rim.run(1)
        yield from plane.run(1)
        middle = grid.grown(-reach)
        self.generation += 1
        self.load(algebra.overwrite(rim.snapshot(), middle, algebra.clip(plane.snapshot(), middle)))
        yield
