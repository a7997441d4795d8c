"""The tiles engine: steps the parts of the infinite plane that are changing, and no others.

This file owns the arrays and plans the passes. tiles_pass.py has the layout and makes them.
"""

import numpy as np

from lifeloom.cells import Cells, Tree
from lifeloom.cells.canvas import Canvas
from lifeloom.cells.pairs import new_table, number_pairs
from lifeloom.engines import tiles_pass as passes
from lifeloom.engines.base import Budget, Engine, OverBudgetError
from lifeloom.engines.tiles_pass import (
    AWAKE,
    LINKS,
    PASSES_DONE,
    QUEUED,
    SIDE_READ,
    SIDE_WORDS,
    STATE_LINE,
)
from lifeloom.kernels.target import host
from lifeloom.kernels.tile import PLANE_WORDS, RIM, tile_kernels
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate
from lifeloom.native.team import run_team
from lifeloom.rules import Rule
from lifeloom.work import Work

_WORK_A_YIELD = 1 << 21  # visits times gates
_MOST_PASSES = 1 << 20
_MOST_SHARED_PASSES = 256  # on a crowded machine, each can take milliseconds
_WORK_A_THREAD = 1000  # in a pass: with less, meeting after it costs more than the thread gives
_SPARE_TILES = 2048


def _check_budget(budget: Budget, planes: int, tiles: int) -> None:
    # Twice the cells' bytes, for the links and the queues, and for moving to a larger store.
    if not budget.allows(16 * PLANE_WORDS * planes * tiles):
        raise OverBudgetError("the tiles engine needs more memory than its budget")


class _Store:
    """Room for `capacity` tiles. Memory is taken only as they are used, so `likely` is budgeted."""

    def __init__(self, budget: Budget, planes: int, capacity: int, likely: int) -> None:
        _check_budget(budget, planes, likely)
        self.budget, self.planes = budget, planes
        self.capacity, self.budgeted = capacity + _SPARE_TILES, likely + _SPARE_TILES
        self.state = np.zeros(STATE_LINE * (1 + 2 * budget.threads), np.int64)
        self.state[SIDE_WORDS] = planes * PLANE_WORDS
        self.cells = allocate(self.capacity * 2 * planes * PLANE_WORDS, np.uint32)
        self.links = allocate(self.capacity * LINKS, np.uint32)
        self.places = allocate(2 * self.capacity, np.int64)
        self.queues = allocate(2 * budget.threads * self.capacity, np.uint32)
        self.table = new_table(self.capacity)
        self.tiles[0] = self.places[0] = 0
        self.links[:LINKS] = np.arange(LINKS) % 4 == QUEUED

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array, Array]:
        return self.cells, self.links, self.places, self.table, self.state

    @property
    def tiles(self) -> Array:
        return self.cells.reshape(self.capacity, -1)

    @property
    def count(self) -> int:
        return int(self.places[0])

    @property
    def queue(self) -> Array:
        return self.queues.reshape(2, -1)[self.state[SIDE_READ], : self.state[AWAKE]]

    def with_room(self, more: int) -> "_Store":
        """This store or, if it is short of room, a copy less its blank, sleeping tiles."""
        count = self.count + 1
        if count <= self.budgeted and count + more < self.capacity:
            return self
        places, is_awake = self.places.reshape(-1, 2), np.zeros(count, bool)
        is_awake[self.queue] = True
        is_occupied = np.bitwise_or.reduce(self.tiles[:count].view(np.uint64), axis=1) != 0
        kept = np.flatnonzero(is_awake | is_occupied)
        kept = kept[np.lexsort(places[kept].T)]  # neighbours in the plane become so in memory
        new = _Store(self.budget, self.planes, 2 * kept.size + more, 2 * kept.size)
        np.take(self.tiles, kept, 0, new.tiles[1 : kept.size + 1], "clip")
        numbers = np.empty(kept.size, np.int32)
        new.places[0] = number_pairs(new.table, new.places, places[kept].ravel(), numbers)
        passes.relink(new.links, new.places, new.table)
        awake = np.flatnonzero(is_awake[kept]) + 1
        new.state[SIDE_READ], new.state[AWAKE] = self.state[SIDE_READ], awake.size
        new.queue[:] = awake
        new.links[awake * LINKS + 4 * new.state[SIDE_READ] + QUEUED] = 1
        return new


