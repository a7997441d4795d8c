"""The tiles engine: steps the parts of the infinite plane that are changing, and no others.

This file owns the arrays and plans the passes. tiles_pass.py has the layout and makes them.
"""

import numpy as np

from lifeloom.cells import Cells, Tree
from lifeloom.cells.canvas import Canvas
from lifeloom.cells.forest import Work
from lifeloom.cells.pairs import new_table, number_pairs
from lifeloom.engines import tiles_pass as passes
from lifeloom.engines.base import Engine, OverBudgetError
from lifeloom.engines.tiles_pass import (
    AWAKE,
    LINKS,
    PASSES_DONE,
    QUEUED,
    SIDE_READ,
    SIDE_WORDS,
    STATE_LINE,
)
from lifeloom.kernels.tile import PLANE_WORDS, RIM, tile_kernels
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate
from lifeloom.native.team import run_team
from lifeloom.rules import Rule

_WORK_A_YIELD = 1 << 21  # visits times gates
_MOST_PASSES = 1 << 20
_WORK_A_THREAD = 500  # in a pass: with less, meeting after it costs more than the thread gives
_SPARE_TILES = 2048


class Tiles(Engine):
    name = "tiles"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not rule.grid.is_infinite_plane:
            return "it needs the infinite plane"
        return f"it needs a range of at most {RIM}" if rule.transition.reach > RIM else None

    def load(self, cells: Cells) -> None:
        if isinstance(cells, Tree):  # before it is unfolded
            self._check_budget(cells.leaf_count)
        mosaic, transition = cells.mosaic(), self.rule.transition
        leaf_places = mosaic.flat_places()
        self._origin = mosaic.x, mosaic.y
        self._kernels = tile_kernels(transition)
        self._state = np.zeros(STATE_LINE * (1 + 2 * self.budget.threads), np.int64)
        self._state[SIDE_WORDS] = transition.planes * PLANE_WORDS
        self._allocate(6 * len(mosaic.places), 3 * len(mosaic.places) // 2)
        passes.paint_tiles(*self._arrays, leaf_places, mosaic.bits.ravel())
        # Tiles may sleep through a pass only if it is as long as the last one from the same side.
        self._pass_lengths = [0, 0]
        self._snapshot: Cells | None = cells

    @property
    def _arrays(self) -> tuple[Array, Array, Array, Array, Array]:
        return self._cells, self._links, self._places, self._table, self._state

    @property
    def count(self) -> int:
        return int(self._places[0])

    @property
    def awake(self) -> int:
        return int(self._state[AWAKE])

    def _check_budget(self, tiles: int) -> None:
        # Twice the cells' bytes, for the links and the queues, and for moving to larger arrays.
        if not self.budget.allows(16 * PLANE_WORDS * self.rule.transition.planes * tiles):
            raise OverBudgetError("the tiles engine needs more memory than its budget")

    def _allocate(self, capacity: int, likely: int) -> None:
        """Start anew, with room for `capacity` tiles. Only the `likely` ones will take memory."""
        self._check_budget(likely)
        self._budgeted = likely + _SPARE_TILES
        tile_words = 2 * int(self._state[SIDE_WORDS])
        capacity += _SPARE_TILES
        cells = allocate(capacity * tile_words, np.uint32)
        links = allocate(capacity * LINKS, np.uint32)
        places = allocate(2 * capacity, np.int64)
        queues = allocate(2 * self.budget.threads * capacity, np.uint32)
        cells[:tile_words] = places[0] = 0
        links[:LINKS] = np.arange(LINKS) % 4 == QUEUED
        self._cells, self._links, self._places, self._queues, self._table = (
            cells,
            links,
            places,
            queues,
            new_table(capacity),
        )

    def _queue(self) -> Array:
        return self._queues.reshape(2, -1)[self._state[SIDE_READ], : self.awake]

    def _make_room(self, more: int) -> None:
        """Drop the tiles that are blank and asleep, and leave room for this many new ones."""
        count = self.count + 1
        if count <= self._budgeted and count + more < self._places.size // 2:
            return
        cells = self._cells.reshape(-1, 2 * self._state[SIDE_WORDS])[:count]
        places = self._places.reshape(-1, 2)[:count]
        is_awake = np.zeros(count, bool)
        is_awake[self._queue()] = True
        kept = np.flatnonzero(is_awake | (np.bitwise_or.reduce(cells.view(np.uint64), axis=1) != 0))
        kept = kept[np.lexsort(places[kept].T)]  # neighbours in the plane become so in memory
        self._allocate(2 * kept.size + more, 2 * kept.size)
        np.take(cells, kept, 0, self._cells.reshape(-1, cells.shape[1])[1 : kept.size + 1], "clip")
        numbers = np.empty(kept.size, np.int32)
        self._places[0] = number_pairs(self._table, self._places, places[kept].ravel(), numbers)
        passes.relink(self._links, self._places, self._table)
        awake = np.flatnonzero(is_awake[kept]) + 1
        self._state[AWAKE] = awake.size
        self._queue()[:] = awake
        self._links[awake * LINKS + 4 * self._state[SIDE_READ] + QUEUED] = 1

    def snapshot(self) -> Cells:
        if self._snapshot is None:
            canvas = Canvas(self.rule.transition.planes, 6 * self.count)
            passes.paint_leaves(self._cells, self._places, self._state, *canvas.arrays)
            self._snapshot = canvas.finish(*self._origin)
        return self._snapshot

    def run(self, generations: int) -> Work[None]:
        longest = RIM // self.rule.transition.reach
        while generations:
            length = min(generations, longest)
            wanted, side = generations // length, int(self._state[SIDE_READ])
            if self._pass_lengths[side] != length:
                self._make_room(3 * self.count)
                passes.wake_all(*self._arrays, self._queues)
                self._pass_lengths[side] = length
            if self._pass_lengths[1 - side] != length:
                wanted = 1
            if self.awake == 0 and wanted > 1:
                done = wanted & ~1
            else:
                self._make_room(3 * self.awake)
                done = self._make_passes(length, min(wanted, _MOST_PASSES))
            self.generation += done * length
            generations -= done * length
            yield

    def _make_passes(self, length: int, wanted: int) -> int:
        awake, cost = self.awake, self.rule.transition.cost
        tiles_a_thread = _WORK_A_THREAD // cost + 1
        members = max(1, min(self.budget.threads, awake // tiles_a_thread))
        # The call returns early if a team of another size would suit.
        fewest = members * tiles_a_thread * 2 // 3 if members > 1 else min(awake, 1)
        most = 2 * max(awake, tiles_a_thread) if members < self.budget.threads else 1 << 62
        kernels = [kernel.address for kernel in self._kernels]
        self._snapshot = None
        if members > 1:  # the order drifts, until the members' shares are mixed and share memory
            x, y = self._places.reshape(-1, 2).take(queue := self._queue(), axis=0).T
            queue[:] = queue[np.argsort((y << 24) + x)]
        run_team(
            members,
            passes.run_passes,
            *self._arrays,
            self._queues,
            *kernels,
            self.generation & 1,
            length,
            wanted,
            _WORK_A_YIELD // cost + 1,
            fewest,
            most,
        )
        return int(self._state[PASSES_DONE])
