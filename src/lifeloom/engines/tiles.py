"""The tiles engine: steps the parts of the infinite plane that are changing, and no others.

This file plans the passes, which tiles_pass.py makes. Now and then it hands the spaceships that
have left to flock.py. If the pattern catches up with one, it recalls them all.
"""

import numpy as np

from lifeloom.cells import Cells, Tree
from lifeloom.cells.canvas import Canvas
from lifeloom.engines import tiles_pass as passes
from lifeloom.engines.base import Engine
from lifeloom.engines.flock import LAP, MOST_CONVOYS, Flock
from lifeloom.engines.tiles_pass import AWAKE, HAS_STRAYED, PASSES_DONE, SIDE_READ, VISITS
from lifeloom.engines.tiles_store import Store, check_budget
from lifeloom.kernels.target import host
from lifeloom.kernels.tile import RIM, tile_kernels
from lifeloom.native.jit import Array
from lifeloom.native.team import run_team
from lifeloom.rules import Rule
from lifeloom.work import Work

_WORK_A_YIELD = 1 << 21  # visits times gates
_MOST_PASSES = 1 << 20
_MOST_SHARED_PASSES = 256  # on a crowded machine, each can take milliseconds
_WORK_A_THREAD = 1000  # in a pass: with less, meeting after it costs more than the thread gives

# A look for ships costs about 2,500 visits, and one more for each tile. It is put off for longer
# after those that free few tiles, and after recalls.
_VISITS_A_LOOK, _VISITS_A_TILE_LOOKED_AT = 6000, 8
_AWAKE_A_VACATED_TILE, _MOST_DOUBLINGS = 32, 5
_LEAST_FLIGHT = 512  # passes
_WATCHED_STEP = 100  # generations; with a snapshot after fewer, ships are cheaper on tiles


class Tiles(Engine):
    name = "tiles"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not rule.grid.is_infinite_plane:
            return "it needs the infinite plane"
        return f"it needs a range of at most {RIM}" if rule.transition.reach > RIM else None

    def load(self, cells: Cells) -> None:
        self._lay_out(cells)
        self._visits = self._vain_looks = self._recalls = 0

    def _lay_out(self, cells: Cells) -> None:
        if isinstance(cells, Tree):  # before it is unfolded
            check_budget(self.budget, cells.planes, cells.leaf_count)
        mosaic = cells.mosaic()
        places, count = mosaic.flat_places(), len(mosaic.places)
        store = Store(self.budget, cells.planes, 6 * count, 3 * count // 2)
        passes.paint_tiles(*store.arrays, places, mosaic.bits.ravel())
        self._kernels = tile_kernels(self.rule.transition)
        flock = Flock(self.generation)
        self._store, self._flock, self._origin = store, flock, (mosaic.x, mosaic.y)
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
            core, flock = canvas.finish(*self._origin), self._flock
            self._snapshot = flock.around(core, self.generation) if flock.convoys else core
        return self._snapshot

    def run(self, generations: int) -> Work[None]:
        target, longest = self.generation + generations, RIM // self.rule.transition.reach
        if self._snapshot is not None and self._flock.convoys and generations < _WATCHED_STEP:
            self._recall()
        while left := target - self.generation:
            length = left % longest or longest  # first, since the flock takes only whole passes
            if self._store.state[HAS_STRAYED] or self._visits_to_next_look <= 0:
                self._look_for_ships(left // longest)
            if length < longest and self._flock.convoys:
                self._recall()
            side = int(self._store.state[SIDE_READ])
            if self._pass_lengths[side] != length:
                self._store = self._store.with_room(3 * self._store.count)
                passes.wake_all(*self._store.arrays, self._store.queues)
                self._pass_lengths[side] = length
            wanted = left // length if self._pass_lengths[1 - side] == length == longest else 1
            if self.awake == 0 and wanted > 1:
                self._flock.check_reach(target)
                self._snapshot, self.generation = None, self.generation + (wanted & ~1) * length
            else:
                self._store = self._store.with_room(3 * self.awake)
                self._make_passes(length, min(wanted, _MOST_PASSES))
            yield

    def look_for_ships_now(self) -> None:
        """So that `awake` shows what a long run would cost."""
        self._look_for_ships(_LEAST_FLIGHT)

    def _recall(self) -> None:
        self._lay_out(self.snapshot())
        self._recalls += 1

    @property
    def _visits_to_next_look(self) -> int:
        usual = _VISITS_A_LOOK + _VISITS_A_TILE_LOOKED_AT * self._store.count
        return (usual << min(self._vain_looks, _MOST_DOUBLINGS) + self._recalls // 2) - self._visits

    def _look_for_ships(self, passes_left: int) -> None:
        store, has_strayed = self._store, self._store.state[HAS_STRAYED]
        is_comparable = self._pass_lengths == [LAP, LAP]  # so the tiles' other side is a lap old
        is_worthwhile = passes_left >= _LEAST_FLIGHT and len(self._flock.convoys) < MOST_CONVOYS
        self._visits, self._vain_looks = 0, self._vain_looks + 1
        if not (has_strayed or (is_comparable and is_worthwhile)):
            return
        is_occupied, is_awake = store.occupancy()
        if is_comparable:
            self._release_convoys(is_occupied, is_awake)
        if not store.state[HAS_STRAYED]:
            return
        occupied = np.flatnonzero(is_occupied)
        fence = self._flock.fence(store.sides(occupied), self.generation) if occupied.size else None
        if fence is None:
            self._recall()
        else:
            store.fence_in(fence)

    def _release_convoys(self, is_occupied: Array, is_awake: Array) -> None:
        """Their tiles are then no longer marked as occupied, and the fence is out of date."""
        store, is_core = self._store, is_occupied.copy()
        if not (found := store.outlying_convoys(is_occupied, is_awake)):
            return
        is_core[np.concatenate([tiles for _, tiles in found])] = False
        core = store.sides(np.flatnonzero(is_core))
        numbers = self._flock.leavers([convoy for convoy, _ in found], core, self.generation)
        if not numbers:
            return
        convoys, tiles = zip(*(found[number] for number in numbers), strict=True)
        flock = self._flock.joined_by(list(convoys), self.generation)
        vacated = np.concatenate(tiles)
        if len(vacated) * _AWAKE_A_VACATED_TILE > self.awake:
            self._vain_looks = 0
        cells = store.tiles  # fetched first, so that Ctrl-C cannot come between the assignments
        self._flock, cells[vacated], store.state[HAS_STRAYED] = flock, 0, 1
        is_occupied[vacated] = False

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
            x, y = store.places_of(store.queue).T
            store.queue[:] = store.queue[np.argsort((y << 24) + x)]
        work = *(kernel.address for kernel in self._kernels), self.generation & 1, length
        visits = max(min(_WORK_A_YIELD // cost, self._visits_to_next_look), 1)
        bounds = wanted, visits, fewest, most
        state = store.state.data  # whose items are Python's integers, with no call to make them so
        self._snapshot, state[PASSES_DONE] = None, 0
        try:
            run_team(members, passes.run_passes, *store.arrays, store.queues, *work, *bounds)
        finally:  # Ctrl-C is raised as the call returns, when the cells have already changed
            self.generation += state[PASSES_DONE] * length
        self._visits += state[VISITS]