class Tiles(Engine):
    name = "tiles"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not rule.grid.is_infinite_plane:
            return "it needs the infinite plane"
        return f"it needs a range of at most {RIM}" if rule.transition.reach > RIM else None

    def load(self, cells: Cells) -> None:
        if isinstance(cells, Tree):  # before it is unfolded
            _check_budget(self.budget, cells.planes, cells.leaf_count)
        mosaic = cells.mosaic()
        places, count = mosaic.flat_places(), len(mosaic.places)
        store = _Store(self.budget, cells.planes, 6 * count, 3 * count // 2)
        passes.paint_tiles(*store.arrays, places, mosaic.bits.ravel())
        self._kernels = tile_kernels(self.rule.transition)
        self._store, self._origin = store, (mosaic.x, mosaic.y)
        self._snapshot: Cells | None = cells
        # Tiles may sleep through a pass only if it is as long as the last one from the same side.
        self._pass_lengths = [0, 0]

    @property
    def awake(self) -> int:
        return int(self._store.state[AWAKE])

    def snapshot(self) -> Cells:
        if self._snapshot is None:
            store = self._store
            canvas = Canvas(store.planes, 6 * store.count)
            passes.paint_leaves(store.cells, store.places, store.state, *canvas.arrays)
            self._snapshot = canvas.finish(*self._origin)
        return self._snapshot

    def run(self, generations: int) -> Work[None]:
        target, longest = self.generation + generations, RIM // self.rule.transition.reach
        while left := target - self.generation:
            length, side = min(left, longest), int(self._store.state[SIDE_READ])
            if self._pass_lengths[side] != length:
                self._store = self._store.with_room(3 * self._store.count)
                passes.wake_all(*self._store.arrays, self._store.queues)
                self._pass_lengths[side] = length
            wanted = left // length if self._pass_lengths[1 - side] == length else 1
            if self.awake == 0 and wanted > 1:
                self.generation += (wanted & ~1) * length
            else:
                self._store = self._store.with_room(3 * self.awake)
                self._make_passes(length, min(wanted, _MOST_PASSES))
            yield

    def _make_passes(self, length: int, wanted: int) -> None:
        store, awake, cost = self._store, self.awake, self.rule.transition.cost
        cost = round(cost * host().slowness)
        tiles_a_thread = _WORK_A_THREAD // cost + 1
        members = max(1, min(self.budget.threads, awake // tiles_a_thread))
        # The call returns early if a team of another size would suit.
        fewest = members * tiles_a_thread * 2 // 3 if members > 1 else min(awake, 1)
        most = 2 * max(awake, tiles_a_thread) if members < self.budget.threads else 1 << 62
        if members > 1:
            wanted = min(wanted, _MOST_SHARED_PASSES)
            # The order drifts, until the members' shares are mixed and share memory
            x, y = store.places.reshape(-1, 2).take(store.queue, axis=0).T
            store.queue[:] = store.queue[np.argsort((y << 24) + x)]
        work = *(kernel.address for kernel in self._kernels), self.generation & 1, length
        bounds = wanted, _WORK_A_YIELD // cost + 1, fewest, most
        self._snapshot, store.state[PASSES_DONE] = None, 0
        try:
            run_team(members, passes.run_passes, *store.arrays, store.queues, *work, *bounds)
        finally:  # Ctrl-C is raised as the call returns, when the cells have already changed
            self.generation += int(store.state[PASSES_DONE]) * length
