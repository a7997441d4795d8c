"""Runs a bounded grid that is far larger than the pattern on it.

Until the pattern could touch an edge, the grid might as well be the infinite plane. At an edge, a
grid of moderate size is handed to the board engine. On a larger one, the reference engine steps
the rim a generation at a time while the plane's engines step the rest.
"""

from lifeloom.box import Box
from lifeloom.cells import Cells, algebra
from lifeloom.engines.auto import Auto
from lifeloom.engines.base import Engine
from lifeloom.engines.board import Board
from lifeloom.engines.reference import Reference
from lifeloom.rules import Grid, Rule
from lifeloom.work import Work

_SMALL_AREA = 1 << 24  # a board of this size is always cheap enough
_MODERATE_AREA = 1 << 31
_CELLS_A_LIVE_CELL = 1 << 12  # a sparser pattern runs faster on the plane
_NEAR = 64  # generations from an edge


def _area(grid: Grid, cells: Cells) -> int:
    """Of the board that would hold the cells."""
    box = grid.box or grid.frame((cells.bounds or Box(0, 0, 0, 0)).grown(_NEAR))
    return max(box.width, 64) * box.height


class Vast(Engine):
    name = "auto"

    @staticmethod
    def suits(rule: Rule, cells: Cells) -> bool:
        if rule.grid.is_infinite_plane or (area := _area(rule.grid, cells)) <= _SMALL_AREA:
            return False
        return area > _CELLS_A_LIVE_CELL * cells.population

    def _on_plane(self, cells: Cells, generation: int) -> Engine:
        plane = Rule.of(self.rule.transition)
        return (Board if Auto.objection(plane) else Auto)(plane, cells, generation, self.budget)

    def load(self, cells: Cells) -> None:
        self._engine = self._on_plane(cells, self.generation)

    def snapshot(self) -> Cells:
        return self._engine.snapshot()

    @property
    def working_name(self) -> str:
        return self._engine.working_name

    def run(self, generations: int) -> Work[None]:
        target, reach = self.generation + generations, self.rule.transition.reach
        while left := target - self.generation:
            if self._engine.rule.grid.is_infinite_plane and (box := self.bounds):
                grid = self.rule.grid.frame(box.grown((left + _NEAR) * reach))
                gap = min(
                    box.x - grid.x, box.y - grid.y, grid.right - box.right, grid.bottom - box.bottom
                )
                area = _area(self.rule.grid, self.snapshot())
                if gap < _NEAR * reach and area <= _MODERATE_AREA and self.budget.allows(area):
                    self._engine = Board(self.rule, self.snapshot(), self.generation, self.budget)
                elif gap < reach:
                    yield from self._step_at_edge(grid)
                    continue
                else:
                    left = min(left, gap // reach)
            yield from self.follow(self._engine, left)

    def _step_at_edge(self, grid: Box) -> Work[None]:
        cells, reach = self.snapshot(), self.rule.transition.reach
        near_edges = algebra.difference(cells, algebra.clip(cells, grid.grown(-2 * reach)))
        rim = Reference(self.rule, near_edges, self.generation, self.budget)
        plane = self._on_plane(cells, self.generation)
        yield from rim.run(1)
        yield from plane.run(1)
        middle = grid.grown(-reach)
        cells = algebra.overwrite(rim.snapshot(), middle, algebra.clip(plane.snapshot(), middle))
        self._engine, self.generation = self._on_plane(cells, rim.generation), rim.generation
        yield
