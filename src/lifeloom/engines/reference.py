"""The slow, obvious engine that judges the others."""

from lifeloom.cells import Cells, Mosaic
from lifeloom.engines.base import Engine
from lifeloom.rules.grid import Cell
from lifeloom.work import Work


class Reference(Engine):
    name = "reference"

    def load(self, cells: Cells) -> None:
        self.states = cells.mosaic().to_map()

    def snapshot(self) -> Cells:
        return Mosaic.from_map(self.states, self.rule.transition.planes)

    def run(self, generations: int) -> Work[None]:
        transition, grid = self.rule.transition, self.rule.grid
        span = range(-transition.reach, transition.reach + 1)
        for _ in range(generations):
            near: set[Cell | None] = set()
            for x, y in self.states:
                near.update(grid.source(x + dx, y + dy) for dx in span for dy in span)
                yield
            following = {}
            for x, y in filter(None, near):
                around = [grid.source(x + dx, y + dy) for dx, dy in transition.neighbours]
                states = [self.states.get(cell, 0) if cell else 0 for cell in around]
                if state := transition.next_state(
                    self.states.get((x, y), 0), states, self.generation
                ):
                    following[x, y] = state
                yield
            self.states = following
            self.generation += 1
            yield
