"""The arrays of the tiles engine, which tiles_pass.py lays out, and what is found in them."""

import itertools
from collections.abc import Iterator

import numpy as np

from lifeloom.cells.pairs import new_table, number_pairs
from lifeloom.engines import tiles_pass as passes
from lifeloom.engines.base import Budget, OverBudgetError
from lifeloom.engines.flock import NO_FENCE, Convoy, Point, as_convoy
from lifeloom.engines.tiles_pass import (
    AWAKE,
    FENCE,
    HAS_STRAYED,
    LINKS,
    QUEUED,
    SIDE_READ,
    SIDE_WORDS,
    STATE_LINE,
)
from lifeloom.kernels.tile import HEIGHT, LANES, PLANE_WORDS, REGISTERS, RIM, WIDTH
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate

_SPARE_TILES = 2048
_MOST_OUTLIERS, _MOST_CONVOY_TILES = 512, 8
_MOST_CONVOY_BITS = 200  # in a tile, on both sides

# A tile's sides, as flock.py counts them, are these times its place, plus these. They take in both
# of its generations.
_PITCH = np.array([WIDTH, HEIGHT, WIDTH, HEIGHT])
_EXTENT = np.array([0, 0, WIDTH + RIM, HEIGHT + RIM])
_AROUND = list(itertools.product((-1, 0, 1), repeat=2))


def check_budget(budget: Budget, planes: int, tiles: int) -> None:
    # Twice the cells' bytes, for the links and the queues, and for moving to a larger store.
    if not budget.allows(16 * PLANE_WORDS * planes * tiles):
        raise OverBudgetError("the tiles engine needs more memory than its budget")


def _touching(places: Array) -> Iterator[list[int]]:
    """Groups of the places' indices, with a blank tile between any two groups."""
    unseen = {(x, y): index for index, (x, y) in enumerate(places.tolist())}
    while unseen:
        group = [unseen.popitem()]
        for (x, y), _ in group:
            near = [place for dx, dy in _AROUND if (place := (x + dx, y + dy)) in unseen]
            group += [(place, unseen.pop(place)) for place in near]
        yield [index for _, index in group]


class Store:
    """Room for `capacity` tiles. Memory is taken only as they are used, so `likely` is budgeted."""

    def __init__(self, budget: Budget, planes: int, capacity: int, likely: int) -> None:
        check_budget(budget, planes, likely)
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
        self.fence_in(NO_FENCE)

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

    def places_of(self, tiles: Array) -> Array:
        return self.places.reshape(-1, 2).take(tiles, axis=0)

    def occupancy(self) -> tuple[Array, Array]:
        """For each tile, whether it has cells on either side, and whether it is awake."""
        words = self.tiles[: self.count + 1].view(np.uint64)
        is_awake = np.zeros(len(words), bool)
        is_awake[self.queue] = True
        return np.bitwise_or.reduce(words, axis=1) != 0, is_awake

    def with_room(self, more: int) -> "Store":
        """This store or, if it is short of room, a copy less its blank, sleeping tiles."""
        count = self.count + 1
        if count <= self.budgeted and count + more < self.capacity:
            return self
        is_occupied, is_awake = self.occupancy()
        kept = np.flatnonzero(is_awake | is_occupied)
        kept = kept[np.lexsort(self.places_of(kept).T)]  # neighbours become so in memory too
        new = Store(self.budget, self.planes, 2 * kept.size + more, 2 * kept.size)
        np.take(self.tiles, kept, 0, new.tiles[1 : kept.size + 1], "clip")
        numbers = np.empty(kept.size, np.int32)
        new.places[0] = number_pairs(new.table, new.places, self.places_of(kept).ravel(), numbers)
        passes.relink(new.links, new.places, new.table)
        awake = np.flatnonzero(is_awake[kept]) + 1
        new.state[:STATE_LINE], new.state[AWAKE] = self.state[:STATE_LINE], awake.size
        new.queue[:] = awake
        new.links[awake * LINKS + 4 * new.state[SIDE_READ] + QUEUED] = 1
        return new

    def sides(self, tiles: Array) -> Array:
        """Of the box around some tiles, of which there is at least one."""
        x, y = self.places_of(tiles).T
        return np.array([-x.min(), -y.min(), x.max(), y.max()]) * _PITCH + _EXTENT

    def fence_in(self, course: Array) -> None:
        """Have the passes end with any that changes a tile which is not wholly inside."""
        words = np.concatenate([course[0] - _EXTENT, course[1]])
        self.state[FENCE : FENCE + 8], self.state[HAS_STRAYED] = words, 0

    def outlying_convoys(self, is_occupied: Array, is_awake: Array) -> list[tuple[Convoy, Array]]:
        """Those outside all the tiles that are asleep or crowded, each with its own tiles."""
        awake = np.flatnonzero(is_occupied & is_awake)
        bits = np.bitwise_count(self.tiles.view(np.uint64).take(awake, axis=0)).sum(axis=1)
        is_core = is_occupied.copy()
        is_core[awake[bits <= _MOST_CONVOY_BITS]] = False
        if not is_core.any():
            return []
        left, top, right, bottom = (self.sides(np.flatnonzero(is_core)) - _EXTENT) // _PITCH
        x, y = self.places_of(awake).T
        outliers = awake[(-x > left) | (-y > top) | (x > right) | (y > bottom)]
        if not 0 < len(outliers) <= _MOST_OUTLIERS:
            return []
        points, now, found = self._points(outliers), int(self.state[SIDE_READ]), []
        for group in _touching(self.places_of(outliers)):
            if len(group) <= _MOST_CONVOY_TILES:
                sides = (
                    [p for n in group for p in points[2 * n + side]] for side in (1 - now, now)
                )
                if convoy := as_convoy(*sides):
                    found.append((convoy, outliers[group]))
        return found

    def _points(self, tiles: Array) -> list[list[Point]]:
        """Of each side of each tile in turn."""
        words = self.tiles.take(tiles, axis=0).ravel()
        used, places = np.flatnonzero(words), self.places_of(tiles).tolist()
        points: list[list[Point]] = [[] for _ in range(2 * len(tiles))]
        for word, row in zip(used.tolist(), words[used].tolist(), strict=True):
            side, plane = divmod(word // PLANE_WORDS, self.planes)
            # Side 1 lies a rim further on, and both are stored behind a blank one.
            (i, j), offset = places[side // 2], RIM * (side % 2) - RIM
            y = j * HEIGHT + offset + word % LANES * REGISTERS + word // LANES % REGISTERS
            while row:
                row ^= 1 << (bit := row.bit_length() - 1)
                points[side].append((i * WIDTH + offset + bit, y, plane))
        return points
