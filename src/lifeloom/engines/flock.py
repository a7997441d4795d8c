"""Spaceships that have left a pattern behind, and are flown by arithmetic instead of on tiles.

A convoy is some cells, with nothing near them, that one pass has only moved. It joins the flock if
it leads the rest of the pattern, the core, and no other convoy can ever meet it. The core is then
fenced in, short of every convoy, and the fence moves out with them. While the core keeps inside,
the two together are exactly the pattern.

A course is two rows, each for the left, top, right and bottom sides of a box. The first is how far
out the side lies, so (-x, -y, right, bottom), and the second is how far out it moves in a lap.
The core's course stands still.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.cells import Mosaic
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.mosaic import require_flat
from lifeloom.kernels.tile import HEIGHT, RIM
from lifeloom.native.jit import Array

Point = tuple[int, int, int]  # x, y and a plane that is set there

LAP = RIM  # generations: a whole pass, under a rule of range 1
MOST_CONVOYS = 4096
NO_FENCE = np.array([[1 << 62] * 4, [RIM] * 4])

_CLEARANCE = 2 * RIM + 2  # beyond which two things cannot meet within a pass
_ROOM = SIDE + _CLEARANCE  # between a convoy and the fence, so that they never share a leaf
_HEAD_START = HEIGHT + 2 * RIM  # beyond that, or the tiles of a ship that follows would cross it
_OPPOSITE = [2, 3, 0, 1]
_CLOSING = -1 << 62


class Convoy(NamedTuple):
    points: list[Point]
    dx: int
    dy: int

    def after(self, laps: int) -> list[Point]:
        dx, dy = laps * self.dx, laps * self.dy
        return [(x + dx, y + dy, plane) for x, y, plane in self.points]

    @property
    def course(self) -> list[list[int]]:
        xs, ys, _ = zip(*self.points, strict=True)
        sides = [-min(xs), -min(ys), max(xs) + 1, max(ys) + 1]
        return [sides, [-self.dx, -self.dy, self.dx, self.dy]]


def as_convoy(before: list[Point], now: list[Point]) -> Convoy | None:
    """If the cells now are those of a pass before, moved."""
    if not now or len(now) != len(before):
        return None
    now, before = sorted(now), sorted(before)
    convoy = Convoy(now, now[0][0] - before[0][0], now[0][1] - before[0][1])
    return convoy if (convoy.dx or convoy.dy) and convoy.after(-1) == before else None


def _leads(courses: Array, other: Array) -> Array:
    """How far each is beyond each side of another, where that gap never narrows."""
    gaps = -courses[:, 0, _OPPOSITE] - other[0]
    return np.where(courses[:, 1] >= other[1], gaps, _CLOSING)


def _at_rest(sides: Array) -> Array:
    return np.array([sides, (0, 0, 0, 0)])


def _are_well_ahead(courses: Array, core: Array) -> Array:
    leads: Array = _leads(courses, _at_rest(core)).max(axis=1)
    return leads >= _ROOM + _HEAD_START


class Flock(NamedTuple):
    """Convoys as they were, or would have been, at lap 0. Lap n is generation start + n * LAP."""

    start: int
    convoys: tuple[Convoy, ...] = ()
    courses: Array = np.empty((0, 2, 4), np.int64)

    def _laps(self, generation: int) -> int:
        return (generation - self.start) // LAP

    def _courses(self, laps: int) -> Array:
        courses = self.courses.copy()
        courses[:, 0] += laps * courses[:, 1]
        return courses

    def check_reach(self, generation: int) -> None:
        """Tiles must be able to take the convoys back at any time."""
        sides, moves = self.courses.astype(object).swapaxes(0, 1)
        farthest = (sides + moves * self._laps(generation)).max(axis=0, initial=0)
        require_flat(max(farthest[:2] + farthest[2:]) < limits.FLAT_SPAN)

    def leavers(self, convoys: list[Convoy], core: Array, generation: int) -> list[int]:
        """Which of these may join, given the sides of all else that is on the tiles."""
        courses = np.array([convoy.course for convoy in convoys])
        everyone = np.concatenate([courses, self._courses(self._laps(generation))])
        may_join = _are_well_ahead(courses, core)
        for number in np.flatnonzero(may_join):
            is_near = _leads(everyone, courses[number]).max(axis=1) < _CLEARANCE
            may_join[number] = np.count_nonzero(is_near) == 1  # to itself
        while not may_join.all():  # those that stay are part of the core
            core = np.maximum(core, courses[~may_join, 0].max(axis=0))
            is_overtaken = ~_are_well_ahead(courses, core)
            if not (may_join & is_overtaken).any():
                break
            may_join &= ~is_overtaken
        return np.flatnonzero(may_join).tolist()

    def joined_by(self, convoys: list[Convoy], generation: int) -> "Flock":
        laps = self._laps(generation)
        new = [convoy._replace(points=convoy.after(-laps)) for convoy in convoys]
        courses = np.concatenate([self.courses, [convoy.course for convoy in new]])
        return self._replace(convoys=(*self.convoys, *new), courses=courses)

    def fence(self, core: Array, generation: int) -> Array | None:
        """The course that a core with these sides must keep inside. None if it is too near."""
        courses, fence = self._courses(self._laps(generation)), NO_FENCE.copy()
        leads = _leads(courses, _at_rest(core))
        if (lead := leads.max(axis=1)).min(initial=_ROOM) < _ROOM:
            return None
        sides = leads.argmax(axis=1)
        np.minimum.at(fence[0], sides, core[sides] + lead - _ROOM)
        np.minimum.at(fence[1], sides, courses[np.arange(len(sides)), 1, sides])
        return fence

    def around(self, core: Mosaic, generation: int) -> Mosaic:
        """The whole pattern. The convoys' coordinates start at the core's (x, y)."""
        laps = self._laps(generation)
        numbers: dict[tuple[int, int], int] = {}
        words: dict[int, int] = defaultdict(int)
        for convoy in self.convoys:
            for x, y, plane in convoy.after(laps):
                leaf = numbers.setdefault((x >> LEVEL, y >> LEVEL), len(numbers))
                words[(leaf * core.planes + plane) * SIDE + y % SIDE] |= 1 << x % SIDE
        bits = np.zeros((len(numbers), core.planes, SIDE), np.uint32)
        bits.put(list(words), list(words.values()))
        places = np.concatenate([core.places, list(numbers)])
        return Mosaic(core.x, core.y, places, np.concatenate([core.bits, bits]))
