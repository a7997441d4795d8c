"""Divides cells into islands: groups that each repeat by themselves, and what is left.

Cells within twice the rule's reach can affect the same cell, so they start as one island. An island
that does not repeat may be part of something wider, such as half a pentadecathlon, and is tried
with its surroundings. Last, islands that travel together and ever come that close are merged. So
islands of one velocity never affect each other; tracks.py judges those of different velocities.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lifeloom.analysis import points
from lifeloom.analysis.orbit import Orbit, trace
from lifeloom.native.jit import Array
from lifeloom.rules import Rule

USUAL_PERIOD = 256  # the longest that is looked for, unless there is a reason
_MARGINS = 4, 10, 24  # times the reach
_MOST_CELLS = 4096  # in an island that is tried at all
_MOST_JOINT_PERIOD = 1 << 14


class Island(NamedTuple):
    x: int
    y: int
    shape: Array  # with its bounds at (0, 0)
    orbit: Orbit | None

    @property
    def cells(self) -> Array:
        return points.moved(self.shape, self.x, self.y)


class Surveyor:
    """Remembers the orbit of each shape that it has met, since ash repeats a few many times."""

    def __init__(self, rule: Rule, parity: int, longest: int = USUAL_PERIOD) -> None:
        self.rule, self.parity, self.longest = rule, parity & rule.transition.alternates, longest
        self.reach = rule.transition.reach
        self._orbits: dict[tuple[bytes, int], Orbit | None] = {}

    def island(self, cells: Array, longest: int = 0) -> Island:
        """Some points as one island. A period that is expected lifts the limit on its size."""
        shape, x, y = points.at_origin(cells)
        if shape.dtype == object or (not longest and len(shape) > _MOST_CELLS * self.reach**2):
            return Island(x, y, shape, None)
        key = shape.tobytes(), max(longest, self.longest)
        if key not in self._orbits:
            self._orbits[key] = trace(shape, self.rule, self.parity, key[1])
        return Island(x, y, shape, self._orbits[key])

    def merged(self, islands: list[Island], longest: int = 0) -> Island:
        return self.island(points.in_order(np.concatenate([i.cells for i in islands])), longest)

    def survey(self, cells: Array) -> list[Island]:
        if not len(cells):
            return []
        labels = points.link(cells, 2 * self.reach)
        islands = [self.island(cells[group]) for group in points.groups(labels)]
        for margin in _MARGINS:
            islands = self._with_surroundings(islands, margin * self.reach)
        while len(fewer := self._with_close_companions(islands)) < len(islands):
            islands = fewer
        return islands

    def _with_surroundings(self, islands: list[Island], margin: int) -> list[Island]:
        waiting = {number for number, island in enumerate(islands) if not island.orbit}
        if not waiting:
            return islands
        corners = np.array(
            [
                (i.x, i.y, i.x + int(i.shape[:, 0].max()), i.y + int(i.shape[-1, 1]))
                for i in islands
            ],
            object,
        )
        left, top, right, bottom = (
            corners.astype(np.int64) if abs(corners).max() < 1 << 62 else corners
        ).T.copy()
        taken: set[int] = set()
        wholes = []
        while waiting:
            members = {start := waiting.pop()}
            spreading = [start]
            while spreading:
                n = spreading.pop()
                beside = (left <= right[n] + margin) & (right >= left[n] - margin)
                is_near = beside & (top <= bottom[n] + margin) & (bottom >= top[n] - margin)
                members.update(near := set(np.flatnonzero(is_near).tolist()) - taken)
                spreading += waiting & near
                waiting -= near
            if len(members) > 1 and (whole := self.merged([islands[n] for n in members])).orbit:
                wholes.append(whole)
                taken |= members
        return [island for number, island in enumerate(islands) if number not in taken] + wholes

    def _with_close_companions(self, islands: list[Island]) -> list[Island]:
        fleets: dict[tuple[int, int, int], list[tuple[Island, Orbit]]] = defaultdict(list)
        for island in islands:
            if orbit := island.orbit:
                common = math.gcd(orbit.dx, orbit.dy, orbit.period)
                fleets[orbit.dx // common, orbit.dy // common, orbit.period // common].append(
                    (island, orbit)
                )
        result = [island for island in islands if not island.orbit]
        for fleet in fleets.values():
            envelopes = [
                points.moved(orbit.envelope, island.x, island.y) for island, orbit in fleet
            ]
            owners = np.arange(len(fleet)).repeat(list(map(len, envelopes)))
            for group in points.groups(
                points.link(np.concatenate(envelopes), 2 * self.reach, owners)
            ):
                members, orbits = zip(*(fleet[n] for n in group), strict=True)
                period = min(math.lcm(*(orbit.period for orbit in orbits)), _MOST_JOINT_PERIOD)
                result.append(
                    self.merged(list(members), period) if len(members) > 1 else members[0]
                )
        return result
