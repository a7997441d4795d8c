"""The gpu engine: a bounded board on an NVIDIA GPU. Nothing more is imported until it runs."""

from typing import TYPE_CHECKING

from lifeloom.cells import Cells
from lifeloom.engines.base import Engine
from lifeloom.rules import Rule
from lifeloom.work import Work

if TYPE_CHECKING:
    from lifeloom.engines.gpu.slab import Slab

MOST_REACH = 7


class Gpu(Engine):
    name = "gpu"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not (rule.grid.box and rule.grid.is_plain):
            return "it needs a plain torus or a bounded plane, as in B3/S23:T4096,4096"
        if rule.transition.reach > MOST_REACH:
            return f"it stops at a range of {MOST_REACH}"
        return None

    def load(self, cells: Cells) -> None:
        from lifeloom.engines.gpu import exchange

        self._slab: Slab = exchange.from_cells(cells, self.rule, self.generation, self.budget)
        self._known = self.generation, cells

    def snapshot(self) -> Cells:
        from lifeloom.engines.gpu import exchange

        if self._known[0] != self.generation:
            self._known = self.generation, exchange.to_bitmap(self._slab, self.rule)
        return self._known[1]

    def run(self, generations: int) -> Work[None]:
        return self.follow(self._slab, generations)
